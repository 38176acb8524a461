//! Parses a file with regorus's parser, and words what it refuses.

use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroUsize};

use regorus::Source;
use regorus::unstable::{Module, Parser};

use super::prescan::{self, Prescanned};
use crate::eval::Problem;
use crate::eval::file::PolicyFile;

/// The syntax tree of one file.
pub(super) struct Parsed {
    pub(super) module: Module,
    /// The literal pieces of each `$"…"`, by where it starts. In the tree it is the array of the
    /// expressions between them.
    pub(super) templates: HashMap<usize, Vec<String>>,
    /// Whether it may use what Rego v1 removed.
    pub(super) is_v0: bool,
}

pub(super) fn parse(file: &PolicyFile, v0_compatible: bool) -> Result<Parsed, Problem> {
    let Prescanned { text, templates } = prescan::prescan(file)?;
    match parse_text(&text, v0_compatible) {
        Ok(module) => Ok(Parsed { is_v0: !module.rego_v1, module, templates }),
        Err(error) => {
            let Refusal { line, column, message } = Refusal::of(&error);
            let start = offset(&text, line, column);
            let problem = if !v0_compatible && parse_text(&text, true).is_ok() {
                Problem::error("rego_v0", format!("this is Rego v0: {message}"))
                    .with_help("convert it with `opa fmt --v0-v1 -w`, or pass --v0-compatible")
            } else {
                Problem::error("syntax_error", message)
            };
            Err(problem.at(file, start..start + 1))
        }
    }
}

fn parse_text(text: &str, v0: bool) -> anyhow::Result<Module> {
    let unlimited = NonZeroUsize::MAX;
    let source = Source::from_contents_with_limits("".into(), text.into(), unlimited, unlimited)?;
    let mut parser = Parser::new(&source)?;
    parser.set_max_col(NonZeroU32::MAX);
    if v0 {
        // Where one of these is not imported, regorus would print a warning on meeting it.
        for keyword in ["in", "if", "every"] {
            parser.set_future_keyword(keyword, &None)?;
        }
    } else {
        parser.enable_rego_v1()?;
    }
    parser.parse()
}

/// An error of regorus, which comes only as text: a position, an excerpt, and then the message.
pub(super) struct Refusal {
    /// From 1.
    pub(super) line: usize,
    /// From 1, with four columns to a tab.
    column: usize,
    pub(super) message: String,
}

impl Refusal {
    pub(super) fn of(error: &anyhow::Error) -> Self {
        let text = error.to_string();
        let position = text.lines().find_map(|line| line.strip_prefix("--> ")).unwrap_or_default();
        let mut numbers = position.rsplit(':').map(|number| number.parse().unwrap_or(1));
        let (column, line) = (numbers.next().unwrap_or(1), numbers.next().unwrap_or(1));
        let message = text.lines().find_map(|line| line.strip_prefix("error: "));
        let message = message.or(text.lines().next()).unwrap_or_default();
        Self { line, column, message: message.trim_end_matches([':', '.']).to_owned() }
    }
}

fn offset(text: &str, line: usize, column: usize) -> usize {
    let start = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let mut columns = 1;
    let before = text[start..].bytes().take_while(|&byte| {
        let is_before = columns < column && byte != b'\n';
        columns += if byte == b'\t' { 4 } else { 1 };
        is_before
    });
    start + before.count()
}
