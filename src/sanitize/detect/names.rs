//! Names that say that their value is a secret.
//!
//! Only a name's last words count. `db_password` holds a password, while `password_length`,
//! `secret_id`, `http_tokens` and `token_endpoint` hold what policies need to read.

use crate::json::Node;
use crate::sanitize::appearance::{self, Ordinary};

/// How much a name says about its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::sanitize) enum Telling {
    /// The value is a secret, unless it is a reference to one.
    Always,
    /// The same, but the value is as often the name of a secret: `secret = "db-login"`.
    UnlessNamed,
    /// The value is a secret only if it looks random: `STRIPE_KEY`, but not `hash_key = "id"`.
    IfRandom,
    /// The same for each member of a map: `passwords = { alice = "…" }`.
    EachIfRandom,
    /// An exception to a shorter row.
    Never,
}

use Telling::{Always, EachIfRandom, IfRandom, Never, UnlessNamed};

/// To cover another name, add a row: its last words, in lower case. A name may join them in any
/// way or run them together, and the longest row that fits decides. A row of up to four letters
/// must be a word of its own, so that `bypass` is no `pass`, while a longer one also ends
/// `PGPASSWORD`.
pub(super) const NAMES: &[(&str, Telling)] = &[
    ("password", Always),
    ("passwd", Always),
    ("passphrase", Always),
    ("passcode", Always),
    ("password hash", Always),
    ("pass", Always),
    ("require pass", Always),
    ("master auth", Always),
    ("pwd", Always),
    ("pw", Always),
    ("bind pw", Always),
    ("root pw", Always),
    ("psk", Always),
    ("secret", Always),
    ("secret string", Always),
    ("secret value", Always),
    ("secret data", Always),
    ("secure value", Always),
    ("auth string", Always),
    ("token", Always),
    ("authorization", IfRandom),
    ("bearer", IfRandom),
    ("access key", Always),
    ("account key", Always),
    ("api key", Always),
    ("app key", Always),
    ("auth key", Always),
    ("license key", Always),
    ("private key", Always),
    ("private key pem", Always),
    ("private key base", Always),
    ("secret key", Always),
    ("secret key base", Always),
    ("shared key", Always),
    ("key", IfRandom),
    ("key data", IfRandom),
    ("basic", IfRandom),
    ("auth", IfRandom),
    ("credential", IfRandom),
    ("credentials", IfRandom),
    ("jwt", IfRandom),
    ("pat", IfRandom),
    ("pepper", IfRandom),
    ("salt", IfRandom),
    ("sig", IfRandom),
    ("passwords", EachIfRandom),
    ("secrets", EachIfRandom),
    ("tokens", EachIfRandom),
    ("api keys", EachIfRandom),
    // Kubernetes names the object that holds a secret.
    ("existing secret", UnlessNamed),
    ("pull secret", UnlessNamed),
    ("tls secret", UnlessNamed),
    ("credentials secret", UnlessNamed),
    // These make a request safe to repeat.
    ("client token", IfRandom),
    ("creation token", Never),
    ("idempotency token", Never),
    ("http tokens", Never),
    // Keys in the sense of a table or a bucket.
    ("hash key", Never),
    ("range key", Never),
    ("partition key", Never),
    ("row key", Never),
    ("object key", Never),
    ("file key", Never),
    ("tag key", Never),
    ("label key", Never),
    ("route key", Never),
    ("topology key", Never),
    // Public keys, and keys that a service holds and that are given by their id.
    ("public key data", Never),
    ("authorized key", Never),
    ("gpg key", Never),
    ("pgp key", Never),
    ("site key", Never),
    ("crypto key", Never),
    ("managed key", Never),
    ("public key", Never),
    ("pub key", Never),
    ("ssh key", Never),
    ("host key", Never),
    ("kms key", Never),
    // nginx
    ("proxy pass", Never),
    ("cgi pass", Never),
];

/// Words that may follow a name without changing what it says, as in `DB_PASSWORD_PROD`.
const STAGES: [&[u8]; 8] =
    [b"prod", b"production", b"staging", b"dev", b"development", b"test", b"qa", b"uat"];

/// How long the stage is that `text` starts with, its joiner included.
#[inline(always)]
pub(super) fn leading_stage(text: &[u8]) -> Option<usize> {
    let [b'_' | b'-', rest @ ..] = text else { return None };
    let word = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
    STAGES.iter().any(|stage| stage.eq_ignore_ascii_case(word)).then_some(1 + word.len())
}

fn without_stage(name: &[u8]) -> Option<&[u8]> {
    let last = name.last()? | 0x20;
    for stage in STAGES.into_iter().filter(|stage| stage.ends_with(&[last])) {
        if let Some(([before @ .., b'_' | b'-'], word)) =
            name.split_at_checked(name.len().wrapping_sub(stage.len()))
            && word.eq_ignore_ascii_case(stage)
        {
            return Some(before);
        }
    }
    None
}

impl Telling {
    /// What `name` says, in any case style and with any number or stage after it.
    pub(in crate::sanitize) fn of(name: &str) -> Option<Self> {
        Self::of_bytes(name.as_bytes())
    }

    /// The same for the name that `text` ends with.
    pub(super) fn of_bytes(text: &[u8]) -> Option<Self> {
        let mut name = text;
        while let [rest @ .., b'0'..=b'9' | b'_' | b'-'] = name {
            name = rest;
        }
        // A write-only attribute has the name of its ordinary twin and this ending.
        let name = name.strip_suffix(b"_wo").unwrap_or(name);
        let (row, is_alone) = longest_row(name).or_else(|| longest_row(without_stage(name)?))?;
        match NAMES[row] {
            ("secret", _) if is_alone => Some(UnlessNamed),
            (_, Never) => None,
            (_, telling) => Some(telling),
        }
    }

