//! A document that is known byte for byte but not built: mostly it points into the plan.

use std::io::{self, IoSlice, Write};
use std::ops::Range;

use crate::json::{Sink, Span};
use crate::source::Buffer;
use crate::tuning::{AHEAD, Tuning, prefetch};

/// A shorter stretch of the plan is copied rather than pointed at.
const SHORTEST_QUOTE: usize = 160;

/// How far ahead a reader asks for the text of a quotation.
const QUOTES_AHEAD: usize = 8;

/// As many slices as Linux takes in one write.
const SLICES_PER_WRITE: usize = 1024;

/// The strands of a document, in order.
pub(super) struct Rope<'p> {
    strands: Vec<Strand<'p>>,
    /// Where each strand ends in the document.
    ends: Vec<usize>,
}

/// What one task has written: text of its own and quotations of the plan, by turns.
pub(super) struct Strand<'p> {
    plan: &'p [u8],
    own: Vec<u8>,
    quotes: Vec<Quote>,
    len: usize,
    /// Past this length it only counts, since the document is going to be refused.
    limit: usize,
}

#[derive(Clone, Copy, Default)]
struct Quote {
    of_plan: Span,
    /// How much of the strand's own text comes before it.
    own_before: u32,
    /// Where it ends in the strand.
    end: u32,
}

impl<'p> Strand<'p> {
    pub(super) fn new(plan: &'p [u8], limit: usize) -> Self {
        Self { plan, own: Vec::new(), quotes: Vec::new(), len: 0, limit }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Leaves its spare room to the next strand.
    pub(super) fn shrink_to_fit(&mut self) {
        self.own.shrink_to_fit();
        self.quotes.shrink_to_fit();
    }

    /// Its text from the end of the first `skipped` quotations on: its own, and then the plan's.
    fn turns(&self, skipped: usize) -> impl Iterator<Item = [&[u8]; 2]> {
        let (earlier, later) = self.quotes.split_at(skipped);
        let mut passed = earlier.last().map_or(0, |quote| quote.own_before as usize);
        let last = Quote { own_before: self.own.len() as u32, ..Quote::default() };
        later.iter().copied().chain([last]).map(move |quote| {
            let own_end = quote.own_before as usize;
            [
                &self.own[std::mem::replace(&mut passed, own_end)..own_end],
                &self.plan[quote.of_plan.range()],
            ]
        })
    }

    /// The same, with later quotations fetched into the cache.
    fn turns_to_read(&self, skipped: usize) -> impl Iterator<Item = [&[u8]; 2]> {
        let mut later = self.quotes[skipped..].iter().skip(QUOTES_AHEAD);
        self.turns(skipped).inspect(move |_| {
            if let Some(quote) = later.next() {
                prefetch(&self.plan[quote.of_plan.range()][..quote.of_plan.len().min(AHEAD)]);
            }
        })
    }

    /// Where the plan has `bytes`, if they are a part of it that is long enough to quote.
    #[inline]
    fn position_of(&self, bytes: &[u8]) -> Option<usize> {
        (bytes.len() >= SHORTEST_QUOTE).then(|| self.plan.element_offset(&bytes[0]))?
    }
}

impl Sink for Strand<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.len = self.len.saturating_add(bytes.len());
        if self.len > self.limit {
            return;
        }
        match self.position_of(bytes) {
            Some(start) => self.quotes.push(Quote {
                of_plan: (start..start + bytes.len()).into(),
                own_before: self.own.len() as u32,
                end: self.len as u32,
            }),
            None => self.own.extend_from_slice(bytes),
        }
    }
}

impl<'p> Rope<'p> {
    pub(super) fn new(strands: Vec<Strand<'p>>) -> Self {
        let mut end = 0usize;
        let ends = strands.iter().map(|strand| {
            end = end.saturating_add(strand.len);
            end
        });
        Self { ends: ends.collect(), strands }
    }

    pub(super) fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Writes a `range` of the document.
    pub(super) fn copy(&self, range: Range<usize>, out: &mut impl Sink) {
        let first = self.ends.partition_point(|&end| end <= range.start);
        for (strand, &end) in self.strands.iter().zip(&self.ends).skip(first) {
            // One strand may be most of the document, so the start is searched for, not stepped to.
            let start = end - strand.len;
            let skipped =
                strand.quotes.partition_point(|it| start + it.end as usize <= range.start);
            let mut at = start + strand.quotes[..skipped].last().map_or(0, |it| it.end as usize);
            for [own, quoted] in strand.turns_to_read(skipped) {
                let end = at + own.len() + quoted.len();
                if range.start <= at && end < range.end {
                    out.put_all([own, quoted]);
                } else {
                    for (start, slice) in [(at, own), (at + own.len(), quoted)] {
                        let within =
                            |position: usize| position.saturating_sub(start).min(slice.len());
                        out.put(&slice[within(range.start)..within(range.end)]);
                    }
                    if end >= range.end {
                        return;
                    }
                }
                at = end;
            }
        }
    }

    pub(super) fn build(&self, tuning: &Tuning) -> io::Result<Buffer> {
        let mut document = Buffer::zeroed(self.len())?;
        let mut rest = &mut document[..];
        let rooms = self.strands.iter().map_while(|it| Some((it, rest.split_off_mut(..it.len)?)));
        tuning.run(self.len(), rooms, |(strand, mut room)| {
            strand.turns_to_read(0).for_each(|turn| room.put_all(turn))
        });
        Ok(document)
    }

    pub(super) fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let mut batch = Vec::with_capacity(SLICES_PER_WRITE);
        for [own, quoted] in self.strands.iter().flat_map(|strand| strand.turns(0)) {
            for slice in [own, quoted].into_iter().filter(|slice| !slice.is_empty()) {
                batch.push(IoSlice::new(slice));
            }
            if batch.len() + 2 > SLICES_PER_WRITE {
                write_all(&mut batch, &mut out)?;
            }
        }
        write_all(&mut batch, &mut out)
    }
}

/// Writes and empties `batch`.
fn write_all(batch: &mut Vec<IoSlice<'_>>, out: &mut impl Write) -> io::Result<()> {
    let mut rest = &mut batch[..];
    while !rest.is_empty() {
        match out.write_vectored(rest) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut rest, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    batch.clear();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_of_a_rope_is_that_of_the_document() {
        let plan: Vec<u8> = (0..=255).collect();
        let (long, short) = (&plan[9..9 + SHORTEST_QUOTE], &plan[200..203]);
        let written: [&[&[u8]]; 4] =
            [&[b"own", long, long, short], &[], &[long], &[short, long, b"."]];
        let strands = written.map(|pieces| {
            let mut strand = Strand::new(&plan, usize::MAX);
            pieces.iter().for_each(|piece| strand.put(piece));
            strand
        });
        let (rope, document) = (Rope::new(strands.into()), written.concat().concat());
        assert_eq!(rope.strands[0].quotes.len(), 2);

        for end in 0..=document.len() {
            for start in 0..=end {
                let mut copied = Vec::new();
                rope.copy(start..end, &mut copied);
                assert_eq!(copied, document[start..end], "{start}..{end}");
            }
        }
    }
}
