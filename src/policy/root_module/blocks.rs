//! Finds where the top-level blocks of a configuration file start, without parsing their bodies.

use std::ops::Range;

use crate::eval::json;
use crate::json::{JsonError, Kind, Node};

/// The start of a block that an address can name.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub address: String,
    /// From its keyword to its last label.
    pub span: Range<usize>,
    /// For a module call, where the module comes from.
    pub source: Option<String>,
}

/// How many labels a block has, if an address can name it.
fn label_count(keyword: &str) -> Option<usize> {
    match keyword {
        "resource" | "data" | "ephemeral" | "action" => Some(2),
        "module" => Some(1),
        _ => None,
    }
}

/// The address of a block, from its keyword and its labels.
fn address(words: &[impl std::borrow::Borrow<str>]) -> String {
    words[usize::from(words[0].borrow() == "resource")..].join(".")
}

pub(super) fn in_hcl(text: &str) -> Vec<Header> {
    let (mut headers, mut depth, mut in_call) = (Vec::<Header>::new(), 0_usize, false);
    // The names and strings since the last line end or mark, and the text that they cover.
    let (mut words, mut span) = (Vec::new(), 0..0);
    let mut lexer = Lexer { text, at: 0 };
    while let Some((token, range)) = lexer.next() {
        match token {
            Token::Word(word) => {
                if let ([.., call], ["source", "="], 1, true) =
                    (&mut headers[..], &words[..], depth, in_call)
                {
                    call.source = Some(word.replace(r"\\", r"\"));
                }
                span = if words.is_empty() { range } else { span.start..range.end };
                words.push(word);
                continue;
            }
            Token::Open if depth == 0 => {
                let keyword = words.first().copied().unwrap_or_default();
                let is_named = label_count(keyword).is_some_and(|labels| words.len() == labels + 1);
                if is_named {
                    headers.push(Header {
                        address: address(&words),
                        span: span.clone(),
                        source: None,
                    });
                }
                (depth, in_call) = (1, is_named && keyword == "module");
            }
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::Other => {}
        }
        words.clear();
    }
    headers
}

enum Token<'t> {
    /// A name, the text between a pair of quotes, or `=`.
    Word(&'t str),
    Open,
    Close,
    Other,
}

/// Knows enough of HCL to tell which braces count: none in a comment, a string or a heredoc.
struct Lexer<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Lexer<'t> {
    fn next(&mut self) -> Option<(Token<'t>, Range<usize>)> {
        while self.skip_blank() {}
        let start = self.at;
        let first = *self.rest().first()?;
        self.at += 1;
        let token = match first {
            b'{' => Token::Open,
            b'}' => Token::Close,
            b'=' => Token::Word("="),
            b'"' => {
                self.skip_string();
                Token::Word(self.text.get(start + 1..self.at - 1).unwrap_or_default())
            }
            b'<' => {
                self.skip_heredoc();
                Token::Other
            }
            _ if is_in_name(first) => {
                self.at += self.rest().iter().take_while(|&&byte| is_in_name(byte)).count();
                Token::Word(&self.text[start..self.at])
            }
            _ => Token::Other,
        };
        Some((token, start..self.at))
    }

    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Skips a space or a comment, but no line end. Tells whether there was one.
    fn skip_blank(&mut self) -> bool {
        let rest = self.rest();
        let length = match rest {
            [b' ' | b'\t', ..] => Some(1),
            [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest),
            [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|end| end + 4),
            _ => return false,
        };
        self.at += length.unwrap_or(rest.len());
        true
    }

    /// Skips the rest of a string, whose `${ }` and `%{ }` may hold further strings.
    fn skip_string(&mut self) {
        // What closes each of the strings and braces that are open, innermost last.
        let mut closers = vec![b'"'];
        while let Some(&closer) = closers.last() {
            let in_string = closer == b'"';
            while !in_string && self.skip_blank() {}
            let (length, opened) = match (self.rest(), in_string) {
                ([], _) => return,
                ([first, ..], _) if *first == closer => {
                    closers.pop();
                    (1, None)
                }
                ([b'\\', _, ..], true) => (2, None),
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], true) => (3, None),
                ([b'$' | b'%', b'{', ..], true) => (2, Some(b'}')),
                ([b'{', ..], false) => (1, Some(b'}')),
                ([b'"', ..], false) => (1, Some(b'"')),
                _ => (1, None),
            };
            self.at += length;
            closers.extend(opened);
        }
    }

    /// Skips a heredoc, if the `<` that was just read starts one.
    fn skip_heredoc(&mut self) {
        let Some(opening) = self.text[self.at..].strip_prefix('<') else { return };
        let opening = opening.strip_prefix('-').unwrap_or(opening);
        let (marker, body) =
            opening.split_at(opening.bytes().take_while(|&it| is_in_name(it)).count());
        if !marker.is_empty() && body.starts_with('\n') {
            let inside = body.split_inclusive('\n').take_while(|line| line.trim() != marker);
            self.at = self.text.len() - body.len() + inside.map(str::len).sum::<usize>();
        }
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || !byte.is_ascii()
}

