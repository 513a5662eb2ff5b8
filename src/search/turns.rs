//! Which style of search runs when.
//!
//! A user's rule promises only that its own order of moves, read lazily, finds the answer. So that
//! order goes first, and keeps a share of the time. Any other is a venture: if it meets an error or
//! a very long line, the rule's order has the last word. Each turn starts from the root, and finds
//! the work of all earlier turns in the memo.

use std::sync::atomic::Ordering::Relaxed;

use super::ahead::Ahead;
use super::minimax::{Minimax, Scored, Style};
use super::stack::{Claims, Shared};
use crate::budget::{Budget, Meter};
use crate::rules::Rules;
use crate::stop::{Result, Stop};
use crate::store::Query;
use crate::value::{Span, Window};

/// The positions that are entered before any venture.
const FIRST_POSITIONS: usize = if cfg!(test) { 4 } else { 1000 };
/// The steps of the first search for a near win. Each round is `GROWTH` times as long as the last.
const FIRST_STEPS: usize = if cfg!(test) { 1 << 6 } else { 1 << 13 };
const GROWTH: usize = 4;
/// How many times as long as that the eager search runs, and the rule's own order.
const SHARES: (usize, usize) = (64, 8);
/// The same where lines are long. Such games are about heaps, and any fixed order of moves meets
/// far fewer positions than one that changes.
const SHARES_OF_LONG_LINES: (usize, usize) = (1, 64);
const LONG_LINE: usize = 64;
/// The longest line that the search for a near win follows.
const FARTHEST: usize = 16;
/// Tells a win from anything less.
const WINS: Window = Window { alpha: 0, beta: 1 };
/// Tells a win, a draw and a loss apart.
const SIGNS: Window = Window { alpha: -1, beta: 1 };

pub struct Turns<'a, R: Rules> {
    pub minimax: Minimax<'a, R>,
    budget: &'a Budget,
    /// The scores that the question must tell apart, if not all.
    window: Option<Window>,
    asks_progress: bool,
    /// Cleared when a venture has failed.
    may_venture: bool,
}

impl<'a, R: Rules> Turns<'a, R> {
    pub fn new(shared: Shared<'a, R>, query: Query<'a>) -> Self {
        Self {
            minimax: Minimax::new(shared, query),
            budget: shared.1,
            window: match query.question.name() {
                "wins" | "score wins" => Some(WINS),
                "score outcome" => Some(SIGNS),
                _ => None,
            },
            asks_progress: query.question.name() == "progress",
            may_venture: true,
        }
    }

    pub fn solve<V: Scored>(&mut self, root: R::Position, meter: &mut Meter) -> Result<Span> {
        let window = self.window.unwrap_or(V::SCORES.whole_window());
        if !R::MAY_LOOP || self.asks_progress {
            return self.search::<V>(&root, window, Style::Orderly(usize::MAX), meter);
        }
        // A dense table takes nothing hasty, so it is filled in order, until most of the search
        // proves to lie outside it.
        if let Some(cells) = self.minimax.memo.table_around(self.minimax.stack.rules, &root) {
            let style = Style::Orderly(2 * cells + FIRST_POSITIONS);
            match self.search::<V>(&root, window, style, meter) {
                Err(Stop::Outgrown) => {}
                done => return done,
            }
        }
        if self.may_venture {
            match self.search::<V>(&root, window, Style::Plain(FIRST_POSITIONS), meter) {
                Err(Stop::Outgrown) => {}
                done => return done,
            }
            if let Some(span) = self.take_turns::<V>(&root, window, meter)? {
                return Ok(span);
            }
        }
        self.search::<V>(&root, window, Style::Plain(usize::MAX), meter)
    }

    /// `None` if a venture has failed.
    #[cold]
    fn take_turns<V: Scored>(
        &mut self,
        root: &R::Position,
        window: Window,
        meter: &mut Meter,
    ) -> Result<Option<Span>> {
        let (mut steps, mut horizon) = (FIRST_STEPS, 2);
        let is_long = self.minimax.stack.has_reached(LONG_LINE);
        let (eager_share, plain_share) = if is_long { SHARES_OF_LONG_LINES } else { SHARES };
        loop {
            let near = |this: &mut Self, meter: &mut Meter| {
                while V::IS_SIGN && horizon <= FARTHEST {
                    let span = this.search::<V>(root, WINS, Style::Near(horizon), meter)?;
                    horizon += 2;
                    if span.low > 0 {
                        return Ok(Some(span));
                    }
                }
                Ok(None)
            };
            let eager = |this: &mut Self, meter: &mut Meter| {
                loop {
                    match this.search::<V>(root, window, Style::Eager, meter) {
                        Err(Stop::Overtaken) => {}
                        done => return done.map(Some),
                    }
                }
            };
            let mut found = self.venture(steps, near, meter)?;
            if found.is_none() && self.may_venture {
                found = self.venture(eager_share * steps, eager, meter)?;
            }
            let is_ours = |claims: &Claims| claims.plain_turn.fetch_max(steps, Relaxed) < steps;
            if found.is_none() && self.may_venture && self.minimax.claims.is_none_or(is_ours) {
                let plain = Style::Plain(usize::MAX);
                found = meter.take_turn(plain_share * steps, |meter| {
                    self.search::<V>(root, window, plain, meter)
                })?;
            }
            if found.is_some() || !self.may_venture {
                return Ok(found);
            }
            steps *= GROWTH;
        }
    }

    fn venture(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self, &mut Meter) -> Result<Option<Span>>,
        meter: &mut Meter,
    ) -> Result<Option<Span>> {
        let result = meter.speculate(|meter| meter.take_turn(steps, |meter| work(self, meter)));
        let Minimax { stack, claims, .. } = &self.minimax;
        match result {
            Ok(found) => Ok(found.flatten()),
            Err(stop) if meter.has_caused(&stop) || stack.rules.is_interrupt(&stop) => Err(stop),
            Err(stop) if claims.is_some() => Err(stop),
            Err(_) => {
                self.may_venture = false;
                self.minimax.ahead = Ahead::new(self.budget, None);
                Ok(None)
            }
        }
    }

    /// Searches in the hope of meeting no loop and no bound, and again with care if it meets one.
    #[inline(always)]
    fn search<V: Scored>(
        &mut self,
        root: &R::Position,
        window: Window,
        style: Style,
        meter: &mut Meter,
    ) -> Result<Span> {
        let minimax = &mut self.minimax;
        match minimax.search::<V>(root, window, style, meter) {
            Err(Stop::Tangled) if minimax.claims.is_none() => {}
            Err(Stop::Memory) if minimax.stack.has_looped() => {}
            done => return done,
        }
        minimax.memo.set_tangled();
        minimax.search::<V>(root, window, style, meter)
    }
}
