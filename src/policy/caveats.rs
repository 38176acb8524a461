//! Findings that no policy gives: facts of an input that would let policies pass by accident.

use crate::eval::engine::{Files, at};
use crate::eval::file::PolicyFile;
use crate::json::Node;
use crate::sanitize::contains_token;
use crate::tuning::Tuning;
use crate::verdict::{Finding, Position, Status};

const PLAN_ERRORED: &str = "plan_errored";
const KEY_EPHEMERAL: &str = "key_ephemeral";
const UNKNOWN_ACTION: &str = "unknown_action";
const ENTRY_INCOMPLETE: &str = "entry_incomplete";

/// The codes of the findings here that block, which a waiver may name in the place of a policy.
pub(super) const UNDECIDED: [&str; 4] =
    [PLAN_ERRORED, KEY_EPHEMERAL, UNKNOWN_ACTION, ENTRY_INCOMPLETE];

/// So many entries or actions get a finding each, and the rest are counted in one.
const MAX_LISTED: usize = 1000;

/// The two shapes hold the same facts, one of them under a key that the other lacks.
fn part<'d>(root: Node<'d>, key: &str) -> Node<'d> {
    root.get(key).unwrap_or(root)
}

/// What the plan says of itself that no policy should have to ask.
pub(super) fn of_plan(input: Node<'_>) -> Option<Finding> {
    let flag = |name| part(input, "terraform").get(name).and_then(Node::as_bool);
    if flag("errored") == Some(true) {
        let message =
            "planning failed part of the way, so the policies saw only some of the changes";
        Some(
            Finding::new(PLAN_ERRORED, Status::Undecided, message)
                .help("fix the error and plan again"),
        )
    } else if flag("complete") == Some(false) {
        let message = "the plan is targeted or defers changes, so a later plan will hold more";
        Some(Finding::new("plan_incomplete", Status::Info, message))
    } else {
        None
    }
}

/// Rules pick entries by their type and actions, so none would fire on an entry that lacks those.
pub(super) fn of_entries(input: Node<'_>) -> Vec<Finding> {
    let Some(entries) = part(input, "terraform").get("resource_changes") else { return Vec::new() };
    // Real plans have no such entry, which tasks find out side by side.
    let has_defect =
        Tuning::default().run(entries.raw().len(), entries.elements().runs(), |mut run| {
            run.any(|entry| Entry::read(entry).defect().is_some())
        });
    if !has_defect.contains(&true) {
        return Vec::new();
    }
    let mut defective = entries.elements().enumerate().filter_map(|(index, entry)| {
        let entry = Entry::read(entry);
        Some((index, entry.address, entry.defect()?))
    });
    let describe = |(index, address, (code, defect)): (usize, Option<Node<'_>>, Defect)| {
        let message = format!("no rule can judge `resource_changes[{index}]`: {defect}");
        let mut finding = Finding::new(code, Status::Undecided, message);
        finding.address = address.and_then(Node::as_str).map(Into::into);
        finding
    };
    let mut findings: Vec<_> = defective.by_ref().take(MAX_LISTED).map(describe).collect();
    let more = defective.count();
    let rest = format!("no rule can judge {more} more entries of the plan");
    findings.extend((more > 0).then(|| Finding::new(ENTRY_INCOMPLETE, Status::Undecided, rest)));
    findings
}

/// A finding's code, and what is wrong with an entry.
type Defect = (&'static str, &'static str);

/// The fields of an entry of `resource_changes` that rules go by.
#[derive(Default)]
struct Entry<'d> {
    address: Option<Node<'d>>,
    mode: Option<Node<'d>>,
    resource_type: Option<Node<'d>>,
    change: Option<Node<'d>>,
}

impl<'d> Entry<'d> {
    fn read(entry: Node<'d>) -> Self {
        let mut read = Self::default();
        for (key, value) in
            entry.members().filter(|(_, value)| !matches!(value.raw(), "null" | "\"\""))
        {
            match key.as_str().as_deref() {
                Some("address") => read.address = Some(value),
                Some("mode") => read.mode = Some(value),
                Some("type") => read.resource_type = Some(value),
                Some("change") => read.change = Some(value),
                _ => {}
            }
        }
        read
    }

    fn defect(&self) -> Option<Defect> {
        const ACTIONS: [&str; 6] = ["no-op", "create", "update", "delete", "read", "forget"];
        let mut fields = self.change.into_iter().flat_map(Node::members);
        let actions = fields.find(|(key, _)| key.is_str("actions")).map(|(_, actions)| actions);
        let mut actions = actions.into_iter().flat_map(Node::elements).peekable();
        let is_known = |action: Node<'_>| ACTIONS.iter().any(|known| action.is_str(known));
        match self.mode.and_then(Node::as_str).as_deref() {
            // OpenTofu lists what it opens for the length of a run, which changes nothing.
            Some("ephemeral") => None,
            Some(mode) if mode != "managed" && mode != "data" => {
                Some((ENTRY_INCOMPLETE, "its `mode` is not one that this release knows"))
            }
            _ if self.resource_type.is_none() => Some((ENTRY_INCOMPLETE, "it has no `type`")),
            _ if self.address.is_none() => Some((ENTRY_INCOMPLETE, "it has no `address`")),
            _ if actions.peek().is_none() => Some((UNKNOWN_ACTION, "it has no `actions`")),
            _ => (!actions.all(is_known))
                .then_some((UNKNOWN_ACTION, "it has an action that this release does not know")),
        }
    }
}

/// An action runs a provider's code, and is no resource change that a rule would see.
pub(super) fn of_actions(input: Node<'_>) -> impl Iterator<Item = Finding> {
    let invoked =
        at(part(input, "sanitizer"), ["hidden", "actions"]).into_iter().flat_map(Node::elements);
    let mut addresses = invoked.filter_map(Node::as_str);
    let invokes = |what: &str| {
        Finding::new("action_invoked", Status::Info, format!("the plan invokes {what}"))
    };
    let named = addresses.by_ref().take(MAX_LISTED);
    let named: Vec<_> = named.map(|address| invokes(&address).about(address)).collect();
    let more = addresses.count();
    named.into_iter().chain((more > 0).then(|| invokes(&format!("{more} more actions"))))
}

/// A `token` that a policy looks for is never found in an input that was made with a random key.
pub(super) fn of_key(input: Node<'_>, token: &Position) -> Option<Finding> {
    at(part(input, "zenfra"), ["sanitizer", "kek_id"]).filter(|id| id.is_str("ephemeral"))?;
    let message = "this token can match nothing, since the plan was sanitized with a random key";
    let help = "give the key that made the token, with --key-file or PLAN_SANITIZE_KEY";
    Some(Finding::new(KEY_EPHEMERAL, Status::Undecided, message).at(token.clone()).help(help))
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
