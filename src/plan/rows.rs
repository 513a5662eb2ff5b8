//! Who wins by rows of bits: as a table, or as a list of the losing cells.

use std::sync::Mutex;

use super::Offer::{Costs, Declines, Unsuited};
use super::{Cost, Method, Offer, Request, Route};
use crate::budget::{Lease, Meter, try_push};
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Dense, Grid};
use crate::structure::{Bounds, Closure, Shape, Skew, Space, volume};
use crate::sweep::rows::Rows;
use crate::value::{Kind, WhoWins};

const TOO_LARGE: &str = "its table would not fit in memory";
const HUGE_PAGE: usize = 2 << 20;

type Why = &'static str;

pub struct ByRows;

struct Plan {
    rows: Rows,
    /// The coordinates of the rows, if they are not the rule's own.
    skew: Option<Skew>,
    space: Space,
    filling: Filling,
}

/// How the rows come into the table.
enum Filling {
    InPlace,
    Mirrored,
    /// The losses are entered one by one. The rows of a game with no moves tell the gaps.
    Scattered(Box<Rows>),
}

impl Plan {
    /// The error says why there is none.
    fn new(shape: &Shape, asked: &Bounds, misere: bool, has_table: bool) -> Result<Self, Why> {
        let Shape { families, closure, order } = shape;
        if !families.is_whole() || families.moves.iter().any(|family| family.is_split) {
            return Err("some move or result of the rule is known only by running it");
        }
        let closure =
            closure.as_ref().ok_or("play was not shown to stay within a box of positions")?;
        let skew = order.is_none().then(|| Skew::new(families, closure)).flatten();
        let (read, within, order) = match (&skew, order) {
            (Some(skew), _) => (&skew.families, &skew.closure, &skew.order),
            (_, Some(order)) => (families, closure, order),
            _ => return Err("the moves do not all lead back to earlier rows or cells"),
        };
        let count = |bounds| volume(bounds).filter(|&cells| cells < 1 << 54).ok_or(TOO_LARGE);
        let cells = count(&within.bounds).and(count(&closure.bounds))?;
        let rows = Rows::new(read, (within, order), misere, has_table)
            .map_err(|_| "some move neither shifts a row nor lies on a straight line")?;
        // A large question keeps only its own box, where that saves the bits that play passes through.
        let is_cropped = (cells / 64..cells - cells / 3).contains(&count(asked)?);
        let mut space = Space::new(&closure.bounds, order, 64);
        let filling = if skew.is_some() || is_cropped && rows.is_sparse && !rows.reads_table() {
            let own = Closure { bounds: asked.clone(), limits: Vec::new() };
            let kept = if is_cropped { &own } else { closure };
            space = Space::rising(&kept.bounds, 64);
            Filling::Scattered(Box::new(Rows::without_moves(families, kept)))
        } else if matches!(space.axes(), [_, last] if last.size >= 64) && space.inner_axis().0 == 0
        {
            // Answers are copied out by words only if the table's rows run along the last axis.
            let rising = |axis: usize| (axis, space.axes()[axis].stride > 0);
            space = Space::new(&closure.bounds, &[rising(0), rising(1)], 64);
            Filling::Mirrored
        } else {
            Filling::InPlace
        };
        Ok(Self { rows, skew, space, filling })
    }

    fn has_gaps(&self) -> bool {
        if let Filling::Scattered(blank) = &self.filling { blank } else { &self.rows }.has_gaps()
    }

    fn cells(&self) -> usize {
        self.rows.size().0 * self.rows.size().1
    }

    fn bytes(&self) -> usize {
        let (table, (count, length)) = (self.space.volume() / 8, self.rows.size());
        let (planes, own) = (1 + usize::from(self.has_gaps()), count * length.div_ceil(64) * 8);
        match self.filling {
            Filling::InPlace => planes * table,
            Filling::Mirrored => planes * (table + own),
            Filling::Scattered(_) => planes * table + usize::from(self.rows.reads_table()) * own,
        }
    }

    fn cost(&self) -> Cost {
        let is_dense = matches!(self.filling, Filling::Scattered(_)) && !self.rows.is_sparse;
        Cost::of(self.cells(), self.rows.nanos() / self.cells() as f64 + f64::from(is_dense))
    }

