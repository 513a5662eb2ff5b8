//! Who wins: 1 for the player to move, −1 for the other, 0 for a draw.

use super::{Backup, Negamax, Span, Value};
use crate::rules::Outcome;
use crate::stop::Result;

pub struct WhoWins;

const SCORES: Negamax = Negamax { top: 1, ply: 0 };

impl Value for WhoWins {
    type Known = Span;
    type Fold = Span;
    /// A search always answers `bounds`, with the encoded span, and `progress` likewise
    /// but never hastily.
    const QUESTIONS: &[&str] = &["outcome", "wins", "bounds", "progress"];
    const BACKUP: Backup = Backup::Negamax(SCORES);
    const BITS: u32 = 7;
    const PRUNES: bool = true;
    const CELL_BYTES: usize = 1;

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

    fn encode(Span { low, high, loopy, hasty, is_cut }: Span) -> u64 {
        let flags = u64::from(loopy) | u64::from(hasty) << 1 | u64::from(is_cut) << 2;
        ((low + 1) | (high + 1) << 2) as u64 | flags << 4
    }

    #[inline(always)]
    fn decode(bits: u64) -> Span {
        let [loopy, hasty, is_cut] = [4, 5, 6].map(|bit| bits >> bit & 1 == 1);
        Span { low: (bits & 3) as i64 - 1, high: (bits >> 2 & 3) as i64 - 1, loopy, hasty, is_cut }
    }

    fn merge(old: Span, new: Span) -> Span {
        old.merge(new)
    }

    fn to_cell(span: Span) -> Option<i64> {
        span.decided()
    }

    fn from_cell(score: i64) -> Span {
        Span::exact(score)
    }

    #[inline]
    fn answer(question: usize, span @ Span { low, high, .. }: Span) -> Option<i64> {
        let wins = ((low > 0) == (high > 0)).then_some((low > 0).into());
        let bounds = (!span.is_cut).then_some(Self::encode(Span { hasty: false, ..span }) as i64);
        let progress = bounds.filter(|_| !span.hasty);
        [(low == high).then_some(low), wins, bounds, progress][question]
    }
}
