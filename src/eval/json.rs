//! Reads JSON that policies and their authors supply.

use foldhash::HashSet;

use super::Problem;
use super::budget::Budget;
use super::file::PolicyFile;
use super::yaml;
use crate::json::{Document, JsonError, Kind, MAX_DEPTH, Node};
use crate::tuning::Tuning;

/// Parses `text` on this thread alone. A thread that waited on the pool in mid-evaluation could take
/// up work that needs the very value that it is computing, and wait on itself for ever.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, JsonError> {
    let alone = Tuning { parallel_from: usize::MAX, ..Tuning::default() };
    Document::parse_with(text.as_bytes(), MAX_DEPTH, &alone)
}

/// A JSON or YAML file as valid JSON text. A repeated key or a second document is an error, since
/// part of what its author wrote would be lost. A problem has the given `code`.
pub(crate) fn read_file(file: &PolicyFile, code: &'static str) -> Result<String, Problem> {
    let at = |offset: usize, cause: &dyn std::fmt::Display| {
        Problem::error(code, format!("{}: {cause}", file.name())).within(file, offset)
    };
    if !file.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
        let json = yaml::data_to_json(file.text(), &Budget::without_deadline());
        return json.map_err(|error| at(error.offset, &error.in_full()));
    }
    let document = parse(file.text()).map_err(|error| match error {
        JsonError::Trailing { offset } => at(offset, &yaml::Cause::SecondDocument),
        _ => Problem::error(code, format!("{}: {error}", file.name())),
    })?;
    match repeated_key(document.root()) {
        Some(key) => Err(at(key.span().start(), &yaml::Cause::RepeatedKey)),
        None => Ok(file.text().to_owned()),
    }
}

fn repeated_key(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::Array => node.elements().find_map(repeated_key),
        Kind::Object => {
            let mut seen = HashSet::default();
            node.members().find_map(|(key, value)| {
                if seen.insert(key.as_str()) { repeated_key(value) } else { Some(key) }
            })
        }
        _ => None,
    }
}
