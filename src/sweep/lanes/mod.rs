//! Rules with a few plain moves, solved a row at a time in vector lanes, in the narrowest cells.

mod fold;
mod layout;
mod segment;
mod terms;
mod unroll;

use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::{Cell, Dense, IMPOSSIBLE};
use crate::structure::{Bounds, Ending, Guard, Shape, Space, Term, is_feasible, volume};
use crate::value::{Backup, Kind, WhoWins};
use fold::{AnyLoss, Best, Fold, Mex};
use layout::{SHORT, Shear, at, coordinate};
use segment::{Halt, Segment};
use terms::{Form, Terms};

/// Cells that are solved together: all their lanes stay in the fastest caches.
const SEGMENT: usize = 4096;

/// A guard whose linear terms cut out an interval of a row, and whose others make a mask.
struct Condition {
    linear: Vec<Form>,
    others: Vec<Form>,
}

/// Where each end of play applies, by its number. The first that does counts.
type Ends = Vec<(Condition, usize)>;

/// A rule, ready for the rows of one space.
pub struct Rule {
    space: Space,
    shear: Option<Shear>,
    terms: Terms,
    limits: Vec<Form>,
    endings: Vec<Ending>,
    ends: Ends,
    /// Each with the cell that it leads to.
    moves: Vec<(Condition, Form)>,
    /// The moves that leave the table, and how play ends there.
    exits: Vec<(Condition, Ends)>,
}

impl Rule {
    /// The families must be whole. Says why, if they do not suit, or need more than `room` cells.
    pub fn new(shape: &Shape, asked: &Bounds, room: usize) -> Result<Self, &'static str> {
        const NO_ORDER: &str = "no order of rows puts every move first";
        let (families, may_shear) = (&shape.families, (2..=4).contains(&asked.len()));
        let whole = shape.closure.as_ref().filter(|_| may_shear || shape.order.is_some());
        let whole = whole.ok_or(NO_ORDER)?;
        let plain =
            unroll::unroll(families, &whole.guard()).ok_or("a loop makes too many moves")?;
        let closure = layout::trimmed(whole, asked, &plain);
        let is_long = |axis: usize| closure.bounds[axis].1 - closure.bounds[axis].0 >= SHORT;
        let wants_shear = shape.order.as_ref().is_none_or(|order| {
            !is_long(order[order.len() - 1].0) && order.iter().filter(|o| is_long(o.0)).count() > 1
        });
        let shear = (may_shear && wants_shear).then(|| Shear::find(&closure, asked, &plain));
        let (shear, within) = (shear.flatten(), closure.guard());
        let (bounds, order) = match &shear {
            Some(shear) => shear.frame(&closure),
            None => (closure.bounds.clone(), shape.order.clone().ok_or(NO_ORDER)?),
        };
        volume(&bounds)
            .filter(|&cells| cells <= room)
            .ok_or("its table would not fit in memory")?;
        let space = Space::new(&bounds, &order, 1);
        let mut terms = Terms::new(&space, &families.tables);
        let old = shear.as_ref().map(Shear::inverse);
        let form = |terms: &mut Terms, term: &Term| match &old {
            Some(old) => terms.form(&at(term, old)),
            None => terms.form(term),
        };
        let condition = |terms: &mut Terms, guard: &Guard| {
            let forms: Vec<_> =
                guard.iter().map(|term| form(terms, term)).collect::<Option<_>>()?;
            let (linear, others): (_, Vec<_>) = forms.into_iter().partition(Form::is_linear);
            others.iter().all(Form::fits_lanes).then_some(Condition { linear, others })
        };
        let cell = |to: &[Term]| {
            let to = shear.as_ref().map_or_else(|| to.to_vec(), |shear| shear.apply(to));
            let parts = to.iter().zip(space.axes()).map(|(to, axis)| to * &axis.stride.into());
            parts.fold(Term::from(space.offset()), |sum, part| &sum + &part)
        };
        let may_hold = |guard: &Guard| is_feasible(guard.iter().chain(&within));
        let ends_at = |terms: &mut Terms, position: &[Term], given: &[Term]| {
            let mut ends = Ends::new();
            for (number, end) in families.ends.iter().enumerate() {
                let there = end.guard.as_ref()?.iter().map(|term| at(term, position));
                let guard: Guard = there.chain(given.iter().cloned()).collect();
                if may_hold(&guard) {
                    ends.push((condition(terms, &guard)?, number));
                }
            }
            Some(ends)
        };
        let mut read = || {
            let ends = ends_at(&mut terms, &Vec::from_iter((0..asked.len()).map(coordinate)), &[])?;
            let (mut moves, mut exits) = (Vec::new(), Vec::new());
            for each in &plain {
                let mut guard = each.guard.clone();
                let sides = closure.bounds.iter().zip(&whole.bounds).zip(&each.to);
                let sides = sides.flat_map(|((&(low, high), outer), to)| {
                    let above = (low > outer.0).then(|| to - &low.into());
                    above.into_iter().chain((high < outer.1).then(|| &Term::from(high) - to))
                });
                for inside in sides {
                    let leaves: Guard = guard.iter().cloned().chain([inside.opposite()]).collect();
                    if may_hold(&leaves) {
                        let ends = ends_at(&mut terms, &each.to, &leaves)?;
                        exits.push((condition(&mut terms, &leaves)?, ends));
                        guard.push(inside);
                    }
                }
                moves.push((condition(&mut terms, &guard)?, form(&mut terms, &cell(&each.to))?));
            }
            let limits = if shear.is_some() { &within } else { &closure.limits };
            Some((condition(&mut terms, limits)?.linear, ends, moves, exits))
        };
        let found = read().filter(|_| space.volume() < i32::MAX as usize);
        let (limits, ends, moves, exits) = found.ok_or("its numbers are too large")?;
        let endings = families.ends.iter().map(|end| end.how).collect();
        Ok(Self { space, shear, terms, limits, endings, ends, moves, exits })
    }

    pub fn cells(&self) -> usize {
        self.space.volume()
    }

    pub fn moves(&self) -> usize {
        self.moves.len()
    }

    /// A rough time for each cell.
    pub fn nanos(&self) -> f64 {
        let row = self.space.axes()[self.space.inner_axis().0].size as f64;
        let moves = (self.moves.len() + self.ends.len() + self.exits.len() + 2) as f64;
        moves * (0.08 + 25.0 / row) + 0.15 * self.terms.passes() as f64
    }

    /// `None` if play can end in a way that no cell can hold, or a value fits in none.
    pub fn sweep(
        mut self,
        kind: &'static Kind,
        misere: bool,
        meter: &mut Meter,
    ) -> Result<Option<Dense>> {
        let (mut table, mut solved) =
            (Dense::narrow(self.space.clone(), kind, 1, meter.budget)?, 0);
        loop {
            let bytes = table.width().expect("it has cells").bytes;
            let pass = Pass { rule: &mut self, table: &mut table, solved: &mut solved, misere };
            let halt = match (kind.backup, bytes) {
                _ if kind.is::<WhoWins>() => pass.run(AnyLoss, meter),
                (Backup::Mex, 1) => pass.run(Mex::<i8>::default(), meter),
                (Backup::Mex, 2) => pass.run(Mex::<i16>::default(), meter),
                (Backup::Mex, _) => pass.run(Mex::<i32>::default(), meter),
                (Backup::Negamax(scores), 1) => pass.run(Best::<i8>::new(scores), meter),
                (Backup::Negamax(scores), 2) => pass.run(Best::<i16>::new(scores), meter),
                (Backup::Negamax(scores), _) => pass.run(Best::<i32>::new(scores), meter),
            };
            let wider = match halt {
                Ok(None) => {
                    let Some(shear) = &self.shear else { return Ok(Some(table)) };
                    let upright = shear.undo(&mut table, meter);
                    meter.budget.refund(table.bytes());
                    return upright.map(Some);
                }
                Ok(Some(Halt::Outgrown)) => table.widened(solved, meter),
                halted => halted.map(|_| None),
            };
            meter.budget.refund(table.bytes());
            let Some(wider) = wider? else { return Ok(None) };
            table = wider;
        }
    }
}

