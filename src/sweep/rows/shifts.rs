//! Families whose moves slide one lane of cells onto another, so that 64 of them are read at once.
//!
//! A lane is a row, or on two axes a column. All but the coordinate along it may enter in any way.

use smallvec::SmallVec;

use super::bits::{Span, mask, moved, overlap};
use super::frame::{Frame, Linear, coordinate, give_up, narrow, too_large, value};
use crate::budget::Meter;
use crate::stop::Result;
use crate::structure::{Atom, Counter, Family, Guard, Point, Recurrence, Term};

/// Moves from the cells `sources` of a lane to the cells `targets` of another, that lie `first`,
/// `first + step`, … cells further back.
#[derive(Clone)]
pub struct Shift {
    pub first: i64,
    pub step: i64,
    pub sources: Span,
    pub targets: Span,
    last: i64,
}

impl Shift {
    /// It keeps the offsets from `least` on that have a move. `None` if none has.
    pub fn from(mut self, least: i64) -> Option<Self> {
        let least = least.max(self.sources.start - self.targets.end + 1);
        if least > self.first {
            self.first += (least - self.first + self.step - 1) / self.step * self.step;
        }
        self.last = self.last.min(self.sources.end - 1 - self.targets.start);
        (self.first <= self.last && !self.sources.is_empty() && !self.targets.is_empty())
            .then_some(self)
    }

    pub fn one_move(source: i64, target: i64) -> Self {
        let (first, sources) = (source - target, source..source + 1);
        Self { first, step: 1, last: first, sources, targets: target..target + 1 }
    }

    /// The moves to just one of its targets, for a lane in which that cell has another number.
    pub fn with_target(&self, target: i64, number: i64) -> Self {
        let (first, last) = (self.first + target - number, self.last + target - number);
        Self { first, last, targets: number..number + 1, ..self.clone() }
    }

    #[inline(always)]
    pub fn offsets(&self) -> impl Iterator<Item = i64> + use<> {
        let (step, last) = (self.step, self.last);
        std::iter::successors(Some(self.first), move |offset| Some(offset + step))
            .take_while(move |&offset| offset <= last)
    }

    /// The cells that have a move by this offset.
    #[inline(always)]
    pub fn sources_by(&self, offset: i64) -> Span {
        overlap(&self.sources, &moved(&self.targets, offset))
    }

    /// Visits the cells that win by moving to the losses among 64 cells, as a first cell and bits.
    #[inline(always)]
    pub fn each_win(&self, first: i64, lost: u64, mut visit: impl FnMut(i64, u64)) {
        let lost = lost & mask(&self.targets, first);
        let (mut start, end) = (first + self.first, self.sources.end.min(first + self.last + 1));
        while lost != 0 && start < end {
            match lost & mask(&self.sources, start) {
                0 => {}
                won if start < 0 => visit(0, won >> -start),
                won => visit(start, won),
            }
            start += self.step;
        }
    }
}

/// A loop whose turns are made one by one.
struct Unrolled {
    counter: Counter,
    goes_on: Vec<Linear>,
}

/// A family, as the shifts of any one lane.
pub struct Slide {
    /// The axis along which its targets lie.
    pub onto: usize,
    /// It leaves the other coordinates as they are.
    pub stays: bool,
    /// The terms of the guard that no turn changes.
    gate: Linear,
    unrolled: Vec<Unrolled>,
    /// The innermost loop may need no unrolling. Each other term is a constant, a slope by the cell
    /// and a slope by that loop's turn.
    guard: Vec<[Term; 3]>,
    has_run: bool,
    /// The number of the targets' lane, and how far back they lie: at first, and more each turn.
    lane: Term,
    pub offset: [Term; 2],
    size: i64,
    most_turns: i64,
}

/// Takes the number of the targets' lane. It may be any number, where the guard means nothing.
type Visit<'a> = dyn FnMut(i64, Shift, &mut Meter) -> Result<()> + 'a;

impl Slide {
    /// For lanes along `axis`.
    pub fn new(family: &Family, frame: &Frame, axis: usize) -> Option<Self> {
        let (cell, to) = (&Atom::Coordinate(axis), &family.parts[0]);
        let is_moved = |term: &Term| term.mentions(&|atom| atom == cell);
        let onto = to.iter().position(is_moved)?;
        let lane = match frame.inner() {
            inner if onto == inner => frame.row_of(to),
            1 => to[1].clone(),
            _ => return None,
        };
        let offset = &coordinate(axis) - &to[onto];
        (!is_moved(&offset) && !to[onto + 1..].iter().any(is_moved)).then_some(())?;
        let (varying, gate): (Guard, Guard) = family.guard.iter().cloned().partition(Term::varies);
        let by = |turn: &Atom| {
            let split = |term: &Term| {
                let (slope, rest) = term.linear_in(cell)?;
                let (by_turn, rest) = rest.linear_in(turn)?;
                (!slope.mentions(&|atom| atom == turn)).then_some([rest, slope, by_turn])
            };
            let (step, first) = offset.linear_in(turn)?;
            (!lane.mentions(&|atom| atom == turn)).then_some(())?;
            Some((varying.iter().map(split).collect::<Option<Vec<_>>>()?, [first, step]))
        };
        let run = family.counters.last().filter(|last| last.is_implied && last.carried.is_empty());
        let run = run.and_then(|last| by(&Atom::Turn(last.number)));
        let has_run = run.is_some();
        let (guard, offset) = run.or_else(|| by(&Atom::Turn(usize::MAX)))?;
        let unrolled = |counter: &Counter| {
            let is_fixed = |each: &Recurrence| !is_moved(&each.first) && !is_moved(&each.next);
            let is_span = counter.is_implied || counter.goes_on.len() <= 1;
            (is_span && counter.carried.iter().all(is_fixed)).then_some(())?;
            let goes_on = counter.goes_on.iter().map(|guard| Linear::new(guard, cell));
            Some(Unrolled { counter: counter.clone(), goes_on: goes_on.collect::<Option<_>>()? })
        };
        let outer = &family.counters[..family.counters.len() - usize::from(has_run)];
        Some(Self {
            onto,
            stays: (0..to.len()).all(|other| other == axis || to[other] == coordinate(other)),
            gate: Linear::new(&gate, cell)?,
            unrolled: outer.iter().map(unrolled).collect::<Option<_>>()?,
            guard,
            has_run,
            lane,
            offset,
            size: frame.sizes[onto],
            most_turns: 4 * frame.sizes.iter().sum::<i64>() + (1 << 16),
        })
    }

