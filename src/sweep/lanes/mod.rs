//! Rules with a few plain moves, solved a row at a time in vector lanes, in the narrowest cells.

mod fold;
mod segment;
mod terms;
mod unroll;

use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::{Cell, Dense, IMPOSSIBLE};
use crate::structure::{Closure, Ending, Families, Guard, Space, Term, is_feasible};
use crate::value::{Backup, Kind, WhoWins};
use fold::{AnyLoss, Best, Fold, Mex};
use segment::{Halt, Segment};
use terms::{Form, Terms};

/// Cells that are solved together: all their lanes stay in the fastest caches.
const SEGMENT: usize = 4096;

/// A guard whose linear terms cut out an interval of a row, and whose others make a mask.
struct Condition {
    linear: Vec<Form>,
    others: Vec<Form>,
}

/// A rule, ready for the rows of one space.
pub struct Rule {
    space: Space,
    terms: Terms,
    limits: Vec<Form>,
    ends: Vec<(Condition, Ending)>,
    /// Each with the cell that it leads to.
    moves: Vec<(Condition, Form)>,
}

impl Rule {
    /// The families must be whole, and their moves lead to earlier cells of the closure's space.
    /// Otherwise says why not.
    pub fn new(families: &Families, closure: &Closure, space: Space) -> Result<Self, &'static str> {
        let within = closure.guard();
        let plain = unroll::unroll(families, &within).ok_or("a loop makes too many moves")?;
        let mut terms = Terms::new(&space, &families.tables);
        let condition = |terms: &mut Terms, guard: &Guard| {
            let forms: Vec<_> = guard.iter().map(|term| terms.form(term)).collect::<Option<_>>()?;
            let (linear, others): (_, Vec<_>) = forms.into_iter().partition(Form::is_linear);
            others.iter().all(Form::fits_lanes).then_some(Condition { linear, others })
        };
        let cell = |to: &[Term]| {
            let parts = to.iter().zip(space.axes()).map(|(to, axis)| to * &axis.stride.into());
            parts.fold(Term::from(space.offset()), |sum, part| &sum + &part)
        };
        let mut read = || {
            let (mut ends, mut moves) = (Vec::new(), Vec::new());
            for end in &families.ends {
                let guard = end.guard.as_ref()?;
                if is_feasible(guard.iter().chain(&within)) {
                    ends.push((condition(&mut terms, guard)?, end.how));
                }
            }
            for each in &plain {
                moves.push((condition(&mut terms, &each.guard)?, terms.form(&cell(&each.to))?));
            }
            Some((condition(&mut terms, &closure.limits)?.linear, ends, moves))
        };
        let found = read().filter(|_| space.volume() < i32::MAX as usize);
        let (limits, ends, moves) = found.ok_or("its numbers are too large")?;
        Ok(Self { space, terms, limits, ends, moves })
    }

    pub fn moves(&self) -> usize {
        self.moves.len()
    }

    /// A rough time for each cell.
    pub fn nanos(&self) -> f64 {
        let row = self.space.axes()[self.space.inner_axis().0].size as f64;
        let moves = (self.moves.len() + self.ends.len() + 2) as f64;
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
                Ok(None) => return Ok(Some(table)),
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
        let ends = rule.ends.iter().map(|end| code(end.1)).collect();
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
