//! Finds a secret in a document by trying every form of it in every layer of every string.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use sha2::Digest;

use super::json::{Json, Text};

/// The texts that give `secret` away: itself, escaped in various ways, and its digests.
pub fn forms(secret: &str) -> Vec<String> {
    let quoted = Text::new(secret).spelling;
    let escaped = quoted[1..quoted.len() - 1].to_owned();
    let as_go_escapes = ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(escaped.clone(), |text, c| text.replace(c, &format!("\\u{:04x}", c as u32)));
    let in_url = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let in_url: String = secret.bytes().map(in_url).collect();
    vec![secret.to_owned(), escaped, as_go_escapes, in_url.replace("%20", "+"), in_url]
}

/// The unsalted digests of `secret`, in hex and in base64.
pub fn digests(secret: &str) -> Vec<String> {
    let all = [
        md5::Md5::digest(secret).to_vec(),
        sha1::Sha1::digest(secret).to_vec(),
        sha2::Sha256::digest(secret).to_vec(),
        sha2::Sha512::digest(secret).to_vec(),
    ];
    let hex = |digest: &[u8]| digest.iter().map(|byte| format!("{byte:02x}")).collect();
    all.iter().flat_map(|digest| [hex(digest), BASE64_STANDARD.encode(digest)]).collect()
}

/// All that can be read in a document.
pub struct Readable {
    /// Its strings and keys.
    plain: Vec<String>,
    /// What base64 and gzip hold in those, three deep.
    decoded: Vec<String>,
}

impl Readable {
    pub fn of(document: &Json) -> Self {
        let all = document.descendants().into_iter().flat_map(|(_, value)| {
            value.members().iter().map(|(key, _)| key.value.as_str()).chain(value.as_str())
        });
        let plain: Vec<_> = all.flat_map(around_tokens).map(str::to_owned).collect();
        let layers = std::iter::successors(Some(plain.clone()), |outer| {
            Some(outer.iter().flat_map(|text| decode(text)).collect())
        });
        Self { decoded: layers.skip(1).take(3).flatten().collect(), plain }
    }

    /// Whether `text` stands anywhere as it is.
    pub fn shows(&self, text: &str) -> bool {
        self.plain.iter().any(|plain| plain.contains(text))
    }

    /// Whether `secret` stands anywhere in any form. A key file is known by one of its lines too.
    pub fn gives_away(&self, secret: &str) -> bool {
        let mut long_lines = secret.lines().filter(|line| line.len() >= 64).rev();
        let line = long_lines.nth(1).filter(|_| secret.starts_with("-----BEGIN"));
        // A few bytes of a secret do not tell their base64 from an ordinary word.
        let is_told_apart =
            secret.len() >= 12 && secret.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n'));
        let decoded = self.decoded.iter().filter(|_| is_told_apart);
        let (forms, digests) = (forms(secret), digests(secret));
        self.plain.iter().chain(decoded).any(|text| {
            let mut needles = forms.iter().chain(&digests).map(String::as_str).chain(line);
            needles.any(|needle| text.contains(needle))
        })
    }
}

/// The text outside tokens, whose digits could by chance complete a secret.
pub fn around_tokens(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split("sanitized:v1:").enumerate();
    parts.map(|(n, part)| if n == 0 { part } else { part.get(32..).unwrap_or(part) })
}

fn decode(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/');
    let decoded = runs.filter(|run| run.len() >= 12).filter_map(|run| {
        let bytes = BASE64_STANDARD_NO_PAD.decode(run).ok()?;
        let mut unpacked = String::new();
        match flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut unpacked) {
            Ok(_) => Some(unpacked),
            Err(_) => String::from_utf8(bytes).ok(),
        }
    });
    decoded.collect()
}