    pub fn is_unrolled(&self) -> bool {
        !self.unrolled.is_empty()
    }

    /// The shifts from a span of the lane through the point.
    pub fn each(
        &self,
        point: &mut Point,
        span: Span,
        visit: &mut Visit,
        meter: &mut Meter,
    ) -> Result<()> {
        let span = self.gate.holds(point, span)?;
        if span.is_empty() { Ok(()) } else { self.unroll(0, point, span, visit, meter) }
    }

    /// `span` holds the cells at which the loops come this far.
    fn unroll(
        &self,
        depth: usize,
        point: &mut Point,
        mut span: Span,
        visit: &mut Visit,
        meter: &mut Meter,
    ) -> Result<()> {
        let Some(Unrolled { counter, goes_on }) = self.unrolled.get(depth) else {
            return self.run(point, span, visit, meter);
        };
        let outer = point.others.len();
        for turn in 0..self.most_turns {
            let mut carried = SmallVec::<[_; 2]>::new();
            for each in &counter.carried {
                let term = if turn == 0 { &each.first } else { &each.next };
                carried.push((each.atom.clone(), value(point, term)?));
            }
            point.others.truncate(outer);
            point.others.extend(carried.into_iter().chain([(Atom::Turn(counter.number), turn)]));
            self.unroll(depth + 1, point, span.clone(), visit, meter)?;
            let mut hull = span.end..span.start;
            for case in goes_on {
                let part = case.holds(point, span.clone())?;
                if !part.is_empty() {
                    hull = hull.start.min(part.start)..hull.end.max(part.end);
                }
            }
            span = hull;
            if span.is_empty() {
                point.others.truncate(outer);
                return Ok(());
            }
        }
        Err(give_up("a loop of the rule makes far more turns than the table is long"))
    }

    /// All turns of the innermost loop are one shift, unless a term ties them to the cells.
    fn run(&self, point: &Point, span: Span, visit: &mut Visit, meter: &mut Meter) -> Result<()> {
        meter.tick(1)?;
        let (first, step) = (value(point, &self.offset[0])?, value(point, &self.offset[1])?);
        let (mut sources, mut targets) = (span, 0..self.size);
        let mut turns = 0..if self.has_run { 1 << 60 } else { 1 };
        let mut ties = SmallVec::<[[i64; 3]; 2]>::new();
        for term in &self.guard {
            let [rest, slope, by_turn] = term.each_ref().map(|term| value(point, term));
            match (rest?, slope?, by_turn?) {
                (rest, slope, 0) => narrow(&mut sources, slope, rest),
                (rest, 0, by_turn) => narrow(&mut turns, by_turn, rest),
                (rest, slope @ -4..=4, by_turn) if by_turn == -slope * step => {
                    narrow(&mut targets, slope, rest + slope * first);
                }
                (rest, slope, by_turn) => ties.push([rest, slope, by_turn]),
            }
        }
        if sources.is_empty() || targets.is_empty() {
            return Ok(());
        }
        narrow(&mut turns, step, first - (sources.start - targets.end + 1));
        narrow(&mut turns, -step, sources.end - 1 - targets.start - first);
        if turns.is_empty() {
            return Ok(());
        }
        let (lane, offset) = (value(point, &self.lane)?, |turn: i64| first + step * turn);
        let mut shift = |from: i64, to: i64, sources, meter: &mut Meter| {
            let (first, last) = (offset(from).min(offset(to)), offset(from).max(offset(to)));
            let step = step.abs().max(1);
            visit(lane, Shift { first, step, last, sources, targets: targets.clone() }, meter)
        };
        if ties.is_empty() {
            return shift(turns.start, turns.end - 1, sources, meter);
        } else if turns.end - turns.start > self.most_turns {
            return Err(give_up("a loop of the rule repeats one move"));
        }
        for turn in turns {
            meter.tick(1)?;
            let mut sources = sources.clone();
            for &[rest, slope, by_turn] in &ties {
                let rest = i128::from(rest) + i128::from(by_turn) * i128::from(turn);
                let rest = i64::try_from(rest).ok().filter(|rest| rest.unsigned_abs() < 1 << 62);
                narrow(&mut sources, slope, rest.ok_or_else(too_large)?);
            }
            if !sources.is_empty() {
                shift(turn, turn, sources, meter)?;
            }
        }
        Ok(())
    }
}
