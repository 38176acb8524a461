//! Finds copies of secrets by trying every form of every secret at every position.

use std::cmp::Reverse;
use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::json::{Json, Text};
use super::token::token;

/// Whether a secret is distinctive enough to be sought at all.
pub fn is_sought(secret: &str) -> bool {
    let is_word = secret.len() < 16 && secret.bytes().all(|byte| byte.is_ascii_lowercase());
    secret.len() >= 8 && !is_word && !is_address(secret)
}

fn is_address(text: &str) -> bool {
    let (address, prefix) = text.split_once('/').unwrap_or((text, "0"));
    let Ok(address) = address.parse::<IpAddr>() else { return false };
    let bits = if address.is_ipv4() { 32 } else { 128 };
    (0..=bits).any(|length| length.to_string() == prefix)
}

/// The texts that count as a copy of `secret`.
pub fn forms(secret: &str) -> [String; 4] {
    let quoted = Text::new(secret).spelling;
    let escaped = quoted[1..quoted.len() - 1].to_owned();
    let as_go_escapes = ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(escaped.clone(), |text, c| text.replace(c, &format!("\\u{:04x}", c as u32)));
    [secret.to_owned(), escaped, as_go_escapes, BASE64_STANDARD.encode(secret)]
}

/// Secrets, each under every one of its forms.
pub struct Sought<'s>(Vec<(String, &'s str)>);

impl<'s> Sought<'s> {
    pub fn new(secrets: impl IntoIterator<Item = &'s str>) -> Self {
        let secrets = secrets.into_iter().filter(|secret| is_sought(secret));
        Self(secrets.flat_map(|secret| forms(secret).map(|form| (form, secret))).collect())
    }

    /// `value` with a token for each copy, if it is a string that holds any.
    pub fn replace(&self, key: &str, value: &Json) -> Option<Json> {
        let text = value.as_str()?;
        let mut matches = Vec::new();
        for (form, secret) in self.0.iter().filter(|(form, _)| text.contains(form)) {
            let starts =
                (0..text.len()).filter(|&at| text.as_bytes()[at..].starts_with(form.as_bytes()));
            matches.extend(
                starts.map(|start| (start, Reverse(start + form.len()), form != secret, *secret)),
            );
        }
        // First, then longest, then the secret that is there as it is, then the smaller secret.
        matches.sort();
        matches.first()?;

        let (mut replaced, mut done) = (String::new(), 0);
        for (start, Reverse(end), _, secret) in matches {
            if start >= done {
                replaced += &text[done..start];
                replaced += &token(key, &Json::string(secret)).unwrap();
            }
            done = done.max(end);
        }
        Some(Json::string(&(replaced + &text[done..])))
    }
}
