//! Tells from a string alone whether it looks like a secret or like an ordinary value.

use std::net::IpAddr;

use super::byte_set::{ALPHANUMERIC, LOWERCASE, UPPERCASE};
use super::token::is_token;

/// No identifier is longer.
const LONGEST_IDENTIFIER: usize = 512;

/// What an ordinary string is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ordinary {
    /// An IP address, a CIDR block, a region or one short word. Plans are full of them.
    Commonplace,
    /// An ARN, a resource id, a host or a policy condition key.
    Identifier,
    /// Words and numbers joined into a name, as for a bucket, an image, a path or a constant.
    Name,
}

impl Ordinary {
    pub(super) fn of(text: &str) -> Option<Self> {
        if text.len() > LONGEST_IDENTIFIER || is_plainly_none(text) && !is_cloud_path(text) {
            None
        } else if is_short_word(text) || is_ip_address(text) || is_region(text) {
            Some(Self::Commonplace)
        } else if is_resource_id(text) || is_host(text) || is_condition_key(text) {
            Some(Self::Identifier)
        } else {
            is_name(text).then_some(Self::Name)
        }
    }
}

/// Rules most secrets out quickly. Apart from cloud paths, no [`Ordinary`] string has a sign other
/// than `-_.*/:`. And one that has both cases and more than letters has a `/` or a `:`.
fn is_plainly_none(text: &str) -> bool {
    const LOWER: u8 = 1;
    const UPPER: u8 = 2;
    const DIGIT_OR_JOINER: u8 = 4;
    const SEPARATOR: u8 = 8;
    const OTHER: u8 = 16;
    const CLASSES: [u8; 256] = {
        let (mut classes, mut byte) = ([OTHER; 256], 0u8);
        while byte < 128 {
            classes[byte as usize] = match byte {
                b'a'..=b'z' => LOWER,
                b'A'..=b'Z' => UPPER,
                b'0'..=b'9' | b'-' | b'_' | b'.' | b'*' => DIGIT_OR_JOINER,
                b'/' | b':' => SEPARATOR,
                _ => OTHER,
            };
            byte += 1;
        }
        classes
    };
    let classes = text.bytes().fold(0, |classes, byte| classes | CLASSES[usize::from(byte)]);
    classes & OTHER != 0 || classes == LOWER | UPPER | DIGIT_OR_JOINER
}

/// Whether some stretch of `text` goes back and forth between digits, lower case and upper case
/// more often than words do: `7Bx2nQe4Wm` and `9f86d081`, but not `IfNotPresent` or `python3`.
pub(super) fn is_random(text: impl AsRef<[u8]>) -> bool {
    const DIGIT: u8 = 1;
    const LOWER: u8 = 2;
    const UPPER: u8 = 3;
    const CLASSES: [u8; 256] = {
        let (mut classes, mut byte) = ([0; 256], 0u8);
        while byte < 128 {
            classes[byte as usize] = match byte {
                b'0'..=b'9' => DIGIT,
                b'a'..=b'z' => LOWER,
                b'A'..=b'Z' => UPPER,
                _ => 0,
            };
            byte += 1;
        }
        classes
    };
    /// By the class of a byte and that of the next.
    const TURNS: [[u8; 4]; 4] = [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 0, 0]];

    let mut classes = text.as_ref().iter().map(|&byte| CLASSES[usize::from(byte)] % 4);
    while let Some(mut last) = classes.find(|&class| class != 0) {
        let (mut len, mut turns, mut has_digit) = (1, 0, last == DIGIT);
        for class in classes.by_ref().take_while(|&class| class != 0) {
            turns += usize::from(TURNS[usize::from(last)][usize::from(class)]);
            (len, last, has_digit) = (len + 1, class, has_digit | (class == DIGIT));
        }
        if turns >= 3 && 4 * turns >= len || len >= 24 && turns >= 2 && has_digit {
            return true;
        }
    }
    false
}

/// Whether a short `text` has the mix of characters that password rules ask for.
pub(super) fn is_like_a_password(text: &str) -> bool {
    let has = |class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let has_symbol = has(|byte| byte.is_ascii_punctuation() && !JOINERS.contains(byte));
    let classes =
        [has(u8::is_ascii_lowercase), has(u8::is_ascii_uppercase), has(u8::is_ascii_digit)];
    classes.into_iter().chain([has_symbol]).filter(|&has| has).count() >= 3 || is_random(text)
}

/// Whether `word` is long, and has capitals, small letters and digits in no order.
pub(super) fn is_like_a_key(word: &[u8]) -> bool {
    let classes: [fn(&u8) -> bool; 3] =
        [u8::is_ascii_uppercase, u8::is_ascii_digit, u8::is_ascii_lowercase];
    word.len() >= 16 && classes.iter().all(|class| word.iter().any(class)) && is_random(word)
}

