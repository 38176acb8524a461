//! Compares texts and values as they are spelled.

use super::document::Document;
use super::node::Node;

/// What a provider writes for an attribute that is not set.
const EMPTIES: [&[u8]; 4] = [b"null", b"{}", b"[]", br#""""#];

impl Node<'_> {
    /// Whether it is spelled like `other`, except that one may have `null`, `{}`, `[]` or `""`
    /// where the other has another of those.
    pub(crate) fn equals_but_for_empties(self, other: Self) -> bool {
        let (mut own, mut others) = (self.span.range(), other.span.range());
        let [own_text, other_text] = [self, other].map(|node| node.document.text.as_bytes());
        loop {
            let common = common_len(&own_text[own.clone()], &other_text[others.clone()]);
            (own.start, others.start) = (own.start + common, others.start + common);
            if own.is_empty() || others.is_empty() {
                return own.is_empty() && others.is_empty();
            }
            // The two are alike so far, so an item starts in both or in neither.
            match (empty_len(&own_text[own.clone()]), empty_len(&other_text[others.clone()])) {
                (Some(one), Some(another)) if self.document.follows_punctuation(own.start) => {
                    (own.start, others.start) = (own.start + one, others.start + another)
                }
                _ => return false,
            }
        }
    }
}

impl Document<'_> {
    fn follows_punctuation(&self, at: usize) -> bool {
        let before = self.trim_blanks(at).checked_sub(1);
        before.is_some_and(|before| self.punctuation.window(before) & 1 == 1)
    }
}

/// The length of the empty value that `json` starts with.
fn empty_len(json: &[u8]) -> Option<usize> {
    EMPTIES.into_iter().find(|empty| json.starts_with(empty)).map(<[u8]>::len)
}

/// How many bytes `a` and `b` start with alike.
#[inline]
pub(crate) fn common_len(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b) {
            0 => len += 16,
            differing => return len + differing.trailing_zeros() as usize / 8,
        }
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_empty_items_may_differ() {
        let cases = [
            // (one, another, whether they are alike)
            (r#"{"a":null,"b":[1,""]}"#, r#"{"a":{},"b":[1,[]]}"#, true),
            (r#"{ "a": null }"#, r#"{ "a": [] }"#, true),
            (r#"{"a":"x"}"#, r#"{"a":"x"}"#, true),
            (r#"{"a":null}"#, r#"{"a":{"b":1}}"#, false),
            (r#"{"a":null,"b":"x"}"#, r#"{"a":{},"b":"y"}"#, false),
            (r#"{"a":""}"#, r#"{"a":"x"}"#, false),
            (r#"{"a":"x:null"}"#, r#"{"a":"x:{}"}"#, false),
            (r#"{"a":"x\"","b":1}"#, r#"{"a":"x\null","b":1}"#, false),
            ("[null]", "[null,null]", false),
            ("12", "123", false),
        ];
        for (one, another, expected) in cases {
            let text = format!("[{one},{another}]");
            let document = Document::parse(text.as_bytes()).unwrap();
            let both: Vec<_> = document.root().elements().collect();
            assert_eq!(both[0].equals_but_for_empties(both[1]), expected, "{text}");
            assert_eq!(both[1].equals_but_for_empties(both[0]), expected, "{text}");
        }
    }
}
