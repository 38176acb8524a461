//! Values that a policy cannot see, each remembering the attribute that it came from.

use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::hcl::stop::Stop;
use crate::sanitize::is_token;

/// Why a value cannot be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    AfterApply,
    Sensitive,
    PartlySensitive,
    HugeNumber,
}

/// An attribute that cannot be seen, or anything computed from one.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub reason: Reason,
    pub origin: Arc<str>,
    /// For a text that is partly known, that text with the gaps named: enough for a message.
    pub sketch: Option<String>,
}

impl Unknown {
    pub fn new(reason: Reason, origin: Arc<str>) -> Arc<Self> {
        Arc::new(Self { reason, origin, sketch: None })
    }

    /// An unknown of the same origin, for which a message shows `sketch`.
    pub fn sketched<'a>(&self, sketch: String) -> Value<'a> {
        let (reason, origin) = (self.reason, Arc::clone(&self.origin));
        Value::Unknown(Arc::new(Self { reason, origin, sketch: Some(sketch) }))
    }

    /// What a message shows in the value's place.
    pub fn placeholder(&self) -> &'static str {
        match self.reason {
            Reason::AfterApply => "(known after apply)",
            Reason::Sensitive | Reason::PartlySensitive => "(sensitive value)",
            Reason::HugeNumber => "(huge number)",
        }
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.reason {
            Reason::AfterApply => "is known only after apply",
            Reason::Sensitive => "is sensitive",
            Reason::PartlySensitive => "holds a sensitive value",
            Reason::HugeNumber => "is a number with too many digits",
        };
        write!(f, "{} {state}", self.origin)
    }
}

/// A token, or a string that holds one.
#[derive(Debug)]
pub(crate) struct Opaque {
    pub text: Box<str>,
    /// Whether the text is one token and nothing else.
    pub is_token: bool,
    pub origin: Arc<str>,
}

impl Opaque {
    pub fn value<'a>(text: &str, origin: Arc<str>) -> Value<'a> {
        Value::Opaque(Arc::new(Self { text: text.into(), is_token: is_token(text), origin }))
    }

    /// The answer to any question but whether it is null, or equal to a token.
    pub fn looked_into(&self) -> Stop {
        let reason = if self.is_token { Reason::Sensitive } else { Reason::PartlySensitive };
        Stop::Unknown(Unknown::new(reason, Arc::clone(&self.origin)))
    }
}
