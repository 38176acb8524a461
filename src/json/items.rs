//! Iterates over the items of an array or an object.

use super::document::Document;
use super::node::{Kind, Node};
use super::span::Span;

impl<'d> Node<'d> {
    /// An object's member, or the last of them if the key is repeated.
    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let [member] = self.get_each([key]);
        member
    }

    /// What [`get`](Self::get) gives for each of `keys`, in one pass.
    #[inline]
    pub(crate) fn get_each<const N: usize>(self, keys: [&str; N]) -> [Option<Self>; N] {
        let mut found = [None; N];
        for (name, member) in self.members() {
            if let Some(at) = keys.iter().position(|key| name.is_str(key)) {
                found[at] = Some(member);
            }
        }
        found
    }

    /// An object's keys and values. Empty for anything else.
    #[inline]
    pub(crate) fn members(self) -> Members<'d> {
        Members(self.items(b'{'))
    }

    /// An array's elements. Empty for anything else.
    #[inline]
    pub(crate) fn elements(self) -> Items<'d> {
        self.items(b'[')
    }

    /// Visits, in order, this value or those within it that are neither array nor object.
    pub(crate) fn each_leaf(self, visit: &mut impl FnMut(Self)) {
        match self.kind() {
            Kind::Array => self.elements().for_each(|element| element.each_leaf(visit)),
            Kind::Object => self.members().for_each(|(_, member)| member.each_leaf(visit)),
            _ => visit(self),
        }
    }

    #[inline]
    fn items(self, bracket: u8) -> Items<'d> {
        let at = if self.first_byte() == bracket { self.span.start() } else { self.span.end() };
        Items { document: self.document, at, close: self.span.end() - 1 }
    }
}

/// The elements of an array, or the keys and values of an object in turn.
#[derive(Clone)]
pub(crate) struct Items<'d> {
    pub(super) document: &'d Document<'d>,
    /// The end of the last item, or the opening bracket.
    pub(super) at: usize,
    pub(super) close: usize,
}

impl Items<'_> {
    /// The same elements in consecutive runs, about one for each task that scanned them.
    pub(crate) fn runs(mut self) -> Vec<Self> {
        let mut runs = Vec::new();
        for container in &self.document.index.spanning {
            // The first container past the run before is an element, since any around it spans too.
            if (self.at + 1..self.close).contains(&(container.open as usize)) {
                let end = container.close as usize + 1;
                runs.push(Self { close: end, ..self });
                self.at = end;
            }
        }
        runs.extend(self.next_start().map(|_| self));
        runs
    }

    /// The items from byte `at` on, which is the end of one of them or the opening bracket.
    pub(crate) fn from(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// How many bytes of text are left.
    pub(crate) fn size(&self) -> usize {
        self.close.saturating_sub(self.at)
    }

    /// Where the next item starts, if there is one.
    #[inline(always)]
    fn next_start(&self) -> Option<usize> {
        let mark = self.document.skip_blanks(self.at);
        (mark < self.close)
            .then(|| self.document.skip_blanks(mark + 1))
            .filter(|&at| at < self.close)
    }
}

impl<'d> Iterator for Items<'d> {
    type Item = Node<'d>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'d>> {
        let node = self.document.value_at(self.next_start()?);
        self.at = node.span.end();
        Some(node)
    }
}

/// The keys and values of an object.
#[derive(Clone)]
pub(crate) struct Members<'d>(pub(super) Items<'d>);

impl<'d> Members<'d> {
    /// The same members in consecutive runs, about one for each task that scanned them.
    pub(crate) fn runs(self) -> Vec<Self> {
        self.0.runs().into_iter().map(Self).collect()
    }

    /// Takes the next member if it has the key `name`, spelled in the plainest way and with no
    /// whitespace before its colon. That is much quicker than reading the key.
    #[inline(always)]
    pub(crate) fn take_if_named(&mut self, name: &str) -> Option<Node<'d>> {
        let Items { document, at, close } = self.0;
        let text = document.text.as_bytes();
        let mark = document.skip_blanks(at);
        let start = document.skip_blanks((mark < close).then_some(mark + 1)?);
        let colon = start + name.len() + 2;
        match text.get(start..=colon)? {
            [b'"', own @ .., b'"', b':'] if own == name.as_bytes() => {
                let value = document.value_after(colon);
                self.0.at = value.span.end();
                Some(value)
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.next_start().is_none()
    }
}

impl<'d> Iterator for Members<'d> {
    type Item = (Node<'d>, Node<'d>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Items { document, at, close } = self.0;
        // Most members are short and hold no container. Two marks then tell all about them.
        if !document.has_blanks && at + 1 < close {
            let (start, marks) = (at + 1, document.punctuation.window(at + 1));
            let later = marks & marks.wrapping_sub(1);
            let [colon, end] = [marks, later].map(|marks| start + marks.trailing_zeros() as usize);
            if later != 0 && end > colon + 1 {
                self.0.at = end;
                let [key, value] = [start..colon, colon + 1..end].map(Span::from);
                return Some((document.node(key), document.node(value)));
            }
        }
        let start = self.0.next_start()?;
        let colon = document.punctuation.next(start);
        let value = document.value_after(colon);
        self.0.at = value.span.end();
        Some((document.node((start..document.trim_blanks(colon)).into()), value))
    }
}
