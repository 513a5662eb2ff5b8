//! The choice among the methods' offers, the search, and a table for more than was asked.
//!
//! Whichever of two ways is not known to be cheaper is paid for only in proportion to the other:
//! the search is tried for part of the best estimate, a method that overruns its estimate gives the
//! search another turn, and a larger table is made once questions have cost part of its price.
//! A search that holds many positions open, alone or within a sweep, has the choice made again.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::methods::{METHODS, SEARCHED};
use super::sweep::Sweep;
use super::{Cost, Method, Offer, Request, Run, SEARCH, retrograde};
use crate::budget::{Budget, Meter, Progress};
use crate::stop::{Result, Stop};
use crate::store::Demand;
use crate::structure::{Bounds, Shape};
use crate::value::Backup;

pub const STEP_NANOS: usize = 50;
/// What it takes to put a question from Python, and to start its search.
const CALL_NANOS: usize = 20_000;
/// What it takes to analyse a rule for a box, and to generate code.
const SETUP_NANOS: usize = 1_000_000;
/// The search gets one part in this of a method's estimate.
const TRIAL: usize = 2;
/// A question about one cell in this many of a box, or more, is not worth a trial.
pub const DENSE: usize = 16;
/// A method may take this many times its estimate.
const OVERRUN: f64 = 8.0;
/// The bytes that any search may hold beside its memo before the choice is made again.
const STRAIN: usize = 8 << 20;
/// A table grows by the first of these factors that some method takes.
const GROWTHS: [f64; 3] = [2.0, 1.25, 1.0];
/// A table that has grown may cost this many times what the question would.
const FORESIGHT: usize = 4;

/// Stands in a route for all the methods that make a table.
pub const TABLE: (&str, &str) = ("table", "solving a whole table");
const SEARCH_WAS_FIRST: &str = "a short search had the answer first";

const WIDER: &str = ". The table is larger than this question needs, for others like it";

type Notes = Vec<(&'static str, &'static str)>;

/// The cheapest offer for a box.
struct Bid {
    method: &'static dyn Method,
    cost: Cost,
    run: Run,
    bounds: Option<Bounds>,
    shape: OnceCell<Rc<Shape>>,
    /// Why the methods listed before it are not to run.
    notes: Notes,
}

struct Choice<'a, 'r> {
    request: &'a mut Request<'r>,
    asked: Option<Bounds>,
    demand: Demand,
    /// Methods that turned out not to apply after all.
    failed: Vec<&'static str>,
    /// Cleared when a table for more than the question has come to nothing.
    may_widen: bool,
    /// The longest trial so far.
    tried_steps: usize,
}

pub fn choose(request: &mut Request, meter: &mut Meter) -> Result<()> {
    if attempt(METHODS[0], request, meter)? {
        return Ok(());
    }
    let (memos, kind) = (request.query.memos, request.table_kind());
    let asked = request.asked.as_ref().map(|(_, asked)| asked.clone());
    let demand = kind.map_or_else(Demand::default, |kind| memos.demand(kind).clone());
    let may_widen = kind.is_some() && asked.is_some();
    let mut choice =
        Choice { request, asked, demand, failed: Vec::new(), may_widen, tried_steps: 0 };
    choice.asked.iter().for_each(|asked| choice.demand.add(asked));
    let result = choice.answer(meter);
    kind.iter().for_each(|kind| *memos.demand(kind) = std::mem::take(&mut choice.demand));
    result
}

/// Runs a method whatever it costs. False if it does not apply.
fn attempt(method: &dyn Method, request: &mut Request, meter: &mut Meter) -> Result<bool> {
    match request.offer_of(method, meter)? {
        Offer::Costs(_, run) => return run(request, meter),
        Offer::Declines(why) => request.note(method.name(), false, why),
        Offer::Unsuited(_) => {}
    }
    Ok(false)
}

