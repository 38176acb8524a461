//! The ways in which a secret may be written in another string, and how each of them starts.
//!
//! Base64 and digests are not among them: those are found by reading the other string.

use crate::json::string::{self, Escaping};
use crate::sanitize::secrets::{LONG, SHORT, TINY};

type Form = fn(&str, &mut Vec<u8>);

/// To cover another escaping, add a row. It must leave letters, digits and `-._` as they are, and
/// write each character on its own, so that the start of a secret decides the start of its form.
const FORMS: [Form; 9] = [
    |secret, out| out.extend_from_slice(secret.as_bytes()),
    |secret, out| string::escape(secret, Escaping::Least, out),
    // As `jsonencode` writes it, once and twice.
    |secret, out| string::escape(secret, Escaping::Html, out),
    |secret, out| {
        let mut once = Vec::new();
        string::escape(secret, Escaping::Html, &mut once);
        string::escape(&String::from_utf8_lossy(&once), Escaping::Html, out);
    },
    // As `urlencode` writes it, and as it stands in other parts of a URL.
    |secret, out| percent_encode(secret, &[(b' ', "+")], out),
    |secret, out| percent_encode(secret, &[], out),
    |secret, out| percent_encode(secret, &[(b'/', "/")], out),
    // In XML, and between single quotes in YAML or SQL.
    |secret, out| replace(secret, &[(b'&', "&amp;"), (b'<', "&lt;"), (b'>', "&gt;")], out),
    |secret, out| replace(secret, &[(b'\'', "''")], out),
];

/// The first bytes of a form, as many as [`head_len`] gives for its secret, and then zeros.
pub(super) type Head = [u8; LONG];

/// How many bytes of a secret the sieves know. It must be long enough to be sought.
pub(super) fn head_len(secret: &str) -> usize {
    match secret.len() {
        LONG.. => LONG,
        SHORT.. => SHORT,
        _ => TINY,
    }
}

/// Some of the forms.
#[derive(Clone, Copy)]
pub(super) struct Forms(u16);

impl Forms {
    /// Visits the distinct texts that these forms make of `secret`.
    pub(super) fn each_text(self, secret: &str, mut visit: impl FnMut(Vec<u8>)) {
        let forms = if is_plain(secret.as_bytes()) { self.0 & 1 } else { self.0 };
        for (_, form) in FORMS.iter().enumerate().filter(|(row, _)| forms >> row & 1 == 1) {
            let mut text = Vec::with_capacity(secret.len());
            form(secret, &mut text);
            visit(text);
        }
    }
}

/// The part of `secret` that decides its heads.
pub(super) fn start(secret: &str) -> &str {
    &secret[..secret.ceil_char_boundary(head_len(secret))]
}

/// Visits each head of `secret` with the forms that start so. The plan's JSON is sifted as it is
/// spelled, so each head also comes as JSON spells it, with no form.
pub(super) fn each_head(secret: &str, mut visit: impl FnMut(Head, Forms)) {
    let (len, start) = (head_len(secret), start(secret));
    let head_of = |text: &[u8]| {
        let mut head = Head::default();
        head[..len].copy_from_slice(&text[..len]);
        head
    };
    if is_plain(start.as_bytes()) {
        return visit(head_of(start.as_bytes()), Forms(u16::MAX));
    }
    let mut heads: Vec<(Head, Forms)> = Vec::new();
    let (mut text, mut spelled) = (Vec::new(), Vec::new());
    for (row, form) in FORMS.iter().enumerate() {
        form(start, &mut text);
        string::escape(&String::from_utf8_lossy(&text), Escaping::Least, &mut spelled);
        for (head, forms) in [(head_of(&text), 1 << row), (head_of(&spelled), 0)] {
            match heads.iter_mut().find(|(known, _)| *known == head) {
                Some((_, known)) => known.0 |= forms,
                None => heads.push((head, Forms(forms))),
            }
        }
        text.clear();
        spelled.clear();
    }
    heads.into_iter().for_each(|(head, forms)| visit(head, forms));
}

fn is_plain(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'))
}

fn percent_encode(secret: &str, exceptions: &[(u8, &str)], out: &mut Vec<u8>) {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    for byte in secret.bytes() {
        match exceptions.iter().find(|(from, _)| *from == byte) {
            Some((_, to)) => out.extend_from_slice(to.as_bytes()),
            None if is_plain(&[byte]) || byte == b'~' => out.push(byte),
            None => out.extend([b'%', digit(byte >> 4), digit(byte & 15)]),
        }
    }
}

fn replace(secret: &str, replacements: &[(u8, &str)], out: &mut Vec<u8>) {
    for byte in secret.bytes() {
        match replacements.iter().find(|(from, _)| *from == byte) {
            Some((_, to)) => out.extend_from_slice(to.as_bytes()),
            None => out.push(byte),
        }
    }
}
