//! Unsalted digests, which give a secret away to anyone who can guess it.
//!
//! Hashing every secret in every way would be slow. So the strings that look like digests are
//! noted first, and secrets are hashed only in the ways that turned up.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::Digest as _;

use crate::sanitize::byte_set::{ALPHANUMERIC, HEXADECIMAL};

/// How much of a digest is kept: all of the shortest.
const KEPT: usize = 16;

struct Algorithm {
    len: usize,
    hash: fn(&[u8]) -> [u8; KEPT],
}

const ALGORITHMS: [Algorithm; 6] = [
    Algorithm { len: 16, hash: |text| start(&md5::Md5::digest(text)) },
    Algorithm { len: 20, hash: |text| start(&sha1::Sha1::digest(text)) },
    Algorithm { len: 28, hash: |text| start(&sha2::Sha224::digest(text)) },
    Algorithm { len: 32, hash: |text| start(&sha2::Sha256::digest(text)) },
    Algorithm { len: 48, hash: |text| start(&sha2::Sha384::digest(text)) },
    Algorithm { len: 64, hash: |text| start(&sha2::Sha512::digest(text)) },
];

fn start(digest: &[u8]) -> [u8; KEPT] {
    *digest.first_chunk().expect("no digest is shorter")
}

/// The start of a digest, and which algorithm gives one of its length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::sanitize) struct Digest {
    algorithm: u8,
    start: [u8; KEPT],
}

/// Some of the algorithms.
#[derive(Clone, Copy)]
pub(in crate::sanitize) struct Algorithms(u8);

impl Algorithms {
    pub(in crate::sanitize) fn of<'a>(digests: impl IntoIterator<Item = &'a Digest>) -> Self {
        Self(digests.into_iter().fold(0, |all, digest| all | 1 << digest.algorithm))
    }

    pub(in crate::sanitize) fn digests(self, secret: &str) -> impl Iterator<Item = Digest> {
        let chosen = (0..).zip(&ALGORITHMS).filter(move |(number, _)| self.0 >> number & 1 == 1);
        chosen.map(|(algorithm, row)| Digest { algorithm, start: (row.hash)(secret.as_bytes()) })
    }
}

/// Visits what may be digests in `word`, which `padding` equals signs follow.
pub(super) fn each(word: &str, padding: usize, mut visit: impl FnMut(Range<usize>, Digest)) {
    for (algorithm, Algorithm { len, .. }) in (0..).zip(&ALGORITHMS).take_while(|_| padding > 0) {
        // Base64 ends the word, and may follow a label, as in `sha256-…`. It is known by its padding.
        let Some(from) = word.len().checked_sub((len * 4).div_ceil(3)) else { break };
        if padding == 3 - len % 3
            && (from == 0 || from <= 64 && word[..from].ends_with(['-', '_', '.', '/']))
            && let Some(start) = digest_in_base64(&word[from..])
        {
            visit(from..word.len() + padding, Digest { algorithm, start });
        }
    }
    // Hexadecimal of the shortest length covers a whole one of these blocks.
    let is_hex = |digits: &[u8]| const { &HEXADECIMAL }.run_in(digits) == digits.len();
    if word.len() < 2 * KEPT || !word.as_bytes().chunks_exact(KEPT).any(is_hex) {
        return;
    }
    let mut from = 0;
    for stretch in word.as_bytes().split(|&byte| !const { &ALPHANUMERIC }.has(byte)) {
        if let Some(algorithm) = ALGORITHMS.iter().position(|row| 2 * row.len == stretch.len())
            && is_hex(stretch)
        {
            let mut bytes = super::encodings::from_hex(stretch);
            let start = std::array::from_fn(|_| bytes.next().unwrap_or_default());
            visit(from..from + stretch.len(), Digest { algorithm: algorithm as u8, start });
        }
        from += stretch.len() + 1;
    }
}

fn digest_in_base64(text: &str) -> Option<[u8; KEPT]> {
    let mut digest = [0; 66];
    let mut engines = [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].into_iter();
    engines.any(|engine| engine.decode_slice(text, &mut digest).is_ok()).then(|| start(&digest))
}
