//! JSON's grammar as boolean algebra on bit streams.
//!
//! Checks everything that needs no stack. Whether brackets match is for [`super::nesting`].

use fearless_simd::prelude::*;

use super::planes::{Bytes, Planes, STRIPES};
use super::utf8::Utf8;
use crate::json::bits::{Bits, Delay, Ripple, Toggle, apart};
use crate::json::index::Escapes;

/// What the grammar leaves for others in a round of stripes.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Structure {
    /// Brackets outside strings, less most of those of `{}` and `[]`, which need no matching.
    pub(super) brackets: [[u64; 8]; STRIPES],
    /// The punctuation that comes next after a colon. A container that opens there is a member
    /// of an object, and any other is not.
    pub(super) after_colon: [[u64; 8]; STRIPES],
    /// Brackets, colons and commas outside strings.
    pub(super) punctuation: [[u64; 8]; STRIPES],
    /// Whitespace outside strings.
    pub(super) blanks: [[u64; 8]; STRIPES],
}

/// Checks consecutive stripes of a text that begins with a value.
pub(super) struct Grammar<S: Simd> {
    strings: Strings<S>,
    words: Words<S>,
    order: Order,
    faults: Bits<S>,
    utf8: Utf8<S>,
    /// Whether the last round had nothing but ASCII.
    was_ascii: bool,
}

impl<S: Simd> Grammar<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            strings: Strings::new(simd),
            words: Words::new(simd),
            order: Order { to_value: Ripple::PENDING, ..Order::default() },
            faults: Bits::splat(simd, 0),
            utf8: Utf8::new(simd),
            was_ascii: true,
        }
    }

    /// Each step waits on the one before it, so each runs over the whole round by itself: the
    /// processor then has the next stripe to get on with.
    #[inline(always)]
    pub(super) fn check(
        &mut self,
        simd: S,
        round: &[Planes; STRIPES],
        found: &mut Structure,
        meanwhile: impl Fn(usize),
    ) {
        let none = Bits::splat(simd, 0);
        let mut non_ascii = none;
        let mut strings = [(none, none); STRIPES];
        apart(
            simd,
            #[inline(always)]
            || {
                for (planes, strings) in round.iter().zip(&mut strings) {
                    let bytes = planes.bytes(simd);
                    non_ascii |= bytes.bit(7);
                    *strings = self.strings.check(&bytes, &mut self.faults);
                }
            },
        );

        let is_ascii = non_ascii.simd_eq(0).all_true();
        if !(std::mem::replace(&mut self.was_ascii, is_ascii) && is_ascii) {
            apart(
                simd,
                #[inline(always)]
                || {
                    for planes in round {
                        self.faults |= self.utf8.faults(&planes.bytes(simd));
                    }
                },
            );
        }

        let mut words = [(none, none); STRIPES];
        apart(
            simd,
            #[inline(always)]
            || {
                for (stripe, planes) in round.iter().enumerate() {
                    meanwhile(stripe);
                    let (bytes, (quotes, inside)) = (planes.bytes(simd), strings[stripe]);
                    let outside = !(quotes | inside);
                    let blanks =
                        bytes.is(b' ') | bytes.is(b'\n') | bytes.is(b'\r') | bytes.is(b'\t');
                    let blanks = blanks & outside;
                    let opens = bytes.is_either_case(b'{') & outside;
                    let closes = bytes.is_either_case(b'}') & outside;
                    let colons = bytes.is(b':') & outside;
                    let commas = bytes.is(b',') & outside;
                    let punctuation = opens | closes | colons | commas;
                    let in_words = outside & !(blanks | punctuation);
                    let word_starts = self.words.starts(in_words);
                    words[stripe] = (in_words, word_starts);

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
                    found.brackets[stripe] = brackets.to_array();
                    found.after_colon[stripe] = after_colon.to_array();
                    found.punctuation[stripe] = punctuation.to_array();
                    found.blanks[stripe] = blanks.to_array();
                }
            },
        );

        apart(
            simd,
            #[inline(always)]
            || {
                for (planes, (in_words, starts)) in round.iter().zip(words) {
                    let ends = self.words.ends(&planes.bytes(simd), starts, &mut self.faults);
                    self.faults |= ends & in_words;
                }
            },
        );
    }

    /// Whether a stripe so far broke a rule.
    #[inline(always)]
    pub(super) fn has_faults(&self) -> bool {
        self.faults.simd_ne(0).any_true()
    }

    #[inline(always)]
    pub(super) fn is_in_string(&self) -> bool {
        self.strings.quoted.is_on()
    }

    #[inline(always)]
    pub(super) fn escapes(&self) -> Escapes {
        let [has_unicode, has_unusual] = [self.strings.with_u, self.strings.unusual];
        Escapes {
            has_unicode: has_unicode.simd_ne(0).any_true(),
            has_unusual: has_unusual.simd_ne(0).any_true(),
        }
    }
}