/// In JSON, a block's keyword and each of its labels is the key of an object around it.
pub(super) fn in_json(text: &str) -> Result<Vec<Header>, JsonError> {
    let (document, mut headers) = (json::parse(text)?, Vec::new());
    gather(document.root(), &mut Vec::new(), &mut headers);
    Ok(headers)
}

fn gather(node: Node<'_>, words: &mut Vec<String>, headers: &mut Vec<Header>) {
    // At any level, a list of objects stands for one object with all their members.
    if node.kind() == Kind::Array {
        return node.elements().for_each(|element| gather(element, words, headers));
    }
    for (key, value) in node.members() {
        words.push(key.as_str().unwrap_or_default().into_owned());
        match label_count(&words[0]) {
            Some(labels) if words.len() <= labels => gather(value, words, headers),
            Some(_) => {
                let body = value.elements().next().unwrap_or(value);
                let source = body.get("source").filter(|_| words[0] == "module");
                let source = source.and_then(Node::as_str).map(Into::into);
                headers.push(Header { address: address(words), span: key.span().range(), source });
            }
            None => {}
        }
        words.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(headers: Vec<Header>, text: &str) -> Vec<String> {
        let line = |Header { address, span, source }| {
            format!("{address} at {} {}", &text[span], source.unwrap_or_default()).trim().to_owned()
        };
        headers.into_iter().map(line).collect()
    }

    #[test]
    fn only_real_blocks_count() {
        let text = r#"
# resource "a" "comment" {
/* resource "a" "comment" {
*/ resource "a" "first" { x = "}${ f("}", { y = "\"}" }) }$${" } // {
locals {
  x = 1 < 2
  y = <<-EOT
resource "a" "heredoc" {
  EOT
  resource "a" "nested" {}
}
data a /* é */ bare{}
module "m" {
  inner = {
    source = "./wrong"
  }
  source = "..\\right"
}
resource "a" "last" { source = "./not/a/module" }"#;
        assert_eq!(
            summary(in_hcl(text), text),
            [
                r#"a.first at resource "a" "first""#,
                "data.a.bare at data a /* é */ bare",
                r#"module.m at module "m" ..\right"#,
                r#"a.last at resource "a" "last""#,
            ]
        );
        for (end, _) in text.char_indices() {
            assert!(in_hcl(&text[..end]).len() <= 4);
        }
    }

    #[test]
    fn json_may_have_a_list_at_any_level() {
        let text = r#"{"resource": [{"a": {"b": {}, "c": [{}]}}], "locals": {"x": {"y": {}}},
            "module": {"m": {"source": "./m"}}}"#;
        let expected = [r#"a.b at "b""#, r#"a.c at "c""#, r#"module.m at "m" ./m"#];
        assert_eq!(summary(in_json(text).unwrap(), text), expected);
    }
}
