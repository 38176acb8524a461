//! Why no policy input came of some bytes.

use crate::json::JsonError;
use crate::plan::PlanError;
use crate::source::SourceError;

/// Why a plan could not be sanitized, or a policy input could not be opened.
/// No message quotes a value of the plan.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes could not be read, or are not text.
    #[error(transparent)]
    Source(SourceError),
    /// The text is not a plan.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// The plan is over [`Limits::plan`](super::Limits::plan).
    #[error(
        "the plan is larger than the limit of {limit} bytes; split the configuration, or raise the limit (--max-plan-size)"
    )]
    PlanTooLarge {
        /// The limit in force.
        limit: usize,
    },
    /// The policy input is over [`Limits::input`](super::Limits::input).
    #[error(
        "the policy input is larger than the limit of {limit} bytes; split the configuration, or raise the limit (--max-input-size)"
    )]
    InputTooLarge {
        /// The limit in force.
        limit: usize,
    },
    /// Its stored form is over [`Limits::stored`](super::Limits::stored).
    #[error(
        "the policy input, compressed, is larger than the limit of {limit} bytes; split the configuration, or raise the limit (--max-stored-size)"
    )]
    StoredTooLarge {
        /// The limit in force.
        limit: usize,
    },
    /// What was opened as a policy input is not one, or is damaged.
    #[error("this is not an intact policy input: {problem}; make one with `plan-sanitize PLAN`")]
    NotAnInput {
        /// What is wrong with it.
        problem: String,
    },
    /// A later release wrote the policy input.
    #[error("the policy input has a later `input_version` than 1; upgrade plan-sanitize")]
    UnknownInputVersion,
    /// A context or reports were given for [`Shape::Plan`](super::Shape::Plan).
    #[error(
        "a plan has no place for a context or reports; leave them out, or write the policy input (--shape input)"
    )]
    AttachmentsInPlan,
    /// The system had no memory to give.
    #[error("out of memory: {0}")]
    OutOfMemory(std::io::Error),
}

impl Error {
    /// A name for the cause that stays the same in every release, such as `plan_too_large`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Source(error) => error.code(),
            Self::Plan(error) => error.code(),
            Self::PlanTooLarge { .. } => "plan_too_large",
            Self::InputTooLarge { .. } => "input_too_large",
            Self::StoredTooLarge { .. } => "stored_too_large",
            Self::NotAnInput { .. } => "not_an_input",
            Self::UnknownInputVersion => "unsupported_input_version",
            Self::AttachmentsInPlan => "usage",
            Self::OutOfMemory(_) => "out_of_memory",
        }
    }

    pub(super) fn not_an_input(problem: impl ToString) -> Self {
        Self::NotAnInput { problem: problem.to_string() }
    }
}

/// Takes the source to be that of a plan.
impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::TooLarge { limit } => Self::PlanTooLarge { limit },
            other => Self::Source(other),
        }
    }
}

impl From<JsonError> for Error {
    fn from(error: JsonError) -> Self {
        Self::Plan(error.into())
    }
}
