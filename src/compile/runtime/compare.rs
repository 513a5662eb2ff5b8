//! Equality, order, hashes and truth.

use std::cmp::Ordering;

use super::heap::{Heap, MAX_DEPTH};
use super::word::*;

fn deeper(depth: usize) -> Option<usize> {
    (depth < MAX_DEPTH).then_some(depth + 1)
}

impl Heap {
    pub fn truth(&mut self, word: Word) -> Option<bool> {
        match self.kind(word) {
            None => Some(word != 0 && word != NONE),
            Some(Kind::Sum) => Some(true),
            Some(Kind::Set | Kind::FrozenSet) => Some(!self.members(word)?.is_empty()),
            Some(_) => Some(self.len(word)? != 0),
        }
    }

    #[inline(always)]
    pub fn equal(&mut self, a: Word, b: Word) -> Option<bool> {
        self.equal_at(a, b, 0)
    }

    #[inline(always)]
    fn equal_at(&mut self, a: Word, b: Word, depth: usize) -> Option<bool> {
        if a == b || (is_immediate(a) && is_immediate(b)) {
            return Some(a == b);
        }
        self.equal_objects(a, b, deeper(depth)?)
    }

    fn equal_objects(&mut self, a: Word, b: Word, depth: usize) -> Option<bool> {
        let (Some(ours), Some(theirs)) = (self.kind(a), self.kind(b)) else { return Some(false) };
        match (ours.plain(), theirs.plain()) {
            _ if ours.is_set() && theirs.is_set() => {
                let (ours, theirs) = (self.members(a)?, self.members(b)?);
                Some(ours.bits == theirs.bits && self.equal_at(ours.rest, theirs.rest, depth)?)
            }
            (ours, theirs) if ours != theirs => Some(false),
            (Kind::Sum | Kind::Dict, _) => None,
            _ => {
                let (ours, theirs) = (self.span(a)?, self.span(b)?);
                if ours.len != theirs.len {
                    return Some(false);
                }
                for (i, j) in ours.range().zip(theirs.range()) {
                    if !self.equal_at(self.words[i], self.words[j], depth)? {
                        return Some(false);
                    }
                }
                Some(true)
            }
        }
    }

    /// `a < b`, or `a <= b`.
    pub fn precedes(&mut self, a: Word, b: Word, or_equal: bool) -> Option<bool> {
        if self.kind(a).is_some_and(Kind::is_set) {
            return Some(self.is_subset(a, b)? && (or_equal || !self.equal(a, b)?));
        }
        let order = self.order(a, b, 0)?;
        Some(order.is_lt() || (or_equal && order.is_eq()))
    }

    /// Python's order. Sets have none here, since theirs is partial.
    #[inline(always)]
    pub fn order(&mut self, a: Word, b: Word, depth: usize) -> Option<Ordering> {
        if (a | b) & 1 == 0 || (as_char(a).is_some() && as_char(b).is_some()) {
            return Some(a.cmp(&b));
        }
        self.order_sequences(a, b, deeper(depth)?)
    }

    fn order_sequences(&mut self, a: Word, b: Word, depth: usize) -> Option<Ordering> {
        if let (Some(ours), Some(theirs)) = (as_pair(a), as_pair(b)) {
            return Some(ours.cmp(&theirs));
        }
        let (ours, theirs) = (self.span(a)?, self.span(b)?);
        (ours.kind.plain() == theirs.kind.plain() && ours.kind != Kind::Sum).then_some(())?;
        for (i, j) in ours.range().zip(theirs.range()) {
            let (a, b) = (self.words[i], self.words[j]);
            if !self.equal_at(a, b, depth)? {
                return self.order(a, b, depth);
            }
        }
        Some(ours.len.cmp(&theirs.len))
    }

    /// An order of all hashable values, in which only equal ones tie.
    pub fn rank(&mut self, a: Word, b: Word, depth: usize) -> Option<Ordering> {
        if a == b {
            return Some(Ordering::Equal);
        }
        let (depth, kinds) = (deeper(depth)?, [a, b].map(|word| self.kind(word).map(Kind::plain)));
        match kinds {
            [None, None] => Some(a.cmp(&b)),
            [Some(Kind::FrozenSet), Some(Kind::FrozenSet)] => {
                let (ours, theirs) = (self.members(a)?, self.members(b)?);
                match ours.bits.cmp(&theirs.bits) {
                    Ordering::Equal => self.rank(ours.rest, theirs.rest, depth),
                    order => Some(order),
                }
            }
            [ours, theirs] if ours != theirs => {
                Some(ours.map(|kind| kind as u8).cmp(&theirs.map(|kind| kind as u8)))
            }
            _ if as_char(a).is_some() && as_char(b).is_some() => Some(a.cmp(&b)),
            _ => {
                let (ours, theirs) = (self.span(a)?, self.span(b)?);
                for (i, j) in ours.range().zip(theirs.range()) {
                    match self.rank(self.words[i], self.words[j], depth)? {
                        Ordering::Equal => {}
                        order => return Some(order),
                    }
                }
                Some(ours.len.cmp(&theirs.len))
            }
        }
    }

    /// `None` for what Python cannot hash.
    pub fn hash(&mut self, word: Word, depth: usize) -> Option<u64> {
        let mix = |hash: u64, more: u64| crate::key::hash(&[hash, more]);
        let word = self.as_cell(word).unwrap_or(word);
        if is_immediate(word) {
            return Some((word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32));
        }
        match self.kind(word)? {
            Kind::FrozenSet => {
                let members = self.members(word)?;
                Some(members.bits.into_iter().fold(self.hash(members.rest, deeper(depth)?)?, mix))
            }
            Kind::Tuple | Kind::Record | Kind::Str => {
                let (span, depth) = (self.span(word)?, deeper(depth)?);
                span.range()
                    .try_fold(1, |hash, i| Some(mix(hash, self.hash(self.words[i], depth)?)))
            }
            _ => None,
        }
    }

    /// The pair that the value is equal to, if any: it may be a named tuple.
    #[inline(always)]
    pub fn as_cell(&mut self, word: Word) -> Option<Word> {
        match word & TAG {
            PAIR => Some(word),
            HANDLE if self.kind(word) == Some(Kind::Record) => {
                let span = self.span(word).filter(|span| span.len == 2)?;
                pair(self.words[span.start], self.words[span.start + 1])
            }
            _ => None,
        }
    }
}
