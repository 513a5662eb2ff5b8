//! Positions as few bits: a prefix-free code that can be read back.
//!
//! Equal values get equal codes, but for two harmless cases in which one position is solved under
//! two names: a named tuple keeps its class, and a long slice of a shared row is coded by its ends.

use smallvec::SmallVec;

use super::heap::{Heap, MAX_DEPTH, Span};
use super::set::Members;
use super::word::*;
use crate::key::MAX_POSITION_BYTES;
use crate::rules::Mark;

/// From this length a slice of a shared row is not copied into its key.
const LONG: usize = 48;

/// After a first bit that tells it from an integer, the form of a value.
const FORM_BITS: u32 = 4;
const A_SYMBOL: u64 = 0b0001;
const A_PAIR: u64 = 0b0011;
const A_TUPLE: u64 = 0b0101;
const A_STR: u64 = 0b0111;
const A_FROZEN_SET: u64 = 0b1001;
const A_TUPLE_SLICE: u64 = 0b1011;
const A_STR_SLICE: u64 = 0b1101;
const ANOTHER: u64 = 0b1111;

/// How the items of a sequence are coded: each by itself, or in fields of one width.
const MIXED: u64 = 0;
const NATURALS: u64 = 1;
const SYMBOLS: u64 = 2;

const INT_WIDTHS: [u32; 4] = [5, 9, 21, 64];

type Words = SmallVec<[u64; 3]>;

/// A position, after the key that stands for it if the game has a `key` function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Packed {
    words: Words,
    /// Where the position starts.
    start: u32,
    /// The sum of its fields, which one move tends to change by one amount.
    pub digest: u64,
    /// That of the move which gave it.
    pub mark: Mark,
}

impl Packed {
    #[inline(always)]
    pub fn key(&self) -> &[u64] {
        if self.start == 0 { &self.words } else { &self.words[..self.start as usize] }
    }

    pub fn heap_bytes(&self) -> usize {
        if self.words.spilled() { 16 + 8 * self.words.capacity() } else { 0 }
    }

    pub fn known_by(self, key: Packed) -> Self {
        let (start, mut words) = (key.words.len() as u32, key.words);
        words.extend(self.words);
        Self { words, start, ..self }
    }
}

#[derive(Default)]
struct Writer {
    words: Words,
    last: u64,
    used: u32,
    digest: u64,
    /// Lists, sets and dicts are allowed.
    takes_mutable: bool,
    /// Long rows join those that all heaps share.
    pools: bool,
}

impl Writer {
    /// `value` fits in `width` bits, from 1 to 64.
    #[inline(always)]
    fn bits(&mut self, value: u64, width: u32) {
        self.last |= value << self.used;
        self.used += width;
        if self.used >= 64 {
            self.words.push(self.last);
            self.used -= 64;
            self.last = value.unbounded_shr(width - self.used);
        }
    }

    /// An integer after the zero bit that tells it from other values.
    #[inline(always)]
    fn int(&mut self, value: i64) {
        let folded = (value << 1 ^ value >> 63) as u64;
        match INT_WIDTHS[..3].iter().position(|width| folded >> width == 0) {
            Some(size) => self.bits(folded << 3 | (size as u64) << 1, 3 + INT_WIDTHS[size]),
            None => {
                self.bits(0b110, 3);
                self.bits(folded, 64);
            }
        }
    }

    #[inline(always)]
    fn fields(&mut self, items: &[Word], width: u32, field: impl Fn(Word) -> u64) {
        let mut rest = items;
        while !rest.is_empty() {
            let (mut word, mut used) = (0, 0);
            while let Some((&item, later)) = rest.split_first().filter(|_| used + width <= 64) {
                (word, used, rest) = (word | field(item) << used, used + width, later);
            }
            self.digest = self.digest.wrapping_add(word);
            self.bits(word, used);
        }
    }

    /// A mask after its length, which implies its highest bit.
    #[inline(always)]
    fn mask(&mut self, [low, high]: [u64; 2]) {
        self.digest = self.digest.wrapping_add(low).wrapping_add(high.wrapping_mul(3));
        let Some(top) = (u128::from(high) << 64 | u128::from(low)).checked_ilog2() else {
            return self.bits(0, 1);
        };
        self.bits(u64::from(top) << 1 | 1, 8);
        if top >= 64 {
            self.bits(low, 64);
        }
        if top % 64 > 0 {
            self.bits((if top >= 64 { high } else { low }) ^ 1 << (top % 64), top % 64);
        }
    }
}

