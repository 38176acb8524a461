//! Says what a file is when it is not a plan, and how to get one.

use memchr::memmem;

use crate::json::{JsonError, Node};
use crate::source::STORED_MAGIC;

const SHOW: &str = "`terraform show -json PLANFILE` (or `tofu show -json PLANFILE`)";

/// Why a text is not a plan that can be sanitized. Holds positions, and none of the plan's values.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message documents its variant.
pub enum PlanError {
    #[error(
        "the input is empty; if it is piped, check that the command before it, such as {SHOW}, succeeded"
    )]
    Empty,
    #[error("this is a binary plan file; convert it with {SHOW}")]
    Binary,
    #[error("this is a gzip file; unpack it with `gzip -dc`")]
    Gzip,
    #[error(
        "this is UTF-16 without a byte order mark; convert it with `iconv -f UTF-16LE -t UTF-8`"
    )]
    UnmarkedUtf16,
    #[error("this is the human-readable form of a plan; get the JSON form with {SHOW}")]
    HumanReadable,
    #[error(
        "this is the log stream of `plan -json`, not a plan; run `terraform plan -out=PLANFILE`, then {SHOW}"
    )]
    LogStream,
    #[error(
        "this is state, not a plan, as `show -json` prints when it is given no plan file; run {SHOW}"
    )]
    State,
    #[error(
        "this is a raw state file, not a plan; run `terraform plan -out=PLANFILE`, then {SHOW}"
    )]
    RawState,
    #[error(
        "this is already sanitized; give it to `plan-sanitize check` or `plan-sanitize view`, or start again from {SHOW}"
    )]
    AlreadySanitized,
    #[error(
        "a CI wrapper has put `[command]` or `::debug::` lines around the JSON; set `terraform_wrapper: false` (or `tofu_wrapper: false`) in the setup step"
    )]
    Wrapped,
    #[error(
        "other text, such as Terragrunt's log prefix, comes before the plan at byte {offset}; run `terragrunt show -json PLANFILE --tf-forward-stdout`, and keep standard error out of the file"
    )]
    Prefixed { offset: usize },
    #[error(
        "the plan is cut short: it stops inside a value at byte {offset}; run {SHOW} again and let it finish"
    )]
    Truncated { offset: usize },
    #[error(
        "a second JSON document starts at byte {offset}; give one plan at a time, each from its own {SHOW}"
    )]
    SeveralPlans { offset: usize },
    #[error("{0}; the input must be the unedited output of {SHOW}")]
    Json(#[from] JsonError),
    #[error(
        "this JSON is not a plan, which is an object with `format_version` and `planned_values` or `resource_changes`; run {SHOW}"
    )]
    NotAPlan,
    #[error(
        "the plan's `format_version` is 0.x, and only 1.x is read; plan again with Terraform 1.1 or later, or OpenTofu, and run {SHOW}"
    )]
    OldFormat,
    #[error(
        "the plan's `format_version` is not 1.x, the only format read; upgrade plan-sanitize, or run {SHOW} with a release that writes 1.x"
    )]
    UnknownFormat,
    #[error(
        "`{field}` at byte {offset} must be {expected}; the input must be the unedited output of {SHOW}"
    )]
    WrongType { field: &'static str, expected: &'static str, offset: usize },
    #[error(
        "the key at byte {offset} is repeated within its object; the input must be the unedited output of {SHOW}"
    )]
    RepeatedKey { offset: usize },
}

impl PlanError {
    /// A name for the cause that stays the same in every release.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Empty => "empty_input",
            Self::Binary => "binary_plan",
            Self::Gzip => "gzip_input",
            Self::UnmarkedUtf16 => "invalid_encoding",
            Self::HumanReadable => "human_readable_plan",
            Self::LogStream => "log_stream",
            Self::State | Self::RawState => "state_not_plan",
            Self::AlreadySanitized => "already_sanitized",
            Self::Wrapped => "ci_wrapper",
            Self::Prefixed { .. } => "text_before_plan",
            Self::Truncated { .. } => "truncated",
            Self::SeveralPlans { .. } => "several_plans",
            Self::Json(error) => error.code(),
            Self::NotAPlan => "not_a_plan",
            Self::OldFormat | Self::UnknownFormat => "unsupported_format",
            Self::WrongType { .. } => "wrong_type",
            Self::RepeatedKey { .. } => "repeated_key",
        }
    }

    /// Recognises a `text` that failed as JSON with `error`.
    #[cold]
    pub(crate) fn of_text(text: &[u8], error: JsonError) -> Self {
        const WRAPPER_LINES: [&[u8]; 3] = [b"[command]", b"::debug::", b"::set-output "];
        const HUMAN_PHRASES: [&str; 6] = [
            "used the selected providers",
            "will perform the following actions",
            "No changes.",
            "Changes to Outputs:",
            " to destroy.",
            "Refreshing state...",
        ];
        let find = |phrase: &str| memmem::find(text, phrase.as_bytes());
        let is_wrapper_line = |line: &[u8]| WRAPPER_LINES.iter().any(|mark| line.starts_with(mark));
        let start = text.trim_ascii_start();
        let is_prose = !start.starts_with(b"{");

        match (start, &error) {
            (_, JsonError::Empty) => Self::Empty,
            ([b'P', b'K', 3, 4, ..], _) => Self::Binary,
            ([0x1f, 0x8b, ..], _) => Self::Gzip,
            ([b'{', 0, ..] | [0, b'{', ..], _) => Self::UnmarkedUtf16,
            _ if text.starts_with(&STORED_MAGIC) => Self::AlreadySanitized,
            _ if text.split(|&byte| byte == b'\n').any(is_wrapper_line) => Self::Wrapped,
            (_, &JsonError::Trailing { offset }) if is_wrapper_line(&text[offset..]) => {
                Self::Wrapped
            }
            _ if start.starts_with(br#"{"@level""#) => Self::LogStream,
            _ if is_prose => match find(r#"{"format_version""#) {
                Some(offset) => Self::Prefixed { offset },
                None if HUMAN_PHRASES.into_iter().any(|p| find(p).is_some()) => Self::HumanReadable,
                None => Self::of_damaged(text, error),
            },
            _ => Self::of_damaged(text, error),
        }
    }

    /// Words the `error` of a text that is no other kind of file.
    fn of_damaged(text: &[u8], error: JsonError) -> Self {
        match error {
            JsonError::Truncated { offset } => Self::Truncated { offset },
            JsonError::Trailing { offset } if text[offset] == b'{' => Self::SeveralPlans { offset },
            _ => Self::Json(error),
        }
    }

    /// Recognises JSON that lacks the fields of a plan.
    #[cold]
    pub(super) fn of_json(root: Node<'_>) -> Self {
        let has = |key| root.get(key).is_some();
        let in_state = |(key, _): (Node<'_>, Node<'_>)| {
            ["format_version", "terraform_version", "values", "checks"]
                .iter()
                .any(|name| key.is_str(name))
        };
        if has("zenfra") {
            Self::AlreadySanitized
        } else if has("@level") {
            Self::LogStream
        } else if has("lineage") {
            Self::RawState
        } else if has("format_version") && (has("values") || root.members().all(in_state)) {
            Self::State
        } else {
            Self::NotAPlan
        }
    }
}
