//! Indents JSON for people, keeping the order of keys and the spelling of values.

use std::io::{self, BufWriter, Write};

use super::{Document, Kind, MAX_DEPTH, Node, Sink};
use crate::tuning::Tuning;

/// Writes a policy input or its view with two spaces a level, ending in a newline.
/// Nothing is written if `json` is not JSON.
pub fn write_indented(json: &[u8], out: impl Write) -> io::Result<()> {
    let document = Document::parse_with(json, MAX_DEPTH + 1, &Tuning::default())
        .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
    let mut stream = Stream { out: BufWriter::with_capacity(64 << 10, out), result: Ok(()) };
    write_pretty(document.root(), 0, &mut stream);
    stream.put(b"\n");
    stream.result.and_then(|()| stream.out.flush())
}

/// Indenting can multiply a text's size, so it is not built in memory.
struct Stream<W> {
    out: W,
    result: io::Result<()>,
}

impl<W: Write> Sink for Stream<W> {
    fn put(&mut self, bytes: &[u8]) {
        if self.result.is_ok() {
            self.result = self.out.write_all(bytes);
        }
    }
}

fn write_pretty(value: Node<'_>, depth: usize, out: &mut impl Sink) {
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
