//! Taking down the moves of a rule whose positions are objects.

use super::heap::{Heap, MAX_DEPTH, Span};
use super::pack::Packed;
use super::word::*;
use crate::rules::{Mark, Step};

/// A batch of moves ends once their keys take this much.
const MOST_BYTES: usize = 1 << 25;

#[derive(Default)]
pub struct Listing {
    pub moves: Vec<Step<Packed>>,
    /// The function that gives a position's key.
    key: Option<usize>,
    skip: usize,
    most: usize,
    bytes: usize,
    /// Above zero while most positions need more than their first move.
    hunger: i32,
}

impl Heap {
    /// Starts a batch of at most `most` moves, after the first `skip`.
    #[inline(always)]
    pub fn start_listing(&mut self, key: Option<usize>, skip: usize, most: usize) {
        let listing = &mut self.listing;
        listing.moves.clear();
        (listing.key, listing.skip, listing.most, listing.bytes) = (key, skip, most, 0);
    }

    /// Whether to list just one move after the first `skip`, as is best if it tends to be enough.
    #[inline(always)]
    pub fn lists_one(&mut self, skip: usize) -> bool {
        let hunger = &mut self.listing.hunger;
        *hunger = match skip {
            0 => (*hunger - 1).max(-64),
            1 if *hunger >= -2 => 16,
            1 => *hunger + 2,
            _ => *hunger,
        };
        skip == 0 && *hunger < 0
    }

    #[inline(always)]
    pub fn listed(&mut self) -> &mut Vec<Step<Packed>> {
        &mut self.listing.moves
    }

    /// Long rows of a position that is asked about join the `pools`.
    #[inline(always)]
    pub fn packed_position(&mut self, position: Word, pools: bool) -> Option<Packed> {
        let mut packed = self.pack(position, self.listing.key.is_some(), pools)?;
        if let Some(function) = self.listing.key {
            // `None` is taken for a forgotten `return`.
            let key = self.invoke(function, position).filter(|&key| key != NONE)?;
            packed = packed.known_by(self.pack(key, false, false)?);
        }
        self.listing.bytes += packed.heap_bytes();
        Some(packed)
    }

    #[inline(always)]
    pub fn make_move(&mut self, to: Word, mark: Mark) -> Option<()> {
        self.take_down(|heap| match heap.kind(to) {
            Some(Kind::Sum) if mark == Mark::PLAIN => {
                let parts = heap.span(to)?.range();
                let parts = parts.map(|at| heap.packed_position(heap.words[at], false));
                parts.collect::<Option<_>>().map(Step::Split)
            }
            _ => {
                let mut packed = heap.packed_position(to, false)?;
                packed.mark = mark;
                Some(Step::Move(packed))
            }
        })
    }

    pub fn pay_off(&mut self, score: i64) -> Option<()> {
        self.take_down(|_| Some(Step::Payoff(score)))
    }

    #[inline(always)]
    fn take_down(&mut self, step: impl FnOnce(&mut Self) -> Option<Step<Packed>>) -> Option<()> {
        let listing = &mut self.listing;
        if listing.skip > 0 {
            listing.skip -= 1;
            return Some(());
        }
        if listing.moves.len() == listing.most || listing.bytes > MOST_BYTES {
            self.calls.is_paused = true;
            return None;
        }
        let mark = self.top;
        let step = step(self)?;
        self.release(mark);
        self.listing.moves.push(step);
        Some(())
    }

    pub fn is_sum(&self, word: Word) -> bool {
        self.kind(word) == Some(Kind::Sum)
    }

    /// The parts of a sum, or else the position alone.
    pub fn parts(&mut self, to: Word) -> Option<Word> {
        match self.kind(to) {
            Some(Kind::Sum) => self.converted(Kind::Tuple, to),
            _ => self.sequence_of(Kind::Tuple, &[to]),
        }
    }

    /// A tuple of coordinates, or a sum of such, with the defaults of the last named ones filled in.
    pub fn completed(
        &mut self,
        to: Word,
        defaults: Word,
        named: usize,
        rest: bool,
    ) -> Option<Word> {
        let (given, spare) = (self.span(to)?, self.span(defaults)?);
        match given.kind {
            Kind::Sum => {
                let parts = self.joined(Kind::Sum, &[given])?;
                for at in parts.range() {
                    self.words[at] = self.completed(self.words[at], defaults, named, rest)?;
                }
                self.sequence(parts)
            }
            Kind::Tuple | Kind::Record if rest || given.len <= named => {
                let len = named.saturating_sub(given.len);
                if len == 0 && given.kind == Kind::Tuple {
                    return Some(to);
                }
                let added = Span { start: spare.start + spare.len.checked_sub(len)?, len, ..spare };
                self.joined(Kind::Tuple, &[given, added]).and_then(|whole| self.sequence(whole))
            }
            _ => None,
        }
    }

    /// The moves that a rule returns. What could be one position is left for `reader.py` to name.
    pub fn returned(&mut self, value: Word, position: Word) -> Option<Word> {
        if value == NONE {
            return self.new_list(&[]);
        }
        let kind = self.kind(value)?.plain();
        let is_alike = self.kind(position).map(Kind::plain) == Some(kind);
        let are_moves = match kind {
            Kind::Str | Kind::Sum => false,
            Kind::List => true,
            Kind::Tuple | Kind::FrozenSet if is_alike => {
                let (items, depth) = (self.in_any_order(value)?, self.depth(position, 0)?);
                // Several positions nest deeper than one.
                items.len == 0
                    || items.range().any(|at| {
                        let item = self.words[at];
                        self.kind(item) == Some(Kind::Sum) || self.depth(item, 0) >= Some(depth)
                    })
            }
            _ => !is_alike,
        };
        are_moves.then_some(value)
    }

    fn depth(&mut self, word: Word, above: usize) -> Option<usize> {
        if !matches!(self.kind(word), Some(Kind::Tuple | Kind::Record | Kind::FrozenSet)) {
            return Some(0);
        }
        (above < MAX_DEPTH).then_some(())?;
        let mut items = self.in_any_order(word)?.range();
        items.try_fold(1, |most, at| Some(most.max(1 + self.depth(self.words[at], above + 1)?)))
    }
}