    fn each_loss(
        &self,
        mut visit: impl FnMut(&[i64]) -> Result<()>,
        meter: &mut Meter,
    ) -> Result<()> {
        let own = |position: &mut [i64]| {
            self.skew.iter().for_each(|skew| skew.undo(position));
            visit(position)
        };
        self.rows.each_loss(own, meter)
    }

    fn fill(&self, losses: &mut [u64], wins: &mut [u64], meter: &mut Meter) -> Result<()> {
        let blank = match &self.filling {
            Filling::InPlace => return self.rows.sweep(losses, wins, meter),
            Filling::Mirrored => return self.rows.sweep_mirrored([losses, wins], meter),
            Filling::Scattered(blank) => blank,
        };
        if blank.has_gaps() {
            // With no moves every possible cell is lost, so swapping the planes makes them all wins.
            blank.sweep(wins, losses, meter)?;
        }
        let enter = |position: &[i64]| {
            let mut cell = 0;
            for (axis, at) in self.space.axes().iter().zip(position) {
                let index = (at - axis.low) as usize;
                if index >= axis.size {
                    return Ok(());
                }
                cell += index * axis.stride as usize;
            }
            losses[cell / 64] |= 1 << (cell % 64);
            if let Some(word) = wins.get_mut(cell / 64) {
                *word &= !(1 << (cell % 64));
            }
            Ok(())
        };
        self.each_loss(enter, meter)
    }
}

/// One thread sweeps. Meanwhile the others fault in the pages of the answer, which takes as long.
fn sweep(plan: &Plan, answer: &mut Buffer, meter: &mut Meter) -> Result<Dense> {
    Dense::packed(plan.space.clone(), plan.has_gaps(), meter.budget, |losses, wins| {
        let answer = answer.bytes(&answer.cells());
        if answer.len() < 2 * HUGE_PAGE {
            return plan.fill(losses, wins, meter);
        }
        let (table, pages) =
            (Mutex::new(Some((losses, wins))), Mutex::new(answer.chunks_mut(HUGE_PAGE)));
        let next_pages = || pages.lock().expect("taking pages does not panic").next();
        meter.on_all_threads(&|meter| {
            let own = table.lock().expect("taking the table does not panic").take();
            if let Some((losses, wins)) = own {
                let swept = plan.fill(losses, wins, meter);
                while next_pages().is_some() {}
                return swept;
            }
            while let Some(pages) = next_pages() {
                pages.iter_mut().step_by(4096).for_each(|cell| *cell = 0);
                meter.tick(pages.len() / 4096)?;
            }
            Ok(())
        })
    })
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
        let (Some(shape), Some((_, asked))) = (request.shape(), &request.asked) else {
            return Ok(Unsuited("it needs a rule that is compiled from Python"));
        };
        let plan = match Plan::new(&shape, asked, request.query.misere, true) {
            Ok(plan) => plan,
            Err(why) => return Ok(Declines(why)),
        };
        if plan.bytes() > meter.budget.bytes_left() / 2 {
            return Ok(Declines(TOO_LARGE));
        }
        let cost = plan.cost();
        let run = move |request: &mut Request, meter: &mut Meter| match sweep(
            &plan,
            &mut request.buffer,
            meter,
        ) {
            Ok(table) => {
                request.note(Self.name(), true, described(&plan.rows));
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
    let plan = Plan::new(shape, &grid.bounds(), misere, false).map_err(decline)?;
    // Dense losses are found sooner in a table, and a few cells of a large box by a search.
    let has_room = plan.bytes() < meter.budget.bytes_left() / 2;
    if route.forced.is_none()
        && has_room
        && (!plan.rows.is_sparse || grid.cells() < plan.cells() / 512)
    {
        return Err(decline("a table or a search costs less"));
    } else if route.forced.is_none() && grid.cells() < plan.cells() >> 20 {
        return Err(decline("a search costs less"));
    }
    let (mut found, mut lease) = (Vec::new(), Lease::new(meter.budget));
    let keep = |position: &[i64]| {
        let Some(cell) = grid.cell_at(position) else { return Ok(()) };
        lease.cover(2 * size_of_val(&found[..]))?;
        try_push(&mut found, cell as i64)
    };
    match plan.each_loss(keep, meter) {
        Err(Stop::Memory) => return Err(decline("its flags would not fit in memory")),
        done => done?,
    }
    route.entries.push((ByRows.name(), true, (described(&plan.rows) + ", with no table").into()));
    Ok(found)
}
