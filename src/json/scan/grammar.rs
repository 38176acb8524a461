//! JSON's grammar as boolean algebra on bit streams.
//!
//! Checks everything that needs no stack. Whether brackets match is for [`super::nesting`].

use std::ops::Range;

use fearless_simd::prelude::*;

use super::order::{Order, Tokens};
use super::planes::{Planes, Stream, WORDS, stripes};
use super::strings::Strings;
use super::utf8::Utf8;
use super::words::Words;
use crate::json::bits::{Bits, any, apart, lanes, load, store};
use crate::json::index::Escapes;

/// What the grammar finds in a round.
#[repr(align(64))]
pub(super) struct Structure {
    /// Brackets outside strings, less most of those of `{}` and `[]`, which need no matching.
    pub(super) brackets: Stream,
    /// The punctuation that comes next after a colon. A container that opens there is a member
    /// of an object, and any other is not.
    pub(super) after_colon: Stream,
    /// Brackets, colons and commas outside strings.
    pub(super) punctuation: Stream,
    /// Whitespace outside strings.
    pub(super) blanks: Stream,
    /// The quotes that delimit strings.
    quotes: Stream,
    /// The strings without their closing quotes.
    inside: Stream,
    /// What is neither string, punctuation nor whitespace.
    in_words: Stream,
    /// The first byte of each run of that.
    word_starts: Stream,
    /// If not, `blanks` is empty.
    pub(super) may_have_blanks: bool,
}

impl Structure {
    pub(super) const EMPTY: Self = Self {
        brackets: [0; WORDS],
        after_colon: [0; WORDS],
        punctuation: [0; WORDS],
        blanks: [0; WORDS],
        quotes: [0; WORDS],
        inside: [0; WORDS],
        in_words: [0; WORDS],
        word_starts: [0; WORDS],
        may_have_blanks: false,
    };
}

/// Checks consecutive rounds of a text that begins with a value.
pub(super) struct Grammar<S: Simd> {
    simd: S,
    strings: Strings<S>,
    words: Words<S>,
    order: Order<S>,
    faults: Bits<S>,
    utf8: Utf8<S>,
    /// Whether the last round had nothing but ASCII, and whether this one has.
    is_ascii: [bool; 2],
}

impl<S: Simd> Grammar<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            simd,
            strings: Strings::new(simd),
            words: Words::new(simd),
            order: Order::new(simd),
            faults: Bits::<S>::splat(simd, 0),
            utf8: Utf8::new(simd),
            is_ascii: [true; 2],
        }
    }

    /// Each step waits on the one before it, so each runs over the whole round by itself: the
    /// processor then has the next stripe to get on with. `meanwhile` is called for each part of
    /// the round, spread out in time.
    #[inline(always)]
    pub(super) fn check(
        &mut self,
        round: &Planes,
        found: &mut Structure,
        meanwhile: impl Fn(Range<usize>),
    ) {
        let simd = self.simd;
        apart(
            simd,
            #[inline(always)]
            || self.check_strings(round, found),
        );
        if self.is_ascii != [true; 2] {
            apart(
                simd,
                #[inline(always)]
                || self.check_utf8(round),
            );
        }
        // Terraform writes no whitespace, and code that knows so has less to do.
        match found.may_have_blanks {
            true => apart(
                simd,
                #[inline(always)]
                || self.check_order::<true>(round, found, meanwhile),
            ),
            false => apart(
                simd,
                #[inline(always)]
                || self.check_order::<false>(round, found, meanwhile),
            ),
        }
        apart(
            simd,
            #[inline(always)]
            || self.check_words(round, found),
        );
    }

    #[inline(always)]
    fn check_strings(&mut self, round: &Planes, found: &mut Structure) {
        let simd = self.simd;
        let [mut non_ascii, mut blank_like] = [Bits::<S>::splat(simd, 0); 2];
        for at in stripes::<S>() {
            let bytes = round.bytes(simd, at);
            let (quotes, inside) = self.strings.check(&bytes, &mut self.faults);
            store(simd, quotes, &mut found.quotes, at);
            store(simd, inside, &mut found.inside, at);
            non_ascii |= bytes.bit(7);
            blank_like |= bytes.may_be_blank() & !(quotes | inside);
        }
        self.is_ascii = [self.is_ascii[1], !any::<S>(non_ascii)];
        found.may_have_blanks = any::<S>(blank_like);
    }

    #[inline(always)]
    fn check_utf8(&mut self, round: &Planes) {
        for at in stripes::<S>() {
            self.faults |= self.utf8.faults(&round.bytes(self.simd, at));
        }
    }

    #[inline(always)]
    fn check_order<const HAS_BLANKS: bool>(
        &mut self,
        round: &Planes,
        found: &mut Structure,
        meanwhile: impl Fn(Range<usize>),
    ) {
        let simd = self.simd;
        for at in stripes::<S>() {
            meanwhile(64 * at..64 * (at + lanes::<S>()));
            let bytes = round.bytes(simd, at);
            let (quotes, inside) = (load(simd, &found.quotes, at), load(simd, &found.inside, at));
            let outside = !(quotes | inside);
            let blanks =
                if HAS_BLANKS { bytes.is_blank() & outside } else { Bits::<S>::splat(simd, 0) };
            let opens = bytes.is_either_case(b'{') & outside;
            let closes = bytes.is_either_case(b'}') & outside;
            let colons = bytes.is(b':') & outside;
            let commas = bytes.is(b',') & outside;
            let punctuation = opens | closes | colons | commas;
            let in_words = outside & !(blanks | punctuation);
            let word_starts = self.words.starts(in_words);
            store(simd, blanks, &mut found.blanks, at);
            store(simd, punctuation, &mut found.punctuation, at);
            store(simd, in_words, &mut found.in_words, at);
            store(simd, word_starts, &mut found.word_starts, at);

            let tokens = Tokens {
                opens,
                closes,
                curly: bytes.bit(5),
                colons,
                commas,
                blanks,
                value_starts: quotes & inside | word_starts | opens,
                string_ends: quotes & !inside,
            };
            let (brackets, after_colon) = self.order.check(&tokens, &mut self.faults);
            store(simd, brackets, &mut found.brackets, at);
            store(simd, after_colon, &mut found.after_colon, at);
        }
    }

    #[inline(always)]
    fn check_words(&mut self, round: &Planes, found: &Structure) {
        let simd = self.simd;
        for at in stripes::<S>() {
            let starts = load(simd, &found.word_starts, at);
            let ends = self.words.ends(&round.bytes(simd, at), starts, &mut self.faults);
            self.faults |= ends & load(simd, &found.in_words, at);
        }
    }

    /// Whether a stripe so far broke a rule.
    #[inline(always)]
    pub(super) fn has_faults(&self) -> bool {
        any::<S>(self.faults)
    }

    #[inline(always)]
    pub(super) fn is_in_string(&self) -> bool {
        self.strings.is_inside()
    }

    #[inline(always)]
    pub(super) fn escapes(&self) -> Escapes {
        self.strings.escapes()
    }
}
