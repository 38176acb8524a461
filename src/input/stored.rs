//! The stored form: standard zstd in independent frames, so that threads cannot change its size.

use std::cell::RefCell;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use zstd::bulk::Compressor;
use zstd::zstd_safe::{CParameter, compress_bound};

use super::Error;
use crate::source::{Source, SourceError};
use crate::tuning::Tuning;

const FRAME: usize = 512 << 10;
const LEVEL: i32 = 1;

/// The frames of one document, each compressed when first needed.
pub(super) struct Frames(Vec<OnceLock<Vec<u8>>>);

impl Frames {
    pub(super) fn new(document: &[u8]) -> Self {
        Self(document.chunks(FRAME).map(|_| OnceLock::new()).collect())
    }

    /// Compresses only until it is certain on which side of `limit` the whole falls.
    pub(super) fn check(
        &self,
        document: &[u8],
        limit: usize,
        tuning: &Tuning,
    ) -> Result<(), Error> {
        let at_most =
            AtomicUsize::new(document.chunks(FRAME).map(|plain| compress_bound(plain.len())).sum());
        let at_least = AtomicUsize::new(0);
        let is_open = || at_most.load(Relaxed) > limit && at_least.load(Relaxed) <= limit;
        if is_open() {
            let results = tuning.run(document.len(), self.each(document), |(plain, frame)| {
                if is_open() {
                    let size = compressed(plain, frame)?.len();
                    at_most.fetch_sub(compress_bound(plain.len()) - size, Relaxed);
                    at_least.fetch_add(size, Relaxed);
                }
                Ok(())
            });
            results.into_iter().collect::<Result<(), Error>>()?;
        }
        if at_most.into_inner() > limit { Err(Error::StoredTooLarge { limit }) } else { Ok(()) }
    }

    pub(super) fn join(&self, document: &[u8], tuning: &Tuning) -> Result<Vec<u8>, Error> {
        let frames = tuning
            .run(document.len(), self.each(document), |(plain, frame)| compressed(plain, frame));
        Ok(frames.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn each<'a>(
        &'a self,
        document: &'a [u8],
    ) -> impl Iterator<Item = (&'a [u8], &'a OnceLock<Vec<u8>>)> {
        document.chunks(FRAME).zip(&self.0)
    }
}

fn compressed<'f>(plain: &[u8], frame: &'f OnceLock<Vec<u8>>) -> Result<&'f [u8], Error> {
    thread_local! {
        /// Setting up a compressor and its room costs a good part of what a frame does.
        static COMPRESSOR: RefCell<Option<(Compressor<'static>, Vec<u8>)>> = const { RefCell::new(None) };
    }
    if let Some(done) = frame.get() {
        return Ok(done);
    }
    let compress = |kept: &mut Option<_>| -> io::Result<Vec<u8>> {
        let (compressor, room) = match kept {
            Some(kept) => kept,
            None => {
                kept.insert((Compressor::new(LEVEL)?, Vec::with_capacity(compress_bound(FRAME))))
            }
        };
        compressor.set_parameter(CParameter::ChecksumFlag(true))?;
        compressor.compress_to_buffer(plain, room)?;
        Ok(room.clone())
    };
    let bytes = COMPRESSOR.with_borrow_mut(compress).map_err(Error::OutOfMemory)?;
    Ok(frame.get_or_init(|| bytes))
}

/// Decompresses, and stops as soon as the document passes `limit`.
pub(super) fn expand(stored: &[u8], limit: usize) -> Result<Source, Error> {
    let decoder = zstd::Decoder::with_buffer(stored).map_err(Error::OutOfMemory)?;
    Source::read(decoder, limit).map_err(|error| match error {
        SourceError::Io(error) => {
            Error::not_an_input(format_args!("its zstd frames are damaged ({error})"))
        }
        _ => Error::InputTooLarge { limit },
    })
}