/// Whether `text` says where a secret is, or that there is none, rather than being one.
pub(super) fn is_reference(text: &str) -> bool {
    const KEYWORDS: [&str; 15] = [
        "true", "false", "yes", "no", "on", "off", "none", "null", "nil", "auto", "default",
        "enabled", "disabled", "required", "optional",
    ];
    // Templates, as shells, Helm, CloudFormation and printf write them, and Terraform's own names.
    const PREFIXES: [&str; 14] = [
        "${",
        "$(",
        "{{",
        "%{",
        "%s",
        "@Microsoft.KeyVault(",
        "alias/",
        "projects/",
        "var.",
        "local.",
        "data.",
        "module.",
        "each.",
        "(sensitive",
    ];
    let is_variable = |name: &str| {
        let is_in = |case: fn(&u8) -> bool| {
            name.bytes().all(|byte| case(&byte) || matches!(byte, b'_' | b'.' | b'-'))
        };
        is_in(u8::is_ascii_uppercase) || is_in(u8::is_ascii_lowercase)
    };
    let is_path = ["/", "./", "../", "~/"].iter().any(|root| text.starts_with(root));
    text.len() < 4 && text.bytes().all(|byte| !byte.is_ascii_alphabetic())
        || text.bytes().all(|byte| matches!(byte, b'*' | b' '))
        || KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
        || PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        || text.strip_prefix('$').is_some_and(is_variable)
        || text.starts_with('<') && text.ends_with('>')
        || is_path && !is_random(text)
        || is_token(text)
        || is_cloud_path(text)
        || is_url(text)
}

/// Whether `text` could be the name of an attribute in a provider's schema.
pub(super) fn is_attribute_name(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && (text.contains('_') || text.bytes().all(|byte| byte.is_ascii_lowercase()))
        && !is_random(text)
}

/// What joins the words of a name.
const JOINERS: &[u8] = b"-_./:";

fn is_lowercase(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_short_word(text: &str) -> bool {
    text.len() < 16 && is_lowercase(text)
}

fn is_ip_address(text: &str) -> bool {
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b".:/".contains(&byte)) {
        return false;
    }
    let (address, prefix) = text.split_once('/').unwrap_or((text, "0"));
    let (Ok(address), Ok(length)) = (address.parse::<IpAddr>(), prefix.parse::<u8>()) else {
        return false;
    };
    length <= if address.is_ipv4() { 32 } else { 128 } && length.to_string() == prefix
}

/// `eu-west-1`, `eu-west-1a`, `us-central1-a`, `westus2` and their like.
fn is_region(text: &str) -> bool {
    const DIRECTIONS: [&str; 5] = ["north", "south", "east", "west", "central"];
    text.len() <= 26
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && text.bytes().rev().take(3).filter(u8::is_ascii_digit).count() == 1
        && text.bytes().filter(u8::is_ascii_digit).count() == 1
        && (text.contains('-') || text[..text.len() - 1].ends_with("us"))
        && DIRECTIONS.iter().any(|direction| text.contains(direction))
}

/// An ARN, or its equal in Azure.
fn is_cloud_path(text: &str) -> bool {
    (text.starts_with("arn:") || text.starts_with("/subscriptions/")) && !text.contains(' ')
}

/// A cloud path, an AWS account, or an id like `vpc-0a1b2c3d4e5f60718`.
fn is_resource_id(text: &str) -> bool {
    let is_numbered = |(kind, number): (&str, &str)| {
        matches!(number.len(), 8 | 17)
            && number.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && kind.split('-').all(is_lowercase)
    };
    is_cloud_path(text)
        || text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
        || text.rsplit_once('-').is_some_and(is_numbered)
}

/// Three or more labels, of which the last is a word, and perhaps a port.
fn is_host(text: &str) -> bool {
    let host =
        text.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':').unwrap_or(text);
    const { &LOWERCASE.and(b"0123456789-.") }.has_all(host)
        && host
            .rsplit_once('.')
            .is_some_and(|(rest, last)| rest.contains('.') && is_lowercase(last))
}

/// `sts:ExternalId`, `aws:PrincipalTag/team`, or an action such as `s3:Get*`.
fn is_condition_key(text: &str) -> bool {
    text.split_once(':').is_some_and(|(service, key)| {
        service.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            && key.starts_with(|first: char| first.is_ascii_uppercase() || first == '*')
            && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"*/:".contains(&byte))
            && !is_random(key)
    })
}

fn is_url(text: &str) -> bool {
    let scheme = const { &ALPHANUMERIC.and(b"+") }.run_in(text.as_bytes());
    text[scheme..].starts_with("://") && !text.contains(char::is_whitespace)
}

/// `access-logs`, `example/shop:2.1`, `/aws/lambda/Orders`, `LOG_LEVEL` or `IfNotPresent`.
fn is_name(text: &str) -> bool {
    let is_in_one_style = match ALPHANUMERIC.has_all(text) {
        true => {
            const { &LOWERCASE.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ") }.has_all(text)
                && is_capitalized_words(text)
        }
        false if text.starts_with('/') => const { &ALPHANUMERIC.and(JOINERS) }.has_all(text),
        false => {
            const { &LOWERCASE.and(b"0123456789").and(JOINERS) }.has_all(text)
                || const { &UPPERCASE.and(b"0123456789_") }.has_all(text)
        }
    };
    is_in_one_style && !is_random(text)
}

/// `FARGATE`, or words that each start with a capital.
fn is_capitalized_words(text: &str) -> bool {
    let mut words = text.split(|c: char| c.is_ascii_uppercase());
    text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_uppercase())
        || words.next() == Some("") && words.all(|rest| (1..=13).contains(&rest.len()))
}
