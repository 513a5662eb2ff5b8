//! Grundy values by depth-first search.

use super::stack::{Claims, MAX_DEPTH, Shared, Stack, VENTURED_DEPTH};
use crate::budget::Meter;
use crate::rules::{Outcome, Rules, Step};
use crate::stop::{NoGrundy, Result, Stop};
use crate::store::{MemoView, Query};
use crate::value::{Grundy, Kind, Mex, Nimber, Value};

pub struct Tally<P> {
    mex: Mex,
    /// The move being valued: the sum of its parts so far, and the parts still to come.
    sum: Nimber,
    parts: Vec<P>,
}

impl<P> Tally<P> {
    fn new() -> Self {
        Self { mex: Mex::default(), sum: Nimber::ZERO, parts: Vec::new() }
    }

    #[inline(always)]
    fn add_part(&mut self, part: Nimber) {
        self.sum = self.sum.plus(part);
        if self.parts.is_empty() {
            Grundy::fold(&mut self.mex, std::mem::replace(&mut self.sum, Nimber::ZERO));
        }
    }
}

pub struct GrundySearch<'a, R: Rules> {
    pub stack: Stack<'a, R, Tally<R::Position>>,
    memo: MemoView<'a>,
    misere: bool,
    claims: Option<&'a Claims>,
    /// Where the move that stopped the search leads, such as one that closed a loop.
    pub culprit: Option<R::Position>,
}

impl<'a, R: Rules> GrundySearch<'a, R> {
    pub fn new(shared: Shared<'a, R>, query: Query<'a>) -> Self {
        let (memo, misere) = (MemoView::new(query.memos, &Kind::of::<Grundy>()), query.misere);
        Self { stack: Stack::new(shared), memo, misere, claims: shared.2, culprit: None }
    }

    /// Forgets the line of play that led to an error.
    pub fn clear(&mut self) {
        self.stack.start(false, None, MAX_DEPTH);
        self.culprit = None;
    }

    /// The value of a sum of positions.
    pub fn solve_sum(
        &mut self,
        parts: impl IntoIterator<Item = R::Position>,
        meter: &mut Meter,
    ) -> Result<Nimber> {
        let nothing = Grundy::at_end(Outcome::Loss, self.misere)?;
        parts.into_iter().try_fold(nothing, |sum, part| Ok(sum.plus(self.solve(part, meter)?)))
    }

    #[inline(always)]
    fn recall(&mut self, position: &R::Position) -> Result<Option<Nimber>> {
        let rules = self.stack.rules;
        let known = self.memo.recall::<Grundy, R>(rules, position);
        if self.stack.tracks_loops()
            && known.is_none()
            && self.stack.open.find(rules.key(position).as_ref()).is_some()
        {
            self.culprit = Some(position.clone());
            return Err(Stop::NoGrundy(NoGrundy::Loop));
        }
        Ok(known)
    }

    #[inline(never)]
    fn solve(&mut self, root: R::Position, meter: &mut Meter) -> Result<Nimber> {
        if let Some(value) = self.recall(&root)? {
            return Ok(value);
        }
        if R::MAY_LOOP && self.claims.is_some() {
            self.stack.start(false, self.claims, VENTURED_DEPTH);
            return self.search(root, meter);
        }
        self.stack.start(false, self.claims, MAX_DEPTH);
        match self.search(root.clone(), meter) {
            // The open set finds where the loop first closes.
            Err(Stop::Tangled | Stop::Memory) if self.stack.has_looped() => {
                self.stack.start(true, None, MAX_DEPTH);
                self.search(root, meter)
            }
            other => other,
        }
    }

    #[inline(never)]
    fn search(&mut self, root: R::Position, meter: &mut Meter) -> Result<Nimber> {
        self.stack.enter(root, Tally::new())?;
        loop {
            if let Some(part) = self.stack.top().tally.parts.pop() {
                match self.recall(&part)? {
                    Some(value) => self.stack.top().tally.add_part(value),
                    None => self.stack.enter(part, Tally::new())?,
                }
                continue;
            }
            let value = match self.stack.next(meter)? {
                Step::Move(child) if self.stack.rules.mark(&child).again() => {
                    self.culprit = Some(child);
                    return Err(Stop::NoGrundy(NoGrundy::Again));
                }
                Step::Move(child) => {
                    self.stack.expect_to_read_all()?;
                    match self.recall(&child)? {
                        Some(value) => Grundy::fold(&mut self.stack.top().tally.mex, value),
                        None => self.stack.follow(child, Tally::new())?,
                    }
                    continue;
                }
                Step::Split(parts) => {
                    let tally = &mut self.stack.top().tally;
                    tally.parts = parts;
                    if tally.parts.is_empty() {
                        tally.add_part(Nimber::ZERO);
                    }
                    continue;
                }
                Step::End => Grundy::finish(&mut self.stack.top().tally.mex),
                Step::Stated(result) => Grundy::at_end(result, self.misere)?,
                Step::Payoff(_) => return Err(Stop::Overflow),
                Step::Beyond => Nimber::UNKNOWN,
            };
            let rules = self.stack.rules;
            self.memo.remember::<Grundy, R>(
                rules,
                &self.stack.top().position,
                value,
                meter.budget,
            )?;
            self.stack.leave();
            if self.stack.tracks_loops() {
                self.stack.open.pop();
            }
            if self.stack.is_empty() {
                return Ok(value);
            }
            self.stack.top().tally.add_part(value);
        }
    }
}