struct Reader<'a> {
    words: &'a [u64],
    read: usize,
}

impl Reader<'_> {
    #[inline(always)]
    fn peek(&self) -> u64 {
        let word = |i: usize| u128::from(self.words.get(self.read / 64 + i).copied().unwrap_or(0));
        ((word(1) << 64 | word(0)) >> (self.read % 64)) as u64
    }

    #[inline(always)]
    fn bits(&mut self, width: u32) -> u64 {
        let value = self.peek() & u64::MAX.unbounded_shr(64 - width);
        self.read += width as usize;
        value
    }

    #[inline(always)]
    fn int(&mut self) -> i64 {
        let size = self.bits(3) >> 1;
        let folded = self.bits(INT_WIDTHS[size as usize]);
        (folded >> 1) as i64 ^ -((folded & 1) as i64)
    }

    #[inline(always)]
    fn mask(&mut self) -> [u64; 2] {
        if self.bits(1) == 0 {
            return [0, 0];
        }
        let top = self.bits(7) as u32;
        let low = (top >= 64).then(|| self.bits(64));
        let last = self.bits(top % 64) | 1 << (top % 64);
        low.map_or([last, 0], |low| [low, last])
    }
}

impl Heap {
    #[inline(always)]
    pub fn pack(&mut self, position: Word, takes_mutable: bool, pools: bool) -> Option<Packed> {
        let mut writer = Writer { takes_mutable, pools, ..Writer::default() };
        self.write(&mut writer, position, 0)?;
        let Writer { mut words, last, digest, .. } = writer;
        // The code is prefix-free, so it needs no trailing zeros.
        if last != 0 || words.is_empty() {
            words.push(last);
        }
        while let [_, .., 0] = words[..] {
            words.pop();
        }
        Some(Packed { words, start: 0, digest, mark: Mark::PLAIN })
    }

    #[inline(always)]
    fn write(&mut self, to: &mut Writer, word: Word, depth: usize) -> Option<()> {
        let Some(value) = as_int(word) else { return self.write_other(to, word, depth) };
        to.int(value);
        Some(())
    }

    fn write_other(&mut self, to: &mut Writer, word: Word, depth: usize) -> Option<()> {
        (depth < MAX_DEPTH && 8 * to.words.len() <= MAX_POSITION_BYTES).then_some(())?;
        if let Some(code) = as_code(word) {
            to.bits(A_SYMBOL, FORM_BITS);
            to.int(if code == NONE_CODE { -1 } else { code.into() });
            return Some(());
        }
        if let Some([first, second]) = as_pair(word) {
            to.bits(A_PAIR, FORM_BITS);
            to.int(first >> 1);
            to.int(second >> 1);
            to.digest = to.digest.wrapping_add(word as u64);
            return Some(());
        }
        let span = match self.kind(word)? {
            Kind::FrozenSet => {
                let Members { bits: [a, b, c, d], rest } = self.members(word)?;
                to.bits(A_FROZEN_SET, FORM_BITS);
                to.mask([a, b]);
                to.mask([c, d]);
                to.bits((rest != 0).into(), 1);
                if rest == 0 {
                    return Some(());
                }
                self.span(rest)?
            }
            kind @ (Kind::Tuple | Kind::Str) => {
                let (span, is_str) = (self.span(word)?, kind == Kind::Str);
                if let Some(start) = self.shared_start(span, to.pools) {
                    to.bits(if is_str { A_STR_SLICE } else { A_TUPLE_SLICE }, FORM_BITS);
                    to.int(start as i64);
                    to.int(span.len as i64);
                    to.digest = to.digest.wrapping_add(start as u64);
                    return Some(());
                }
                to.bits(if is_str { A_STR } else { A_TUPLE }, FORM_BITS);
                span
            }
            kind => {
                (kind == Kind::Record || (kind.is_mutable() && to.takes_mutable)).then_some(())?;
                to.bits((kind as u64) << FORM_BITS | ANOTHER, FORM_BITS + 4);
                to.int(self.class(word));
                self.taken_apart(word)?
            }
        };
        self.write_items(to, span, depth + 1)
    }

