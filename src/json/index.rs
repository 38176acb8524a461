//! What the scanner remembers of a text: its punctuation, its whitespace, and where its
//! containers close.

use std::ops::Range;

use super::punctuation::WORD;
use super::string;
use crate::source::Buffer;
use crate::tuning::prefetch_line;

/// How many bytes of text one entry of a piece's directory stands for. Within a sector, the lowest
/// byte of a position tells it from all others.
const SECTOR: usize = 1 << u8::BITS;

/// How many bytes of text one entry of the directory of pieces stands for.
const REGION: usize = 64 << 10;

/// The positions of a pair of brackets.
#[derive(Clone, Copy, Default)]
pub(super) struct Container {
    pub(super) open: u32,
    pub(super) close: u32,
}

/// Which escapes a text has that its writer need not have used.
#[derive(Clone, Copy, Default)]
pub(super) struct Escapes {
    /// Any `\u`.
    pub(super) has_unicode: bool,
    /// `\/`, or another `\u` than Terraform's own for `<`, `>` and `&`.
    pub(super) has_unusual: bool,
}

impl Escapes {
    pub(super) fn has_optional(self, with_html: bool) -> bool {
        self.has_unusual || with_html && self.has_unicode
    }
}

/// The index of the part of a text that one task scanned.
pub(super) struct Piece {
    origin: usize,
    /// The origin of the next piece.
    end: usize,
    pub(super) escapes: Escapes,
    /// For each container, in order, the lowest byte of where it opens.
    opens: Vec<u8>,
    /// Where each closes, or zero if that is in a later piece.
    closes: Vec<u32>,
    /// For each sector in which a container opens, the first that does.
    directory: Vec<u32>,
    /// A bit for each byte that is whitespace, from the word that has `origin` to the last such byte.
    blanks: Vec<u64>,
}

impl Piece {
    pub(super) fn new(origin: usize) -> Self {
        Self {
            origin,
            end: usize::MAX,
            escapes: Escapes::default(),
            opens: Vec::new(),
            closes: Vec::new(),
            directory: Vec::new(),
            blanks: Vec::new(),
        }
    }

    /// Records the whitespace of `range`, counted from the word that has the origin. Later bits are padding.
    #[inline(always)]
    pub(super) fn note_blanks(&mut self, range: Range<usize>, blanks: &mut [u64]) {
        let blanks = &mut blanks[..range.len().div_ceil(64)];
        if let Some(last) = blanks.last_mut() {
            *last &= u64::MAX >> (range.len().wrapping_neg() % 64);
        }
        if let Some(first) = blanks.first_mut().filter(|_| range.start == 0) {
            *first &= u64::MAX << (self.origin % WORD);
        }
        if blanks.iter().fold(0, |any, word| any | word) != 0 {
            self.blanks.resize(range.start / 64, 0);
            self.blanks.extend_from_slice(blanks);
        }
    }

    /// Records `containers`, which are in the order in which they open.
    #[inline(always)]
    pub(super) fn note_containers(&mut self, containers: &[Container]) {
        let sector = |container: &Container| (container.open as usize - self.origin) / SECTOR;
        let mut directory = vec![0; containers.last().map_or(0, sector) + 1];
        for (index, container) in containers.iter().enumerate().rev() {
            directory[sector(container)] = index as u32;
        }
        self.directory = directory;
        self.opens = containers.iter().map(|container| container.open as u8).collect();
        self.closes = containers.iter().map(|container| container.close).collect();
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
    pub(super) escapes: Escapes,
    pub(super) punctuation: Buffer,
    pub(super) text_len: usize,
    /// How deep containers nest. An empty one may lie one level deeper.
    pub(super) depth: usize,
}

impl Index {
    pub(super) fn new(
        mut pieces: Vec<Piece>,
        spanning: Vec<Container>,
        punctuation: Buffer,
        text_len: usize,
        depth: usize,
    ) -> Self {
        (1..pieces.len()).for_each(|next| pieces[next - 1].end = pieces[next].origin);
        let regions = 0..=text_len / REGION;
        let first_piece =
            |region| pieces.partition_point(|piece| piece.origin <= region * REGION) as u32 - 1;
        Self {
            first_pieces: regions.map(first_piece).collect(),
            has_blanks: pieces.iter().any(|piece| !piece.blanks.is_empty()),
            escapes: Escapes {
                has_unicode: pieces.iter().any(|piece| piece.escapes.has_unicode),
                has_unusual: pieces.iter().any(|piece| piece.escapes.has_unusual),
            },
            pieces,
            spanning,
            punctuation,
            text_len,
            depth,
        }
    }

    /// The piece that has byte `at`, and those after it.
    #[inline]
    fn pieces_from(&self, at: usize) -> impl Iterator<Item = &Piece> {
        let first = self.first_pieces[at / REGION] as usize;
        self.pieces[first..].iter().filter(move |piece| at < piece.end)
    }

    /// Where the container that opens at `open` closes. It must not be `{}` or `[]`.
    pub(super) fn close_of(&self, open: usize) -> usize {
        // The brace at a piece's origin was opened by the piece before.
        let piece = self.pieces_from(open.saturating_sub(1)).next().expect("the last has no end");
        let sector = (open - piece.origin) / SECTOR;
        let first = piece.directory[sector] as usize;
        // Readers go forward, and hop too far for the processor to foresee it.
        prefetch_line(piece.opens.as_ptr().wrapping_add(first + 128));
        prefetch_line(piece.closes.as_ptr().wrapping_add(first + 96));
        prefetch_line(piece.directory.as_ptr().wrapping_add(sector + 32));
        match piece.closes[string::find(&piece.opens, first, &[open as u8], false)] {
            0 => self.close_of_spanning(open),
            close => close as usize,
        }
    }

    #[cold]
    fn close_of_spanning(&self, open: usize) -> usize {
        self.spanning[self.spanning.partition_point(|it| (it.open as usize) < open)].close as usize
    }

    /// Visits `range` in steps of at most 64 bytes, each with a mask of the bytes that are not
    /// whitespace.
    #[inline(always)]
    pub(super) fn each_block(&self, range: Range<usize>, mut visit: impl FnMut(usize, u64)) {
        let mut at = range.start;
        for piece in self.pieces_from(at) {
            let end = piece.end.min(range.end);
            while at < end {
                let (word, bit) = (at / WORD - piece.origin / WORD, at % WORD);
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
