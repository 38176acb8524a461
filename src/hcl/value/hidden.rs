//! Values that a policy cannot see, each remembering the attribute that it came from.

use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::eval::hidden::{self, Form, Reason, Truth};
use crate::hcl::stop::Stop;

/// A hidden value. Its origin is the attribute as a policy would write it, like `attrs.tags.pin`.
pub(crate) type Hidden = hidden::Hidden<Arc<str>>;

impl Hidden {
    pub fn is_token(&self) -> bool {
        matches!(self.form, Form::Token(_))
    }

    /// Whether nothing is known of it, not even that it is not null.
    pub fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Unknown { .. })
    }

    /// The answer to a question that this value leaves open.
    pub fn looked_into(self: &Arc<Self>) -> Stop {
        Stop::Unknown(match self.form {
            Form::Unknown { .. } => Arc::clone(self),
            _ => Arc::new(Self::unknown(self.reason, Arc::clone(&self.origin))),
        })
    }

    /// `truth`, where it is this value that may leave it open.
    pub fn decide(self: &Arc<Self>, truth: Truth) -> Result<bool, Stop> {
        if truth == Truth::Maybe { Err(self.looked_into()) } else { Ok(truth == Truth::Yes) }
    }

    /// A string that was computed from this value, in which each token stands for some text.
    pub fn within<'a>(&self, text: String) -> Value<'a> {
        let (origin, form) = (Arc::clone(&self.origin), Form::Text(text.into()));
        Self { reason: Reason::PartlySensitive, origin, form }.into()
    }

    /// An unknown that was computed from this value, for which a message shows `sketch`.
    pub fn sketched<'a>(&self, sketch: String) -> Value<'a> {
        let form = Form::Unknown { sketch: Some(sketch.into()) };
        Self { reason: self.reason, origin: Arc::clone(&self.origin), form }.into()
    }

    /// Why it cannot be seen, as in "attrs.id is known only after apply".
    pub fn cause(&self) -> impl fmt::Display {
        fmt::from_fn(|f| write!(f, "{} {}", self.origin, self.reason.predicate()))
    }
}

impl From<Hidden> for Value<'_> {
    fn from(hidden: Hidden) -> Self {
        Self::Hidden(Arc::new(hidden))
    }
}
