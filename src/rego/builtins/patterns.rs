//! Regular expressions in Go's dialect, and globs, both translated for the `regex` crate.

use std::collections::HashMap;

use regex::{Captures, Regex, RegexBuilder};
use regorus::Value;

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, Outcome, SECOND, array, bounded_array, builtin,
    check_text, integer, stock, string,
};
use crate::eval::regex::go_syntax as go_regex;
use crate::rego::value::members;

const MAX_CACHED: usize = 256;
const MAX_COMPILED_BYTES: usize = 8 << 20;
const MALFORMED: Fault = Fault::Invalid("a pattern is malformed");

pub(super) const TABLE: &[Builtin] = &[
    builtin("regex.match", 2, ALL, is_match),
    builtin("re_match", 2, ALL, is_match),
    builtin("regex.is_valid", 1, FIRST, |a, context| {
        stock::or_false(
            string(a[0]).and_then(|text| context.patterns.get(text)).map(|_| true.into()),
        )
    }),
    builtin("regex.split", 2, ALL, |a, context| {
        let (pattern, text) = (string(a[0])?, string(a[1])?);
        let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
        for found in context.patterns.get(pattern)?.find_iter(text).take(super::MAX_MEMBERS + 2) {
            end = found.start();
            parts.extend((found.end() != 0).then(|| &text[start..end]));
            start = found.end();
        }
        parts.extend(
            (end != text.len() || text.is_empty() && !pattern.is_empty()).then(|| &text[start..]),
        );
        bounded_array(parts)
    }),
    builtin("regex.find_n", 3, ALL, |a, context| {
        let found = context.patterns.get(string(a[0])?)?.find_iter(string(a[1])?);
        bounded_array(found.take(limit(a[2])?).map(|found| found.as_str()))
    }),
    builtin("regex.find_all_string_submatch_n", 3, ALL, |a, context| {
        let found = context.patterns.get(string(a[0])?)?.captures_iter(string(a[1])?);
        let groups =
            |found: Captures<'_>| array(found.iter().map(|g| g.map_or("", |g| g.as_str())));
        bounded_array(found.take(limit(a[2])?).map(groups))
    }),
    builtin("regex.replace", 3, FIRST | SECOND, |a, context| {
        let (text, replacement) = (string(a[0])?, string(a[2])?);
        let (mut out, mut copied, groups) = (String::new(), 0, replacement.matches('$').count());
        for found in context.patterns.get(string(a[1])?)?.captures_iter(text) {
            let whole = found.get_match();
            check_text(out.len().saturating_add(groups.saturating_mul(whole.len())))?;
            out.push_str(&text[copied..whole.start()]);
            found.expand(replacement, &mut out);
            copied = whole.end();
        }
        Ok((out + &text[copied..]).into())
    }),
    builtin("glob.match", 3, ALL, |a, context| {
        let delimiters = match a[1] {
            Value::Null => String::new(),
            Value::Array(none) if none.is_empty() => ".".to_owned(),
            Value::Array(_) => members(a[1]).map(delimiter).collect::<Outcome<_>>()?,
            _ => return Err(Fault::Invalid("the delimiters are not an array")),
        };
        let pattern = glob_to_regex(string(a[0])?, &delimiters)?;
        Ok(context.patterns.get(&pattern)?.is_match(string(a[2])?).into())
    }),
    builtin("glob.quote_meta", 1, FIRST, |a, _| {
        let escaped =
            string(a[0])?.chars().flat_map(|c| [r"*?\[]{}".contains(c).then_some('\\'), Some(c)]);
        Ok(escaped.flatten().collect::<String>().into())
    }),
];

/// Compiled expressions by their source.
#[derive(Default)]
pub(super) struct Patterns(HashMap<Box<str>, Outcome<Regex>>);

impl Patterns {
    fn get(&mut self, pattern: &str) -> Outcome<&Regex> {
        if !self.0.contains_key(pattern) {
            if self.0.len() >= MAX_CACHED {
                self.0.clear();
            }
            self.0.insert(pattern.into(), compile(pattern));
        }
        self.0[pattern].as_ref().map_err(|fault| *fault)
    }
}

fn compile(pattern: &str) -> Outcome<Regex> {
    let mut builder = RegexBuilder::new(&go_regex::translate(pattern).ok_or(MALFORMED)?);
    builder.size_limit(MAX_COMPILED_BYTES).build().map_err(|error| match error {
        regex::Error::Syntax(_) => MALFORMED,
        _ => Fault::Limit("a regular expression is too large"),
    })
}

fn is_match(args: &Args<'_>, context: &mut Context) -> Outcome {
    Ok(context.patterns.get(string(args[0])?)?.is_match(string(args[1])?).into())
}

/// A negative count is no limit.
fn limit(count: &Value) -> Outcome<usize> {
    Ok(usize::try_from(integer(count)?).unwrap_or(usize::MAX))
}

fn delimiter(value: &Value) -> Outcome<&str> {
    let text = string(value)?;
    if text.chars().count() == 1 {
        Ok(text)
    } else {
        Err(Fault::Invalid("a delimiter is not one character"))
    }
}

fn literal(c: char) -> String {
    regex::escape(c.encode_utf8(&mut [0; 4]))
}

fn glob_to_regex(glob: &str, delimiters: &str) -> Outcome<String> {
    let one = match delimiters {
        "" => ".".to_owned(),
        _ => format!("[^{}]", regex::escape(delimiters)),
    };
    let (mut out, mut rest, mut braces) = ("(?s)^".to_owned(), glob.chars().peekable(), 0);
    while let Some(c) = rest.next() {
        match c {
            '*' if rest.next_if_eq(&'*').is_some() => out += ".*",
            '*' => out.extend([&one, "*"]),
            '?' => out += &one,
            '\\' => out.extend(rest.next().map(literal)),
            '[' => {
                out += if rest.next_if_eq(&'!').is_some() { "[^" } else { "[" };
                loop {
                    match rest.next().ok_or(MALFORMED)? {
                        ']' => break out.push(']'),
                        '-' => out.push('-'),
                        '\\' => out.extend(rest.next().map(literal)),
                        c => out += &literal(c),
                    }
                }
            }
            '{' => (braces, out) = (braces + 1, out + "(?:"),
            ',' if braces > 0 => out.push('|'),
            '}' if braces > 0 => (braces, out) = (braces - 1, out + ")"),
            c => out += &literal(c),
        }
    }
    Ok(out + &")".repeat(braces) + "$")
}
