//! JSON's grammar as boolean algebra on bit streams.
//!
//! Checks everything that needs no stack. Whether brackets match is for [`super::nesting`].

use std::ops::Range;

use fearless_simd::prelude::*;

use super::planes::{Bytes, Planes, Stream, WORDS, stripes};
use super::utf8::Utf8;
use crate::json::bits::{Bits, Delay, Ripple, Toggle, any, apart, lanes, last_bits, load, store};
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
        // Terraform writes no whitespace, and code that knows so has far less to do.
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
        self.strings.quoted.is_on()
    }

    #[inline(always)]
    pub(super) fn escapes(&self) -> Escapes {
        Escapes {
            has_unicode: any::<S>(self.strings.with_u),
            has_unusual: any::<S>(self.strings.unusual),
        }
    }
}

/// Finds strings and checks their escapes.
struct Strings<S: Simd> {
    backslashes: Delay<S>,
    even_runs: Ripple<S>,
    quoted: Toggle<S>,
    unicode: Delay<S>,
    twos: Delay<S>,
    /// Whether the stripe before had a `\u`, whose digits may reach into this one.
    may_be_mid_escape: bool,
    /// Has a bit if there was such an escape. See [`Escapes`].
    with_u: Bits<S>,
    unusual: Bits<S>,
}

impl<S: Simd> Strings<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            backslashes: Delay::new(simd),
            even_runs: Ripple::new(simd),
            quoted: Toggle::new(simd),
            unicode: Delay::new(simd),
            twos: Delay::new(simd),
            may_be_mid_escape: false,
            with_u: Bits::<S>::splat(simd, 0),
            unusual: Bits::<S>::splat(simd, 0),
        }
    }

    /// The quotes that delimit strings, and the strings without their closing quotes.
    #[inline(always)]
    fn check(&mut self, bytes: &Bytes<S>, faults: &mut Bits<S>) -> (Bits<S>, Bits<S>) {
        const EVEN: u64 = 0x5555_5555_5555_5555;

        // In a run of backslashes every second byte is escaped: the odd ones if the run starts
        // on an even byte, else the even ones.
        let backslashes = bytes.is(b'\\');
        let [after_backslash] = self.backslashes.by(backslashes);
        let even_starts = backslashes & !after_backslash & EVEN;
        let even_runs = self.even_runs.add(even_starts, backslashes) ^ backslashes;
        let escaped = after_backslash & (even_runs ^ EVEN);

        // Most escapes in a plan are of quotes, in addresses and in JSON within JSON.
        let others = escaped & !(bytes.is(b'"') | backslashes);
        if self.may_be_mid_escape || any::<S>(others) {
            self.check_escapes(bytes, others, faults);
        }

        let quotes = bytes.is(b'"') & !escaped;
        let inside = self.quoted.between(quotes);
        *faults |= inside & bytes.is_control();
        (quotes, inside)
    }

    /// Checks the `escaped` bytes that are neither quote nor backslash.
    #[inline(always)]
    fn check_escapes(&mut self, bytes: &Bytes<S>, escaped: Bits<S>, faults: &mut Bits<S>) {
        let letters = bytes.is(b'b') | bytes.is(b'f') | bytes.is(b'n') | bytes.is(b'r');
        *faults |= escaped & !(letters | bytes.is(b't') | bytes.is(b'u') | bytes.is(b'/'));
        self.unusual |= escaped & bytes.is(b'/');
        let unicode = escaped & bytes.is(b'u');
        let was_mid_escape = std::mem::replace(&mut self.may_be_mid_escape, any::<S>(unicode));
        if was_mid_escape || self.may_be_mid_escape {
            let [a, b, c, d] = self.unicode.by(unicode);
            *faults |= (a | b | c | d) & !bytes.is_hex_digit();
            let [after_two] = self.twos.by(c & bytes.is(b'2'));
            let usual_ends =
                after_two & bytes.is(b'6') | !after_two & (bytes.is(b'c') | bytes.is(b'e'));
            self.unusual |= (a | b) & !bytes.is(b'0')
                | c & !(bytes.is(b'2') | bytes.is(b'3'))
                | d & !usual_ends;
            self.with_u |= a;
        }
    }
}

/// Checks that whatever is neither string, punctuation nor whitespace spells a literal or a number.
struct Words<S: Simd> {
    words: Delay<S>,
    trues: Delay<S>,
    falses: Delay<S>,
    nulls: Delay<S>,
    minuses: Delay<S>,
    zeros: Delay<S>,
    points: Delay<S>,
    exponents: Delay<S>,
    exponent_signs: Delay<S>,
    integers: Ripple<S>,
    fractions: Ripple<S>,
    powers: Ripple<S>,
    /// Whether the stripe before may have ended within a fraction or an exponent.
    may_be_mid_fraction: bool,
}

