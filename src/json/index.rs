//! What the scanner remembers of a text: where its containers close and where its whitespace is.

use std::ops::Range;

/// A container shorter than this is quicker to read through than to list.
pub(super) const SMALL: u32 = 32;

/// How many bytes of text one entry of a piece's directory stands for.
const SECTOR: usize = 512;

/// How many bytes of text one entry of the directory of pieces stands for.
const REGION: usize = 64 << 10;

/// The positions of a pair of brackets.
#[derive(Clone, Copy, Default)]
pub(super) struct Container {
    pub(super) open: u32,
    pub(super) close: u32,
}

/// The index of the part of a text that one task scanned.
pub(super) struct Piece {
    origin: usize,
    /// In the order in which they open.
    containers: Vec<Container>,
    /// For each sector, the first container that opens in it or later.
    directory: Vec<u32>,
    /// A bit for each byte from `origin` on that is whitespace, up to the last such byte.
    blanks: Vec<u64>,
}

impl Piece {
    pub(super) fn new(origin: usize) -> Self {
        Self { origin, containers: Vec::new(), directory: Vec::new(), blanks: Vec::new() }
    }

    /// Records the whitespace of `range`, counted from the origin. Later bits are padding.
    #[inline(always)]
    pub(super) fn note_blanks(&mut self, range: Range<usize>, blanks: &mut [u64]) {
        let blanks = &mut blanks[..range.len().div_ceil(64)];
        if let Some(last) = blanks.last_mut() {
            *last &= u64::MAX >> (range.len().wrapping_neg() % 64);
        }
        if blanks.iter().fold(0, |any, word| any | word) != 0 {
            self.blanks.resize(range.start / 64, 0);
            self.blanks.extend_from_slice(blanks);
        }
    }

    /// Builds the directory for `containers`, some of which may not be closed yet.
    pub(super) fn locate(&mut self, containers: &[Container]) {
        let sector = |container: &Container| (container.open as usize - self.origin) / SECTOR;
        let mut directory = vec![0; containers.last().map_or(0, sector) + 2];
        for container in containers {
            directory[sector(container) + 1] += 1;
        }
        let mut before = 0;
        for count in &mut directory {
            before += *count;
            *count = before;
        }
        self.directory = directory;
    }

    pub(super) fn with(self, containers: Vec<Container>) -> Self {
        Self { containers, ..self }
    }
}

/// The index of a whole text.
pub(super) struct Index {
    pieces: Vec<Piece>,
    /// For each region of the text, the piece in which it begins.
    first_pieces: Vec<u32>,
    /// The containers that close in another piece than they open in, in order.
    pub(super) spanning: Vec<Container>,
    pub(super) has_blanks: bool,
}

impl Index {
    pub(super) fn new(pieces: Vec<Piece>, spanning: Vec<Container>) -> Self {
        let regions = 0..=pieces.last().map_or(0, |last| last.origin / REGION);
        let first_piece =
            |region| pieces.partition_point(|piece| piece.origin <= region * REGION) as u32 - 1;
        Self {
            first_pieces: regions.map(first_piece).collect(),
            has_blanks: pieces.iter().any(|piece| !piece.blanks.is_empty()),
            pieces,
            spanning,
        }
    }

    #[inline]
    fn piece_at(&self, position: usize) -> usize {
        let mut piece =
            self.first_pieces[(position / REGION).min(self.first_pieces.len() - 1)] as usize;
        while self.pieces.get(piece + 1).is_some_and(|next| next.origin <= position) {
            piece += 1;
        }
        piece
    }

    /// Where the container that opens at `open` closes, unless it is too small to be listed.
    #[inline]
    pub(super) fn close_of(&self, open: usize) -> Option<usize> {
        // The brace at a piece's origin was opened by the piece before.
        let piece = &self.pieces[self.piece_at(open.saturating_sub(1))];
        let first = *piece.directory.get((open - piece.origin) / SECTOR)? as usize;
        let found = piece.containers[first..].iter().find(|c| c.open as usize >= open)?;
        (found.open as usize == open).then_some(found.close as usize)
    }

    /// Visits `range` in steps of at most 64 bytes, each with a mask of the bytes that are not
    /// whitespace.
    #[inline(always)]
    pub(super) fn each_block(&self, range: Range<usize>, mut visit: impl FnMut(usize, u64)) {
        let first = self.piece_at(range.start);
        let mut at = range.start;
        for (number, piece) in self.pieces.iter().enumerate().skip(first) {
            let end =
                self.pieces.get(number + 1).map_or(range.end, |next| next.origin.min(range.end));
            while at < end {
                let (word, bit) = ((at - piece.origin) / 64, (at - piece.origin) % 64);
                let len = (64 - bit).min(end - at);
                let blanks = piece.blanks.get(word).map_or(0, |blanks| blanks >> bit);
                visit(at, !blanks & u64::MAX >> (64 - len));
                at += len;
            }
            if at == range.end {
                break;
            }
        }
    }
}
