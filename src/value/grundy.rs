//! Grundy values, known only as a set of candidates when a bound hides moves.

use smallvec::SmallVec;

use super::{Backup, Span, Value};
use crate::rules::Outcome;
use crate::stop::{NoGrundy, Result, Stop};

/// Candidates below this are told apart; the rest share one bit.
const LISTED: u32 = 16;
const LARGE: u32 = 1 << LISTED;
/// Above any Grundy value, which is at most the number of moves.
const UNSURE: u32 = 1 << 28;

/// A Grundy value, or with `UNSURE` a mask of its candidates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Nimber(u32);

impl Nimber {
    pub const ZERO: Self = Self(0);
    pub const UNKNOWN: Self = Self(UNSURE | (2 * LARGE - 1));

    #[inline(always)]
    pub fn exact(self) -> Option<u32> {
        (self.0 < UNSURE).then_some(self.0)
    }

    fn candidates(self) -> u32 {
        self.exact().map_or(self.0 - (self.0 & UNSURE), |value| 1 << value.min(LISTED))
    }

    fn one_of(candidates: u32) -> Self {
        let only = candidates.is_power_of_two() && candidates != LARGE;
        Self(if only { candidates.trailing_zeros() } else { UNSURE | candidates })
    }

    /// The value of two games played side by side.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        if (self.0 | other.0) < UNSURE { Self(self.0 ^ other.0) } else { self.plus_unsure(other) }
    }

    #[cold]
    fn plus_unsure(self, other: Self) -> Self {
        let (ours, theirs) = (self.candidates(), other.candidates());
        if ours & theirs & LARGE != 0 {
            return Self::UNKNOWN;
        }
        let members = |mask: u32| (0..=LISTED).filter(move |value| mask >> value & 1 == 1);
        let sums = members(ours).flat_map(|a| members(theirs).map(move |b| (a ^ b).min(LISTED)));
        Self::one_of(sums.fold(0, |mask, sum| mask | 1 << sum))
    }

    /// The outcomes that the candidates allow.
    pub fn outcomes(self) -> Span {
        let candidates = self.candidates();
        let low = if candidates & 1 == 1 { -1 } else { 1 };
        Span::between(low, if candidates > 1 { 1 } else { -1 })
    }
}

pub struct Grundy;

impl Value for Grundy {
    type Known = Nimber;
    type Fold = Mex;
    const QUESTIONS: &[&str] = &["grundy"];
    const BACKUP: Backup = Backup::Mex;
    const BITS: u32 = 29;

    fn at_end(result: Outcome, misere: bool) -> Result<Nimber> {
        Err(Stop::NoGrundy(match result {
            _ if misere => NoGrundy::Misere,
            Outcome::Loss => return Ok(Nimber::ZERO),
            Outcome::Win => NoGrundy::StatedWin,
            Outcome::Draw => NoGrundy::StatedDraw,
        }))
    }

    #[inline(always)]
    fn fold(moves: &mut Mex, child: Nimber) {
        moves.add(child);
    }

    fn is_settled(_: &Mex) -> bool {
        false
    }

    fn finish(moves: &mut Mex) -> Nimber {
        moves.value()
    }

    fn encode(value: Nimber) -> u64 {
        value.0.into()
    }

    fn decode(bits: u64) -> Nimber {
        Nimber(bits as u32)
    }

    /// The value plus one.
    fn to_cell(value: Nimber) -> Option<i64> {
        value.exact().map(|value| i64::from(value) + 1)
    }

    fn from_cell(code: i64) -> Nimber {
        Nimber(code as u32 - 1)
    }

    fn answer(_: usize, value: Nimber) -> Option<i64> {
        value.exact().map(i64::from)
    }
}

/// The least value missing among those added.
#[derive(Default, Clone)]
pub struct Mex {
    seen: SmallVec<[u64; 2]>,
    /// Words before this one are full.
    full: u32,
    unsure_moves: u32,
    unsure_candidates: u32,
}

impl Mex {
    #[inline(always)]
    fn add(&mut self, child: Nimber) {
        let Some(value) = child.exact() else {
            self.unsure_moves += 1;
            self.unsure_candidates |= child.candidates();
            return;
        };
        let word = value as usize / 64;
        if word >= self.seen.len() {
            self.seen.resize(word + 1, 0);
        }
        self.seen[word] |= 1 << (value % 64);
    }

    #[inline]
    fn value(&mut self) -> Nimber {
        while self.seen.get(self.full as usize) == Some(&u64::MAX) {
            self.full += 1;
        }
        let word = self.seen.get(self.full as usize).unwrap_or(&0);
        let least = self.full * 64 + word.trailing_ones();
        if self.unsure_candidates >> least.min(LISTED) & 1 == 0 {
            return Nimber(least);
        }
        // Each unsure move can fill one hole, and so lift the value to the next hole.
        let seen = self.seen.first().unwrap_or(&0);
        let holes = (0..LISTED).filter(|value| seen >> value & 1 == 0).chain([LISTED]);
        let mut candidates = 0;
        for hole in holes.take(self.unsure_moves as usize + 1) {
            candidates |= 1 << hole;
            if self.unsure_candidates >> hole & 1 == 0 {
                break;
            }
        }
        Nimber::one_of(candidates)
    }
}
