//! Changing lists and deques.

use super::heap::{Heap, Span};
use super::sequence::{between, place};
use super::word::*;

/// Items that a new list has room for, since most are made empty and then filled.
const FIRST_CAPACITY: usize = 12;

impl Heap {
    #[inline(always)]
    pub fn new_list(&mut self, items: &[Word]) -> Option<Word> {
        let capacity = items.len().max(FIRST_CAPACITY);
        let start = self.allocate(capacity)?;
        self.words[start..].iter_mut().zip(items).for_each(|(to, from)| *to = *from);
        self.object([Kind::List as i64, items.len() as i64, start as i64, capacity as i64])
    }

    /// The address of a list or a deque that is about to be changed.
    #[inline(always)]
    fn changing_list(&mut self, list: Word) -> Option<(usize, Span)> {
        Some((self.changing(list)?, self.span(list)?))
    }

    /// Makes room for `count` items in place of those at `places`. Gives where they go.
    #[inline(always)]
    fn open(&mut self, address: usize, (from, to): (usize, usize), count: usize) -> Option<usize> {
        let [len, mut start, capacity] =
            [LENGTH, ITEMS, CAPACITY].map(|field| self.words[address + field] as usize);
        let new_len = len - (to - from) + count;
        if new_len > capacity {
            let old = std::mem::replace(&mut start, self.allocate(2 * new_len)?);
            self.words.copy_within(old..old + len, start);
            self.words[address + ITEMS] = start as i64;
            self.words[address + CAPACITY] = 2 * new_len as i64;
        }
        if to < len {
            self.words.copy_within(start + to..start + len, start + from + count);
        }
        self.words[address + LENGTH] = new_len as i64;
        Some(start + from)
    }

    pub fn insert_at(&mut self, address: usize, place: usize, item: Word) -> Option<()> {
        self.open(address, (place, place), 1).map(|at| self.words[at] = item)
    }

    pub fn remove_at(&mut self, address: usize, place: usize) -> Word {
        let [len, start] = [LENGTH, ITEMS].map(|field| self.words[address + field] as usize);
        let item = self.words[start + place];
        if place == 0 && len > 1 {
            // A queue moves on, and copies nothing.
            self.words[address + ITEMS] += 1;
            self.words[address + CAPACITY] -= 1;
        } else if place + 1 < len {
            self.words.copy_within(start + place + 1..start + len, start + place);
        }
        self.words[address + LENGTH] -= 1;
        item
    }

    #[inline(always)]
    pub fn append(&mut self, list: Word, item: Word) -> Option<()> {
        let (address, Span { len, .. }) = self.changing_list(list)?;
        self.open(address, (len, len), 1).map(|at| self.words[at] = item)
    }

    pub fn insert(&mut self, list: Word, index: Word, item: Word) -> Option<()> {
        let (address, span) = self.changing_list(list)?;
        as_int(index)?;
        self.insert_at(address, between(index, NONE, span.len)?.start, item)
    }

    pub fn extend(&mut self, list: Word, iterable: Word) -> Option<()> {
        let ((address, Span { len, .. }), more) =
            (self.changing_list(list)?, self.in_order(iterable)?);
        self.open(address, (len, len), more.len).map(|at| self.words.copy_within(more.range(), at))
    }

    pub fn set_slice(&mut self, list: Word, start: Word, stop: Word, items: Word) -> Option<()> {
        let (address, span) = self.changing_list(list).filter(|(_, s)| s.kind == Kind::List)?;
        let (places, more) = (between(start, stop, span.len)?, self.in_order(items)?);
        // They may be the list's own.
        let more = self.joined(Kind::Tuple, &[more])?;
        let at = self.open(address, (places.start, places.end), more.len)?;
        self.words.copy_within(more.range(), at);
        Some(())
    }

    pub fn set_item(&mut self, container: Word, index: Word, item: Word) -> Option<()> {
        match self.changing_list(container) {
            Some((_, span)) => place(index, span.len).map(|at| self.words[span.start + at] = item),
            None => self.put(container, index, item),
        }
    }

    pub fn pop_at(&mut self, list: Word, index: Word) -> Option<Word> {
        let (address, span) = self.changing_list(list)?;
        Some(self.remove_at(address, place(index, span.len)?))
    }

    pub fn remove(&mut self, list: Word, item: Word) -> Option<()> {
        let (address, span) = self.changing_list(list)?;
        let place = self.position(span.range(), item)?? - span.start;
        self.remove_at(address, place);
        Some(())
    }

    pub fn clear_list(&mut self, list: Word) -> Option<()> {
        self.changing_list(list).map(|(address, _)| self.words[address + LENGTH] = 0)
    }

    pub fn reverse(&mut self, list: Word) -> Option<()> {
        self.changing_list(list).map(|(_, span)| self.words[span.range()].reverse())
    }

    /// Sorts by a list of keys, which may be the list itself. Equal items keep their order.
    pub fn sort(&mut self, list: Word, keys: Word, is_reversed: bool) -> Option<()> {
        let (_, span) = self.changing_list(list).filter(|(_, span)| span.kind == Kind::List)?;
        let items = &mut self.words[span.range()];
        let are_chars = || items.iter().all(|&item| as_char(item).is_some());
        if keys == list && (items.iter().all(|item| item & 1 == 0) || are_chars()) {
            items.sort_unstable();
            return if is_reversed { self.reverse(list) } else { Some(()) };
        }
        let keys = self.span(keys).filter(|keys| keys.len == span.len)?;
        let pairs = keys.range().zip(span.range()).map(|(k, i)| (self.words[k], self.words[i]));
        let mut pairs = Vec::from_iter(pairs);
        let mut spare = pairs.clone();
        self.merge_sort(&mut pairs, &mut spare, is_reversed)?;
        span.range().zip(pairs).for_each(|(at, (_, item))| self.words[at] = item);
        Some(())
    }

    /// The library's sorts cannot stop at keys that have no order. Both slices start out the same.
    fn merge_sort(
        &mut self,
        sorted: &mut [(Word, Word)],
        spare: &mut [(Word, Word)],
        is_reversed: bool,
    ) -> Option<()> {
        if sorted.len() < 2 {
            return Some(());
        }
        let middle = sorted.len() / 2;
        let (left, right) = spare.split_at_mut(middle);
        self.merge_sort(left, &mut sorted[..middle], is_reversed)?;
        self.merge_sort(right, &mut sorted[middle..], is_reversed)?;
        let (mut i, mut j, mark) = (0, 0, self.top);
        for slot in sorted {
            let is_right = i == left.len()
                || j < right.len() && {
                    let order = self.order(right[j].0, left[i].0, 0)?;
                    if is_reversed { order.is_gt() } else { order.is_lt() }
                };
            self.top = mark;
            *slot = if is_right { right[j] } else { left[i] };
            (i, j) = if is_right { (i, j + 1) } else { (i + 1, j) };
        }
        Some(())
    }
}
