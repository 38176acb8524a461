//! Prepares a file's text for regorus's parser, with every byte staying at its offset.
//!
//! That parser does not know `$"a {b} c"`, so each becomes the array `[   b,  ]`. Text on which it
//! would take without end, or panic, is refused here.

use std::collections::HashMap;

use crate::eval::Problem;
use crate::eval::file::PolicyFile;

/// regorus pads an error's excerpt with `format!`, which takes widths of 16 bits.
const MAX_LINE_BYTES: usize = 16_000;
/// regorus writes out every digit of `1e999999999`.
const MAX_EXPONENT_DIGITS: usize = 3;
const MAX_TEMPLATE_DEPTH: usize = 16;

pub(super) struct Prescanned {
    pub(super) text: String,
    /// The literal pieces of each template string, by where it starts.
    pub(super) templates: HashMap<usize, Vec<String>>,
}

pub(super) fn prescan(file: &PolicyFile) -> Result<Prescanned, Problem> {
    let text = file.text();
    let mut scanner = Scanner { text, out: text.into(), at: 0, templates: HashMap::new() };
    if let Err(message) = scanner.check_lines().and_then(|()| scanner.code(0)) {
        let at = scanner.at.min(text.len());
        return Err(Problem::error("syntax_error", message).at(file, at..at));
    }
    let text = String::from_utf8_lossy(&scanner.out).into_owned();
    Ok(Prescanned { text, templates: scanner.templates })
}

struct Scanner<'t> {
    text: &'t str,
    out: Vec<u8>,
    at: usize,
    templates: HashMap<usize, Vec<String>>,
}

type Scanned = Result<(), &'static str>;

impl<'t> Scanner<'t> {
    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let count = self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn check_lines(&mut self) -> Scanned {
        for line in self.text.split_inclusive('\n') {
            if line.len() > MAX_LINE_BYTES {
                return Err("this line is over 16,000 bytes long; break it up");
            }
            self.at += line.len();
        }
        self.at = 0;
        Ok(())
    }

    /// Scans to the end, or within `depth` templates to the brace that closes the expression.
    fn code(&mut self, depth: usize) -> Scanned {
        let mut braces = 0_usize;
        loop {
            match self.rest() {
                [] if depth > 0 => return Err("a template string is not closed"),
                [] => return Ok(()),
                [b'}', ..] if depth > 0 && braces == 0 => return Ok(()),
                [b'#', ..] => _ = self.skip_while(|byte| byte != b'\n'),
                [b'$', quote @ (b'"' | b'`'), ..] => self.template(*quote, depth + 1)?,
                [quote @ (b'"' | b'`'), ..] => self.string(*quote),
                [b'0'..=b'9', ..] => self.number()?,
                // The parser is given these keywords anyway, and refuses one that comes twice.
                _ if let Some(length) = self.keyword_import() => {
                    self.overwrite(&b" ".repeat(length))
                }
                // Rego v0 libraries have functions of this name, which the parser takes for a keyword.
                rest if rest.starts_with(b"every(") => self.overwrite(b"everY("),
                [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                    self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                }
                [byte, ..] => {
                    braces += usize::from(*byte == b'{');
                    braces = braces.saturating_sub(usize::from(*byte == b'}'));
                    self.at += 1;
                }
            }
        }
    }

    /// The length of an import such as `import future.keywords.in`, if one starts here.
    fn keyword_import(&self) -> Option<usize> {
        const IMPORT: &str = "import future.keywords";
        let rest = self.rest().strip_prefix(IMPORT.as_bytes())?;
        let keyword = rest.split(u8::is_ascii_whitespace).next()?;
        matches!(keyword, b"" | b".in" | b".if" | b".every" | b".contains")
            .then_some(IMPORT.len() + keyword.len())
    }

    fn string(&mut self, quote: u8) {
        self.at += 1;
        while let [byte, ..] = *self.rest() {
            self.at += if byte == b'\\' && quote == b'"' { 2 } else { 1 };
            if byte == quote {
                break;
            }
        }
    }

    fn number(&mut self) -> Scanned {
        self.skip_while(|byte| byte.is_ascii_digit() || byte == b'.');
        if let [b'e' | b'E', ..] = self.rest() {
            self.at += 1;
            self.skip_while(|byte| matches!(byte, b'+' | b'-'));
            if self.skip_while(|byte| byte.is_ascii_digit()) > MAX_EXPONENT_DIGITS {
                return Err("this exponent has over three digits");
            }
        }
        Ok(())
    }

    fn template(&mut self, quote: u8, depth: usize) -> Scanned {
        if depth > MAX_TEMPLATE_DEPTH {
            return Err("template strings nest too deeply");
        }
        let start = self.at;
        self.overwrite(b"[ ");
        let (mut pieces, mut piece) = (Vec::new(), Vec::new());
        loop {
            match *self.rest() {
                [b'\\', b'{', ..] => {
                    piece.push(b'{');
                    self.overwrite(b"  ");
                }
                [b'\\', escaped, ..] if quote == b'"' => {
                    piece.extend([b'\\', escaped]);
                    self.overwrite(b"  ");
                }
                [byte, ..] if byte == b'{' || byte == quote => {
                    pieces.push(unescape(&std::mem::take(&mut piece), quote)?);
                    if byte == quote {
                        self.overwrite(b"]");
                        self.templates.insert(start, pieces);
                        return Ok(());
                    }
                    self.overwrite(b" ");
                    self.code(depth)?;
                    self.overwrite(b",");
                }
                [byte, ..] if byte != b'\n' || quote == b'`' => {
                    piece.push(byte);
                    self.overwrite(if byte == b'\n' { b"\n" } else { b" " });
                }
                _ => return Err("a template string is not closed"),
            }
        }
    }

    fn overwrite(&mut self, with: &[u8]) {
        self.out[self.at..][..with.len()].copy_from_slice(with);
        self.at += with.len();
    }
}

fn unescape(piece: &[u8], quote: u8) -> Result<String, &'static str> {
    let piece = String::from_utf8_lossy(piece);
    if quote == b'`' {
        return Ok(piece.into_owned());
    }
    serde_json::from_str(&format!("\"{piece}\"")).map_err(|_| "invalid escape in a template string")
}
