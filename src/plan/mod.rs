//! The one place that chooses a method for a question, and records why.
//!
//! The search can answer anything, so it is the yardstick: each other method declines, or states
//! its cost as the size of a search that would take as long. Where the size of the search is not
//! known beforehand, it is tried up to that cost. What a trial solves is kept either way.

mod layout;
mod methods;
#[cfg(test)]
mod tests;
mod window;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::budget::{Budget, Meter};
use crate::rules::Outcome;
use crate::search::MAX_DEPTH;
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Dense, Grid, Query};
use crate::structure::{Bounds, Families, RankedRules, Shape, Stride};
use crate::sweep::dense::Solvers;
use crate::value::{Backup, Grundy, Kind};
use methods::METHODS;

/// A search of fewer steps than this is quicker than analysing a rule.
const SMALL: usize = 20_000;
const SEARCH: &str = "search";

/// Rules, with a question put to them: their search, and what else is known of their structure.
pub trait Source {
    /// Writes every answer.
    fn search(&self, buffer: Buffer, meter: &mut Meter) -> Result<()>;

    /// A box that most positions of the search will lie in, for rules that cannot be swept.
    fn window(&self) -> Option<&Bounds> {
        None
    }

    fn stride(&self) -> Option<Stride> {
        None
    }

    fn ranked(&self, _position: &[i64]) -> Option<Box<dyn RankedRules>> {
        None
    }

    fn native(&self) -> Option<&dyn NativeRules> {
        None
    }
}

/// What compiled rules offer besides.
pub trait NativeRules {
    /// The rule's moves, for the positions in a region.
    fn families(&self, region: &Bounds) -> Families;
    /// Whether some move leaves a sum.
    fn splits(&self) -> bool;
    /// Forgets the line of play at which the search was cut short, and gives its length.
    fn take_depth(&self) -> usize;
    /// Stops if the position has more moves than a search may read.
    fn check_move_count(&self, position: &[i64], meter: &mut Meter) -> Result<()>;
    /// Adds the positions that the moves lead to, until the meter stops it.
    fn targets(&self, from: &[i64], found: &mut Vec<Vec<i64>>, meter: &mut Meter) -> Result<()>;
    /// The moves as vectors, if within `steps` they are proved to be the same all over the box.
    fn vectors(
        &self,
        bounds: &Bounds,
        steps: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Vec<usize>>>>;
    /// Generates the code that fills this table.
    fn solvers<'a>(&'a self, table: Arc<Dense>, budget: &'a Budget) -> Result<Box<Solvers<'a>>>;
}

pub type Words = Cow<'static, str>;

#[derive(Default)]
pub struct Route {
    /// The only method that may run.
    pub forced: Option<String>,
    /// For each method considered: its name, whether it ran, and what it did or why not.
    pub entries: Vec<(&'static str, bool, Words)>,
}

/// The size of a search.
#[derive(Clone, Copy)]
enum Cost {
    Steps(usize),
    Positions(usize),
    /// The method's own cost and the search's, where the structure of the game tells both.
    Known {
        own: usize,
        search: usize,
    },
}

/// Does the work, and notes it in the route. False if it turns out not to apply after all.
type Run = Box<dyn FnOnce(&mut Request, &mut Meter) -> Result<bool>>;

enum Offer {
    Declines(&'static str),
    Costs(Cost, Run),
}

trait Method {
    fn name(&self) -> &'static str;

    /// Whether making an offer means analysing a compiled rule.
    fn analyses(&self) -> bool {
        false
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer>;
}

struct Request<'a> {
    source: &'a dyn Source,
    query: Query<'a>,
    /// The positions and their box, if they are rows of machine words.
    asked: Option<(&'a Grid<'a>, Bounds)>,
    buffer: Buffer<'a>,
    route: &'a mut Route,
    shape: OnceCell<Rc<Shape>>,
}

/// Fills the buffer by the first method that costs less than the search, or else by the search.
pub fn solve(
    source: &dyn Source,
    query: Query,
    grid: Option<&Grid>,
    mut buffer: Buffer,
    route: &mut Route,
    meter: &mut Meter,
) -> Result<()> {
    let (forced, asked) = (route.forced.clone(), grid.map(|grid| (grid, grid.bounds())));
    let request = &mut Request {
        source,
        query,
        asked,
        buffer: buffer.reborrow(),
        route,
        shape: OnceCell::new(),
    };
    let is_free = forced.is_none();
    let mut may_be_small = is_free && source.native().is_some() && request.table_kind().is_some();
    for method in
        METHODS.iter().filter(|method| is_free || forced.as_deref() == Some(method.name()))
    {
        if method.analyses() && std::mem::take(&mut may_be_small) && request.is_small(meter)? {
            return request.searched_instead_of(*method);
        }
        let (cost, run) = match method.offer(request, meter)? {
            Offer::Costs(cost, run) => (cost, run),
            Offer::Declines(why) => {
                request.note(method.name(), false, why);
                continue;
            }
        };
        if is_free && matches!(cost, Cost::Known { own, search } if search <= own) {
            request.note(method.name(), false, "a search costs less");
        } else if is_free && request.search_within(cost, meter)? {
            return request.searched_instead_of(*method);
        } else if run(request, meter)? {
            return Ok(());
        }
    }
    let why = request.route.entries.last().map_or("there is no such method", |entry| &entry.2);
    Err(Stop::Declined(why.into()))
}

impl Request<'_> {
    fn note(&mut self, method: &'static str, ran: bool, words: impl Into<Words>) {
        self.route.entries.push((method, ran, words.into()));
    }

