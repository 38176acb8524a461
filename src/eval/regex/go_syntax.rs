//! Rewrites a regular expression from Go's dialect, which policies use, into Rust's.
//!
//! In Go, `\d`, `\s`, `\w` and `\b` are ASCII, a brace that starts no repetition is itself, and a
//! class has no nested classes or set operations.

use std::str::Chars;

/// The same pattern for the `regex` crates, or `None` if it is plainly malformed.
pub(crate) fn translate(pattern: &str) -> Option<String> {
    let (mut out, mut rest) = (String::with_capacity(pattern.len()), pattern.chars());
    let mut follows_repetition = false;
    loop {
        if let Some((operator, after)) = repetition(rest.as_str()) {
            // Go refuses `a**`, and counts above a thousand.
            let mut counts = operator.split(|c: char| !c.is_ascii_digit());
            if follows_repetition || counts.any(|count| count.len() > 3 && count != "1000") {
                return None;
            }
            (out, rest, follows_repetition) = (out + operator, after.chars(), true);
            continue;
        }
        follows_repetition = false;
        let Some(character) = rest.next() else { return Some(out) };
        match character {
            '\\' if rest.as_str().starts_with('Q') => {
                let quoted = &rest.as_str()[1..];
                let (quoted, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
                out.extend(quoted.chars().map(literal));
                rest = after.chars();
            }
            '\\' => out += &escape(&mut rest)?,
            '[' => out += &class(&mut rest)?,
            '(' if rest.as_str().starts_with('?') => out += &group_opening(&mut rest)?,
            '{' => out += r"\{",
            _ => out.push(character),
        }
    }
}

fn literal(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

/// The repetition operator that `text` starts with, such as `*?` or `{2,5}`, and what follows it.
fn repetition(text: &str) -> Option<(&str, &str)> {
    let after = text.strip_prefix(['*', '+', '?']).or_else(|| {
        let digit = |character: char| character.is_ascii_digit();
        let after_least = text.strip_prefix('{')?.strip_prefix(digit)?.trim_start_matches(digit);
        let most = after_least.strip_prefix(',');
        most.map_or(after_least, |most| most.trim_start_matches(digit)).strip_prefix('}')
    })?;
    let after = after.strip_prefix('?').unwrap_or(after);
    Some(text.split_at(text.len() - after.len()))
}

/// The start of a group with flags or a name, from after its parenthesis. Rust has more flags.
fn group_opening(rest: &mut Chars<'_>) -> Option<String> {
    rest.next();
    let after_flags = rest.as_str().trim_start_matches(['i', 'm', 's', 'U', '-']);
    after_flags.starts_with([':', ')', 'P', '<']).then(|| "(?".to_owned())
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
            '[' => named_class(rest).unwrap_or_else(|| literal('[')),
            '\\' => escape(rest)?,
            character => literal(character),
        };
        let is_class = ["[", r"\p", r"\P"].iter().any(|opening| item.starts_with(opening));
        (may_range, in_range) = (item != "-" && !in_range && !is_class, item == "-");
        out += &item;
    }
}

/// A class such as `[:alpha:]`, from after its opening bracket.
fn named_class(rest: &mut Chars<'_>) -> Option<String> {
    let text = rest.as_str().strip_prefix(':')?;
    let after_name = text.trim_start_matches(|c: char| c == '^' || c.is_ascii_lowercase());
    *rest = after_name.strip_prefix(":]")?.chars();
    Some(format!("[:{}:]", &text[..text.len() - after_name.len()]))
}
