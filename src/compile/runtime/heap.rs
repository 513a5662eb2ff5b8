//! One thread's objects. They are laid end to end, and freed by going back to a mark.

use std::ops::Range;
use std::sync::Arc;

use super::Runtime;
use super::calls::Calls;
use super::listing::Listing;
use super::word::*;
use crate::compile::caught::Caught;

/// Words past the end of the heap, so that the fields of any address can be read.
const SLACK: usize = 8;
/// Deeper values are left to CPython, as is a list that holds itself.
pub const MAX_DEPTH: usize = crate::key::MAX_NESTING;

/// Generated code reads the first three fields. It masks every address, so whatever word it is given
/// it stays inside `words`.
#[repr(C)]
pub struct Heap {
    pub(in crate::compile) base: *mut i64,
    pub(in crate::compile) mask: usize,
    pub(in crate::compile) top: usize,
    pub(super) words: Vec<i64>,
    /// The words that all threads' heaps begin with: constants, and long rows that were asked about.
    pub(super) shared: usize,
    /// Nothing below is freed, since a cache may refer to it.
    pub(super) kept: usize,
    /// The lowest object that has been changed, and so may refer to younger ones.
    oldest_changed: usize,
    pub(super) most_words: usize,
    pub(super) runtime: Arc<Runtime>,
    pub(super) calls: Calls,
    pub(super) listing: Listing,
    /// Sets are iterated over in the opposite order.
    pub(super) is_backwards: bool,
    /// The members of a set have been put in some order.
    pub(super) has_ordered: bool,
    pub(super) orderings: u64,
    pub(super) digits: [Word; 10],
    pub(super) caught: Caught,
}

/// The items of a sequence.
#[derive(Clone, Copy)]
pub struct Span {
    pub kind: Kind,
    pub start: usize,
    pub len: usize,
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

impl Heap {
    pub(super) fn new(runtime: Arc<Runtime>, mut words: Vec<i64>) -> Self {
        let shared = words.len();
        let size = (shared + 1024).next_power_of_two();
        words.resize(size + SLACK, 0);
        Self {
            base: words.as_mut_ptr(),
            mask: size - 1,
            top: shared,
            words,
            shared,
            kept: shared,
            oldest_changed: usize::MAX,
            most_words: usize::MAX,
            runtime,
            calls: Calls::default(),
            listing: Listing::default(),
            is_backwards: false,
            has_ordered: false,
            orderings: 0,
            digits: [0; 10],
            caught: Caught::default(),
        }
    }

    /// Frees what the last position left.
    #[inline(always)]
    pub fn begin(&mut self) {
        if self.kept - self.shared > self.most_words / 4 {
            self.kept = self.shared;
            self.calls.forget();
        }
        (self.top, self.oldest_changed) = (self.kept, usize::MAX);
        self.calls.polls = 0;
    }

    /// Frees what was made since the mark, unless an older object may refer to it.
    #[inline(always)]
    pub fn release(&mut self, mark: usize) {
        if self.oldest_changed >= mark {
            (self.top, self.oldest_changed) = (mark.max(self.kept).min(self.top), usize::MAX);
        }
    }

    #[inline(always)]
    pub fn allocate(&mut self, count: usize) -> Option<usize> {
        let (start, end) = (self.top, self.top.checked_add(count)?);
        if end > self.mask {
            self.grow(end)?;
        }
        self.top = end;
        Some(start)
    }

    #[cold]
    fn grow(&mut self, end: usize) -> Option<()> {
        let size = end.checked_add(1)?.checked_next_power_of_two()?;
        (size - self.shared <= self.most_words).then_some(())?;
        self.words.try_reserve_exact(size + SLACK - self.words.len()).ok()?;
        self.words.resize(size + SLACK, 0);
        (self.base, self.mask) = (self.words.as_mut_ptr(), size - 1);
        Some(())
    }

    #[inline(always)]
    pub fn object<const N: usize>(&mut self, fields: [i64; N]) -> Option<Word> {
        let address = self.allocate(N)?;
        self.words[address..address + N].copy_from_slice(&fields);
        Some(handle(address))
    }

