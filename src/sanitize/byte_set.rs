//! Sets of bytes that are tested with one lookup, for the loops that go byte by byte.

pub(super) struct ByteSet([bool; 256]);

pub(super) const LOWERCASE: ByteSet = ByteSet::of(b"abcdefghijklmnopqrstuvwxyz");
pub(super) const UPPERCASE: ByteSet = ByteSet::of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub(super) const ALPHANUMERIC: ByteSet = LOWERCASE.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
pub(super) const HEXADECIMAL: ByteSet = ByteSet::of(b"0123456789abcdefABCDEF");
pub(super) const WHITESPACE: ByteSet = ByteSet::of(b" \t\n\x0c\r");

impl ByteSet {
    pub(super) const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).and(bytes)
    }

    /// The same with some more `bytes`.
    pub(super) const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            (self.0[*byte as usize], bytes) = (true, rest);
        }
        self
    }

    #[inline]
    pub(super) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// Whether it has every byte of `text`.
    #[inline]
    pub(super) fn has_all(&self, text: &str) -> bool {
        text.bytes().all(|byte| self.has(byte))
    }

    /// How many bytes at the start of `text` it has.
    #[inline]
    pub(super) fn run_in(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    /// Where `text` first has one of these bytes, or else its length.
    #[inline]
    pub(super) fn find_in(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| self.has(byte)).unwrap_or(text.len())
    }
}
