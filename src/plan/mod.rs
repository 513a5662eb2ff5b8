//! The one place that chooses a method for a question, and records why.
//!
//! Each method declines, or estimates its time, and the cheapest runs. The search can answer
//! anything, but its time is seldom known, so it is first tried for half of that estimate. What it
//! solves is kept either way. See `choice.rs`.

mod choice;
mod kept;
mod lanes;
mod layout;
mod methods;
mod offsets;
mod retrograde;
mod rows;
mod splits;
mod survey;
mod sweep;
mod window;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::budget::{Budget, Meter};
use crate::rules::Outcome;
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Dense, Grid, Query};
use crate::structure::{Bounds, Families, Interval, RankedRules, Shape, Space};
use crate::sweep::beside::Beside;
use crate::sweep::dense::Solvers;
use crate::sweep::retrograde::Successors;
use crate::value::{Backup, Grundy, Kind, Score};
use methods::METHODS;
pub use rows::losing;

const SEARCH: &str = "search";
pub const NO_MARKS: &str = "it takes neither scores nor extra turns";

/// Rules, with a question put to them: their search, and what else is known of their structure.
pub trait Source {
    /// Writes every answer.
    fn search(&self, buffer: Buffer, meter: &mut Meter) -> Result<()>;

    /// A box that most positions of the search will lie in, for rules that cannot be swept.
    fn window(&self) -> Option<&Bounds> {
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
    /// Whether the rule has a score or an extra turn anywhere. Its families leave those out.
    fn is_marked(&self) -> bool;
    /// Generates the code that lists moves as cells of this box, if no move leaves a sum.
    fn successors(&self, space: &Space) -> Result<Box<dyn Successors>>;
    /// Forgets the line of play at which the search was cut short.
    fn forget_line(&self);
    /// Stops if the position has more moves than a search may read.
    fn check_move_count(&self, position: &[i64], meter: &mut Meter) -> Result<()>;
    /// Adds the positions that the moves lead to, until the meter stops it.
    fn targets(&self, from: &[i64], found: &mut Vec<Vec<i64>>, meter: &mut Meter) -> Result<()>;
    /// What the rule does in a box besides these yields.
    fn beside(&self, bounds: &Bounds, yields: &[usize]) -> Box<dyn Beside>;
    /// Generates the code that fills this table. The families are those of its box.
    fn solvers<'a>(
        &'a self,
        table: Arc<Dense>,
        moves: (&Families, &[Interval]),
        budget: &'a Budget,
    ) -> Result<Box<Solvers<'a>>>;
}

pub type Words = Cow<'static, str>;

#[derive(Default)]
pub struct Route {
    /// The only method that may run.
    pub forced: Option<String>,
    /// For each method considered: its name, whether it ran, and what it did or why not.
    pub entries: Vec<(&'static str, bool, Words)>,
    /// The numbers of the yields whose moves a sweep had to read one by one, in long loops.
    pub slow_yields: Vec<usize>,
}

/// An estimate. One that proves far too low is revised while the method runs, the more exactly if
/// it reports its progress to [`Budget::share_done`].
#[derive(Clone, Copy)]
struct Cost {
    /// The positions that the method solves.
    cells: usize,
    nanos: usize,
    /// The nanoseconds of the search, where the structure of the game tells them.
    search: Option<usize>,
}

impl Cost {
    /// For scale: a cell of a bit row takes 0.1 ns, a move in a kernel 1, and one in a search 50.
    fn of(cells: usize, nanos_per_cell: f64) -> Self {
        Self { cells, nanos: (cells as f64 * nanos_per_cell) as usize, search: None }
    }

    /// Against a search that is known to take this many steps.
    fn against(self, steps: usize) -> Self {
        Self { search: Some(steps.saturating_mul(choice::STEP_NANOS)), ..self }
    }
}

/// Does the work, and notes it in the route. False if it turns out not to apply after all.
type Run = Box<dyn FnOnce(&mut Request, &mut Meter) -> Result<bool>>;

enum Offer {
    /// It is not for this kind of rule or question, so `explain()` leaves it out.
    Unsuited(&'static str),
    /// It might have applied. Users read the reason after the method's title.
    Declines(&'static str),
    Costs(Cost, Run),
}

trait Method {
    fn name(&self) -> &'static str;

    /// What it does, in a few plain words, such as "reading an earlier table".
    fn title(&self) -> &'static str;

    /// Whether it reads the rule's moves, to make and keep a table of any box that it is given.
    fn analyses(&self) -> bool {
        false
    }

    /// Whether the general sweep, whose estimate does not count moves, is slower wherever this offers.
    fn beats_cell_by_cell(&self) -> bool {
        false
    }

    /// Whether it takes scores and extra turns. If not, it is never asked about a rule with them.
    fn takes_marks(&self) -> bool {
        false
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer>;
}

struct Request<'a> {
    source: &'a dyn Source,
    query: Query<'a>,
    /// The positions, if they are rows of machine words, and the box to solve. That is larger than
    /// the grid's own when the kept table is to grow.
    asked: Option<(&'a Grid<'a>, Bounds)>,
    buffer: Buffer<'a>,
    route: &'a mut Route,
    shape: OnceCell<Rc<Shape>>,
    /// A search has been given up for holding too many open positions, as it does among loops.
    is_strained: bool,
}

/// For each name that a route may hold, what users read.
pub fn titles() -> Vec<(&'static str, &'static str)> {
    METHODS.iter().map(|method| (method.name(), method.title())).chain([choice::TABLE]).collect()
}

/// Fills the buffer by the cheapest method, or by the one that is forced.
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
        is_strained: false,
    };
    let Some(forced) = forced else { return choice::choose(request, meter) };
    for method in METHODS.iter().filter(|method| method.name() == forced) {
        match request.offer_of(*method, meter)? {
            Offer::Unsuited(why) | Offer::Declines(why) => request.note(method.name(), false, why),
            Offer::Costs(_, run) => {
                if run(request, meter)? {
                    return Ok(());
                }
            }
        }
    }
    let why = request.route.entries.last().map_or("there is no such method", |entry| &entry.2);
    Err(Stop::Declined(why.into()))
}

impl Request<'_> {
    fn note(&mut self, method: &'static str, ran: bool, words: impl Into<Words>) {
        self.route.entries.push((method, ran, words.into()));
    }

    fn is_marked(&self) -> bool {
        self.query.question.kind.is::<Score>()
            || self.source.native().is_some_and(NativeRules::is_marked)
    }

    fn offer_of(&self, method: &dyn Method, meter: &mut Meter) -> Result<Offer> {
        match self.is_marked() && !method.takes_marks() {
            true => Ok(Offer::Unsuited(NO_MARKS)),
            false => method.offer(self, meter),
        }
    }

    /// The same question, to be answered by solving this box.
    fn within(&mut self, bounds: Option<Bounds>, shape: OnceCell<Rc<Shape>>) -> Request<'_> {
        let asked = self.asked.as_ref().map(|(grid, _)| *grid).zip(bounds);
        let (source, query, buffer) = (self.source, self.query, self.buffer.reborrow());
        Request {
            source,
            query,
            asked,
            buffer,
            route: self.route,
            shape,
            is_strained: self.is_strained,
        }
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

    /// Answers from a table that covers the question. False if it lacks some cell.
    fn copy(&mut self, table: &Dense, meter: &mut Meter) -> Result<bool> {
        let (grid, _) = self.asked.as_ref().expect("a table was offered for the grid");
        self.query.copy(table, grid, self.buffer.reborrow(), meter)
    }
}
