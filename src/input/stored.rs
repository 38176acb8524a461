//! The stored form: standard zstd in independent frames, so that threads cannot change its size.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use zstd::bulk::Compressor;
use zstd::zstd_safe::{CParameter, compress_bound};

use super::error::Error;
use super::rope::Rope;
use crate::source::{Source, SourceError};
use crate::tuning::{PerThread, Tuning};

const FRAME: usize = 512 << 10;
/// What its checksum adds to a frame.
const CHECKSUM: usize = 4;

/// How hard zstd tries. A document is within the limit if it is so with either effort.
#[derive(Clone, Copy)]
struct Effort {
    level: i32,
    /// Matches are sought two to this power bytes back.
    window_log: u32,
}

/// What is stored, unless it is too large.
const USUAL: Effort = Effort { level: 1, window_log: FRAME.ilog2() };
/// Takes up to a fifth less time, and is mostly enough to show that a document fits.
const QUICK: Effort = Effort { level: -1, window_log: 18 };

/// Makes sure that [`compress`] will give at most `limit` bytes.
pub(super) fn check_size(document: &Rope<'_>, limit: usize, tuning: &Tuning) -> Result<(), Error> {
    let fits_with = |effort| fits(document, limit, effort, tuning).map_err(Error::OutOfMemory);
    if fits_with(QUICK)? || fits_with(USUAL)? {
        Ok(())
    } else {
        Err(Error::StoredTooLarge { limit })
    }
}

/// Compresses `document`, but only until it is certain on which side of `limit` the whole falls.
fn fits(document: &Rope<'_>, limit: usize, effort: Effort, tuning: &Tuning) -> io::Result<bool> {
    let len = document.len();
    let at_most = AtomicUsize::new(frames(len).map(|it| compress_bound(it.len()) + CHECKSUM).sum());
    let at_least = AtomicUsize::new(0);
    let is_open = || at_most.load(Relaxed) > limit && at_least.load(Relaxed) <= limit;
    if is_open() {
        let workers = PerThread::new(tuning, len, || (Worker::new(effort), Vec::new()));
        let measured = tuning.run(len, frames(len), |range| {
            if is_open() {
                let (worker, plain) = &mut *workers.own();
                plain.clear();
                plain.reserve(range.len());
                document.copy(range, plain);
                let size = worker.compress(plain, false)?.len();
                at_most.fetch_sub(compress_bound(plain.len()) - size, Relaxed);
                at_least.fetch_add(size + CHECKSUM, Relaxed);
            }
            Ok(())
        });
        measured.into_iter().collect::<io::Result<()>>()?;
    }
    Ok(at_most.into_inner() <= limit)
}

/// The stored form, which is within `limit` if either effort can make it so.
pub(super) fn compress(document: &[u8], limit: usize, tuning: &Tuning) -> Result<Vec<u8>, Error> {
    let len = document.len();
    let with = |effort| {
        let workers = PerThread::new(tuning, len, || Worker::new(effort));
        let frames = tuning.run(len, frames(len), |range| {
            workers.own().compress(&document[range], true).map(Vec::from)
        });
        let frames = frames.into_iter().collect::<io::Result<Vec<_>>>();
        frames.map(|frames| frames.concat()).map_err(Error::OutOfMemory)
    };
    let usual = with(USUAL)?;
    if usual.len() <= limit {
        return Ok(usual);
    }
    Ok(std::cmp::min_by_key(usual, with(QUICK)?, Vec::len))
}

/// What each frame holds of a document of `len` bytes.
fn frames(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(FRAME).map(move |start| start..len.min(start + FRAME))
}

/// Setting up a compressor costs a good part of what a frame does, so each thread keeps one.
struct Worker {
    effort: Effort,
    /// Made by the thread that uses it, if that gets a frame at all.
    compressor: Option<Compressor<'static>>,
    frame: Vec<u8>,
}

impl Effort {
    fn compressor(self) -> io::Result<Compressor<'static>> {
        let mut compressor = Compressor::new(self.level)?;
        compressor.set_parameter(CParameter::WindowLog(self.window_log))?;
        Ok(compressor)
    }
}

impl Worker {
    fn new(effort: Effort) -> Self {
        Self { effort, compressor: None, frame: Vec::new() }
    }

    fn compress(&mut self, plain: &[u8], with_checksum: bool) -> io::Result<&[u8]> {
        let compressor = self.compressor.take().map_or_else(|| self.effort.compressor(), Ok)?;
        let compressor = self.compressor.insert(compressor);
        compressor.set_parameter(CParameter::ChecksumFlag(with_checksum))?;
        self.frame.clear();
        self.frame.reserve(compress_bound(plain.len()));
        compressor.compress_to_buffer(plain, &mut self.frame)?;
        Ok(&self.frame)
    }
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

#[cfg(test)]
mod tests {
    use super::super::rope::Strand;
    use super::*;
    use crate::json::Sink;

    #[test]
    fn a_document_passes_the_check_exactly_if_its_stored_form_fits() {
        let (mut random, tuning) = (fastrand::Rng::with_seed(1), Tuning::default());
        let mut winners = Vec::new();
        // Words of noise that come again. The two efforts overlook words of different lengths.
        for (word_len, len) in [(5, 20_000), (6, FRAME + 9), (40, 300), (40, FRAME + 9)] {
            let mut noise = vec![0; 200 * word_len];
            random.fill(&mut noise);
            let words = std::iter::repeat_with(|| random.choice(noise.chunks(word_len)));
            let text: Vec<_> = words.flatten().flatten().copied().take(len).collect();
            let mut strand = Strand::new(&text, usize::MAX);
            strand.put(&text);
            let rope = Rope::new(vec![strand]);

            let [usual, least] =
                [usize::MAX, 0].map(|limit| compress(&text, limit, &tuning).unwrap().len());
            winners.push(usual.cmp(&least));
            for limit in [least - 1, least, usual] {
                let stored = compress(&text, limit, &tuning).unwrap();
                assert_eq!(check_size(&rope, limit, &tuning).is_ok(), stored.len() <= limit);
                assert_eq!(expand(&stored, text.len()).unwrap()[..], text);
            }
        }
        assert!(winners.iter().any(|it| it.is_gt()), "the quick effort never gave less");
    }
}
