//! Maps or reads bytes within a limit, and decodes them as text.

mod buffer;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Deref;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use memmap2::{Mmap, MmapOptions};

pub(crate) use buffer::Buffer;

/// No limit can be raised past this, because positions in a text are held in 32 bits.
pub(crate) const MAX_SIZE: usize = i32::MAX as usize;

/// How zstd, and so the stored form of a policy input, begins.
pub(crate) const STORED_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Why bytes could not be read, or are not text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The operating system refused.
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    /// The path names a directory.
    #[error(
        "it is a directory, not a file; for a plan, write the file with `terraform show -json PLANFILE > plan.json`"
    )]
    Directory,
    /// There are more bytes than the limit.
    #[error("it is larger than the limit of {limit} bytes")]
    TooLarge {
        /// The most bytes allowed.
        limit: usize,
    },
    /// The bytes are not valid in their encoding.
    #[error("it is not valid {encoding} text; save it again as UTF-8")]
    Encoding {
        /// What the byte order mark announced, else UTF-8.
        encoding: &'static str,
    },
}

impl SourceError {
    /// A name for the cause that stays the same in every release.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Io(_) => "unreadable",
            Self::Directory => "is_directory",
            Self::TooLarge { .. } => "too_large",
            Self::Encoding { .. } => "invalid_encoding",
        }
    }
}

/// All the bytes of a file or stream that was no larger than a limit.
pub struct Source(Bytes);

enum Bytes {
    Read(Buffer),
    Mapped(Mmap),
}

impl Source {
    /// Reads to the end, or stops one byte past `limit`.
    pub fn read(mut reader: impl Read, limit: usize) -> Result<Self, SourceError> {
        let limit = limit.min(MAX_SIZE);
        let mut buffer = Buffer::zeroed(limit + 1)?;
        let mut filled = 0;
        while filled <= limit {
            match reader.read(&mut buffer[filled..]) {
                Ok(0) => {
                    buffer.truncate(filled);
                    return Ok(Self(Bytes::Read(buffer)));
                }
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Err(SourceError::TooLarge { limit })
    }

    /// Reads the file at `path`. One that is too large is refused unread.
    pub fn open(path: impl AsRef<Path>, limit: usize) -> Result<Self, SourceError> {
        let file = File::open(path)?;
        remaining(&file, limit)?;
        Self::read(file, limit)
    }

    /// Maps the rest of `file`, which saves copying it. A pipe or a device is read instead.
    ///
    /// # Safety
    ///
    /// Nobody may write to or truncate the file while the `Source` lives. Truncation kills the
    /// process with `SIGBUS`.
    #[allow(unsafe_code)]
    pub unsafe fn map(mut file: &File, limit: usize) -> Result<Self, SourceError> {
        if remaining(file, limit)? > 0 {
            // SAFETY: the caller keeps the file unchanged for as long as the map lives.
            let map = unsafe { MmapOptions::new().offset(file.stream_position()?).map(file) };
            if let Ok(map) = map {
                return Ok(Self(Bytes::Mapped(map)));
            }
        }
        // A wider pipe means fewer turns between writer and reader. Anything else declines.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
        Self::read(file, limit)
    }
}

/// How many bytes a regular file has left, or zero where only reading can tell.
fn remaining(mut file: &File, limit: usize) -> Result<u64, SourceError> {
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(SourceError::Directory);
    }
    if !metadata.is_file() {
        return Ok(0);
    }
    let limit = limit.min(MAX_SIZE);
    let left = metadata.len().saturating_sub(file.stream_position()?);
    if left > limit as u64 { Err(SourceError::TooLarge { limit }) } else { Ok(left) }
}

impl From<Buffer> for Source {
    fn from(buffer: Buffer) -> Self {
        Self(Bytes::Read(buffer))
    }
}

impl Deref for Source {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Read(buffer) => buffer,
            Bytes::Mapped(map) => map,
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Source({} bytes)", self.len())
    }
}

/// The text as UTF-8 bytes, which are left for the JSON scanner to check as it passes.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>, SourceError> {
    match Encoding::for_bom(bytes).unwrap_or((UTF_8, 0)) {
        (encoding, mark) if encoding == UTF_8 => Ok(Cow::Borrowed(&bytes[mark..])),
        _ => Ok(Cow::Owned(decode_text(bytes)?.into_owned().into_bytes())),
    }
}

/// The text, in the encoding that its byte order mark selects, else UTF-8.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, SourceError> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(SourceError::Encoding { encoding: encoding.name() }),
    }
}