    #[inline(always)]
    fn shared_start(&self, span: Span, pools: bool) -> Option<usize> {
        (span.len >= LONG).then_some(())?;
        if span.start < self.shared {
            return Some(span.start);
        }
        let items = &self.words[span.range()];
        (pools && items.iter().all(|&item| is_immediate(item)))
            .then(|| self.runtime.pooled(items))?
    }

    #[inline(always)]
    fn write_items(&mut self, to: &mut Writer, span: Span, depth: usize) -> Option<()> {
        let items = &self.words[span.range()];
        let (any, all) = items.iter().fold((0, -1), |(any, all), item| (any | item, all & item));
        let width = |fields: i64| (fields | 1).ilog2() + 1;
        let number = |symbol: Word| symbol >> 3 & NO_NUMBER;
        to.int(span.len as i64);
        if any & 1 == 0 && any >= 0 {
            to.bits(u64::from(width(any >> 1)) << 2 | NATURALS, 8);
            to.fields(items, width(any >> 1), |item| item as u64 >> 1);
        } else if any & TAG == SYMBOL && all & TAG == SYMBOL && number(any) < 0x80 {
            to.bits(u64::from(width(number(any))) << 2 | SYMBOLS, 5);
            to.fields(items, width(number(any)), |item| number(item) as u64);
        } else {
            to.bits(MIXED, 2);
            span.range().try_for_each(|at| self.write(to, self.words[at], depth))?;
        }
        (8 * to.words.len() <= MAX_POSITION_BYTES).then_some(())
    }

    #[inline(always)]
    pub fn unpack(&mut self, packed: &Packed) -> Option<Word> {
        self.read(&mut Reader { words: &packed.words[packed.start as usize..], read: 0 })
    }

    #[inline(always)]
    fn read(&mut self, from: &mut Reader) -> Option<Word> {
        if from.peek() & 1 == 0 { int(from.int()) } else { self.read_other(from) }
    }

    fn read_other(&mut self, from: &mut Reader) -> Option<Word> {
        match from.bits(FORM_BITS) {
            A_SYMBOL => Some(self.symbol(from.int().try_into().unwrap_or(NONE_CODE))),
            A_PAIR => pair(int(from.int())?, int(from.int())?),
            form @ (A_TUPLE | A_STR) => {
                let span =
                    self.read_items(from, if form == A_STR { Kind::Str } else { Kind::Tuple })?;
                self.sequence(span)
            }
            form @ (A_TUPLE_SLICE | A_STR_SLICE) => {
                let kind = if form == A_STR_SLICE { Kind::Str } else { Kind::Tuple };
                self.sequence(Span { kind, start: from.int() as usize, len: from.int() as usize })
            }
            A_FROZEN_SET => {
                let ([a, b], [c, d]) = (from.mask(), from.mask());
                let rest = match from.bits(1) {
                    0 => 0,
                    _ => self.read_items(from, Kind::Tuple).and_then(|span| self.rest(span))?,
                };
                self.set(Kind::FrozenSet, Members { bits: [a, b, c, d], rest })
            }
            _ => {
                let (kind, class) = (Kind::of(from.bits(4) as i64)?, from.int());
                self.read_items(from, kind).and_then(|span| self.assembled(span, class))
            }
        }
    }

    #[inline(always)]
    fn read_items(&mut self, from: &mut Reader, kind: Kind) -> Option<Span> {
        let len = from.int() as usize;
        let span = Span { kind, start: self.allocate(len)?, len };
        match from.bits(2) {
            NATURALS => {
                let width = from.bits(6) as u32;
                self.words[span.range()].fill_with(|| 2 * from.bits(width) as i64);
            }
            SYMBOLS => {
                let (width, symbols) = (from.bits(3) as u32, &self.runtime.symbols);
                let symbol = |number: u64| symbols.value(number as usize) | (number as i64) << 3;
                self.words[span.range()].fill_with(|| symbol(from.bits(width)));
            }
            _ => {
                for at in span.range() {
                    self.words[at] = self.read(from)?;
                }
            }
        }
        Some(span)
    }
}
