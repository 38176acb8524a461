//! Parses Rego v1 and v0 as OPA reads them.
//!
//! Names mean nothing here yet: resolving them belongs to [`super::lower`].

pub(super) mod ast;
mod body;
mod lexer;
mod parser;
mod rule;
mod term;

use self::ast::Module;
use self::parser::Parser;
use crate::eval::Problem;
use crate::eval::file::PolicyFile;

/// Parses the file that has the number `index` in its program.
pub(super) fn parse(
    file: &PolicyFile,
    index: usize,
    v0_compatible: bool,
) -> Result<Module<'_>, Problem> {
    let parse_as = |is_v0| Parser::new(file.text(), index, is_v0).module();
    parse_as(v0_compatible).or_else(|mut error| {
        let other = parse_as(!v0_compatible);
        let problem = match other {
            // A set of v0 files may have gained one in v1.
            Ok(module) if v0_compatible => return Ok(module),
            Ok(_) => Problem::error("rego_v0", format!("this is Rego v0: {}", error.message))
                .with_help("convert it with `opa fmt --v0-v1 -w`, or pass --v0-compatible"),
            Err(other) => {
                if v0_compatible && other.span.start > error.span.start {
                    error = other;
                }
                Problem::error("syntax_error", error.message)
            }
        };
        Err(problem.at(file, error.span.range()))
    })
}
