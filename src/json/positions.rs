//! Goes down to the strings at given positions of a document, and skips all else.

use super::{Kind, Node};

/// Positions in a document's text, in order, which a walk uses up as it passes them.
pub(crate) struct Positions<'p>(&'p [usize]);

impl<'p> Positions<'p> {
    pub(crate) fn new(sorted: &'p [usize]) -> Self {
        Self(sorted)
    }

    /// Whether the next position lies before the end of `node`.
    #[inline]
    pub(crate) fn reach(&self, node: Node<'_>) -> bool {
        self.0.first().is_some_and(|&at| at < node.span().end())
    }

    /// Drops the positions before the end of `node`.
    #[inline]
    pub(crate) fn pass(&mut self, node: Node<'_>) {
        while self.reach(node) {
            self.0 = &self.0[1..];
        }
    }

    /// Visits each string in `value` that a position lies in or before, and tells if it is a key.
    pub(crate) fn each_string<'d>(
        &mut self,
        value: Node<'d>,
        visit: &mut impl FnMut(Node<'d>, bool),
    ) {
        if !self.reach(value) {
            return;
        }
        if value.kind() == Kind::String {
            visit(value, false);
        }
        for (key, member) in value.members() {
            if self.reach(key) {
                visit(key, true);
                self.pass(key);
            }
            self.each_string(member, visit);
            if !self.reach(value) {
                break;
            }
        }
        for element in value.elements() {
            self.each_string(element, visit);
            if !self.reach(value) {
                break;
            }
        }
        self.pass(value);
    }
}
