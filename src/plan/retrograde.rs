//! Retrograde analysis on arrays, for a compiled rule whose play loops inside a box.

use std::sync::Arc;

use super::Offer::{Declines, Unsuited};
use super::choice::{DENSE, STEP_NANOS};
use super::methods::{NOT_COMPILED, SEARCHED, TOO_LARGE, costs};
use super::survey::Survey;
use super::{Cost, Method, Offer, Request, SEARCH, layout};
use crate::budget::Meter;
use crate::stop::{Result, Stop};
use crate::store::{Grid, Tablebase};
use crate::structure::{Bounds, Space, volume};
use crate::sweep::retrograde::{MOST_CELLS, solve};

/// A score, and a share of the moves, while they are sorted.
const CELL_BYTES: usize = 12;
/// The search is first tried for one part in this of the estimate, since among loops its steps are
/// slow, and with about the memory that the arrays would take.
const TRIAL: usize = 8;
/// The same, once play has left two boxes, and so may leave them all.
const RETRIAL: usize = 2;
/// So few moves a position cost little to list, even if it turns out that none is part of a loop.
const FEW_MOVES: f64 = 128.0;
/// The cells of a table that is worth a survey in any case.
const LARGE: usize = 1 << 11;

const NO_LOOP: &str = "play has not been seen to loop";
const UNHELD: &str = "play leads to positions that its arrays cannot hold";

pub struct Retrograde;

pub(super) fn suits(request: &Request) -> bool {
    Tablebase::suits(request.query.question)
        && !request.is_marked()
        && request.source.native().is_some_and(|rules| !rules.splits())
        && request.asked.as_ref().is_some_and(|(grid, _)| grid.cells() > 0)
}

pub(super) fn copy(request: &mut Request, table: &Tablebase, meter: &mut Meter) -> Result<bool> {
    let (grid, _) = request.asked.as_ref().expect("a table was offered for the grid");
    table.copy(request.query.question, grid, request.buffer.reborrow(), meter)
}

fn some_position(grid: &Grid, seed: u64) -> Vec<i64> {
    let cell = grid.cells() - 1 - seed as usize % grid.cells();
    let run = grid.runs(cell..cell + 1).next().expect("the cell is in the grid");
    run.lanes.iter().map(|lane| lane.at(0)).collect()
}

fn cells_that_fit(bounds: &Bounds, meter: &Meter) -> Option<usize> {
    volume(bounds).filter(|&cells| cells <= MOST_CELLS.min(meter.budget.bytes_left() / CELL_BYTES))
}

impl Method for Retrograde {
    fn name(&self) -> &'static str {
        "retrograde"
    }

    fn title(&self) -> &'static str {
        "working back from the ends of the game"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn beats_cell_by_cell(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        let (Some(rules), Some((grid, wider))) = (request.source.native(), &request.asked) else {
            return Ok(Unsuited(NOT_COMPILED));
        };
        if !suits(request) {
            return Ok(Unsuited("it finds who wins and how soon, in a game without sums"));
        }
        let (is_forced, kept) = (request.route.forced.is_some(), request.query.memos.tablebase());
        // Play on a board soon covers it, so a first table needs no margin for later questions.
        let mut bounds = if kept.is_some() { wider.clone() } else { grid.bounds() };
        if kept.is_some_and(|table| table.ends.is_empty() && table.space.covers(&grid.bounds())) {
            return Ok(Declines(UNHELD));
        }
        let shape = request.shape().expect("the rule is compiled");
        if (shape.order.is_some() || shape.levels().is_some()) && !is_forced {
            return Ok(Unsuited("play never loops"));
        }
        let mut survey = Survey::new(rules);
        let loops = survey.finds_loop(|seed| some_position(grid, seed), meter)? || is_forced;
        // A loop may be too long to come across, and a deep search is as costly without one.
        let is_called_for = request.is_strained || grid.cells() >= LARGE;
        if !(loops || is_called_for && survey.moves_per_position() <= FEW_MOVES) {
            return Ok(Unsuited(NO_LOOP));
        }
        let closure = shape.closure.as_ref().map(|closure| &closure.bounds);
        match closure.filter(|closure| cells_that_fit(closure, meter).is_some()) {
            Some(closure) => bounds = closure.clone(),
            None => survey.widen(&mut bounds, meter)?,
        }
        let cells = match cells_that_fit(&bounds, meter) {
            Some(cells) if loops || request.is_strained || grid.cells() >= cells / DENSE => cells,
            None if loops => return Ok(Declines(TOO_LARGE)),
            _ => return Ok(Unsuited(NO_LOOP)),
        };
        if !(is_forced || request.is_strained) && layout::is_orderly(rules, &bounds, meter)? {
            return Ok(Unsuited("few moves are part of a loop"));
        }
        let nanos = 20.0 + 4.0 * survey.moves_per_position();
        // It tries the search itself.
        costs(Cost::of(cells, nanos).against(usize::MAX), move |request, meter| {
            run(request, bounds, nanos, meter)
        })
    }
}

