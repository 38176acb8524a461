//! Indents JSON for people, keeping the order of keys and the spelling of values.

use super::{Kind, Node, Sink};

/// Writes `value`, which stands `depth` levels in, with two spaces a level.
pub(crate) fn write_pretty(value: Node<'_>, depth: usize, out: &mut impl Sink) {
    let raw = value.raw().as_bytes();
    if !matches!(value.kind(), Kind::Array | Kind::Object) {
        return out.put(raw);
    }
    let members = value.members().map(|(key, member)| (Some(key), member));
    let mut separator: &[u8] = b"";
    out.put(&raw[..1]);
    for (key, item) in members.chain(value.elements().map(|element| (None, element))) {
        out.put(std::mem::replace(&mut separator, b","));
        new_line(depth + 1, out);
        if let Some(key) = key {
            out.put(key.raw().as_bytes());
            out.put(b": ");
        }
        write_pretty(item, depth + 1, out);
    }
    if !separator.is_empty() {
        new_line(depth, out);
    }
    out.put(&raw[raw.len() - 1..]);
}

fn new_line(depth: usize, out: &mut impl Sink) {
    out.put(b"\n");
    (0..depth).for_each(|_| out.put(b"  "));
}
