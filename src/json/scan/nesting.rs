//! Matches brackets: first within each piece of a text, then across the pieces.

use crate::json::index::Container;

/// How deep containers may nest, which bounds every recursion over a document.
pub(crate) const MAX_DEPTH: usize = 256;

/// Deeper than any caller allows.
const STACK_SIZE: usize = MAX_DEPTH + 8;

pub(super) struct Bracket {
    pub(super) byte: u8,
    pub(super) at: u32,
    pub(super) after_colon: bool,
}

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
    /// In the order in which they open.
    containers: Vec<Container>,
    stack: Box<[Open; STACK_SIZE]>,
    depth: usize,
    outer: Vec<Outer>,
    outer_closed: usize,
    /// The greatest depth reached, counted from where the piece began.
    deepest: usize,
}

impl Nesting {
    pub(super) fn new(piece_len: usize) -> Self {
        Self {
            containers: Vec::with_capacity(piece_len / 32),
            stack: Box::new([Open::default(); STACK_SIZE]),
            depth: 0,
            outer: Vec::new(),
            outer_closed: 0,
            deepest: 0,
        }
    }

    /// Takes the next brackets, or returns `None` if one cannot stand where it does.
    #[inline(always)]
    pub(super) fn take(&mut self, brackets: impl ExactSizeIterator<Item = Bracket>) -> Option<()> {
        // In locals, and with room made beforehand, the loop's state stays in registers.
        let mut containers = std::mem::take(&mut self.containers);
        let (mut listed, mut depth, mut deepest) = (containers.len(), self.depth, self.depth);
        containers.resize(listed + brackets.len(), Container::default());
        let room = &mut containers[..];

        for Bracket { byte, at, after_colon } in brackets {
            let is_object = byte & 0x20 != 0;
            let innermost = self.stack.get(depth.wrapping_sub(1)).copied();
            if byte | 0x20 == b'{' {
                match innermost {
                    Some(parent) if parent.is_object != after_colon => return None,
                    Some(_) => {}
                    None => self.assume(Outer::Holds { is_object: after_colon })?,
                }
                *self.stack.get_mut(depth)? = Open { slot: listed as u32, is_object };
                room[listed].open = at;
                (listed, depth) = (listed + 1, depth + 1);
                deepest = deepest.max(depth);
            } else if let Some(open) = innermost {
                (open.is_object == is_object).then_some(())?;
                room[open.slot as usize].close = at;
                depth -= 1;
            } else {
                self.reach(std::mem::take(&mut deepest));
                self.outer_closed += 1;
                self.assume(Outer::Closes { is_object, at })?;
            }
        }

        containers.truncate(listed);
        (self.containers, self.depth) = (containers, depth);
        self.reach(deepest);
        Some(())
    }

    /// The containers in the order in which they open, and what is left for [`join`].
    pub(super) fn finish(self) -> (Vec<Container>, LooseEnds) {
        let at = |open: &Open| (self.containers[open.slot as usize].open, open.is_object);
        let left_open = self.stack[..self.depth].iter().map(at).collect();
        (self.containers, LooseEnds { outer: self.outer, left_open, deepest: self.deepest })
    }

    fn reach(&mut self, depth: usize) {
        self.deepest = self.deepest.max(depth.saturating_sub(self.outer_closed));
    }

    #[cold]
    fn assume(&mut self, outer: Outer) -> Option<()> {
        if self.outer.last() != Some(&outer) {
            self.outer.push(outer);
        }
        // Each level can be held and closed once, and the outermost held again.
        (self.outer.len() <= 2 * STACK_SIZE + 1).then_some(())
    }
}

/// What one piece cannot settle alone.
pub(super) struct LooseEnds {
    outer: Vec<Outer>,
    /// Where each container opens that is still open at the end, and whether it is an object.
    left_open: Vec<(u32, bool)>,
    deepest: usize,
}

/// Checks what each piece took for granted. Returns the greatest depth, not counting empty
/// containers that the grammar left out, and the containers that span pieces, in order.
pub(super) fn join<'a>(
    pieces: impl Iterator<Item = &'a LooseEnds>,
) -> Option<(usize, Vec<Container>)> {
    let (mut spanning, mut stack, mut deepest) = (Vec::new(), Vec::<(u32, bool)>::new(), 0);
    for piece in pieces {
        deepest = deepest.max(stack.len() + piece.deepest);
        for &outer in &piece.outer {
            let in_object = stack.last().is_some_and(|&(_, is_object)| is_object);
            let (Outer::Holds { is_object } | Outer::Closes { is_object, .. }) = outer;
            (is_object == in_object).then_some(())?;
            if let Outer::Closes { at, .. } = outer {
                spanning.push(Container { open: stack.pop()?.0, close: at });
            }
        }
        stack.extend(&piece.left_open);
    }
    spanning.sort_unstable_by_key(|container| container.open);
    stack.is_empty().then_some((deepest, spanning))
}
