//! Sets: a bit for each integer below 128 and for each of the first values met, and a sorted rest.

use std::sync::atomic::Ordering::Relaxed;

use super::heap::{Heap, Span};
use super::numbering::NUMBERS;
use super::word::*;

/// The integers from zero that have bits of their own.
pub const SMALL: usize = 128;
/// A set's fields, after its first word.
const REST: usize = 1;
pub const BITS: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Members {
    pub bits: [u64; (SMALL + NUMBERS) / 64],
    /// A sequence of the others in the order of their rank, or zero if there are none.
    pub rest: Word,
}

impl Members {
    pub fn is_empty(&self) -> bool {
        self.bits == [0; 4] && self.rest == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

impl SetOp {
    #[inline(always)]
    fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Union => a | b,
            Self::Intersection => a & b,
            Self::Difference => a & !b,
            Self::SymmetricDifference => a ^ b,
        }
    }
}

impl Heap {
    #[inline(always)]
    pub fn members(&self, set: Word) -> Option<Members> {
        let &[header, rest, a, b, c, d] = self.words[as_address(set)?..].first_chunk()?;
        Kind::of(header)?.is_set().then_some(Members { bits: [a, b, c, d].map(|w| w as u64), rest })
    }

    #[inline(always)]
    pub fn set(&mut self, kind: Kind, Members { bits, rest }: Members) -> Option<Word> {
        let [a, b, c, d] = bits.map(|word| word as i64);
        self.object([kind as i64, rest, a, b, c, d])
    }

    /// A set of its own, whose rest may then be changed in place.
    pub fn copied_set(&mut self, kind: Kind, mut members: Members) -> Option<Word> {
        if members.rest != 0 {
            let span = self.span(members.rest)?;
            let copy = self.joined(Kind::Tuple, &[span])?;
            members.rest = self.rest(copy)?;
        }
        self.set(kind, members)
    }

    /// It is always an object, so that it can grow.
    pub fn rest(&mut self, Span { start, len, .. }: Span) -> Option<Word> {
        match len {
            0 => Some(0),
            _ => self.object([Kind::Tuple as i64, len as i64, start as i64, len as i64]),
        }
    }

    fn rest_span(&mut self, rest: Word) -> Option<Span> {
        if rest == 0 { Some(Span { kind: Kind::Tuple, start: 0, len: 0 }) } else { self.span(rest) }
    }

    /// The bit of a value that is looked for, if it has one.
    #[inline(always)]
    fn bit(&mut self, word: Word) -> Option<usize> {
        if word & !(2 * (SMALL as i64 - 1)) == 0 {
            return Some(word as usize / 2);
        }
        let word = self.as_cell(word).or(is_immediate(word).then_some(word))?;
        Some(SMALL + self.runtime.members.find(word)?)
    }

    /// The bit of a value that is to be added, if it can get one.
    #[inline(always)]
    fn new_bit(&mut self, word: Word) -> Option<Option<usize>> {
        if word & !(2 * (SMALL as i64 - 1)) == 0 {
            return Some(Some(word as usize / 2));
        }
        let Some(cell) = self.as_cell(word) else {
            let number = is_immediate(word).then(|| self.runtime.members.number(word));
            return Some(number.flatten().map(|number| SMALL + number));
        };
        // A bit cannot tell a named tuple from a plain one, so a game's cells are all of one class.
        let (class, known) = (1 + self.class(word), &self.runtime.cell_class);
        if known.load(Relaxed) != class {
            let before = known.compare_exchange(0, class, Relaxed, Relaxed);
            (before.is_ok() || before == Err(class)).then_some(())?;
        }
        Some(self.runtime.members.number(cell).map(|number| SMALL + number))
    }

    #[inline(always)]
    fn member_at(&mut self, bit: usize) -> Option<Word> {
        if bit < SMALL {
            return Some(2 * bit as i64);
        }
        let word = self.runtime.members.value(bit - SMALL);
        match self.runtime.cell_class.load(Relaxed) - 1 {
            class @ 1.. if word & TAG == PAIR => self.record(word, class),
            _ => Some(word),
        }
    }

