//! Finds the string that a given byte lies in, and what stands beside it.

use super::document::Document;
use super::error::is_blank;
use super::node::Node;

impl Document<'_> {
    /// The strings, keys too, that `positions` lie in. Those must be in order, and each string
    /// comes once, with the first of them that lies in it.
    #[inline]
    pub(crate) fn strings_at<'d>(
        &'d self,
        positions: &[usize],
    ) -> impl Iterator<Item = (usize, Node<'d>)> {
        let mut passed = 0;
        positions.iter().filter_map(move |&at| {
            if at < passed {
                return None;
            }
            passed = self.punctuation.next(at);
            let string = self.string_before(passed)?;
            if at < string.span.start() {
                passed = string.span.start(); // That was whitespace, and the next may be in the string.
            }
            string.span.range().contains(&at).then_some((at, string))
        })
    }

    /// Where the first bracket, colon or comma outside strings is, from `at` on.
    #[inline]
    pub(crate) fn next_punctuation(&self, at: usize) -> usize {
        self.punctuation.next(at)
    }

    /// The string that stands right before the punctuation at `mark`, if one does.
    #[inline]
    fn string_before(&self, mark: usize) -> Option<Node<'_>> {
        let after_previous = self.punctuation.previous(mark).map_or(0, |at| at + 1);
        let start = self.skip_blanks(after_previous);
        let is_string = start < mark && self.text.as_bytes()[start] == b'"';
        is_string.then(|| self.node((start..self.trim_blanks(mark)).into()))
    }
}

impl<'d> Node<'d> {
    /// Whether this is the key of a member.
    #[inline]
    pub(crate) fn is_key(self) -> bool {
        self.mark_after(b':').is_some()
    }

    /// The value that this is the key of.
    #[inline]
    pub(crate) fn value_of_key(self) -> Option<Self> {
        self.mark_after(b':').map(|colon| self.document.value_after(colon))
    }

    /// The key that this is the value of.
    pub(crate) fn key(self) -> Option<Self> {
        let before = &self.document.text.as_bytes()[..self.span.start()];
        let mark = before.iter().rposition(|&byte| !is_blank(byte))?;
        (before[mark] == b':').then(|| self.document.string_before(mark))?
    }

    /// The next element, if this is one of an array.
    pub(crate) fn next_element(self) -> Option<Self> {
        let comma = self.mark_after(b',').filter(|_| self.key().is_none())?;
        Some(self.document.value_after(comma))
    }

    #[inline]
    fn mark_after(self, wanted: u8) -> Option<usize> {
        let mark = self.document.skip_blanks(self.span.end());
        (self.document.text.as_bytes().get(mark) == Some(&wanted)).then_some(mark)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A position in the whitespace before a string once hid a later one within it.
    #[test]
    fn any_two_positions_give_the_strings_that_they_lie_in() {
        let long = "x, ".repeat(50);
        let text = format!(r#" {{ "a:" :  [ "b\"]" , 12,true , "{long}" ],"":{{}}, "c":"d"}}"#);
        let document = Document::parse(text.as_bytes()).unwrap();
        let strings =
            [r#""a:""#, r#""b\"]""#, &format!(r#""{long}""#), r#""""#, r#""c""#, r#""d""#];
        let ranges = strings.map(|it| text.find(it).map(|start| start..start + it.len()).unwrap());

        for second in 0..text.len() {
            for first in 0..=second {
                let positions = [first, second];
                let found: Vec<_> =
                    document.strings_at(&positions).map(|(_, it)| it.span.range()).collect();
                let has_one =
                    |range: &&std::ops::Range<usize>| positions.iter().any(|at| range.contains(at));
                assert_eq!(
                    found,
                    ranges.iter().filter(has_one).cloned().collect::<Vec<_>>(),
                    "{positions:?}"
                );
            }
        }
    }
}
