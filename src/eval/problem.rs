//! What is wrong with a policy's source, shown with the lines in question.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::file::PolicyFile;
use crate::verdict::{Finding, Position, Status};

/// An error or a warning from loading policies.
#[derive(Debug, Clone)]
pub struct Problem {
    is_error: bool,
    code: &'static str,
    message: String,
    help: Option<String>,
    place: Option<Box<(PolicyFile, Range<usize>)>>,
    quotes_source: bool,
}

impl Problem {
    /// Something that keeps the set from being used. `code` is stable, like `syntax_error`.
    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            is_error: true,
            code,
            message: message.into(),
            help: None,
            place: None,
            quotes_source: true,
        }
    }

    /// Something that its author should look at, although the set can be used.
    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(code, message) }
    }

    /// Points at the bytes `span` of the file's text.
    #[must_use]
    pub(crate) fn at(self, file: &PolicyFile, span: Range<usize>) -> Self {
        let start = file.text().floor_char_boundary(span.start);
        let end = file.text().ceil_char_boundary(span.end.max(start));
        Self { place: Some(Box::new((file.clone(), start..end))), ..self }
    }

    /// Points at a byte of a file without ever showing its text, as the file could be a raw plan.
    #[must_use]
    pub(crate) fn within(self, file: &PolicyFile, offset: usize) -> Self {
        Self { quotes_source: false, ..self.at(file, offset..offset) }
    }

    /// Adds the remedy.
    #[must_use]
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether this keeps the set from being used, rather than being a warning.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// A stable name for this kind of problem.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Where it is, unless it concerns the set as a whole.
    pub fn position(&self) -> Option<Position> {
        self.place.as_deref().map(|(file, span)| file.position(span.start))
    }

    /// The problem as a finding, so that it can stand in any report.
    pub fn to_finding(&self) -> Finding {
        let status = if self.is_error { Status::Error } else { Status::Warn };
        let mut finding = Finding::new(self.code, status, &self.message);
        finding.position = self.position();
        finding.help.clone_from(&self.help);
        finding
    }

    /// The problem with its source underlined, as a compiler shows it.
    pub fn render(&self, color: bool) -> String {
        let level = if self.is_error { Level::ERROR } else { Level::WARNING };
        let excerpt = self.place.as_deref().filter(|_| self.quotes_source).map(|(file, span)| {
            Snippet::source(file.text())
                .path(&**file.name())
                .annotation(AnnotationKind::Primary.span(span.clone()))
        });
        let origin = self.position().filter(|_| !self.quotes_source).map(|at| {
            Origin::path(at.file.to_string()).line(at.line as usize).char_column(at.column as usize)
        });
        let group = Group::with_title(level.primary_title(&self.message).id(self.code))
            .elements(excerpt)
            .elements(origin)
            .elements(self.help().map(|help| Level::HELP.message(help)));
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// One line: the position, the message and the remedy.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        f.write_str(&self.message)?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

/// Policies could not be read or compiled.
#[derive(Debug, Clone)]
pub struct LoadError {
    problems: Vec<Problem>,
}

impl LoadError {
    /// Passes on `problems` as warnings if none of them is an error.
    pub(crate) fn check(problems: Vec<Problem>) -> Result<Vec<Problem>, Self> {
        if problems.iter().any(Problem::is_error) { Err(Self { problems }) } else { Ok(problems) }
    }

    /// Every problem found, warnings included. At least one is an error.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The stable code of the first error.
    pub fn code(&self) -> &'static str {
        self.errors().next().map_or("policy_invalid", Problem::code)
    }

    fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.is_error)
    }
}

impl From<Problem> for LoadError {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.errors().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for LoadError {}