/// Solves the box, and larger ones while play leaves it.
fn run(request: &mut Request, mut bounds: Bounds, nanos: f64, meter: &mut Meter) -> Result<bool> {
    let (source, query, name) = (request.source, request.query, Retrograde.name());
    let rules = source.native().expect("it offered");
    let grid = request.asked.as_ref().expect("it offered").0;
    let mut has_grown = vec![false; 2 * bounds.len()];
    let mut growths = 0;
    let why = loop {
        let Some(cells) = cells_that_fit(&bounds, meter) else { break TOO_LARGE };
        let (part, bytes) =
            if growths > 1 { (RETRIAL, usize::MAX) } else { (TRIAL, cells * CELL_BYTES / 2) };
        let steps = Cost::of(cells, nanos).nanos / STEP_NANOS / part;
        if request.route.forced.is_none()
            && (grid.cells() < cells / DENSE || growths > 1)
            && try_search(request, (steps, bytes), meter)?
        {
            return Ok(true);
        }
        // Cells that lie side by side should have like moves, so an axis of turns goes outside.
        let mut order = Vec::from_iter((0..bounds.len()).map(|axis| (axis, true)));
        order.sort_by_key(|&(axis, _)| bounds[axis].1 - bounds[axis].0 >= 3);
        let space = Space::new(&bounds, &order, 1);
        query.memos.keep_tablebase(None);
        meter.budget.restart_shares();
        let (mut table, obstacles) =
            match solve(&*rules.successors(&space)?, &space, (grid, query.misere), meter) {
                Err(Stop::Memory) => break TOO_LARGE,
                Err(Stop::Moves | Stop::Depth) => break "some positions have too many moves",
                solved => solved?,
            };
        for &(side, overshoot) in &obstacles.sides {
            let (size, (low, high)) = (space.axes()[side / 2].size as u64, &mut bounds[side / 2]);
            // A survey may miss a last value, such as that of a captured piece, or stop far short.
            let step = if has_grown[side] { overshoot.max(size) } else { overshoot };
            has_grown[side] = true;
            match side % 2 {
                0 => *low = low.saturating_sub_unsigned(step),
                _ => *high = high.saturating_add_unsigned(step),
            }
        }
        let is_stuck = bounds == space.bounds() || cells_that_fit(&bounds, meter).is_none();
        let is_hopeless = obstacles.has_failure || !obstacles.sides.is_empty() && is_stuck;
        if is_hopeless || !obstacles.sides.is_empty() {
            // The search, or the next box, needs the room.
            meter.budget.refund(table.bytes());
            table.ends.clear();
        }
        let table = Arc::new(table);
        if is_hopeless {
            query.memos.keep_tablebase(Some(table));
            break UNHELD;
        } else if obstacles.sides.is_empty() {
            query.memos.keep_tablebase(Some(table.clone()));
            let words = format!(
                "solved a box of {cells} positions by retrograde analysis, working back from the \
                 ends of the game"
            );
            request.note(name, true, words);
            return copy(request, &table, meter);
        }
        growths += 1;
    };
    request.note(name, false, why);
    Ok(false)
}

/// Whether the search answers within this many steps and bytes.
fn try_search(
    request: &mut Request,
    (steps, bytes): (usize, usize),
    meter: &mut Meter,
) -> Result<bool> {
    let (source, buffer) = (request.source, request.buffer.reborrow());
    let (budget, least) = (meter.budget, meter.budget.bytes_left().saturating_sub(bytes));
    let trial = |meter: &mut Meter| meter.try_for(steps, |meter| source.search(buffer, meter));
    match meter.unless(&|_| budget.bytes_left() < least, trial).map(Option::flatten) {
        Ok(Some(())) => {
            request.note(Retrograde.name(), false, "a short search had the answer first");
            request.note(SEARCH, true, SEARCHED);
            Ok(true)
        }
        Ok(None) | Err(Stop::Depth | Stop::Memory) => {
            source.native().inspect(|rules| rules.forget_line());
            Ok(false)
        }
        Err(stop) => Err(stop),
    }
}
