//! The stored form: standard zstd in independent frames, so that threads cannot change its size.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use zstd::bulk::Compressor;
use zstd::zstd_safe::{CParameter, compress_bound};

use super::Error;
use crate::source::{Source, SourceError};
use crate::tuning::Tuning;

const FRAME: usize = 512 << 10;
const LEVEL: i32 = 1;
/// What its checksum adds to a frame.
const CHECKSUM: usize = 4;

/// Compresses `document`, but only until it is certain on which side of `limit` the whole falls.
pub(super) fn check_size(document: &[u8], limit: usize, tuning: &Tuning) -> Result<(), Error> {
    let bound = |plain: &[u8]| compress_bound(plain.len());
    let at_most =
        AtomicUsize::new(document.chunks(FRAME).map(|plain| bound(plain) + CHECKSUM).sum());
    let at_least = AtomicUsize::new(0);
    let is_open = || at_most.load(Relaxed) > limit && at_least.load(Relaxed) <= limit;
    if is_open() {
        each_frame(document, false, tuning, is_open, |plain, frame| {
            at_most.fetch_sub(bound(plain) - frame.len(), Relaxed);
            at_least.fetch_add(frame.len() + CHECKSUM, Relaxed);
        })?;
    }
    if at_most.into_inner() > limit { Err(Error::StoredTooLarge { limit }) } else { Ok(()) }
}

pub(super) fn compress(document: &[u8], tuning: &Tuning) -> Result<Vec<u8>, Error> {
    Ok(each_frame(document, true, tuning, || true, |_, frame| frame.to_vec())?.concat())
}

/// What `take` makes of each frame and its text, in order, for as long as they are `wanted`.
fn each_frame<R: Send>(
    document: &[u8],
    with_checksums: bool,
    tuning: &Tuning,
    wanted: impl Fn() -> bool + Sync,
    take: impl Fn(&[u8], &[u8]) -> R + Sync,
) -> Result<Vec<R>, Error> {
    // Setting up a compressor costs a good part of what a frame does, so they are passed on.
    let idle = Mutex::new(Vec::new());
    let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    let frames = tuning.run(document.len(), document.chunks(FRAME), |plain| {
        if !wanted() {
            return Ok(None);
        }
        let used = idle().pop();
        let (mut compressor, mut frame) = match used {
            Some(used) => used,
            None => (Compressor::new(LEVEL)?, Vec::with_capacity(compress_bound(FRAME))),
        };
        compressor.set_parameter(CParameter::ChecksumFlag(with_checksums))?;
        compressor.compress_to_buffer(plain, &mut frame)?;
        let taken = take(plain, &frame);
        idle().push((compressor, frame));
        Ok(Some(taken))
    });
    frames
        .into_iter()
        .filter_map(Result::transpose)
        .collect::<io::Result<_>>()
        .map_err(Error::OutOfMemory)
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
