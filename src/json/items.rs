//! Iterates over the items of an array or an object.

use super::{Document, Node};

/// The elements of an array, or the keys and values of an object in turn.
#[derive(Clone)]
pub(crate) struct Items<'d> {
    pub(super) document: &'d Document<'d>,
    pub(super) at: usize,
    pub(super) close: usize,
}

impl Items<'_> {
    /// The same elements in consecutive runs, about one for each task that scanned them.
    pub(crate) fn runs(mut self) -> Vec<Self> {
        let mut runs = Vec::new();
        for container in &self.document.index.spanning {
            // The first container past the run before is an element, since any around it spans too.
            if (self.at..self.close).contains(&(container.open as usize)) {
                let end = container.close as usize + 1;
                runs.push(Self { close: end, ..self });
                self.at = end;
            }
        }
        runs.extend(self.reach_item().then_some(self));
        runs
    }

    /// The items from byte `at` on, which is the end of one of them or the start of all.
    pub(crate) fn from(self, at: usize) -> Self {
        Self { at, ..self }
    }

    /// How many bytes of text are left.
    pub(crate) fn size(&self) -> usize {
        self.close.saturating_sub(self.at)
    }

    /// Moves over separators and whitespace, and tells whether an item follows.
    #[inline(always)]
    fn reach_item(&mut self) -> bool {
        const BETWEEN_ITEMS: u64 =
            1 << b',' | 1 << b':' | 1 << b' ' | 1 << b'\t' | 1 << b'\n' | 1 << b'\r';
        let text = &self.document.text.as_bytes()[..self.close];
        while let Some(&byte) = text.get(self.at) {
            if byte >= 64 || BETWEEN_ITEMS >> byte & 1 == 0 {
                return true;
            }
            self.at += 1;
        }
        false
    }
}

impl<'d> Iterator for Items<'d> {
    type Item = Node<'d>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'d>> {
        if !self.reach_item() {
            return None;
        }
        let node = self.document.value_at(self.at);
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

    /// The next value, if its key is `key` in the plainest spelling, and not at the very end of
    /// the text. Where the order of keys is known, this is much quicker than reading them.
    #[inline(always)]
    pub(crate) fn next_if(&mut self, key: &KnownKey) -> Option<Node<'d>> {
        let items = &mut self.0;
        items.reach_item().then_some(())?;
        let window: &[u8; KnownKey::MAX] =
            items.document.text.as_bytes().get(items.at..)?.first_chunk()?;
        let words =
            |bytes: &[u8; KnownKey::MAX], at: usize| u64::from_ne_bytes(bytes.as_chunks().0[at]);
        let differs = |at| (words(window, at) ^ words(&key.spelled, at)) & words(&key.mask, at);
        if differs(0) | differs(1) | differs(2) | differs(3) != 0 {
            return None;
        }
        items.at += key.name.len() + 3;
        items.next()
    }
}

impl<'d> Iterator for Members<'d> {
    type Item = (Node<'d>, Node<'d>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?))
    }
}

/// A short key that needs no escapes, made ready for [`Members::next_if`].
#[derive(Clone, Copy)]
pub(crate) struct KnownKey {
    pub(crate) name: &'static str,
    /// With its quotes and colon.
    spelled: [u8; Self::MAX],
    mask: [u8; Self::MAX],
}

impl KnownKey {
    const MAX: usize = 32;

    pub(crate) const fn new(name: &'static str) -> Self {
        let (mut spelled, mut mask) = ([b'"'; Self::MAX], [0; Self::MAX]);
        spelled.split_at_mut(1).1.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        spelled[name.len() + 2] = b':';
        mask.split_at_mut(name.len() + 3)
            .0
            .copy_from_slice([u8::MAX; Self::MAX].split_at(name.len() + 3).0);
        Self { name, spelled, mask }
    }
}
