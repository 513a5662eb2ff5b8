//! Who wins, and after how many plies of best play.

use super::{Backup, Negamax, Span, Value};
use crate::rules::Outcome;
use crate::stop::Result;

pub struct Remoteness;

const SCORES: Negamax = Negamax { top: (1 << 30) - 1, ply: 1 };

impl Remoteness {
    /// The score of a game already lost.
    pub const LOST_NOW: i32 = -SCORES.top as i32;
}

impl Value for Remoteness {
    type Known = Span;
    type Fold = Span;
    /// A draw's `remoteness` is −1. `threat` is the greatest score that the player to move may have,
    /// so the best move is the one to the least threat.
    const QUESTIONS: &[&str] = &["remoteness", "threat"];
    const BACKUP: Backup = Backup::Negamax(SCORES);
    const BITS: u32 = 62;

    fn at_end(result: Outcome, misere: bool) -> Result<Span> {
        Ok(SCORES.at_end(result, misere))
    }

    #[inline(always)]
    fn fold(moves: &mut Span, child: Span) {
        SCORES.fold(moves, child);
    }

    fn is_settled(moves: &Span) -> bool {
        moves.low == SCORES.best()
    }

    fn finish(moves: &mut Span) -> Span {
        *moves
    }

    fn encode(span: Span) -> u64 {
        ((span.high + SCORES.top) as u64) << 31 | (span.low + SCORES.top) as u64
    }

    fn decode(bits: u64) -> Span {
        let [low, high] = [bits & ((1 << 31) - 1), bits >> 31].map(|end| end as i64 - SCORES.top);
        Span::between(low, high)
    }

    fn to_cell(span: Span) -> Option<i64> {
        Span::between(span.low, span.high).decided()
    }

    fn from_cell(score: i64) -> Span {
        Span::exact(score)
    }

    #[inline]
    fn answer(question: usize, Span { low, high, .. }: Span) -> Option<i64> {
        let plies = if low == 0 { -1 } else { SCORES.top - low.abs() };
        if question == 0 { (low == high).then_some(plies) } else { Some(high) }
    }
}
