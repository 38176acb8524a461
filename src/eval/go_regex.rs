//! Rewrites a regular expression from Go's dialect, which policies use, into Rust's.
//!
//! In Go, `\d`, `\s`, `\w` and `\b` are ASCII, a brace that starts no repetition is itself, and a
//! class has no nested classes or set operations.

use std::str::Chars;

/// The same pattern for the `regex` crates, or `None` if it is plainly malformed.
pub(crate) fn translate(pattern: &str) -> Option<String> {
    let (mut out, mut rest) = (String::with_capacity(pattern.len()), pattern.chars());
    while let Some(character) = rest.next() {
        match character {
            '\\' if let Some(quoted) = rest.as_str().strip_prefix('Q') => {
                let (quoted, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
                out.extend(quoted.chars().map(literal));
                rest = after.chars();
            }
            '\\' => out += &escape(&mut rest)?,
            '[' => out += &class(&mut rest)?,
            '{' if !starts_repetition(rest.as_str()) => out += r"\{",
            _ => out.push(character),
        }
    }
    Some(out)
}

fn literal(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

fn starts_repetition(after_brace: &str) -> bool {
    let digit = |character: char| character.is_ascii_digit();
    let after_least = after_brace.trim_start_matches(digit);
    let after_most =
        after_least.strip_prefix(',').map_or(after_least, |most| most.trim_start_matches(digit));
    after_least.len() < after_brace.len() && after_most.starts_with('}')
}

/// One escape, from after its backslash.
fn escape(rest: &mut Chars<'_>) -> Option<String> {
    let text = rest.as_str();
    Some(match rest.next()? {
        'd' => "[0-9]".to_owned(),
        'D' => "[^0-9]".to_owned(),
        'w' => "[0-9A-Za-z_]".to_owned(),
        'W' => "[^0-9A-Za-z_]".to_owned(),
        's' => r"[\t\n\f\r ]".to_owned(),
        'S' => r"[^\t\n\f\r ]".to_owned(),
        letter @ ('b' | 'B') => format!(r"(?-u:\{letter})"),
        letter @ ('p' | 'P' | 'x') if rest.as_str().starts_with('{') => {
            let (name, after) = rest.as_str()[1..].split_once('}')?;
            *rest = after.chars();
            match (letter, name.strip_prefix('^')) {
                ('p', Some(name)) => format!(r"\P{{{name}}}"),
                ('P', Some(name)) => format!(r"\p{{{name}}}"),
                _ => format!(r"\{letter}{{{name}}}"),
            }
        }
        letter @ ('p' | 'P') => format!(r"\{letter}{}", rest.next()?),
        'x' => format!(r"\x{}{}", rest.next()?, rest.next()?),
        first @ '0'..='7' => {
            let length = text.chars().take(3).take_while(|digit| digit.is_digit(8)).count();
            // Any other digit alone would be a backreference.
            if length == 1 && first != '0' {
                return None;
            }
            *rest = text[length..].chars();
            literal(char::from_u32(u32::from_str_radix(&text[..length], 8).ok()?)?)
        }
        'u' | 'U' => return None,
        mark if mark.is_ascii() && !mark.is_ascii_alphanumeric() => literal(mark),
        other => format!(r"\{other}"),
    })
}

/// One class, from after its opening bracket.
fn class(rest: &mut Chars<'_>) -> Option<String> {
    let mut out = "[".to_owned();
    if rest.as_str().starts_with('^') {
        out.extend(rest.next());
    }
    // Whether a `-` here would make a range from the item before it, and whether one just did.
    let (start, mut may_range, mut in_range) = (out.len(), false, false);
    loop {
        let item = match rest.next()? {
            ']' if out.len() > start => return Some(out + "]"),
            '-' if may_range && !rest.as_str().starts_with(']') => "-".to_owned(),
            '[' if rest.as_str().starts_with(':')
                && let Some((name, after)) = rest.as_str().split_once(":]") =>
            {
                *rest = after.chars();
                format!("[{name}:]")
            }
            '\\' => escape(rest)?,
            character => literal(character),
        };
        let is_class = ["[", r"\p", r"\P"].iter().any(|opening| item.starts_with(opening));
        (may_range, in_range) = (item != "-" && !in_range && !is_class, item == "-");
        out += &item;
    }
}
