//! The sweep that takes any compiled rule: cell by cell, with a summary for each line of moves.

use super::Offer::{Declines, Unsuited};
use super::methods::{NO_TABLE, NOT_COMPILED, SEARCHED, TOO_LARGE, costs};
use super::{Cost, Method, Offer, Request, SEARCH, layout};
use crate::budget::Meter;
use crate::stop::Result;
use crate::store::Dense;
use crate::structure::{Interval, volume};
use crate::sweep::dense::{self, Swept};

/// A sweep that takes more steps a cell than this names the moves that cost them.
const SLOW: usize = 16;
/// The nanoseconds of a move that no loop makes.
const PLAIN_MOVE: f64 = 0.3;

pub struct Sweep;

impl Method for Sweep {
    fn name(&self) -> &'static str {
        "sweep"
    }

    fn title(&self) -> &'static str {
        "filling a table cell by cell"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn takes_marks(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        let (Some(rules), Some((_, asked))) = (request.source.native(), &request.asked) else {
            return Ok(Unsuited(NOT_COMPILED));
        };
        let Some(kind) = request.table_kind() else { return Ok(Unsuited(NO_TABLE)) };
        let shape = request.shape().expect("the rule is compiled");
        let is_marked = request.is_marked();
        let wedge = is_marked.then(|| shape.wedge(asked)).flatten();
        let shape = wedge.as_ref().unwrap_or(&shape);
        // Scores get whole words only once they have outgrown these.
        let mut bytes = kind.cell_bytes.min(4);
        let most_cells = meter.budget.bytes_left() / 2 / bytes;
        let Some((region, space)) = layout::choose(rules, (asked, shape), most_cells, meter)?
        else {
            return Ok(Declines(TOO_LARGE));
        };
        let cells = volume(&region.bounds).expect("the table fits in memory");
        if cells == 1 && request.route.forced.is_none() {
            return Ok(Declines("it found no box of positions around this one"));
        }
        // No quicker method would take a few plain moves with marks, as one does without.
        let families = &shape.families;
        let is_plain = families.is_whole() && families.moves.iter().all(|f| f.counters.is_empty());
        let nanos =
            if is_marked && is_plain { PLAIN_MOVE * families.moves.len() as f64 } else { 8.0 };
        costs(Cost::of(cells, nanos), move |request, meter| {
            let (rules, memos) =
                (request.source.native().expect("it offered"), request.query.memos);
            let families = rules.families(&space.bounds());
            let intervals = if is_marked { Vec::new() } else { Interval::all(&families, &space) };
            let (table, Swept { visited, solved, steps, .. }) = loop {
                let table = memos.keep(Dense::narrow(space.clone(), kind, bytes, meter.budget)?);
                let solvers =
                    rules.solvers(table.clone(), (&families, &intervals), meter.budget)?;
                let swept = dense::sweep(&*solvers, &space, &region, memos, meter)?;
                if !swept.is_outgrown || bytes == kind.cell_bytes {
                    break (table, swept);
                }
                meter.budget.refund(memos.discard(kind));
                if 2 * table.bytes() > meter.budget.bytes_left() / 4 * 3 {
                    request.note(Self.name(), false, TOO_LARGE);
                    return Ok(false);
                }
                bytes *= 2;
            };
            let is_whole = request.copy(&table, meter)?;
            let (is_forced, is_most) = (request.route.forced.is_some(), 2 * solved > visited);
            if is_forced || is_most {
                let mut words = format!(
                    "swept densely a box of {visited} positions, {solved} of them with no search"
                );
                if !intervals.is_empty() {
                    words += ", keeping a summary of each line of moves";
                }
                request.note(Self.name(), true, words);
                if steps > SLOW * visited {
                    let looping =
                        families.moves.iter().filter(|family| !family.counters.is_empty());
                    let slow = &mut request.route.slow_yields;
                    slow.extend(looping.map(|family| family.origin).chain(families.opaque.clone()));
                    let is_nested = |each: &Interval| !each.outer.is_empty();
                    slow.retain(|&origin| {
                        let mut own = intervals.iter().filter(|each| each.origin == origin);
                        own.clone().next().is_none() || own.any(is_nested)
                    });
                }
            } else {
                request.note(Self.name(), false, "most positions of its box need a search");
            }
            if !(is_forced || is_most && is_whole) {
                request.note(SEARCH, true, SEARCHED);
            }
            // Draws, and cells that lead far out of the box, have no place in the table.
            if !is_whole {
                request.source.search(request.buffer.reborrow(), meter)?;
            }
            Ok(true)
        })
    }
}
