//! Matches brackets: first within each piece of a text, then across the pieces.

use crate::json::index::{Container, SMALL};

/// Deeper than any caller allows.
const MAX_DEPTH: usize = crate::json::MAX_DEPTH + 8;

/// A container whose closing bracket is still to come.
#[derive(Clone, Copy, Default)]
struct Open {
    /// Its place in the piece's list of containers.
    slot: u32,
    is_object: bool,
}

/// What a piece takes for granted about the containers that were open when it began.
#[derive(Clone, Copy, PartialEq)]
enum Outer {
    /// The innermost one holds a container, as a member or as an element.
    Holds { is_object: bool },
    /// The innermost one closes.
    Closes { is_object: bool, at: u32 },
}

/// The brackets of one piece.
pub(super) struct Nesting {
    /// In the order in which they open, less the small ones.
    pub(super) containers: Vec<Container>,
    stack: Box<[Open; MAX_DEPTH]>,
    depth: usize,
    outer: Vec<Outer>,
    outer_closed: usize,
    /// The greatest depth reached, counted from where the piece began.
    deepest: usize,
}

impl Nesting {
    pub(super) fn new(piece_len: usize) -> Self {
        Self {
            containers: Vec::with_capacity(piece_len / 128),
            stack: Box::new([Open::default(); MAX_DEPTH]),
            depth: 0,
            outer: Vec::new(),
            outer_closed: 0,
            deepest: 0,
        }
    }

    /// Takes the next bracket, or returns `None` if it cannot stand here.
    #[inline(always)]
    pub(super) fn take(&mut self, bracket: u8, at: u32, after_colon: bool) -> Option<()> {
        let is_object = bracket & 0x20 != 0;
        let innermost = self.stack.get(self.depth.wrapping_sub(1)).copied();
        if bracket | 0x20 == b'{' {
            match innermost {
                Some(parent) if parent.is_object != after_colon => return None,
                Some(_) => {}
                None => self.assume(Outer::Holds { is_object: after_colon })?,
            }
            let slot = self.containers.len() as u32;
            *self.stack.get_mut(self.depth)? = Open { slot, is_object };
            self.containers.push(Container { open: at, close: at });
            self.depth += 1;
            self.deepest = self.deepest.max(self.depth.saturating_sub(self.outer_closed));
        } else if let Some(open) = innermost {
            (open.is_object == is_object).then_some(())?;
            self.depth -= 1;
            let container = &mut self.containers[open.slot as usize];
            container.close = at;
            if at - container.open < SMALL {
                self.containers.truncate(open.slot as usize);
            }
        } else {
            self.outer_closed += 1;
            self.assume(Outer::Closes { is_object, at })?;
        }
        Some(())
    }

    #[cold]
    fn assume(&mut self, outer: Outer) -> Option<()> {
        if self.outer.last() != Some(&outer) {
            self.outer.push(outer);
        }
        // Each level can be held and closed once, and the outermost held again.
        (self.outer.len() <= 2 * MAX_DEPTH + 1).then_some(())
    }
}

/// Checks what each piece took for granted, and closes the containers that span pieces.
/// Returns the greatest depth, not counting empty containers that the grammar left out.
pub(super) fn join(pieces: &mut [&mut Nesting]) -> Option<usize> {
    let mut stack: Vec<(usize, Open)> = Vec::new();
    let mut deepest = 0;
    for piece in 0..pieces.len() {
        deepest = deepest.max(stack.len() + pieces[piece].deepest);
        for outer in std::mem::take(&mut pieces[piece].outer) {
            let in_object = stack.last().is_some_and(|(_, open)| open.is_object);
            let (Outer::Holds { is_object } | Outer::Closes { is_object, .. }) = outer;
            (is_object == in_object).then_some(())?;
            if let Outer::Closes { at, .. } = outer {
                let (owner, open) = stack.pop()?;
                pieces[owner].containers[open.slot as usize].close = at;
            }
        }
        let Nesting { stack: left_open, depth, .. } = &*pieces[piece];
        stack.extend(left_open[..*depth].iter().map(|&open| (piece, open)));
    }
    stack.is_empty().then_some(deepest)
}