/// The part of a sweep that cells of one width last for.
struct Pass<'a> {
    rule: &'a mut Rule,
    table: &'a mut Dense,
    solved: &'a mut usize,
    misere: bool,
}

impl Pass<'_> {
    fn run<F: Fold>(self, fold: F, meter: &mut Meter) -> Result<Option<Halt>> {
        let Self { rule, table, solved, misere } = self;
        let (kind, width) = (table.kind, table.width().expect("it has cells"));
        let code = |how| {
            let code = match how {
                Ending::Stated(result) => (kind.code_at_end)(result, misere)?,
                Ending::Impossible => IMPOSSIBLE,
                _ => return None,
            };
            width.cell(code).map(F::Cell::cut)
        };
        let no_move = code(Ending::Stated(Outcome::Loss)).expect("the kind has a table");
        let ends = rule.endings.iter().map(|&how| code(how)).collect();
        let (mut segment, space) = (Segment::new(fold, rule, ends, no_move), rule.space.clone());
        let (cells, bounds) = (table.cells_mut(), space.bounds());
        let ((rows, length), (inner, direction)) = (space.rows(&bounds), space.inner_axis());
        for mut position in rows.skip(*solved / length) {
            let mut done = *solved % length;
            position[inner] += direction * done as i64;
            while done < length {
                let count = SEGMENT.min(length - done);
                rule.terms.go_to(&position, count);
                if let Err(halt) = segment.solve(rule, cells, *solved) {
                    return Ok(Some(halt));
                }
                position[inner] += direction * count as i64;
                (done, *solved) = (done + count, *solved + count);
                meter.budget.share_done(count, space.volume());
                meter.tick(1 + count / 32)?;
            }
        }
        Ok(None)
    }
}
