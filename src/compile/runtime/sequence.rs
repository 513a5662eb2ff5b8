//! What tuples, lists and strings share: iteration, indices, slices and searches.

use std::cmp::Ordering;
use std::ops::Range;

use super::heap::{Heap, Span};
use super::word::*;

/// An index counted from the front, if it is in range.
#[inline(always)]
pub fn place(index: Word, len: usize) -> Option<usize> {
    let index = as_int(index)?;
    Some((if index < 0 { index + len as i64 } else { index }) as usize).filter(|&at| at < len)
}

/// One end of a slice, which `None` leaves open.
#[inline(always)]
fn end(word: Word, len: usize, open: i64, (low, high): (i64, i64)) -> Option<i64> {
    let Some(index) = as_int(word) else { return (word == NONE).then_some(open) };
    Some((if index < 0 { index + len as i64 } else { index }).max(low).min(high))
}

/// The places of `[start:stop]`.
#[inline(always)]
pub fn between(start: Word, stop: Word, len: usize) -> Option<Range<usize>> {
    let bounds = (0, len as i64);
    let (start, stop) = (end(start, len, 0, bounds)?, end(stop, len, len as i64, bounds)?);
    Some(start as usize..stop.max(start) as usize)
}

impl Heap {
    /// The items of what can be indexed.
    #[inline(always)]
    pub fn indexed(&mut self, word: Word) -> Option<Span> {
        self.span(word).filter(|span| span.kind != Kind::Sum)
    }

    pub fn len(&mut self, word: Word) -> Option<usize> {
        match self.members(word) {
            Some(members) => self.count_members(members),
            None => Some(self.indexed(self.keys(word).unwrap_or(word))?.len),
        }
    }

    /// The items of any iterable, for a use that does not depend on the order of a set.
    #[inline(always)]
    pub fn in_any_order(&mut self, iterable: Word) -> Option<Span> {
        match self.members(iterable) {
            Some(members) => self.list_members(members),
            None => self.span(self.keys(iterable).unwrap_or(iterable)),
        }
    }

    #[inline(always)]
    pub fn in_order(&mut self, iterable: Word) -> Option<Span> {
        let span = self.in_any_order(iterable)?;
        if span.len > 1 && self.kind(iterable)?.is_set() {
            self.has_ordered = true;
            if self.is_backwards {
                self.words[span.range()].reverse();
            }
        }
        Some(span)
    }

    /// What a `for` loop indexes. A list is itself, so that the loop sees it change.
    pub fn iterated(&mut self, iterable: Word) -> Option<Word> {
        match self.kind(iterable)? {
            Kind::Dict => return self.keys(iterable),
            Kind::List | Kind::Deque => return Some(iterable),
            _ => {}
        }
        let Span { start, len, .. } = self.in_order(iterable)?;
        self.object([Kind::Tuple as i64, len as i64, start as i64, len as i64])
    }

    /// `tuple(iterable)`, `list(iterable)` and their like.
    pub fn converted(&mut self, kind: Kind, iterable: Word) -> Option<Word> {
        let span = self.in_order(iterable)?;
        match kind.is_mutable() || span.kind.is_mutable() {
            true => self.copied(kind, span),
            false => self.sequence(Span { kind, ..span }),
        }
    }

    #[inline(always)]
    pub fn copied(&mut self, kind: Kind, span: Span) -> Option<Word> {
        let copy = self.joined(kind, &[span])?;
        self.sequence(copy)
    }

    /// A named tuple with the items of a tuple.
    pub fn record(&mut self, items: Word, class: i64) -> Option<Word> {
        let Span { start, len, .. } = self.span(items).filter(|span| span.kind == Kind::Tuple)?;
        self.object([Kind::Record as i64 | class << CLASS_SHIFT, len as i64, start as i64, 0])
    }

    /// `Sum(*parts)`, in which sums dissolve.
    pub fn sum_of(&mut self, parts: Word) -> Option<Word> {
        let all = self.new_list(&[])?;
        for at in self.in_any_order(parts)?.range() {
            match self.words[at] {
                sum if self.kind(sum) == Some(Kind::Sum) => self.extend(all, sum)?,
                part => self.append(all, part)?,
            }
        }
        self.converted(Kind::Sum, all)
    }

    pub fn item(&mut self, container: Word, index: Word) -> Option<Word> {
        match self.indexed(container) {
            Some(span) => Some(self.words[span.start + place(index, span.len)?]),
            None => self.dict_item(container, index),
        }
    }

    #[inline(always)]
    pub fn slice(&mut self, whole: Word, start: Word, stop: Word) -> Option<Word> {
        let span = self.indexed(whole).filter(|span| span.kind != Kind::Deque)?;
        let (places, kind) = (between(start, stop, span.len)?, span.kind.plain());
        let part = Span { kind, start: span.start + places.start, len: places.len() };
        if kind == Kind::List { self.copied(kind, part) } else { self.sequence(part) }
    }

