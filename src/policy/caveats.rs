//! Findings that no policy gives: facts of an input that would let policies pass by accident.

use crate::eval::engine::{Files, at};
use crate::eval::file::PolicyFile;
use crate::json::Node;
use crate::sanitize::contains_token;
use crate::verdict::{Finding, Position, Status};

/// What the plan says of itself that no policy should have to ask.
pub(super) fn of_plan(input: Node<'_>) -> Option<Finding> {
    let flag = |name| at(input, ["terraform", name]).and_then(Node::as_bool);
    if flag("errored") == Some(true) {
        let message =
            "planning failed part of the way, so the policies saw only some of the changes";
        Some(
            Finding::new("plan_errored", Status::Undecided, message)
                .help("fix the error and plan again"),
        )
    } else if flag("complete") == Some(false) {
        let message = "the plan is targeted or defers changes, so a later plan will hold more";
        Some(Finding::new("plan_incomplete", Status::Info, message))
    } else {
        None
    }
}

/// A `token` that a policy looks for is never found in an input that was made with a random key.
pub(super) fn of_key(input: Node<'_>, token: &Position) -> Option<Finding> {
    at(input, ["zenfra", "sanitizer", "kek_id"]).filter(|id| id.is_str("ephemeral"))?;
    let message = "this token can match nothing, since the plan was sanitized with a random key";
    let help = "give the key that made the token, with --key-file or PLAN_SANITIZE_KEY";
    Some(Finding::new("key_ephemeral", Status::Undecided, message).at(token.clone()).help(help))
}

/// The first line of a policy or of its data that spells out a token, comment lines aside.
pub(super) fn first_token(files: &Files) -> Option<Position> {
    let in_file = |file: &PolicyFile| {
        let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
        let mut lines = file.text().lines();
        let line = lines.position(|line| contains_token(line) && !is_comment(line.trim_start()))?;
        Some(Position { file: file.name().clone(), line: line as u32 + 1, column: 1 })
    };
    let all = files.policies.iter().chain(files.data.iter().map(|data| &data.file));
    all.filter(|file| contains_token(file.text())).find_map(in_file)
}
