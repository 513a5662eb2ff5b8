//! Negamax values by depth-first search, which stops reading moves once one settles the position.
//!
//! Until a loop or a bound is met, it prunes by alpha-beta. After that, loops are gathered into
//! strongly connected components, as in Tarjan's algorithm, and each is handed to retrograde
//! analysis when the search leaves it.

use super::ahead::Ahead;
use super::grundy::GrundySearch;
use super::retrograde::Components;
use super::stack::{Claims, Frame, MAX_DEPTH, Shared, Stack, VENTURED_DEPTH};
use crate::budget::Meter;
use crate::rules::{Mark, Outcome, Rules, Step};
use crate::stop::{Result, Stop};
use crate::store::{MemoView, Query};
use crate::value::{Backup, Negamax, Score, Span, Value, Window};

/// In a scoring game this many positions are solved before any is pruned, so that a loop, which is an
/// error there, is not passed over.
const UNPRUNED: usize = if cfg!(test) { 4 } else { 4096 };

/// A thread enters this many positions between looks at what the others have solved.
const LOOK_BACK: usize = 128;

#[derive(Clone, Copy)]
pub struct Tally {
    /// Over the moves that do not wait.
    span: Span,
    window: Window,
    /// What the memo knew of the position.
    known: (i64, i64),
    /// Some move leads to an open position.
    waiting: bool,
    /// Nobody moves.
    is_over: bool,
    /// The position's number in the open set, and the least number known to be reachable from it.
    number: u32,
    reach: u32,
}

/// How a search goes through the moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// In the rule's order, reading a move only when it is needed. It stops as `Outgrown` once it
    /// has entered this many positions.
    Plain(usize),
    /// Like that, but passing over what was found hastily.
    Orderly(usize),
    /// Looking ahead, and in the order that it has learnt.
    Eager,
    /// Only for a win that can be seen in lines of this even number of positions.
    Near(usize),
}

