//! Who wins by rows of bits: as a table, or as a list of the losing cells.

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request, Route};
use crate::budget::{Lease, Meter, try_push};
use crate::stop::{Result, Stop};
use crate::store::{Dense, Grid};
use crate::structure::{Shape, Space, volume};
use crate::sweep::rows::Rows;
use crate::value::{Kind, WhoWins};

const TOO_LARGE: &str = "its table would not fit in memory";

pub struct ByRows;

/// The plan for a shape, and the space of its table. The error says why there is none.
fn plan(shape: &Shape, misere: bool, has_table: bool) -> Result<(Rows, Space), &'static str> {
    let Shape { families, closure, order } = shape;
    if !families.is_whole() || families.moves.iter().any(|family| family.is_split) {
        return Err("some move or result of the rule is known only by running it");
    }
    let closure = closure.as_ref().ok_or("play was not shown to stay within a box of positions")?;
    let order = order.as_ref().ok_or("the moves do not all lead back to earlier rows or cells")?;
    volume(&closure.bounds).filter(|&cells| cells < 1 << 54).ok_or(TOO_LARGE)?;
    let rows = Rows::new(families, (closure, order), misere, has_table)
        .map_err(|_| "some move neither shifts a row nor lies on a straight line")?;
    Ok((rows, Space::new(&closure.bounds, order, 64)))
}

fn bytes(rows: &Rows, space: &Space) -> usize {
    space.volume() / 8 * (1 + usize::from(rows.has_gaps()))
}

fn sweep(rows: &Rows, space: Space, meter: &mut Meter) -> Result<Dense> {
    let (budget, words) = (meter.budget, space.volume() / 64 + 1);
    if !rows.has_gaps() {
        return Dense::packed(space, budget, |losses| rows.sweep(losses, &mut [], meter));
    }
    let table = Dense::new(space, const { &Kind::of::<WhoWins>() }, budget)?;
    let mut lease = Lease::new(budget);
    let (mut losses, mut wins) = (lease.vec(words, 0, meter)?, lease.vec(words, 0, meter)?);
    rows.sweep(&mut losses, &mut wins, meter)?;
    let codes = [0, -1, 1, table.kind.impossible() as i8];
    for (cell, code) in table.outcomes().iter().enumerate() {
        let bit = |plane: &[u64]| (plane[cell / 64] >> (cell % 64) & 1) as usize;
        code.store(codes[bit(&losses) + 2 * bit(&wins)], std::sync::atomic::Ordering::Relaxed);
    }
    Ok(table)
}

fn described(rows: &Rows) -> String {
    let (shifts, segments) = rows.counts();
    format!(
        "solved 64 positions at a time (kinds of move that shift rows of bits: {shifts}; that are \
         marked from the losing positions: {segments})"
    )
}

impl Method for ByRows {
    fn name(&self) -> &'static str {
        "rows"
    }

    fn title(&self) -> &'static str {
        "solving 64 positions at a time"
    }

    fn analyses(&self) -> bool {
        true
    }

    fn offer(&self, request: &Request, meter: &mut Meter) -> Result<Offer> {
        if !request.table_kind().is_some_and(Kind::is::<WhoWins>) {
            return Ok(Unsuited("it finds only who wins, in games without sums"));
        }
        let Some(shape) = request.shape() else {
            return Ok(Unsuited("it needs a rule that is compiled from Python"));
        };
        let (rows, space) = match plan(&shape, request.query.misere, true) {
            Ok(found) => found,
            Err(why) => return Ok(Declines(why)),
        };
        if bytes(&rows, &space) > meter.budget.bytes_left() / 2 {
            return Ok(Declines(TOO_LARGE));
        }
        let cells = volume(&space.bounds()).expect("the table fits in memory");
        let cost = Cost::of(cells, rows.nanos() / cells as f64);
        let run = move |request: &mut Request, meter: &mut Meter| match sweep(&rows, space, meter) {
            Ok(table) => {
                request.note(Self.name(), true, described(&rows));
                request.copy(&request.query.memos.keep(table), meter)
            }
            Err(Stop::Declined(why)) => {
                request.note(Self.name(), false, why);
                Ok(false)
            }
            Err(stop) => Err(stop),
        };
        Ok(Costs(cost, Box::new(run)))
    }
}

/// The numbers of the losing cells of a grid of ranges, in any order, found with no table at all.
pub fn losing(
    shape: &Shape,
    misere: bool,
    grid: &Grid,
    route: &mut Route,
    meter: &mut Meter,
) -> Result<Vec<i64>> {
    let decline = |why: &str| Stop::Declined(why.into());
    let (rows, space) = plan(shape, misere, false).map_err(decline)?;
    // Dense losses are found sooner in a table, and a few cells of a large box by a search.
    let has_room = bytes(&rows, &space) < meter.budget.bytes_left() / 2;
    if route.forced.is_none()
        && has_room
        && (!rows.is_sparse || grid.cells() < space.volume() / 512)
    {
        return Err(decline("a table or a search costs less"));
    } else if route.forced.is_none() && grid.cells() < space.volume() >> 20 {
        return Err(decline("a search costs less"));
    }
    let (mut found, mut lease) = (Vec::new(), Lease::new(meter.budget));
    let mut keep = |position: &[i64]| {
        let Some(cell) = grid.cell_at(position) else { return Ok(()) };
        lease.cover(2 * size_of_val(&found[..]))?;
        try_push(&mut found, cell as i64)
    };
    match rows.each_loss(&mut keep, meter) {
        Err(Stop::Memory) => return Err(decline("its flags would not fit in memory")),
        done => done?,
    }
    route.entries.push((ByRows.name(), true, (described(&rows) + ", with no table").into()));
    Ok(found)
}