    pub fn stepped(&mut self, whole: Word, start: Word, stop: Word, step: Word) -> Option<Word> {
        let span = self.indexed(whole).filter(|span| span.kind != Kind::Deque)?;
        let (step, last) = (if step == NONE { 1 } else { as_int(step)? }, span.len as i64 - 1);
        let (first, distance) = match step {
            0 => return None,
            1.. => between(start, stop, span.len).map(|at| (at.start as i64, at.len() as i64))?,
            _ => {
                let first = end(start, span.len, last, (-1, last))?;
                (first, (first - end(stop, span.len, -1, (-1, last))?).max(0))
            }
        };
        let len = (distance as u64).div_ceil(step.unsigned_abs()) as usize;
        let start = self.allocate(len)?;
        for i in 0..len {
            self.words[start + i] = self.words[span.start + (first + i as i64 * step) as usize];
        }
        self.sequence(Span { kind: span.kind.plain(), start, len })
    }

    #[inline(always)]
    pub fn concatenated(&mut self, parts: [Word; 2]) -> Option<Word> {
        let [a, b] = [self.indexed(parts[0])?, self.indexed(parts[1])?];
        (a.kind.plain() == b.kind.plain()).then_some(())?;
        let whole = self.joined(a.kind.plain(), &[a, b])?;
        self.sequence(whole)
    }

    pub fn repeated(&mut self, sequence: Word, times: i64) -> Option<Word> {
        let span = self.indexed(sequence)?;
        let len = span.len.checked_mul(times.max(0) as usize)?;
        let start = self.allocate(len)?;
        for (to, from) in (start..start + len).zip(span.range().cycle()) {
            self.words[to] = self.words[from];
        }
        self.sequence(Span { kind: span.kind.plain(), start, len })
    }

    /// The first of these places that holds the value.
    #[inline(always)]
    pub fn position(&mut self, places: Range<usize>, wanted: Word) -> Option<Option<usize>> {
        if is_plain(wanted) {
            let found = self.words[places.clone()].iter().position(|&item| item == wanted);
            return Some(found.map(|offset| places.start + offset));
        }
        for at in places {
            if self.equal(self.words[at], wanted)? {
                return Some(Some(at));
            }
        }
        Some(None)
    }

    #[inline(always)]
    pub fn contains(&mut self, container: Word, wanted: Word) -> Option<bool> {
        if let Some(members) = self.members(container) {
            return self.has_member(&members, wanted);
        }
        match self.span(container) {
            Some(Span { kind: Kind::Str, .. }) => {
                Some(self.find(container, wanted, &[], false)? >= 0)
            }
            Some(span) => Some(self.position(span.range(), wanted)?.is_some()),
            None => Some(self.look_up(container, wanted)?.is_some()),
        }
    }

    pub fn count(&mut self, container: Word, wanted: Word, ends: &[Word]) -> Option<usize> {
        let span = self.indexed(container)?;
        if span.kind == Kind::Str {
            return self.count_text(container, wanted, ends);
        }
        ends.is_empty().then_some(())?;
        if is_plain(wanted) {
            return Some(self.words[span.range()].iter().filter(|&&item| item == wanted).count());
        }
        span.range().map(|at| self.equal(self.words[at], wanted).map(usize::from)).sum()
    }

    pub fn index(&mut self, container: Word, wanted: Word, ends: &[Word]) -> Option<i64> {
        let span = self.indexed(container)?;
        if span.kind == Kind::Str {
            return self.find(container, wanted, ends, false).filter(|&at| at >= 0);
        }
        (ends.len() <= 2 && !ends.contains(&NONE)).then_some(())?;
        let [start, stop] = [0, 1].map(|i| ends.get(i).copied().unwrap_or(NONE));
        let places = between(start, stop, span.len)?;
        let found = self.position(span.start + places.start..span.start + places.end, wanted)??;
        Some((found - span.start) as i64)
    }

    /// `min` for `Ordering::Less`, and `max` for `Ordering::Greater`.
    #[inline(always)]
    pub fn extreme(&mut self, iterable: Word, wanted: Ordering) -> Option<Word> {
        let mut places = self.in_any_order(iterable)?.range();
        let mut best = self.words[places.next()?];
        for at in places {
            let item = self.words[at];
            best = if self.order(item, best, 0)? == wanted { item } else { best };
        }
        Some(best)
    }
}

/// Whether only the same word is equal to it.
#[inline(always)]
fn is_plain(word: Word) -> bool {
    word & 1 == 0 || word & TAG == SYMBOL
}