impl<'r> Choice<'_, 'r> {
    fn answer(&mut self, meter: &mut Meter) -> Result<()> {
        if self.settle_account(meter)? || self.is_small(meter)? {
            return Ok(());
        }
        loop {
            let mut notes = Notes::new();
            let exact = self.bid(self.asked.clone(), &mut notes, meter)?;
            let price = exact.as_ref().map_or(0, |bid| bid.cost.nanos + SETUP_NANOS);
            let most = FORESIGHT.saturating_mul(price.saturating_add(self.demand.spent));
            let wider = if exact.is_some() { self.wider_bid(meter)? } else { None };
            let (bid, credit) = match (wider.filter(|bid| bid.cost.nanos <= most), exact) {
                (Some(wider), _) => (wider, self.demand.spent),
                (None, Some(exact)) => (exact, 0),
                (None, None) if self.search(notes, meter)? => return Ok(()),
                (None, None) => continue,
            };
            let steps = (bid.cost.nanos / TRIAL).saturating_sub(credit) / STEP_NANOS;
            // What the trial keeps must leave room for the table.
            let steps = steps.min(meter.budget.bytes_left() / 64);
            if self.is_open(bid.cost) && self.try_search(steps, meter)? || self.run(bid, meter)? {
                return Ok(());
            }
        }
    }

    /// Makes a table for this and earlier questions, if those have cost enough.
    fn settle_account(&mut self, meter: &mut Meter) -> Result<bool> {
        let spent = self.demand.spent;
        if spent < self.demand.due.max(SETUP_NANOS) {
            return Ok(false);
        }
        self.demand.due = spent.saturating_mul(2);
        match (self.wider_bid(meter)?, &self.asked) {
            (Some(bid), _) if bid.cost.nanos / TRIAL <= spent => return self.run(bid, meter),
            (Some(bid), _) if bid.cost.nanos / TRIAL / 64 <= spent => {
                self.demand.due = self.demand.due.min(bid.cost.nanos / TRIAL);
            }
            (_, Some(asked)) => self.demand.restart(asked),
            (_, None) => {}
        }
        Ok(false)
    }

    /// Whether a short search answers. Failing that, it refuses a hopeless position at once.
    fn is_small(&mut self, meter: &mut Meter) -> Result<bool> {
        let Request { source, query, .. } = *self.request;
        let Some(rules) = source.native().filter(|_| self.request.table_kind().is_some()) else {
            return Ok(false);
        };
        if self.try_search(SETUP_NANOS / STEP_NANOS, meter)? {
            return Ok(true);
        }
        if let Some((grid, bounds)) = &self.request.asked
            && query.question.kind.backup == Backup::Mex
            && grid.cells() == 1
        {
            rules.check_move_count(&Vec::from_iter(bounds.iter().map(|axis| axis.0)), meter)?;
        }
        Ok(false)
    }

    fn wider_bid(&mut self, meter: &mut Meter) -> Result<Option<Bid>> {
        for growth in GROWTHS {
            let wider = self.demand.wider(growth).filter(|_| self.may_widen);
            if wider.is_none() || wider == self.asked {
                break;
            }
            if let Some(bid) = self.bid(wider, &mut Notes::new(), meter)? {
                return Ok(Some(bid));
            }
        }
        Ok(None)
    }

    /// The cheapest offer for the box. `notes` takes the reasons why others are not.
    fn bid(
        &mut self,
        bounds: Option<Bounds>,
        notes: &mut Notes,
        meter: &mut Meter,
    ) -> Result<Option<Bid>> {
        let is_wider = bounds != self.asked;
        let request = self.request.within(bounds.clone(), OnceCell::new());
        let mut best: Option<(&'static dyn Method, Cost, Run, usize)> = None;
        let mut is_sweep_beaten = false;
        for &method in &METHODS[1..METHODS.len() - 1] {
            let (name, least) = (method.name(), best.as_ref().map(|best| best.1.nanos));
            if self.failed.contains(&name)
                || is_wider && !method.analyses()
                || is_sweep_beaten && name == Sweep.name()
                || least.is_some_and(|nanos| nanos < SETUP_NANOS)
            {
                continue;
            }
            match request.offer_of(method, meter)? {
                Offer::Unsuited(_) => {}
                Offer::Declines(why) => notes.push((name, why)),
                Offer::Costs(cost, _) if cost.search.is_some_and(|nanos| nanos <= cost.nanos) => {
                    notes.push((name, "a search costs less"));
                }
                Offer::Costs(mut cost, run) => {
                    is_sweep_beaten |= method.beats_cell_by_cell();
                    let overruns = self.demand.overruns.iter().filter(|(slow, _)| *slow == name);
                    cost.nanos = overruns.fold(cost.nanos, |n, (_, by)| n.saturating_mul(*by));
                    if least.is_none_or(|nanos| cost.nanos < nanos) {
                        best = Some((method, cost, run, notes.len()));
                    }
                    notes.push((name, "it would take longer"));
                }
            }
        }
        let shape = request.shape;
        Ok(best.map(|(method, cost, run, before)| Bid {
            method,
            cost,
            run,
            bounds,
            shape,
            notes: notes[..before].to_vec(),
        }))
    }

    /// Whether only a trial can tell that the search does not cost less.
    fn is_open(&self, cost: Cost) -> bool {
        cost.search.is_none() && self.request.buffer.cells().len() < cost.cells / DENSE
    }

    /// Whether the search answers within this many steps.
    fn try_search(&mut self, steps: usize, meter: &mut Meter) -> Result<bool> {
        let Request { source, buffer, .. } = self.request;
        if steps <= buffer.cells().len().max(self.tried_steps) {
            return Ok(false);
        }
        self.tried_steps = steps;
        let before = meter.budget.steps();
        let result = meter.try_for(steps, |meter| source.search(buffer.reborrow(), meter));
        self.spend(meter.budget.steps() - before);
        match result {
            Ok(Some(())) => {
                self.request.note(TABLE.0, false, SEARCH_WAS_FIRST);
                self.request.note(SEARCH, true, SEARCHED);
                Ok(true)
            }
            Ok(None) | Err(Stop::Depth | Stop::Memory) => {
                self.request.source.native().inspect(|rules| rules.forget_line());
                Ok(false)
            }
            Err(stop) => Err(stop),
        }
    }

    /// Tells when a search among this many cells holds more than retrograde analysis would, if that
    /// could still change the choice.
    fn strain<'b>(
        &self,
        cells: usize,
        budget: &'b Budget,
    ) -> Option<impl Fn() -> bool + use<'b, 'r>> {
        let memos = self.request.query.memos;
        let free = move || budget.bytes_left() + memos.bytes();
        let least = free().saturating_sub(STRAIN.max(4 * cells).min(budget.bytes_left() / 4));
        (retrograde::suits(self.request) && !self.request.is_strained)
            .then_some(move || free() < least)
    }

    fn note_strain(&mut self) {
        self.request.is_strained = true;
        self.request.source.native().inspect(|rules| rules.forget_line());
    }

    /// False if the choice has to be made again.
    fn search(&mut self, notes: Notes, meter: &mut Meter) -> Result<bool> {
        let (budget, noted) = (meter.budget, self.request.route.entries.len());
        notes.into_iter().for_each(|(name, why)| self.request.note(name, false, why));
        let (before, strain) = (budget.steps(), self.strain(0, budget));
        let mut search =
            |meter: &mut Meter| attempt(METHODS[METHODS.len() - 1], self.request, meter);
        let is_done = match strain {
            Some(is_strained) => meter.unless(&|_| is_strained(), search)?.is_some(),
            None => search(meter)?,
        };
        self.spend(budget.steps() - before);
        if !is_done {
            self.note_strain();
            self.request.route.entries.truncate(noted);
        }
        Ok(is_done)
    }

    fn spend(&mut self, steps: u64) {
        let nanos = CALL_NANOS + STEP_NANOS * steps as usize;
        self.demand.spent = self.demand.spent.saturating_add(nanos);
    }

    /// False if the choice has to be made again, with what this has shown.
    fn run(&mut self, bid: Bid, meter: &mut Meter) -> Result<bool> {
        let Bid { method, cost, run, bounds, shape, notes } = bid;
        let (is_wider, is_open) = (bounds != self.asked, self.is_open(cost));
        let (memos, kind) = (self.request.query.memos, self.request.table_kind());
        let table = || kind.and_then(|kind| memos.dense(kind)).map(|table| Arc::as_ptr(&table));
        let (noted, table_before) = (self.request.route.entries.len(), table());
        notes.into_iter().for_each(|(name, why)| self.request.note(name, false, why));
        // A sweep of scores bids low, as their search is slow. It is not held to that.
        let least = if self.request.is_marked() { 8 * cost.cells } else { 0 };
        let watch = Overrun::new(cost.nanos.max(least));
        let may_loop =
            method.name() == Sweep.name() && shape.get().is_none_or(|shape| shape.order.is_none());
        let strain = self.strain(cost.cells, meter.budget).filter(|_| may_loop);
        let is_strained = Cell::new(false);
        let gives_up = |progress| {
            is_strained.set(strain.as_ref().is_some_and(|is_strained| is_strained()));
            is_strained.get() || is_open && watch.is_far_over(progress)
        };
        let request = &mut self.request.within(bounds.clone(), shape);
        match meter.unless(&gives_up, |meter| run(request, meter)) {
            Ok(Some(true)) => {
                bounds.iter().for_each(|bounds| self.demand.met_by(bounds, cost.nanos));
                let mut entries = self.request.route.entries.iter_mut().filter(|entry| entry.1);
                if let Some((.., words)) = entries.find(|entry| is_wider && entry.0 != SEARCH) {
                    *words += WIDER;
                }
                return Ok(true);
            }
            Ok(Some(false)) if !is_wider => {
                self.failed.push(method.name());
                return Ok(false);
            }
            Ok(None) if is_strained.get() => self.note_strain(),
            Ok(None) => self.demand.overruns.push((method.name(), watch.factor.get())),
            Err(stop @ (Stop::Cancelled | Stop::Foreign(_) | Stop::Gap(..))) => return Err(stop),
            Err(stop) if !is_wider => return Err(stop),
            // What went wrong may lie outside the question.
            Ok(Some(false)) | Err(_) => self.may_widen = false,
        }
        self.request.route.entries.truncate(noted);
        if let Some(kind) = kind.filter(|_| table() != table_before) {
            meter.budget.refund(memos.discard(kind));
        }
        Ok(false)
    }
}

/// Compares a method's progress with its estimate.
struct Overrun {
    estimate: f64,
    /// The time and the share done at the first report, so that setting up does not count.
    first: OnceCell<(Instant, f64)>,
    /// By which the estimate is to be multiplied.
    factor: Cell<usize>,
}

impl Overrun {
    fn new(nanos: usize) -> Self {
        Self { estimate: nanos.max(1) as f64, first: OnceCell::new(), factor: Cell::new(1) }
    }

    fn is_far_over(&self, Progress { swept, .. }: Progress) -> bool {
        let (began, before) = *self.first.get_or_init(|| (Instant::now(), swept));
        let taken = began.elapsed().as_nanos() as f64 / self.estimate;
        // A pause of the machine can look like slowness, so the projection is capped.
        let projected = taken / (swept - before).max(1.0 / OVERRUN);
        self.factor.set(projected as usize);
        swept < 0.5 && projected > OVERRUN && (swept > 0.0 || taken > OVERRUN)
    }
}