    /// Where the value is in the rest, or where it belongs.
    fn place_in(&mut self, rest: Word, word: Word) -> Option<Result<usize, usize>> {
        if !is_immediate(word) {
            self.hash(word, 0)?;
        }
        let (span, mark) = (self.rest_span(rest)?, self.top);
        let (mut low, mut high) = (0, span.len);
        while low < high {
            let middle = (low + high) / 2;
            let order = self.rank(self.words[span.start + middle], word, 0)?;
            self.top = mark;
            match order {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(Ok(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Some(Err(low))
    }

    #[inline(always)]
    pub fn has_member(&mut self, members: &Members, word: Word) -> Option<bool> {
        match self.bit(word) {
            Some(bit) => Some(members.bits[bit / 64] >> (bit % 64) & 1 == 1),
            None if members.rest == 0 && is_immediate(word) => Some(false),
            None => Some(self.place_in(members.rest, word)?.is_ok()),
        }
    }

    /// The rest must be these members' own.
    #[inline(always)]
    fn include(&mut self, members: &mut Members, word: Word) -> Option<()> {
        match self.new_bit(word)? {
            Some(bit) => members.bits[bit / 64] |= 1 << (bit % 64),
            None => members.rest = self.with_other(members.rest, word)?,
        }
        Some(())
    }

    fn with_other(&mut self, rest: Word, word: Word) -> Option<Word> {
        let Err(place) = self.place_in(rest, word)? else { return Some(rest) };
        let rest = if rest == 0 { self.object([Kind::Tuple as i64, 0, 0, 0])? } else { rest };
        self.insert_at(as_address(rest)?, place, word)?;
        Some(rest)
    }

    #[inline(always)]
    pub fn members_of(&mut self, items: &[Word]) -> Option<Members> {
        let mut members = Members::default();
        items.iter().try_for_each(|&word| self.include(&mut members, word))?;
        Some(members)
    }

    /// The members of `set(iterable)`. The rest may be another set's.
    pub fn members_in(&mut self, iterable: Word) -> Option<Members> {
        if let Some(members) = self.members(iterable) {
            return Some(members);
        }
        let mut members = Members::default();
        for i in self.in_any_order(iterable)?.range() {
            self.include(&mut members, self.words[i])?;
        }
        Some(members)
    }

    fn store(&mut self, address: usize, Members { bits, rest }: Members) {
        self.words[address + REST] = rest;
        self.words[address + BITS..][..4].copy_from_slice(&bits.map(|word| word as i64));
    }

    pub fn add_member(&mut self, set: Word, word: Word) -> Option<()> {
        let (address, mut members) = (self.changing(set)?, self.members(set)?);
        self.include(&mut members, word)?;
        self.store(address, members);
        Some(())
    }

    /// Tells whether it was there.
    pub fn discard(&mut self, set: Word, word: Word) -> Option<bool> {
        let (address, mut members) = (self.changing(set)?, self.members(set)?);
        let was_there = self.has_member(&members, word)?;
        if let Some(bit) = self.bit(word) {
            members.bits[bit / 64] &= !(1 << (bit % 64));
        } else if let Ok(place) = self.place_in(members.rest, word)? {
            self.remove_at(as_address(members.rest)?, place);
            members.rest = if self.span(members.rest)?.len == 0 { 0 } else { members.rest };
        }
        self.store(address, members);
        Some(was_there)
    }

    pub fn pop_member(&mut self, set: Word) -> Option<Word> {
        let members = self.members(set)?;
        let (rest, words) = (self.rest_span(members.rest)?, members.bits.iter().enumerate());
        let mut words = words.filter(|(_, bits)| **bits != 0);
        let word = if self.is_backwards {
            let last = words.next_back().map(|(i, bits)| 64 * i + bits.ilog2() as usize);
            rest.range().last().map(|i| self.words[i]).or_else(|| self.member_at(last?))?
        } else {
            match words.next() {
                Some((i, bits)) => self.member_at(64 * i + bits.trailing_zeros() as usize)?,
                None => self.words[rest.range().next()?],
            }
        };
        self.has_ordered = true;
        self.discard(set, word).map(|_| word)
    }

    pub fn count_members(&mut self, members: Members) -> Option<usize> {
        let words = members.bits.iter().filter(|&&bits| bits != 0);
        let count = words.map(|bits| bits.count_ones() as usize).sum::<usize>();
        Some(count + self.rest_span(members.rest)?.len)
    }

    /// The members as fresh items.
    pub fn list_members(&mut self, members: Members) -> Option<Span> {
        let (len, rest) = (self.count_members(members)?, self.rest_span(members.rest)?);
        let start = self.allocate(len)?;
        let mut next = start;
        for (i, mut bits) in members.bits.into_iter().enumerate() {
            while bits != 0 {
                self.words[next] = self.member_at(64 * i + bits.trailing_zeros() as usize)?;
                (next, bits) = (next + 1, bits & (bits - 1));
            }
        }
        if rest.len > 0 {
            self.words.copy_within(rest.range(), next);
        }
        Some(Span { kind: Kind::Tuple, start, len })
    }

    #[inline(always)]
    pub fn combined(&mut self, op: SetOp, a: Members, b: Members) -> Option<Members> {
        let bits = std::array::from_fn(|i| op.apply(a.bits[i], b.bits[i]));
        let rest = if a.rest | b.rest == 0 { 0 } else { self.merged(op, a.rest, b.rest)? };
        Some(Members { bits, rest })
    }

    fn merged(&mut self, op: SetOp, a: Word, b: Word) -> Option<Word> {
        let (a, b) = (self.rest_span(a)?, self.rest_span(b)?);
        let start = self.allocate(a.len + b.len)?;
        let (mut a, mut b, mut next, mark) = (a.range(), b.range(), start, self.top);
        while !(a.is_empty() && b.is_empty()) {
            let order = match (a.is_empty(), b.is_empty()) {
                (false, false) => self.rank(self.words[a.start], self.words[b.start], 0)?,
                (ours, theirs) => ours.cmp(&theirs),
            };
            self.top = mark;
            let (is_ours, is_theirs) = (order.is_le(), order.is_ge());
            self.words[next] = self.words[if is_ours { a.start } else { b.start }];
            next += (op.apply(is_ours.into(), is_theirs.into()) & 1) as usize;
            a.start += usize::from(is_ours);
            b.start += usize::from(is_theirs);
        }
        self.rest(Span { kind: Kind::Tuple, start, len: next - start })
    }

    /// The operator, which takes only sets.
    #[inline(always)]
    pub fn set_operation(&mut self, op: SetOp, a: Word, b: Word, in_place: bool) -> Option<Word> {
        let (kind, members) =
            (self.kind(a)?, self.combined(op, self.members(a)?, self.members(b)?)?);
        if in_place && kind == Kind::Set {
            let address = self.changing(a)?;
            self.store(address, members);
            return Some(a);
        }
        self.set(kind, members)
    }

    /// The method, which takes any iterables.
    pub fn set_method(&mut self, op: SetOp, set: Word, others: &[Word]) -> Option<Word> {
        let mut members = self.members(set)?;
        for &other in others {
            let theirs = self.members_in(other)?;
            members = self.combined(op, members, theirs)?;
        }
        self.copied_set(self.kind(set)?, members)
    }

    pub fn update_set(&mut self, op: SetOp, set: Word, others: &[Word]) -> Option<Word> {
        let (result, address) = (self.set_method(op, set, others)?, self.changing(set)?);
        self.store(address, self.members(result)?);
        Some(NONE)
    }

    pub fn leaves_nothing(&mut self, op: SetOp, a: Members, b: Members) -> Option<bool> {
        Some(self.combined(op, a, b)?.is_empty())
    }

    pub fn is_subset(&mut self, a: Word, b: Word) -> Option<bool> {
        self.leaves_nothing(SetOp::Difference, self.members(a)?, self.members(b)?)
    }
}
