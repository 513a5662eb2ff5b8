//! The mover's total less the opponent's, under best play.

use super::{Backup, Negamax, Span, Value, WhoWins};
use crate::rules::Outcome;
use crate::stop::{Result, Stop};

pub struct Score;

/// The top stands for no limit, so no move's score shifts it.
const SCORES: Negamax = Negamax { top: 1 << 61, ply: 0 };

/// What the 60 bits of a memo's entry hold: one end, or both in half as many bits each.
const EXACT: u64 = 0;
const LOW: u64 = 1;
const HIGH: u64 = 2;
const BOTH: u64 = 3;
const HALF: i64 = (1 << 29) - 1;

impl Score {
    /// Every score is less than this in size. A larger one is left to Python's integers.
    pub const LIMIT: i64 = 1 << 59;

    pub fn checked(score: i64) -> Result<i64> {
        if score.unsigned_abs() < Self::LIMIT as u64 { Ok(score) } else { Err(Stop::Overflow) }
    }
}

/// An end in half of the bits, if it fits.
fn halved(end: i64) -> Option<i64> {
    if end.abs() == SCORES.top {
        Some(end.signum() * HALF)
    } else {
        (end.abs() < HALF).then_some(end)
    }
}

impl Value for Score {
    type Known = Span;
    type Fold = Span;
    /// The others are those of [`WhoWins`], about its sign.
    const QUESTIONS: &[&str] = &["score", "score outcome", "score wins"];
    const BACKUP: Backup = Backup::Negamax(SCORES);
    const BITS: u32 = 63;
    const CELL_BYTES: usize = 8;
    const PRUNES: bool = true;
    const ADDS_SCORES: bool = true;

    fn at_end(_: Outcome, _: bool) -> Result<Span> {
        Ok(Span::exact(0))
    }

    #[inline(always)]
    fn fold(moves: &mut Span, child: Span) {
        SCORES.fold(moves, child);
    }

    fn is_settled(_: &Span) -> bool {
        false
    }

    fn finish(moves: &mut Span) -> Span {
        *moves
    }

    #[inline(always)]
    fn can_encode(Span { low, high, is_cut, .. }: Span) -> bool {
        let is_open = low == -SCORES.top || high == SCORES.top;
        low == high || is_cut || is_open || halved(low).and(halved(high)).is_some()
    }

    /// A search that was cut off with both ends known had no need of the low one.
    #[inline(always)]
    fn encode(Span { low, high, is_cut, .. }: Span) -> u64 {
        let (form, field) = match (halved(low), halved(high)) {
            _ if low == high => (EXACT, low),
            (Some(low), Some(high)) => (BOTH, high << 30 | low & ((1 << 30) - 1)),
            _ if high == SCORES.top => (LOW, low),
            _ => (HIGH, high),
        };
        (field << 4) as u64 >> 1 | u64::from(is_cut) << 2 | form
    }

    #[inline(always)]
    fn decode(bits: u64) -> Span {
        let field = (bits << 1) as i64 >> 4;
        let whole = |end: i64| if end.abs() == HALF { end.signum() * SCORES.top } else { end };
        let (low, high) = match bits & 3 {
            EXACT => (field, field),
            LOW => (field, SCORES.top),
            HIGH => (-SCORES.top, field),
            _ => (whole(field << 34 >> 34), whole(field >> 30)),
        };
        Span { is_cut: bits & 4 != 0, ..Span::between(low, high) }
    }

    fn merge(old: Span, new: Span) -> Span {
        old.merge(new)
    }

    /// Twice the score, plus one.
    fn to_cell(Span { low, high, .. }: Span) -> Option<i64> {
        (low == high).then_some(2 * low + 1)
    }

    fn from_cell(code: i64) -> Span {
        Span::exact(code >> 1)
    }

    #[inline]
    fn answer(question: usize, Span { low, high, .. }: Span) -> Option<i64> {
        match question {
            0 => (low == high).then_some(low),
            _ => WhoWins::answer(question - 1, Span::between(low.signum(), high.signum())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_comes_back_from_the_memo_as_it_was_or_wider_if_it_is_cut() {
        let sizes = [0, 1, HALF - 1, HALF, HALF + 1, Score::LIMIT - 1, SCORES.top];
        let ends = Vec::from_iter(sizes.into_iter().flat_map(|size| [-size, size]));
        let pairs = ends.iter().flat_map(|&low| ends.iter().map(move |&high| (low, high)));
        for (low, high) in pairs.filter(|&(l, h)| l <= h && l < SCORES.top && h > -SCORES.top) {
            let whole = Span::between(low, high);
            assert_eq!(Score::decode(Score::encode(whole)) == whole, Score::can_encode(whole));
            let bits = Score::encode(Span { is_cut: true, ..whole });
            let cut = Score::decode(bits);
            assert!(bits >> Score::BITS == 0 && cut.is_cut && cut.low <= low && cut.high == high);
        }
    }
}
