//! Negamax values by depth-first search, which stops reading moves once one settles the
//! position. Loops are gathered into strongly connected components, as in Tarjan's algorithm, and
//! each is handed to retrograde analysis when the search leaves it.

use super::grundy::GrundySearch;
use super::retrograde::Components;
use super::stack::{Frame, Shared, Stack};
use crate::budget::Meter;
use crate::rules::{Outcome, Rules, Step};
use crate::stop::{Result, Stop};
use crate::store::{MemoView, Query};
use crate::value::{Backup, Negamax, Span, Value};

#[derive(Clone, Copy)]
pub struct Tally {
    /// Over the moves whose values are final.
    span: Span,
    /// Some move leads to an open position.
    waiting: bool,
    /// The position's number in the open set, and the least number known to be reachable from it.
    number: u32,
    reach: u32,
}

pub struct Minimax<'a, R: Rules> {
    pub stack: Stack<'a, R, Tally>,
    components: Components<'a>,
    memo: MemoView<'a>,
    misere: bool,
}

/// The values that this search computes.
pub trait Scored: Value<Known = Span, Fold = Span> {
    const SCORES: Negamax = match Self::BACKUP {
        Backup::Negamax(scores) => scores,
        Backup::Mex => panic!("a span is backed up by negamax"),
    };
    /// Only the sign of the score matters, so any winning move settles a position.
    const IS_SIGN: bool = Self::SCORES.top == 1;
}

impl<V: Value<Known = Span, Fold = Span>> Scored for V {}

impl<'a, R: Rules> Minimax<'a, R> {
    pub fn new(shared: Shared<'a, R>, query: Query<'a>) -> Self {
        let (memo, misere) = (MemoView::new(query.memos, query.question.kind), query.misere);
        Self { stack: Stack::new(shared), components: Components::new(shared.1), memo, misere }
    }

    #[inline(always)]
    fn recall<V: Scored>(&mut self, position: &R::Position) -> Option<Span> {
        self.memo.recall::<V, R>(self.stack.rules, position)
    }

    /// Whether the position's first move is known to win. When a parent's own first move has
    /// failed, that is how most of its children turn out, and such wins are not in the memo.
    #[inline(always)]
    fn is_refuted<V: Scored>(&mut self, position: &R::Position, meter: &mut Meter) -> Result<bool> {
        if R::MAY_LOOP || !V::IS_SIGN || self.stack.top().read == 1 {
            return Ok(false);
        }
        let rules = self.stack.rules;
        let Step::Move(reply) = rules.next(position, &mut rules.moves(position)?, meter)? else {
            return Ok(false);
        };
        Ok(if rules.worth_keeping(&reply) {
            self.recall::<V>(&reply).is_some_and(|span| span.high < 0)
        } else {
            !self.misere
                && matches!(rules.next(&reply, &mut rules.moves(&reply)?, meter)?, Step::End)
        })
    }

    #[inline(always)]
    fn new_tally(&self) -> Tally {
        let number = self.stack.open.len();
        Tally { span: Span::default(), waiting: false, number, reach: number }
    }

    pub fn solve<V: Scored>(
        &mut self,
        root: R::Position,
        sums: &mut GrundySearch<R>,
        meter: &mut Meter,
    ) -> Result<Span> {
        if let Some(span) = self.recall::<V>(&root) {
            return Ok(span);
        }
        self.stack.enter(root, self.new_tally())?;
        loop {
            if self.read_move::<V>(sums, meter)? {
                continue;
            }
            // A value that settles the parent is passed straight on.
            loop {
                let value = self.close::<V>(meter)?;
                let tally = self.stack.leave();
                if self.stack.is_empty() {
                    return Ok(value.expect("the root closes its own component"));
                }
                let parent = &mut self.stack.top().tally;
                parent.reach = parent.reach.min(tally.reach);
                match value {
                    Some(span) => {
                        V::SCORES.require_room(span)?;
                        V::fold(&mut parent.span, span);
                    }
                    None => self.wait_for(tally.number)?,
                }
                if !V::is_settled(&self.stack.top().tally.span) {
                    break;
                }
            }
        }
    }