    /// `None` for an integer, `None` itself and a member of an `Enum`.
    #[inline(always)]
    pub fn kind(&self, word: Word) -> Option<Kind> {
        match word & TAG {
            HANDLE => Kind::of(self.words[(word >> 3) as usize]),
            PAIR => Some(Kind::Tuple),
            _ => as_char(word).map(|_| Kind::Str),
        }
    }

    /// The class of a record, or what a dict gives for an absent key.
    pub fn class(&self, word: Word) -> i64 {
        as_address(word).map_or(0, |address| self.words[address] >> CLASS_SHIFT)
    }

    /// The address of an object that is about to be changed.
    #[inline(always)]
    pub fn changing(&mut self, word: Word) -> Option<usize> {
        let address = as_address(word)?;
        let header = self.words[address];
        (header & FROZEN == 0 && Kind::of(header)?.is_mutable()).then_some(())?;
        self.oldest_changed = self.oldest_changed.min(address);
        Some(address)
    }

    #[inline(always)]
    pub fn span(&mut self, word: Word) -> Option<Span> {
        let Some(address) = as_address(word) else { return self.spread(word) };
        let &[header, len, start] = self.words[address..].first_chunk()?;
        let kind = Kind::of(header).filter(|&kind| kind as u8 <= Kind::Sum as u8)?;
        Some(Span { kind, start: start as usize, len: len as usize })
    }

    /// Writes out the items of a pair or of a character.
    #[inline(always)]
    fn spread(&mut self, word: Word) -> Option<Span> {
        let (kind, items, len) = match as_pair(word) {
            Some(items) => (Kind::Tuple, items, 2),
            None => as_char(word).map(|_| (Kind::Str, [word, 0], 1))?,
        };
        Some(Span { kind, start: as_address(self.object(items)?)?, len })
    }

    /// The sequence of these items. A list takes them over, and the other kinds may share them.
    #[inline(always)]
    pub fn sequence(&mut self, Span { kind, start, len }: Span) -> Option<Word> {
        if kind == Kind::Str && len == 1 {
            return Some(self.words[start]);
        }
        if kind == Kind::Tuple
            && len == 2
            && let Some(pair) = pair(self.words[start], self.words[start + 1])
        {
            return Some(pair);
        }
        self.object([kind as i64, len as i64, start as i64, len as i64])
    }

    #[inline(always)]
    pub fn sequence_of(&mut self, kind: Kind, items: &[Word]) -> Option<Word> {
        let span = Span { kind, start: self.allocate(items.len())?, len: items.len() };
        // Most are short, and a call of `memcpy` would cost more.
        self.words[span.range()].iter_mut().zip(items).for_each(|(to, from)| *to = *from);
        self.sequence(span)
    }

    /// Copies the items of the parts, one after the other.
    #[inline(always)]
    pub fn joined(&mut self, kind: Kind, parts: &[Span]) -> Option<Span> {
        let len = parts.iter().map(|part| part.len).sum();
        let start = self.allocate(len)?;
        let mut next = start;
        for part in parts {
            self.words.copy_within(part.range(), next);
            next += part.len;
        }
        Some(Span { kind, start, len })
    }

    pub fn symbol(&self, code: u32) -> Word {
        let unnumbered = i64::from(code) << CODE_SHIFT | SYMBOL;
        let number = (code != NONE_CODE).then(|| self.runtime.symbols.number(unnumbered));
        unnumbered | number.flatten().map_or(NO_NUMBER, |number| number as i64) << 3
    }

    /// Bars all change to the value and to what it holds.
    pub fn freeze(&mut self, word: Word) -> Option<()> {
        let mut pending = Vec::from_iter(as_address(word));
        while let Some(address) = pending.pop() {
            let header = self.words[address];
            self.words[address] |= FROZEN;
            let held = match Kind::of(header)? {
                _ if header & FROZEN != 0 => continue,
                Kind::Str => continue,
                Kind::Set | Kind::FrozenSet => address + 1..address + 2,
                Kind::Dict => address + 1..address + 3,
                _ => self.span(handle(address))?.range(),
            };
            pending.extend(self.words[held].iter().copied().filter_map(as_address));
        }
        Some(())
    }
}