    fn searched_instead_of(&mut self, method: &dyn Method) -> Result<()> {
        self.note(method.name(), false, "a short search had the answer first");
        self.note(SEARCH, true, methods::SEARCHED);
        Ok(())
    }

    /// The families of a compiled rule, and the box and order that they give this question.
    fn shape(&self) -> Option<Rc<Shape>> {
        let (rules, (_, asked)) = (self.source.native()?, self.asked.as_ref()?);
        let read = || Rc::new(Shape::new(asked, |region| rules.families(region)));
        Some(self.shape.get_or_init(read).clone())
    }

    /// What a table would hold. Who wins a game that splits follows from its Grundy values.
    fn table_kind(&self) -> Option<&'static Kind> {
        let Query { question, misere, .. } = self.query;
        let kind = match self.source.native().is_some_and(NativeRules::splits) {
            true if question.is_about_outcome() => const { &Kind::of::<Grundy>() },
            true if question.kind.backup != Backup::Mex => return None,
            _ => question.kind,
        };
        (kind.code_at_end)(Outcome::Loss, misere).map(|_| kind)
    }

    /// Whether a short search answers. Failing that, it refuses a hopeless position at once.
    fn is_small(&mut self, meter: &mut Meter) -> Result<bool> {
        if self.try_search(SMALL, meter)?.is_none() {
            return Ok(true);
        }
        if let (Some(rules), Some((grid, bounds))) = (self.source.native(), &self.asked)
            && self.query.question.kind.backup == Backup::Mex
            && grid.cells() == 1
        {
            rules.check_move_count(&Vec::from_iter(bounds.iter().map(|axis| axis.0)), meter)?;
        }
        Ok(false)
    }

    /// Searches for this many steps. Gives the depth at which it was cut short, if it was.
    fn try_search(&mut self, steps: usize, meter: &mut Meter) -> Result<Option<usize>> {
        if self.buffer.cells().len() >= steps {
            return Ok(Some(0));
        }
        match meter.try_for(steps, |meter| self.source.search(self.buffer.reborrow(), meter)) {
            Ok(Some(())) => Ok(None),
            Ok(None) | Err(Stop::Depth) => {
                Ok(Some(self.source.native().map_or(0, NativeRules::take_depth)))
            }
            Err(stop) => Err(stop),
        }
    }

    /// Whether a trial of the search finishes within the cost.
    fn search_within(&mut self, cost: Cost, meter: &mut Meter) -> Result<bool> {
        let enough = match cost {
            Cost::Known { .. } => return Ok(false),
            Cost::Steps(steps) => {
                return Ok(steps > SMALL && self.try_search(steps, meter)?.is_none());
            }
            Cost::Positions(count) => count,
        };
        let (bytes_before, mut steps) = (self.query.memos.bytes(), SMALL);
        let mut met = self.buffer.cells().len();
        while met < enough {
            steps = steps.saturating_mul(4);
            let Some(depth) = self.try_search(steps, meter)? else { return Ok(true) };
            if depth >= MAX_DEPTH {
                break;
            }
            met = met.max(depth + self.query.memos.bytes().saturating_sub(bytes_before) / 16);
        }
        Ok(false)
    }

    /// Answers from a table that covers the question. False if it lacks some cell.
    fn copy(&mut self, table: &Dense, meter: &mut Meter) -> Result<bool> {
        let (grid, _) = self.asked.as_ref().expect("a table was offered for the grid");
        self.query.copy(table, grid, self.buffer.reborrow(), meter)
    }
}
