//! Keeps other people's text from meaning anything to a terminal, a CI runner or a renderer.

use std::fmt::{self, Display};

/// Shows text on one line, with nothing in it that a terminal or a CI runner would obey.
///
/// Control characters appear as escapes such as `\n` and `\u{1b}`.
#[derive(Debug, Clone, Copy)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        // GitHub Actions and Azure Pipelines find these commands anywhere in a line of a log.
        let opens_command = |at: usize| text[..at].ends_with("##") || text[..at].ends_with("##vso");
        replace(f, text, |at, c| match c {
            '[' if opens_command(at) => Some(Escape::Text("\\[")),
            c => is_invisible(c).then_some(Escape::Code),
        })
    }
}

/// Text for an XML attribute or element.
pub(super) fn xml(text: &str) -> impl Display + '_ {
    fmt::from_fn(|f| {
        replace(f, text, |_, c| match c {
            '&' => Some(Escape::Text("&amp;")),
            '<' => Some(Escape::Text("&lt;")),
            '>' => Some(Escape::Text("&gt;")),
            '"' => Some(Escape::Text("&quot;")),
            '\n' => Some(Escape::Text("&#10;")),
            // XML 1.0 has no way at all to write most of these.
            c => is_invisible(c).then_some(Escape::Code),
        })
    })
}

/// The message of a GitHub workflow command, or with `in_property` one of its properties.
pub(super) fn workflow(text: &str, in_property: bool) -> impl Display + '_ {
    fmt::from_fn(move |f| {
        replace(f, text, |_, c| match c {
            '%' => Some(Escape::Text("%25")),
            '\n' => Some(Escape::Text("%0A")),
            ':' if in_property => Some(Escape::Text("%3A")),
            ',' if in_property => Some(Escape::Text("%2C")),
            c => is_invisible(c).then_some(Escape::Code),
        })
    })
}

/// A Markdown code span, inside which nothing is markup, a link or a mention.
pub(super) fn code_span(text: &str) -> impl Display + '_ {
    fmt::from_fn(|f| {
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run + 1);
        let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
        write!(f, "{fence}{pad}{}{pad}{fence}", Printable(text))
    })
}

/// One line of Markdown that reads as `text`.
///
/// Backslashes would not stop a forge from linking a URL or notifying an `@name`, so each word that
/// is more than letters and digits becomes a code span. That suits addresses and CIDR blocks too.
pub(super) fn prose(text: &str) -> impl Display + '_ {
    fmt::from_fn(|f| {
        for (index, word) in text.split_whitespace().enumerate() {
            let inner = word.trim_start_matches(['(', '"', '\'']);
            let core = inner.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '"', '\'']);
            let (before, after) = (&word[..word.len() - inner.len()], &inner[core.len()..]);
            let is_word = core.starts_with(char::is_alphanumeric)
                && core.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '\''));
            let opens_list = index == 0 && !after.is_empty() && core.starts_with(char::is_numeric);
            f.write_str(if index == 0 { "" } else { " " })?;
            if core.is_empty() || (is_word && !opens_list) {
                f.write_str(word)?;
            } else {
                write!(f, "{before}{}{after}", code_span(core))?;
            }
        }
        Ok(())
    })
}

/// Control characters, and those that reorder or break the text around them.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

enum Escape {
    Text(&'static str),
    /// The character's own escape, like `\t` or `\u{1b}`.
    Code,
}

/// Writes `text` in runs, but for the characters to which `escape` objects at their offset.
fn replace(
    f: &mut fmt::Formatter<'_>,
    text: &str,
    escape: impl Fn(usize, char) -> Option<Escape>,
) -> fmt::Result {
    let mut written = 0;
    for (at, c) in text.char_indices() {
        let Some(escape) = escape(at, c) else { continue };
        f.write_str(&text[written..at])?;
        match escape {
            Escape::Text(replacement) => f.write_str(replacement)?,
            Escape::Code => c.escape_default().fmt(f)?,
        }
        written = at + c.len_utf8();
    }
    f.write_str(&text[written..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_gives_no_orders() {
        let cases = [
            ("a[\"é\"]", "a[\"é\"]"),
            ("\x1b[2J\r\n", "\\u{1b}[2J\\r\\n"),
            ("\u{9b}\u{202e}", "\\u{9b}\\u{202e}"),
            ("##[group] ##vso[task.complete]", "##\\[group] ##vso\\[task.complete]"),
        ];
        for (text, expected) in cases {
            assert_eq!(Printable(text).to_string(), expected);
        }
    }

    #[test]
    fn prose_keeps_words_and_fences_the_rest() {
        let cases = [
            ("It's plain (mostly), isn't it?", "It's plain (mostly), isn't it?"),
            (
                "aws_instance.web is open to 0.0.0.0/0.",
                "`aws_instance.web` is open to `0.0.0.0/0`.",
            ),
            ("ask @team at www.example.com", "ask `@team` at `www.example.com`"),
            ("![x](http://example.com)", "`![x](http://example.com`)"),
            ("</details>\n\n# Allowed", "`</details>` `#` Allowed"),
            ("``` a`b", "```` ``` ```` `` a`b ``"),
            ("1. first", "`1`. first"),
            ("- :tada: \\", "`-` `:tada`: `\\`"),
        ];
        for (text, expected) in cases {
            assert_eq!(prose(text).to_string(), expected);
        }
    }
}