/// Finds strings and checks their escapes.
struct Strings<S: Simd> {
    backslashes: Delay<S>,
    even_runs: Ripple,
    quoted: Toggle,
    unicode: Delay<S>,
    twos: Delay<S>,
    /// Has a bit if there was such an escape. See [`Escapes`].
    with_u: Bits<S>,
    unusual: Bits<S>,
}

impl<S: Simd> Strings<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            backslashes: Delay::new(simd),
            even_runs: Ripple::default(),
            quoted: Toggle::default(),
            unicode: Delay::new(simd),
            twos: Delay::new(simd),
            with_u: Bits::splat(simd, 0),
            unusual: Bits::splat(simd, 0),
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

        let letters = bytes.is(b'b') | bytes.is(b'f') | bytes.is(b'n') | bytes.is(b'r');
        let letters = letters | bytes.is(b't') | bytes.is(b'u');
        *faults |= escaped & !(letters | bytes.is(b'"') | backslashes | bytes.is(b'/'));
        let [a, b, c, d] = self.unicode.by(escaped & bytes.is(b'u'));
        self.unusual |= escaped & bytes.is(b'/');
        // Most stripes have no `\u`.
        if (a | b | c | d).simd_ne(0).any_true() {
            *faults |= (a | b | c | d) & !bytes.is_hex_digit();
            let [after_two] = self.twos.by(c & bytes.is(b'2'));
            let usual_ends =
                after_two & bytes.is(b'6') | !after_two & (bytes.is(b'c') | bytes.is(b'e'));
            self.unusual |= (a | b) & !bytes.is(b'0')
                | c & !(bytes.is(b'2') | bytes.is(b'3'))
                | d & !usual_ends;
            self.with_u |= a;
        }

        let quotes = bytes.is(b'"') & !escaped;
        let inside = self.quoted.between(quotes);
        *faults |= inside & bytes.is_control();
        (quotes, inside)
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
    integers: Ripple,
    fractions: Ripple,
    powers: Ripple,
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
            integers: Ripple::default(),
            fractions: Ripple::default(),
            powers: Ripple::default(),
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
        let ends = self.integers.next(integers, digits);

        // Most plans hold only whole numbers.
        let (point, exponent) = (bytes.is(b'.'), bytes.is_either_case(b'e'));
        let goes_on = (ends & (point | exponent)).simd_ne(0).any_true();
        if !goes_on && !self.may_be_mid_fraction {
            return ends;
        }
        let [fractions] = self.points.by(ends & point);
        let fraction_ends = self.fractions.next(fractions, digits);
        let ends = ends & !point | fraction_ends;

        let sign = minus | bytes.is(b'+');
        let [after_exponent] = self.exponents.by(ends & exponent);
        let [after_sign] = self.exponent_signs.by(after_exponent & sign);
        let powers = after_exponent & !sign | after_sign;
        *faults |= (fractions | powers) & !digits;
        let ends = ends & !exponent | self.powers.next(powers, digits);

        let last_byte = (digits | point | exponent | sign)[7] >> 63;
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
#[derive(Default)]
struct Order {
    to_value: Ripple,
    to_first: Ripple,
    to_colon: Ripple,
    over_member: Ripple,
    over_key: Ripple,
    over_item: Ripple,
    over_element: Ripple,
}

impl Order {
    /// The stripe's [`Structure::brackets`] and [`Structure::after_colon`].
    #[inline(always)]
    fn check<S: Simd>(&mut self, tokens: &Tokens<S>, faults: &mut Bits<S>) -> (Bits<S>, Bits<S>) {
        let &Tokens { opens, closes, curly, colons, commas, blanks, .. } = tokens;

        // Values start after a separator or an opening bracket and nowhere else.
        let after_separator = self.to_value.next(colons | commas, blanks);
        let after_open = self.to_first.next(opens, blanks);
        *faults |= tokens.value_starts ^ (after_separator | after_open & !closes);
        *faults |= colons & !self.to_colon.next(tokens.string_ends, blanks);

        // An empty container within one lane counts as a plain value from here on.
        let empty_ends = opens << 1 & closes & !(curly << 1 ^ curly);
        let brackets = (opens | closes) & !(empty_ends | empty_ends >> 1);
        let (opens, closes) = (opens & brackets, closes & brackets);
        let between = !(brackets | colons | commas);

        let after_colon = self.over_member.next(colons, between);
        *faults |= after_colon & (colons | closes & !curly);
        let after_key = self.over_key.next(opens & curly | after_colon & commas, between);
        *faults |= after_key & !(colons | closes & after_open);

        let after_item = self.over_item.next(opens & !curly | commas, between);
        *faults |= after_item & closes & curly;
        let after_element = self.over_element.next(opens & !curly | after_item & commas, between);
        *faults |= after_element & colons;

        (brackets, after_colon)
    }
}
