//! Strings, which borrow from the input or the policy wherever they can.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use crate::eval::budget::{Budget, Charge, Exhausted};

#[derive(Clone)]
pub(in crate::rego) enum Text<'a> {
    Borrowed(&'a str),
    Computed(Rc<(String, Charge<'a>)>),
}

impl<'a> Text<'a> {
    pub fn new(text: String, budget: &'a Budget) -> Result<Self, Exhausted> {
        let charge = budget.charge(text.capacity() + 2 * size_of::<(String, Charge<'_>)>())?;
        Ok(Self::Computed(Rc::new((text, charge))))
    }

    /// The string `part`, which is a slice of this one.
    pub fn part(&self, part: &str, budget: &'a Budget) -> Result<Self, Exhausted> {
        let start = part.as_ptr().addr().wrapping_sub(self.as_ptr().addr());
        match self {
            _ if start == 0 && part.len() == self.len() => Ok(self.clone()),
            Self::Borrowed(whole) if start <= whole.len() => {
                Ok(Self::Borrowed(&whole[start..start + part.len()]))
            }
            _ => Self::new(part.to_owned(), budget),
        }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Computed(computed) => &computed.0,
        }
    }
}

impl Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}
