//! Which strings are sought, how far, and in what forms.

use std::borrow::Cow;
use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::json::string::{self, Escaping};
use crate::json::{Node, Span};

/// A shorter secret is too likely to be an ordinary value as well, and is sought nowhere.
pub(super) const SHORT: usize = 8;
/// From this length a secret is sought in every resource.
pub(super) const LONG: usize = 16;

/// Longer than any IP address or CIDR block, so this much of a secret settles how it is sought.
const TELLING: usize = 64;

/// The first [`SHORT`] or [`LONG`] bytes of a form, by the length of its secret, then zeros.
pub(super) type Head = [u8; LONG];

/// One way in which a secret may be written in another string.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Itself,
    Escaped(Escaping),
    Base64,
}

impl Form {
    const ALL: [Self; 4] =
        [Self::Itself, Self::Escaped(Escaping::Least), Self::Escaped(Escaping::Html), Self::Base64];

    pub(super) fn write(self, secret: &str, out: &mut Vec<u8>) {
        out.clear();
        match self {
            Self::Itself => out.extend_from_slice(secret.as_bytes()),
            Self::Escaped(escaping) => string::escape(secret, escaping, out),
            Self::Base64 => {
                out.resize(secret.len().div_ceil(3) * 4, 0);
                BASE64_STANDARD.encode_slice(secret, out).expect("the room was just made");
            }
        }
    }
}

/// A form of a secret, known only by its head until that is seen somewhere.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    pub(super) head: Head,
    /// The string in the plan.
    pub(super) secret: Span,
    /// A bit for each of [`Form::ALL`] that starts with this head.
    forms: u8,
}

impl Sought {
    pub(super) fn forms(&self) -> impl Iterator<Item = Form> {
        let forms = self.forms;
        (Form::ALL.into_iter().zip(0..))
            .filter(move |(_, bit)| forms >> bit & 1 == 1)
            .map(|(form, _)| form)
    }
}

/// The secrets of a part of a plan, by how far they are sought.
#[derive(Default)]
pub(in crate::sanitize) struct Secrets {
    /// Sought everywhere.
    pub(super) long: Vec<Sought>,
    /// Sought everywhere, since they come from sensitive variables.
    pub(super) short: Vec<Sought>,
    /// Short, and sought only in the resource change that they come with. In the order of those.
    pub(super) local: Vec<(Span, Sought)>,
    scratch: Vec<u8>,
}

impl Secrets {
    pub(in crate::sanitize) fn of_variables(values: &[Node<'_>]) -> Self {
        let mut secrets = Self::default();
        values.iter().for_each(|value| value.each_leaf(&mut |leaf| secrets.note(leaf, None)));
        secrets
    }

    /// Notes the strings in `values`, which the masks of the resource change at `owner` hide.
    pub(in crate::sanitize) fn note_marked<'d>(
        &mut self,
        values: impl Iterator<Item = Node<'d>>,
        owner: Span,
    ) {
        // The two sides of a change mostly hold the same few secrets.
        let mut recent = [""; 4];
        for value in values {
            value.each_leaf(&mut |leaf| {
                if leaf.raw().len() >= SHORT + 2 && !recent.contains(&leaf.raw()) {
                    recent.rotate_right(1);
                    recent[0] = leaf.raw();
                    self.note(leaf, Some(owner));
                }
            });
        }
    }

    /// The local secrets of the resource change at `owner`.
    pub(super) fn local_to(&self, owner: Span) -> &[(Span, Sought)] {
        let rest = &self.local[self.local.partition_point(|(other, _)| *other < owner)..];
        &rest[..rest.partition_point(|(other, _)| *other == owner)]
    }

    fn note(&mut self, value: Node<'_>, owner: Option<Span>) {
        let Some(start) = value.as_spelled_str().map(telling_start) else { return };
        let is_word = start.len() < LONG && start.bytes().all(|byte| byte.is_ascii_lowercase());
        if start.len() < SHORT || is_word || is_address(&start) {
            return;
        }

        // The head of each form follows from the head of the secret.
        let head_len = if start.len() < LONG { SHORT } else { LONG };
        let start = &start[..start.ceil_char_boundary(LONG)];
        let mut all =
            [Sought { head: Head::default(), secret: value.span(), forms: 0 }; Form::ALL.len()];
        for (index, form) in Form::ALL.into_iter().enumerate() {
            form.write(start, &mut self.scratch);
            let mut head = Head::default();
            head[..head_len].copy_from_slice(&self.scratch[..head_len]);
            all[index].head = head;
            let first = all.iter().position(|sought| sought.head == head).unwrap_or(index);
            all[first].forms |= 1 << index;
        }

        let distinct = all.into_iter().filter(|sought| sought.forms != 0);
        match owner {
            _ if head_len == LONG => self.long.extend(distinct),
            Some(owner) => self.local.extend(distinct.map(|sought| (owner, sought))),
            None => self.short.extend(distinct),
        }
    }
}

/// The text that `spelled` stands for, up to about [`TELLING`] bytes.
fn telling_start(spelled: &str) -> Cow<'_, str> {
    fn start(text: &str) -> &str {
        &text[..text.ceil_char_boundary(TELLING)]
    }
    if !start(spelled).contains('\\') {
        return Cow::Borrowed(start(spelled));
    }
    let mut text = String::with_capacity(2 * TELLING);
    let mut parts = string::parts(spelled);
    while text.len() < TELLING
        && let Some(part) = parts.next()
    {
        text.push_str(start(part.text(&mut [0; 4])));
    }
    Cow::Owned(text)
}

/// Whether `text` is an IP address or a CIDR block.
fn is_address(text: &str) -> bool {
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b".:/".contains(&byte)) {
        return false;
    }
    let (address, prefix) = text.split_once('/').unwrap_or((text, "0"));
    let (Ok(address), Ok(length)) = (address.parse::<IpAddr>(), prefix.parse::<u8>()) else {
        return false;
    };
    length <= if address.is_ipv4() { 32 } else { 128 } && length.to_string() == prefix
}