impl<S: Simd> Words<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            words: Delay::new(simd),
            trues: Delay::new(simd),
            falses: Delay::new(simd),
            nulls: Delay::new(simd),
            minuses: Delay::new(simd),
            zeros: Delay::new(simd),
            points: Delay::new(simd),
            exponents: Delay::new(simd),
            exponent_signs: Delay::new(simd),
            integers: Ripple::new(simd),
            fractions: Ripple::new(simd),
            powers: Ripple::new(simd),
            may_be_mid_fraction: false,
        }
    }

    #[inline(always)]
    fn starts(&mut self, words: Bits<S>) -> Bits<S> {
        let [after_word] = self.words.by(words);
        words & !after_word
    }

    /// Where the words must have ended.
    #[inline(always)]
    fn ends(&mut self, bytes: &Bytes<S>, starts: Bits<S>, faults: &mut Bits<S>) -> Bits<S> {
        let (t, f, n) = (starts & bytes.is(b't'), starts & bytes.is(b'f'), starts & bytes.is(b'n'));

        let [t1, t2, t3, true_ends] = self.trues.by(t);
        let [f1, f2, f3, f4, false_ends] = self.falses.by(f);
        let [n1, n2, n3, null_ends] = self.nulls.by(n);
        *faults |= t1 & !bytes.is(b'r') | (t2 | n1) & !bytes.is(b'u') | (t3 | f4) & !bytes.is(b'e');
        *faults |= f1 & !bytes.is(b'a') | (f2 | n2 | n3) & !bytes.is(b'l') | f3 & !bytes.is(b's');

        true_ends | false_ends | null_ends | self.numbers(bytes, starts & !(t | f | n), faults)
    }

    /// Follows every number at once through its parts, to the byte after it.
    #[inline(always)]
    fn numbers(&mut self, bytes: &Bytes<S>, starts: Bits<S>, faults: &mut Bits<S>) -> Bits<S> {
        let (digits, minus) = (bytes.is_digit(), bytes.is(b'-'));
        let [after_minus] = self.minuses.by(starts & minus);
        let integers = starts & !minus | after_minus;
        let [after_zero] = self.zeros.by(integers & bytes.is(b'0'));
        *faults |= integers & !digits | after_zero & digits;
        let ends = self.integers.after_runs(integers, digits);

        // Most plans hold only whole numbers.
        let (point, exponent) = (bytes.is(b'.'), bytes.is_either_case(b'e'));
        let goes_on = any::<S>(ends & (point | exponent));
        if !goes_on && !self.may_be_mid_fraction {
            return ends;
        }
        let [fractions] = self.points.by(ends & point);
        let fraction_ends = self.fractions.after_runs(fractions, digits);
        let ends = ends & !point | fraction_ends;

        let sign = minus | bytes.is(b'+');
        let [after_exponent] = self.exponents.by(ends & exponent);
        let [after_sign] = self.exponent_signs.by(after_exponent & sign);
        let powers = after_exponent & !sign | after_sign;
        *faults |= (fractions | powers) & !digits;
        let ends = ends & !exponent | self.powers.after_runs(powers, digits);

        let last_byte = last_bits::<S>(digits | point | exponent | sign) >> (lanes::<S>() - 1);
        self.may_be_mid_fraction = last_byte == 1;
        ends
    }
}

struct Tokens<S: Simd> {
    opens: Bits<S>,
    closes: Bits<S>,
    /// Tells `{` and `}` from `[` and `]`, and means nothing elsewhere.
    curly: Bits<S>,
    colons: Bits<S>,
    commas: Bits<S>,
    blanks: Bits<S>,
    value_starts: Bits<S>,
    string_ends: Bits<S>,
}

/// Checks which token may follow which.
///
/// Between two brackets the punctuation must read throughout as part of an object or throughout
/// as part of an array. The second bracket then shows which it was: by its own shape if it
/// closes, and by whether it follows a colon if it opens.
struct Order<S: Simd> {
    over_blanks: Ripple<S, 3>,
    over_first: Ripple<S, 2>,
    over_second: Ripple<S, 2>,
}

impl<S: Simd> Order<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            over_blanks: Ripple::pending(simd),
            over_first: Ripple::new(simd),
            over_second: Ripple::new(simd),
        }
    }

    /// The stripe's [`Structure::brackets`] and [`Structure::after_colon`].
    #[inline(always)]
    fn check(&mut self, tokens: &Tokens<S>, faults: &mut Bits<S>) -> (Bits<S>, Bits<S>) {
        let &Tokens { opens, closes, curly, colons, commas, blanks, .. } = tokens;

        // Values start after a separator or an opening bracket and nowhere else.
        let [after_separator, after_open, after_string] =
            self.over_blanks.next([colons | commas, opens, tokens.string_ends], blanks);
        *faults |= tokens.value_starts ^ (after_separator | after_open & !closes);
        *faults |= colons & !after_string;

        // An empty container within one lane counts as a plain value from here on.
        let empty_ends = opens << 1 & closes & !(curly << 1 ^ curly);
        let brackets = (opens | closes) & !(empty_ends | empty_ends >> 1);
        let (opens, closes) = (opens & brackets, closes & brackets);
        let between = !(brackets | colons | commas);

        let [after_colon, after_item] =
            self.over_first.next([colons, opens & !curly | commas], between);
        *faults |= after_colon & (colons | closes & !curly) | after_item & closes & curly;

        let before_key = opens & curly | after_colon & commas;
        let before_element = opens & !curly | after_item & commas;
        let [after_key, after_element] =
            self.over_second.next([before_key, before_element], between);
        *faults |= after_key & !(colons | closes & after_open) | after_element & colons;

        (brackets, after_colon)
    }
}