    /// Reads one move at the end of the stack. False when that position needs no more.
    #[inline(always)]
    fn read_move<V: Scored>(
        &mut self,
        sums: &mut GrundySearch<R>,
        meter: &mut Meter,
    ) -> Result<bool> {
        if !V::IS_SIGN {
            self.stack.expect_to_read_all()?;
        }
        let child = match self.stack.next(meter)? {
            Step::Move(child) if self.is_refuted::<V>(&child, meter)? => Span::exact(V::SCORES.top),
            Step::Move(child) => match self.recall::<V>(&child) {
                Some(span) => span,
                None => return self.descend(child).map(|()| true),
            },
            Step::Split(_) if !V::IS_SIGN => return Err(Stop::TimedSum),
            Step::Split(parts) => sums.solve_sum(parts, meter)?.outcomes(),
            Step::End => {
                let tally = &mut self.stack.top().tally;
                if tally.span.low == Span::default().low && !tally.waiting {
                    tally.span = V::at_end(Outcome::Loss, self.misere)?;
                }
                return Ok(false);
            }
            Step::Stated(result) => {
                self.stack.top().tally.span = V::at_end(result, self.misere)?;
                return Ok(false);
            }
            Step::Beyond => {
                self.stack.top().tally.span =
                    Span { low: -V::SCORES.top, ..Span::exact(V::SCORES.top) };
                return Ok(false);
            }
        };
        V::SCORES.require_room(child)?;
        let span = &mut self.stack.top().tally.span;
        V::fold(span, child);
        Ok(!V::is_settled(span))
    }

    #[inline(always)]
    fn descend(&mut self, child: R::Position) -> Result<()> {
        if R::MAY_LOOP
            && let Some(number) = self.stack.open.find(self.stack.rules.key(&child).as_ref())
        {
            return self.wait_for(number);
        }
        self.stack.follow(child, self.new_tally())
    }

    /// Notes a move from the end of the stack to the open position `number`.
    fn wait_for(&mut self, number: u32) -> Result<()> {
        let tally = &mut self.stack.top().tally;
        tally.waiting = true;
        tally.span.loopy = true;
        tally.reach = tally.reach.min(number);
        self.components.add_move(tally.number, number)
    }

    /// Stores what is known of the position that has just been read. `None` if its value must wait.
    #[inline(always)]
    fn close<V: Scored>(&mut self, meter: &mut Meter) -> Result<Option<Span>> {
        let rules = self.stack.rules;
        let Frame { ref position, tally, read, .. } = *self.stack.top();
        let is_final = !tally.waiting || V::is_settled(&tally.span);
        // A position that its first move settles takes one more lookup to solve again, and leaving
        // these out more than halves the memo. Rules that may loop are users', and slow to read.
        let is_obvious = !R::MAY_LOOP && read == 1;
        if is_final && !is_obvious {
            self.memo.remember::<V, R>(rules, position, tally.span, meter.budget)?;
        }
        if !R::MAY_LOOP {
            return Ok(Some(tally.span));
        }
        if !tally.waiting && tally.number + 1 == self.stack.open.len() {
            self.stack.open.pop();
            return Ok(Some(tally.span));
        }
        self.components.add_position(tally.number, tally.span)?;
        if tally.reach < tally.number {
            return Ok(is_final.then_some(tally.span));
        }
        let spans = self.components.solve_from(tally.number, V::SCORES, meter)?;
        for span in spans.iter().rev() {
            meter.tick(1)?;
            let open = &mut self.stack.open;
            self.memo.insert::<V>(open.key(open.len() - 1), *span, meter.budget)?;
            open.pop();
        }
        Ok(Some(spans[0]))
    }
}
