//! Keeps other people's text from meaning anything to a terminal, a CI runner or a renderer.

use std::fmt::{self, Display};
use std::ops::Range;

/// Shows text on one line, with nothing in it that a terminal or a CI runner would obey.
///
/// Control characters appear as escapes such as `\n` and `\u{1b}`.
#[derive(Debug, Clone, Copy)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let visible =
            fmt::from_fn(|f| replace(f, self.0, |c| is_invisible(c).then_some(Escape::Code)));
        f.write_str(&defuse_log(visible.to_string()))
    }
}

/// `text` with `bracket` in the place of each `[` that would open a CI command.
///
/// GitHub's `##[`, Azure's `##vso[`, TeamCity's `##teamcity[` and their like count anywhere in a line.
pub(super) fn defuse(text: String, bracket: &str) -> String {
    let openings = memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|at| {
        let after = text[..at].ends_with('#').then(|| &text[at + 1..])?;
        let rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        rest.starts_with('[').then_some(text.len() - rest.len())
    });
    let openings: Vec<_> = openings.collect();
    splice(text, &openings, bracket)
}

/// The same for lines that stay readable, and in which GitHub's `::name::` cannot open a line either.
pub(super) fn defuse_log(text: String) -> String {
    let mut line_end = 0;
    let openings = text.split_inclusive('\n').filter_map(|line| {
        line_end += line.len();
        let rest = line.trim_start().strip_prefix("::")?;
        rest.contains("::").then_some(line_end - rest.len() - 2)
    });
    let openings: Vec<_> = openings.collect();
    defuse(splice(text, &openings, r"\:"), r"\[")
}

/// `text` with `replacement` in the place of the byte at each of `offsets`.
fn splice(text: String, offsets: &[usize], replacement: &str) -> String {
    if offsets.is_empty() {
        return text;
    }
    let (mut spliced, mut copied) = (String::with_capacity(text.len()), 0);
    for &offset in offsets {
        spliced.extend([&text[copied..offset], replacement]);
        copied = offset + 1;
    }
    spliced + &text[copied..]
}

/// Text for an XML attribute or element.
pub(super) fn xml(text: &str) -> impl Display + '_ {
    fmt::from_fn(|f| {
        replace(f, text, |c| match c {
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
        replace(f, text, |c| match c {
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
        // A renderer takes one space off each end, if both have one.
        let is_padded = text.starts_with(' ') && text.ends_with(' ');
        let pad = if longest_run > 0 || text.is_empty() || is_padded { " " } else { "" };
        write!(f, "{fence}{pad}{}{pad}{fence}", Printable(text))
    })
}

/// One line of Markdown that reads as `text`, whose own code spans stay whole.
///
/// Backslashes would not stop a forge from linking a URL or notifying an `@name`, so each word that
/// is more than letters and digits becomes a code span. That suits addresses and CIDR blocks too.
pub(super) fn prose(text: &str) -> impl Display + '_ {
    fmt::from_fn(|f| {
        for (index, Word { text: word, quoted }) in words(text).iter().enumerate() {
            let inner = word.trim_start_matches(['(', '"', '\'']);
            let core = inner.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '"', '\'']);
            let mut core = word.len() - inner.len()..word.len() - inner.len() + core.len();
            if let Some(quoted) = quoted {
                core = core.start.min(quoted.start)..core.end.max(quoted.end);
            }
            let (before, after, core) = (&word[..core.start], &word[core.end..], &word[core]);
            let is_plain = quoted.is_none()
                && core.starts_with(char::is_alphanumeric)
                && core.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '\''));
            let opens_list = index == 0 && !after.is_empty() && core.starts_with(char::is_numeric);
            f.write_str(if index == 0 { "" } else { " " })?;
            if core.is_empty() || (is_plain && !opens_list) {
                f.write_str(word)?;
            } else {
                write!(f, "{before}{}{after}", code_span(core))?;
            }
        }
        Ok(())
    })
}

/// What stands between two spaces that are outside any code span, without the spans' backticks.
#[derive(Default)]
struct Word {
    text: String,
    /// From the start of its first code span to the end of its last.
    quoted: Option<Range<usize>>,
}

fn words(mut text: &str) -> Vec<Word> {
    let mut words = vec![Word::default()];
    while let (Some(first), Some(word)) = (text.chars().next(), words.last_mut()) {
        let fence = text.len() - text.trim_start_matches('`').len();
        if let Some((content, rest)) = split_code_span(text, fence) {
            let start = word.quoted.as_ref().map_or(word.text.len(), |quoted| quoted.start);
            word.text.push_str(content);
            (word.quoted, text) = (Some(start..word.text.len()), rest);
            continue;
        }
        let (plain, rest) = text.split_at(fence.max(first.len_utf8()));
        if first.is_whitespace() {
            words.push(Word::default());
        } else {
            word.text.push_str(plain);
        }
        text = rest;
    }
    words.retain(|word| !word.text.is_empty());
    words
}

/// The content of the code span that the first `fence` backticks of `text` open, and what follows it.
fn split_code_span(text: &str, fence: usize) -> Option<(&str, &str)> {
    // Bounding the search keeps a text of unmatched backticks from taking quadratic time.
    const MAX_SPAN_BYTES: usize = 1024;
    let inside = (fence > 0).then(|| &text[fence..])?;
    let window = &inside.as_bytes()[..inside.len().min(MAX_SPAN_BYTES)];
    let mut end = 0;
    let closing = window.chunk_by(|a, b| a == b).find(|run| {
        end += run.len();
        run[0] == b'`' && run.len() == fence
    })?;
    let content = &inside[..end - closing.len()];
    let unpadded = content.strip_prefix(' ').and_then(|content| content.strip_suffix(' '));
    Some((unpadded.unwrap_or(content), &inside[end..]))
}

/// A link to a page of the web. Any other address is shown, but leads nowhere.
pub(super) fn link(url: &str, description: Option<&str>) -> String {
    match description.filter(|text| !text.trim().is_empty()) {
        Some(text) if is_web_address(url) => format!("[{}](<{url}>)", prose(text)),
        None if is_web_address(url) => format!("<{url}>"),
        Some(text) => format!("{} ({})", prose(text), code_span(url)),
        None => code_span(url).to_string(),
    }
}

pub(super) fn is_web_address(url: &str) -> bool {
    let is_allowed =
        |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&'()*+,;=%".contains(&byte);
    (url.starts_with("https://") || url.starts_with("http://")) && url.bytes().all(is_allowed)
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

/// Writes `text` in runs, but for the characters to which `escape` objects.
fn replace(
    f: &mut fmt::Formatter<'_>,
    text: &str,
    escape: impl Fn(char) -> Option<Escape>,
) -> fmt::Result {
    let mut written = 0;
    for (at, c) in text.char_indices() {
        let Some(escape) = escape(c) else { continue };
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
            ("###teamcity[a] #b[0] ## [", "###teamcity\\[a] #b[0] ## ["),
            (" ::error::a", " \\::error::a"),
            ("::/0", "::/0"),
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
            ("run `terraform show -json x`.", "run `terraform show -json x`."),
            ("(`a.`, `b`@c) `` ` ``", "(`a.`, `b@c`) `` ` ``"),
            ("`<b>\n`</b>` x", "`` <b>\\n</b>` `` x"),
            ("1. first", "`1`. first"),
            ("- :tada: \\", "`-` `:tada`: `\\`"),
        ];
        for (text, expected) in cases {
            assert_eq!(prose(text).to_string(), expected);
        }
    }
}
