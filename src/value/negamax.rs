//! Values that are the best of the moves' scores, each seen from the other side.
//!
//! A score is positive for a win, zero for a draw and negative for a loss.

use super::Score;
use crate::rules::{Mark, Outcome};
use crate::stop::{Result, Stop};

/// The least and the greatest score that a position can have. They differ when a bound hides
/// moves, or when the search had no need to tell them apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub low: i64,
    pub high: i64,
    /// A loop was met on the way, so the first winning move may fail to make progress.
    pub loopy: bool,
    /// A win was found out of the rule's order, so a loop may have been missed on the way.
    pub hasty: bool,
    /// The search was cut off, and another could bring the ends closer.
    pub is_cut: bool,
}

impl Default for Span {
    /// Before any move has been counted.
    fn default() -> Self {
        Self::exact(i64::MIN)
    }
}

impl Span {
    pub const fn exact(score: i64) -> Self {
        Self::between(score, score)
    }

    pub const fn between(low: i64, high: i64) -> Self {
        Self { low, high, loopy: false, hasty: false, is_cut: false }
    }

    /// Whether it tells all that a search with this window would.
    #[inline(always)]
    pub fn suffices(self, window: Window) -> bool {
        !self.is_cut || self.low >= window.beta || self.high <= window.alpha
    }

    /// What is known of a position, given this and a later finding.
    #[inline(always)]
    pub fn merge(self, new: Self) -> Self {
        match (self.is_cut, new.is_cut) {
            (true, true) => {
                let (low, high) = (self.low.max(new.low), self.high.min(new.high));
                Self { low, high, is_cut: low < high, ..new }
            }
            (false, false) if self.hasty => new,
            (false, _) => self,
            (true, false) => new,
        }
    }

    /// The score of a plain win or loss.
    pub fn decided(self) -> Option<i64> {
        (self == Self::exact(self.low) && self.low != 0).then_some(self.low)
    }
}

/// The scores that a search must tell apart. Of one at or beyond an end, a bound is enough.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: i64,
    pub beta: i64,
}

impl Window {
    /// For the position after a move, when earlier moves have secured `best`.
    #[inline(always)]
    pub fn after_move(self, best: i64) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha.max(best) }
    }

    /// Without the scores that `known` rules out.
    #[inline(always)]
    pub fn within(self, known: Span) -> Self {
        Self { alpha: self.alpha.max(known.low), beta: self.beta.min(known.high) }
    }
}

/// Operations on scores, done at once or emitted as native code.
pub trait Arithmetic<Word> {
    fn minus(&mut self, a: Word, b: Word) -> Word;
    /// `size`, with the sign of `a`.
    fn signed(&mut self, size: i32, a: Word) -> Word;
    fn greater(&mut self, a: Word, b: Word) -> Word;
}

impl Arithmetic<i64> for () {
    fn minus(&mut self, a: i64, b: i64) -> i64 {
        a - b
    }

    fn signed(&mut self, size: i32, a: i64) -> i64 {
        i64::from(size) * a.signum()
    }

    fn greater(&mut self, a: i64, b: i64) -> i64 {
        a.max(b)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Negamax {
    /// The score of a game already won.
    pub top: i64,
    /// How much nearer to zero each ply takes a score, so that winners hurry and losers stall.
    pub ply: i32,
}

impl Negamax {
    /// The best score, once a move to a position that scores `child` is counted too.
    #[inline(always)]
    pub fn back_up<W: Copy>(self, on: &mut impl Arithmetic<W>, best: W, child: W) -> W {
        let delay = on.signed(self.ply, child);
        let score = on.minus(delay, child);
        on.greater(best, score)
    }

    /// Refuses a score that one more ply would turn into a draw's. Generated code needs no such
    /// test: a zero leaves its cell unsolved, for the search.
    #[inline(always)]
    pub fn require_room(self, Span { low, high, .. }: Span) -> Result<()> {
        let is_last = |score: i64| self.ply > 0 && score != 0 && score.abs() <= self.ply.into();
        if is_last(low) || is_last(high) { Err(Self::too_long()) } else { Ok(()) }
    }

    #[cold]
    fn too_long() -> Stop {
        Stop::Refused(
            "best play lasts longer than the limit of 2**30 - 2 moves on remoteness; \
             wins and outcome have no such limit"
                .into(),
        )
    }

    #[inline(always)]
    pub fn fold(self, moves: &mut Span, child: Span) {
        moves.low = self.back_up(&mut (), moves.low, child.high);
        moves.high = self.back_up(&mut (), moves.high, child.low);
        moves.loopy |= child.loopy;
        moves.hasty |= child.hasty;
    }

    /// The child that a plain move would have to reach, to be worth as much as this move to `child`.
    #[inline(always)]
    pub fn as_plain(self, child: Span, mark: Mark) -> Result<Span> {
        let Span { low, high, .. } = child;
        let (low, high) = if mark.again() { (-high, -low) } else { (low, high) };
        let less = |end: i64| match end.abs() == self.top || mark.score() == 0 {
            true => Ok(end),
            false => Score::checked(end - mark.score()),
        };
        Ok(Span { low: less(low)?, high: less(high)?, ..child })
    }

    /// The window after this move, given that after a plain one.
    #[inline(always)]
    pub fn window_after(self, Window { alpha, beta }: Window, mark: Mark) -> Window {
        let more = |end: i64| match end.abs() == self.top {
            true => end,
            false => (end + mark.score()).clamp(1 - self.top, self.top - 1),
        };
        let (alpha, beta) = (more(alpha), more(beta));
        if mark.again() { Window { alpha: -beta, beta: -alpha } } else { Window { alpha, beta } }
    }

    /// The score of a move that wins at once, which no other can beat.
    pub const fn best(self) -> i64 {
        self.top - self.ply as i64
    }

    pub const fn whole_window(self) -> Window {
        Window { alpha: -self.top, beta: self.top }
    }

    /// What is known of a position that has not been searched.
    pub const fn unknown(self) -> Span {
        Span { is_cut: true, ..Span::between(-self.top, self.top) }
    }

    pub fn at_end(self, result: Outcome, misere: bool) -> Span {
        Span::exact(result as i64 * if misere { -self.top } else { self.top })
    }
}