    /// A value with fewer bytes than this is no secret under such a name.
    pub(super) fn shortest(self) -> usize {
        if matches!(self, IfRandom | EachIfRandom) { "Basic x".len() } else { 1 }
    }

    /// What this says of the members of an object that has the name.
    pub(super) fn of_members(self) -> Option<Self> {
        (self == EachIfRandom).then_some(IfRandom)
    }

    /// Whether `value`, under such a name, is a secret.
    pub(in crate::sanitize) fn is_secret(self, value: &str) -> bool {
        let is_like_a_secret = match self {
            Always => true,
            UnlessNamed => {
                !matches!(Ordinary::of(value), Some(Ordinary::Identifier | Ordinary::Name))
            }
            IfRandom | EachIfRandom => is_generated(value),
            Never => false,
        };
        is_like_a_secret && !appearance::is_reference(value)
    }
}

/// Whether some word of `text` is `password`, `secret` or the like.
pub(in crate::sanitize) fn speaks_of_a_secret(text: &str) -> bool {
    let word_ends = text.bytes().zip(text.bytes().skip(1).chain([0])).zip(1..);
    word_ends
        .filter(|((last, next), _)| last.is_ascii_lowercase() && !next.is_ascii_lowercase())
        .any(|(_, end)| matches!(Telling::of(&text[..end]), Some(Always | UnlessNamed)))
}

/// Whether `key` holds the name in a pair like `{name, value}` or `{ParameterKey, ParameterValue}`.
pub(in crate::sanitize) fn is_name_of_pair(key: &str) -> bool {
    ends_with(key, "name") || ends_with(key, "key")
}

/// Whether `key` holds the value in such a pair.
#[inline]
pub(in crate::sanitize) fn is_value_of_pair(key: &str) -> bool {
    ends_with(key, "value") || ends_with(key, "values")
}

/// The same for a key of the plan, which its last bytes mostly rule out.
#[inline(always)]
pub(super) fn spells_value_of_pair(key: Node<'_>) -> bool {
    // As escapes, `e` and `s` end in 5 and 3, in either case.
    let may_be =
        matches!(key.bytes(), [.., last, b'"'] if matches!(last | 0x20, b'e' | b's' | b'3' | b'5'));
    may_be && key.as_str().is_some_and(|key| is_value_of_pair(&key))
}

#[inline(always)]
fn ends_with(key: &str, word: &str) -> bool {
    let end = key.as_bytes().get(key.len().wrapping_sub(word.len())..);
    end.is_some_and(|end| end.eq_ignore_ascii_case(word.as_bytes()))
}

/// The rows of [`NAMES`] as a tree of their letters, from the last to the first.
static ENDINGS: [Ending; LETTERS + 1] = {
    let mut tree = [Ending { before: [0; 26], len: 0, row: None }; LETTERS + 1];
    let (mut row, mut used) = (0, 1);
    while row < NAMES.len() {
        let (mut letters, mut ending) = (NAMES[row].0.as_bytes(), 0);
        while let [before @ .., letter] = letters {
            if *letter != b' ' {
                let len = tree[ending].len + 1;
                let next = &mut tree[ending].before[(*letter - b'a') as usize];
                if *next == 0 {
                    (*next, used) = (used, used + 1);
                }
                ending = *next as usize;
                tree[ending].len = len;
            }
            letters = before;
        }
        tree[ending].row = Some(row as u8);
        row += 1;
    }
    tree
};

/// No fewer than the endings that the rows have between them.
const LETTERS: usize = 6 * NAMES.len();

/// Some last letters of a row.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Ending {
    /// By the letter before them, the longer ending, or else zero.
    before: [u16; 26],
    /// How many they are.
    len: u8,
    /// The row that has no more letters than these.
    row: Option<u8>,
}

/// The longest row that `name` ends with, and whether no other word comes before it.
#[inline]
fn longest_row(mut name: &[u8]) -> Option<(usize, bool)> {
    let (mut ending, mut longest, mut may_be_joined) = (&ENDINGS[0], None, false);
    while let [before @ .., last] = name {
        match ending.before.get(usize::from((last | 0x20).wrapping_sub(b'a'))) {
            Some(&next @ 1..) => {
                (ending, may_be_joined) = (&ENDINGS[usize::from(next)], true);
                let starts_a_word = |previous: &u8| {
                    !previous.is_ascii_alphabetic()
                        || previous.is_ascii_lowercase() && last.is_ascii_uppercase()
                };
                if let Some(row) = ending.row
                    && (ending.len > 4 || before.last().is_none_or(starts_a_word))
                {
                    longest = Some((row, before));
                }
            }
            None if may_be_joined && is_joiner(last) => may_be_joined = false,
            _ => break,
        }
        name = before;
    }
    let (row, before) = longest?;
    let earlier = match before {
        [earlier @ .., last] if is_joiner(last) => earlier,
        _ => before,
    };
    Some((row.into(), !earlier.last().is_some_and(u8::is_ascii_alphabetic)))
}

fn is_joiner(byte: &u8) -> bool {
    matches!(byte, b'_' | b'-' | b'.' | b' ')
}

/// Whether `value` looks like a generated key, alone or after a scheme such as `Bearer`.
fn is_generated(value: &str) -> bool {
    let schemes = ["Bearer ", "Basic ", "Token ", "token "];
    if let Some(credential) = schemes.iter().find_map(|scheme| value.strip_prefix(scheme)) {
        return !appearance::is_reference(credential);
    }
    let is_file = value.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 7);
    value.len() >= 16
        && !is_file
        && !value.contains(char::is_whitespace)
        && Ordinary::of(value).is_none()
        && appearance::is_random(value)
}