pub struct Minimax<'a, R: Rules> {
    pub stack: Stack<'a, R, Tally>,
    pub sums: GrundySearch<'a, R>,
    pub memo: MemoView<'a>,
    pub claims: Option<&'a Claims>,
    components: Components<'a>,
    pub ahead: Ahead<'a, R::Position>,
    misere: bool,
    style: Style,
    entered: usize,
    /// How many more positions of a scoring game are solved with whole windows.
    unpruned: usize,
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
        let (_, budget, claims) = shared;
        Self {
            stack: Stack::new(shared),
            sums: GrundySearch::new(shared, query),
            memo: MemoView::new(query.memos, query.question.kind),
            claims,
            components: Components::new(budget),
            ahead: Ahead::new(budget, claims.map(|claims| claims.history.clone())),
            misere: query.misere,
            style: Style::Eager,
            entered: 0,
            unpruned: UNPRUNED,
        }
    }

    #[inline(always)]
    fn is_eager(&self) -> bool {
        R::MAY_LOOP && self.style == Style::Eager
    }

    #[inline(always)]
    fn horizon(&self) -> Option<usize> {
        if let (true, Style::Near(depth)) = (R::MAY_LOOP, self.style) { Some(depth) } else { None }
    }

    #[inline(always)]
    fn prunes<V: Scored>(&self) -> bool {
        V::PRUNES && !self.stack.tracks_loops()
    }

    /// What the memo knows, as far as this search can use it.
    #[inline(always)]
    fn recall<V: Scored>(&mut self, position: &R::Position) -> Span {
        let is_usable = |span: &Span| match R::MAY_LOOP {
            true if span.is_cut => !self.stack.tracks_loops(),
            true => !(span.hasty && matches!(self.style, Style::Orderly(_))),
            false => true,
        };
        let known = self.memo.recall::<V, R>(self.stack.rules, position);
        known.filter(is_usable).unwrap_or(V::SCORES.unknown())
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
            self.recall::<V>(&reply).high < 0
        } else {
            !self.misere
                && matches!(rules.next(&reply, &mut rules.moves(&reply)?, meter)?, Step::End)
        })
    }

    #[inline(always)]
    fn new_tally(&self, window: Window, known: Span) -> Tally {
        let (number, window) = (self.stack.open.len(), window.within(known));
        let (span, known) = (Span::default(), (known.low, known.high));
        Tally { span, window, known, waiting: false, is_over: false, number, reach: number }
    }

    /// The window for the position after the next move.
    #[inline(always)]
    fn next_window<V: Scored>(&mut self, mark: Mark) -> Window {
        if !self.prunes::<V>() {
            return V::SCORES.whole_window();
        }
        let tally = &self.stack.top().tally;
        let window = tally.window.after_move(tally.span.low);
        if mark == Mark::PLAIN { window } else { V::SCORES.window_after(window, mark) }
    }

    /// A span that suffices for the window, unless the style is `Near`.
    #[inline(never)]
    pub fn search<V: Scored>(
        &mut self,
        root: &R::Position,
        window: Window,
        style: Style,
        meter: &mut Meter,
    ) -> Result<Span> {
        (self.style, self.entered) = (style, 0);
        let tracks_loops = self.horizon().is_none() && self.memo.is_tangled();
        let claims = self.claims.filter(|_| !R::MAY_LOOP || style == Style::Eager);
        let is_venture = R::MAY_LOOP && (self.claims.is_some() || style == Style::Eager);
        if !self.stack.is_empty() {
            self.sums.clear();
            self.components.clear();
        }
        self.stack.start(tracks_loops, claims, if is_venture { VENTURED_DEPTH } else { MAX_DEPTH });
        let window = if self.prunes::<V>() { window } else { V::SCORES.whole_window() };
        let known = self.recall::<V>(root);
        if known.suffices(window) {
            return Ok(known);
        }
        if tracks_loops && self.claims.is_some() {
            return Err(Stop::Tangled);
        }
        self.stack.enter(root.clone(), self.new_tally(window, known))?;
        loop {
            if self.read_move::<V>(meter)? {
                continue;
            }
            // A value that settles the parent is passed straight on.
            loop {
                let value = self.close::<V>(meter)?;
                let (rules, top) = (self.stack.rules, self.stack.top());
                let (mark, tally) = (rules.mark(&top.position), top.tally);
                self.stack.leave();
                if self.stack.is_empty() {
                    return Ok(value.expect("the root closes its own component"));
                }
                let parent = &mut self.stack.top().tally;
                parent.reach = parent.reach.min(tally.reach);
                let needs_more = match value {
                    Some(span) => self.fold::<V>(span, mark)?,
                    None => self.wait_for(tally.number, mark).map(|()| true)?,
                };
                if needs_more {
                    break;
                }
            }
        }
    }

    /// Counts a move from the end of the stack. False when that position needs no more.
    #[inline(always)]
    fn fold<V: Scored>(&mut self, child: Span, mark: Mark) -> Result<bool> {
        let child = if mark == Mark::PLAIN { child } else { V::SCORES.as_plain(child, mark)? };
        V::SCORES.require_room(child)?;
        let (prunes, horizon) = (self.prunes::<V>(), self.horizon());
        if prunes && child.low < child.high && !child.is_cut && horizon.is_none() {
            return Err(Stop::Tangled);
        }
        let is_defence = horizon.is_some() && self.stack.depth().is_multiple_of(2);
        let Tally { span, window, .. } = &mut self.stack.top().tally;
        V::fold(span, child);
        // To a search for a near win, any defence that may hold is enough.
        if prunes && (span.low >= window.beta || is_defence && span.high > window.alpha) {
            span.high = V::SCORES.top;
            return Ok(false);
        }
        Ok(!V::is_settled(span))
    }

    /// The value of a position whose first step is no move.
    #[inline(always)]
    fn at_end<V: Scored>(&self, step: &Step<R::Position>) -> Result<Span> {
        match *step {
            Step::Stated(result) => V::at_end(result, self.misere),
            Step::Payoff(score) if V::ADDS_SCORES => Score::checked(score).map(Span::exact),
            Step::Payoff(_) => Err(Stop::Overflow),
            Step::Beyond if self.prunes::<V>() && self.horizon().is_none() => Err(Stop::Tangled),
            Step::Beyond => Ok(Span::between(-V::SCORES.top, V::SCORES.top)),
            _ => V::at_end(Outcome::Loss, self.misere),
        }
    }

    /// Reads one move at the end of the stack. False when that position needs no more.
    #[inline(always)]
    fn read_move<V: Scored>(&mut self, meter: &mut Meter) -> Result<bool> {
        if !V::IS_SIGN {
            self.stack.expect_to_read_all()?;
        }
        if self.is_eager() {
            let depth = self.stack.depth();
            if self.stack.top().read == 0 && !self.look_ahead::<V>(meter)? {
                return Ok(false);
            }
            self.stack.shared_depth =
                if self.ahead.is_worth_sharing(depth) { depth + 1 } else { 0 };
            if let Some(child) = self.ahead.next(depth) {
                self.stack.top().read += 1;
                return self.try_move::<V>(child);
            }
        }
        match self.stack.next(meter)? {
            Step::Move(child) if self.is_refuted::<V>(&child, meter)? => {
                self.fold::<V>(Span::exact(V::SCORES.top), Mark::PLAIN)
            }
            Step::Move(child) => self.try_move::<V>(child),
            other => self.take_step::<V>(other, meter),
        }
    }

    /// Takes a step that is no plain move.
    #[inline(always)]
    fn take_step<V: Scored>(&mut self, step: Step<R::Position>, meter: &mut Meter) -> Result<bool> {
        let Tally { span, waiting, .. } = self.stack.top().tally;
        match step {
            Step::Split(_) if !V::IS_SIGN => return Err(Stop::TimedSum),
            Step::Split(parts) => {
                let sum = self.sums.solve_sum(parts, meter)?;
                return self.fold::<V>(sum.outcomes(), Mark::PLAIN);
            }
            Step::End if span.low != Span::default().low || waiting => {}
            _ => {
                let span = self.at_end::<V>(&step)?;
                let tally = &mut self.stack.top().tally;
                (tally.span, tally.is_over) = (span, true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn try_move<V: Scored>(&mut self, child: R::Position) -> Result<bool> {
        let mark = self.stack.rules.mark(&child);
        let (known, mut window) = (self.recall::<V>(&child), self.next_window::<V>(mark));
        if known.suffices(window) || self.horizon() == Some(self.stack.depth()) {
            return self.fold::<V>(known, mark);
        }
        let Stack { rules, open, .. } = &self.stack;
        let number = self.stack.tracks_loops().then(|| open.find(rules.key(&child).as_ref()));
        if let Some(number) = number.flatten() {
            if V::ADDS_SCORES {
                self.sums.culprit = Some(child);
                return Err(Stop::ScoreLoop);
            }
            return self.wait_for(number, mark).map(|()| true);
        }
        // Each line to a position may bring another window, so its second search is its last.
        if V::ADDS_SCORES && (self.unpruned > 0 || known != V::SCORES.unknown()) {
            window = V::SCORES.whole_window();
        }
        if R::MAY_LOOP {
            self.entered += 1;
            if matches!(self.style, Style::Plain(most) | Style::Orderly(most) if most == self.entered)
            {
                return Err(Stop::Outgrown);
            }
            if self.entered.is_multiple_of(LOOK_BACK) && self.is_overtaken::<V>() {
                return Err(Stop::Overtaken);
            }
        }
        self.stack.follow(child, self.new_tally(window, known)).map(|()| true)
    }

    /// Whether another thread has solved a position on the line, so that the rest is needless.
    #[cold]
    fn is_overtaken<V: Scored>(&mut self) -> bool {
        let is_solved = |frame: &Frame<R, Tally>| {
            let known = self.memo.recall::<V, R>(self.stack.rules, &frame.position);
            known.is_some_and(|known| known.suffices(frame.tally.window))
        };
        self.claims.is_some()
            && self.style == Style::Eager
            && self.stack.frames().iter().any(is_solved)
    }

    /// Reads the first moves of a new position, counts those whose values are at hand, and puts the
    /// others in order. False when the position needs no more.
    #[inline(never)]
    fn look_ahead<V: Scored>(&mut self, meter: &mut Meter) -> Result<bool> {
        let (rules, depth) = (self.stack.rules, self.stack.depth());
        let top = self.stack.top();
        let Some((mut children, most)) = self.ahead.open(depth, rules.digest(&top.position)) else {
            return Ok(true);
        };
        let last = rules.read_ahead(&top.position, &mut top.moves, (&mut children, most), meter)?;
        top.exhausted = matches!(last, Some(Step::End));
        self.ahead.cover(depth, children.len() * rules.heap_bytes(&top.position))?;
        let reading = children.len().div_ceil(R::MOVES_PER_STEP);
        meter.tick(1 + reading)?;
        for child in &children {
            self.memo.prefetch::<V>(rules.key(child).as_ref());
        }
        let mut needs_more = true;
        if self.ahead.peeks(depth, reading) {
            // The memo's slots arrive meanwhile.
            for (index, child) in children.iter().enumerate() {
                if let Some(step) = rules.ending(child, meter)? {
                    needs_more = self.fold::<V>(self.at_end::<V>(&step)?, rules.mark(child))?;
                    self.ahead.peeked(depth, index, !needs_more);
                    if !needs_more {
                        break;
                    }
                }
            }
        }
        for (index, child) in children.iter().enumerate() {
            if !needs_more {
                break;
            }
            if self.ahead.has_ended(depth, index) {
                continue;
            }
            let (known, mark) = (self.recall::<V>(child), rules.mark(child));
            if !known.suffices(self.next_window::<V>(mark)) {
                self.ahead.add(depth, index, rules.digest(child));
            } else if !self.fold::<V>(known, mark)? {
                self.ahead.settled_by_memo(depth, index);
                needs_more = false;
            }
        }
        self.ahead.keep(depth, children, reading.saturating_sub(R::MOVES_PER_STEP));
        match last {
            // The end of the moves is read again when the candidates are done.
            Some(Step::End) | None => Ok(needs_more),
            Some(step) => Ok(needs_more && self.take_step::<V>(step, meter)?),
        }
    }

    /// Notes a move from the end of the stack to the open position `number`.
    fn wait_for(&mut self, number: u32, mark: Mark) -> Result<()> {
        let tally = &mut self.stack.top().tally;
        tally.waiting = true;
        tally.span.loopy = true;
        tally.reach = tally.reach.min(number);
        self.components.add_move(tally.number, number, mark.again())
    }

    /// Stores what is known of the position that has just been read. `None` if its value must wait.
    #[inline(always)]
    fn close<V: Scored>(&mut self, meter: &mut Meter) -> Result<Option<Span>> {
        let (rules, prunes, depth) = (self.stack.rules, self.prunes::<V>(), self.stack.depth());
        let is_hasty = self.is_eager() || self.horizon().is_some();
        let Frame { tally, read, .. } = *self.stack.top();
        let mut span = tally.span;
        if self.is_eager() {
            let Window { alpha, beta } = tally.window;
            let was_good = match rules.mark(&self.stack.top().position).again() {
                true => span.low >= if prunes { beta } else { 1 },
                false => span.high <= if prunes { alpha } else { -1 },
            };
            self.ahead.close(depth, span.low >= beta || V::is_settled(&span), was_good);
        }
        if prunes {
            (span.low, span.high) = (span.low.max(tally.known.0), span.high.min(tally.known.1));
            span.is_cut = span.low < span.high;
        }
        if V::ADDS_SCORES {
            V::can_encode(span).then_some(()).ok_or(Stop::Overflow)?;
            self.unpruned = self.unpruned.saturating_sub(1);
        }
        span.hasty = R::MAY_LOOP && (span.hasty || is_hasty) && (span.low > 0 || span.high < 0);
        let is_final = !tally.waiting || V::is_settled(&span);
        // A position that its first move settles takes one more lookup to solve again, and leaving
        // these out more than halves the memo. Users' rules are slower to read, so only the
        // ends of their games are left out, and only where the search sees those before it descends.
        let is_obvious =
            if R::MAY_LOOP { is_hasty && tally.is_over && V::PRUNES } else { read == 1 };
        let is_news = !span.is_cut || (span.low, span.high) != tally.known;
        if is_final && is_news && !is_obvious {
            self.memo.remember::<V, R>(rules, &self.stack.top().position, span, meter.budget)?;
        }
        if !self.stack.tracks_loops() {
            return Ok(Some(span));
        }
        if !tally.waiting && tally.number + 1 == self.stack.open.len() {
            self.stack.open.pop();
            return Ok(Some(span));
        }
        self.components.add_position(tally.number, span)?;
        if tally.reach < tally.number {
            return Ok(is_final.then_some(span));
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
