//! Names that say that their value is a secret.
//!
//! Only a name's last words count. `db_password` holds a password, while `password_length`,
//! `secret_id`, `http_tokens` and `token_endpoint` hold what policies need to read.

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

/// To cover another name, add a row: its last words, in lower case and run together. The longest
/// row that fits decides. A row of up to four letters must be a word of its own, so that `bypass`
/// is no `pass`, while a longer one also ends `PGPASSWORD`.
pub(super) const NAMES: &[(&str, Telling)] = &[
    ("password", Always),
    ("passwd", Always),
    ("passphrase", Always),
    ("passcode", Always),
    ("passwordhash", Always),
    ("pass", Always),
    ("requirepass", Always),
    ("masterauth", Always),
    ("pwd", Always),
    ("bindpw", Always),
    ("rootpw", Always),
    ("psk", Always),
    ("secret", Always),
    ("secretstring", Always),
    ("secretvalue", Always),
    ("secretdata", Always),
    ("token", Always),
    ("authorization", IfRandom),
    ("bearer", IfRandom),
    ("accesskey", Always),
    ("accountkey", Always),
    ("apikey", Always),
    ("appkey", Always),
    ("authkey", Always),
    ("licensekey", Always),
    ("privatekey", Always),
    ("privatekeypem", Always),
    ("secretkey", Always),
    ("secretkeybase", Always),
    ("sharedkey", Always),
    ("key", IfRandom),
    ("keydata", IfRandom),
    ("auth", IfRandom),
    ("credential", IfRandom),
    ("credentials", IfRandom),
    ("pat", IfRandom),
    ("pepper", IfRandom),
    ("salt", IfRandom),
    ("sig", IfRandom),
    ("passwords", EachIfRandom),
    ("secrets", EachIfRandom),
    ("tokens", EachIfRandom),
    ("apikeys", EachIfRandom),
    // Kubernetes names the object that holds a secret.
    ("existingsecret", UnlessNamed),
    ("pullsecret", UnlessNamed),
    ("tlssecret", UnlessNamed),
    // These make a request safe to repeat, or go on with a list.
    ("clienttoken", IfRandom),
    ("creationtoken", Never),
    ("idempotencytoken", Never),
    ("nexttoken", Never),
    // Public keys, and keys that a service holds and that are given by their id.
    ("publickey", Never),
    ("pubkey", Never),
    ("sshkey", Never),
    ("hostkey", Never),
    ("kmskey", Never),
    // nginx
    ("proxypass", Never),
    ("cgipass", Never),
];

impl Telling {
    /// What `name` says, in any case style and with any number after it.
    pub(in crate::sanitize) fn of(name: &str) -> Option<Self> {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == '-');
        // A write-only attribute has the name of its ordinary twin and this ending.
        let name = name.strip_suffix("_wo").unwrap_or(name);
        if name.eq_ignore_ascii_case("secret") {
            return Some(UnlessNamed);
        }
        let last = name.bytes().last()?.to_ascii_lowercase();
        let rows = NAMES.iter().filter(|(words, _)| words.as_bytes().last() == Some(&last));
        let fitting = rows.filter(|(words, _)| ends_with_words(name, words));
        fitting.max_by_key(|(words, _)| words.len()).map(|row| row.1).filter(|&it| it != Never)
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
    ends_with_words(key, "name") || ends_with_words(key, "key")
}

/// Whether `key` holds the value in such a pair.
pub(in crate::sanitize) fn is_value_of_pair(key: &str) -> bool {
    ends_with_words(key, "value")
}

/// Whether `name` ends with `words`, whatever its case and whatever joins its words.
fn ends_with_words(name: &str, words: &str) -> bool {
    let mut rest = name.as_bytes();
    for letter in words.bytes().rev() {
        if let [before @ .., b'_' | b'-' | b'.' | b' '] = rest {
            rest = before;
        }
        match rest.split_last() {
            Some((last, before)) if last.to_ascii_lowercase() == letter => rest = before,
            _ => return false,
        }
    }
    let starts_a_word = |before: &u8| {
        !before.is_ascii_alphabetic()
            || before.is_ascii_lowercase() && name.as_bytes()[rest.len()].is_ascii_uppercase()
    };
    words.len() > 4 || rest.last().is_none_or(starts_a_word)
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
