//! Retrograde analysis of a whole box, on arrays: all threads list every cell's moves once, and
//! values are then passed back along them, ply by ply.
//!
//! The box may hold cells that play never reaches, so nothing that goes wrong in one is an error.
//! The cells that lead to it get no value, and are searched if they are wanted after all.

mod backwards;
mod graph;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::budget::{Lease, Meter};
use crate::rules::Outcome;
use crate::stop::{Result, Stop};
use crate::store::{Grid, Tablebase};
use crate::structure::Space;
use crate::value::Remoteness;
use backwards::{flood, propagate};
use graph::{Bundler, Graph};

/// Cells are numbered in 32 bits.
pub const MOST_CELLS: usize = 1 << 31;
const MOST_MOVES: usize = 1 << 20;
/// After this many cells whose moves seem endless, the box is given up.
const MOST_ENDLESS: usize = 16;
const MARGIN: usize = Tablebase::MARGIN;

// Until values are passed back, a cell holds its score if the game is over, or its number of moves,
// or one of these.
const FAILED: i32 = Tablebase::LACKING;
const IMPOSSIBLE: i32 = Tablebase::IMPOSSIBLE;
const BEYOND: i32 = FAILED - 2;
/// Plus the side, for a cell with a move out of the box.
const LEAVES: i32 = FAILED - 1024;

/// What a rule does in one cell.
pub enum Listed {
    /// It has written this many cells.
    Moves(usize),
    Stated(Outcome),
    Beyond,
    Impossible,
    /// A move passes this side of the box, by this much. An axis has sides `2 * axis` below and
    /// `2 * axis + 1` above.
    Leaves(usize, u64),
    /// It has more moves than there is room for, or takes too long over them.
    Endless,
    Failed,
}

/// A rule, for the positions of one box.
pub trait Successors: Sync {
    /// Writes the cells that the moves lead to, counted from the margin. Also gives its steps.
    fn list(&self, position: &[i64], cells: &mut [u32]) -> (Listed, usize);
}

/// What keeps some of the cells asked about from having values.
#[derive(Default)]
pub struct Obstacles {
    /// The sides of the box that play passes, and how far a move from any cell does.
    pub sides: Vec<(usize, u64)>,
    pub has_failure: bool,
}

fn ones(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(64 * word + bit as usize)
    })
}

/// A bit for each cell, set if its code passes the test.
fn plane(
    codes: &[i32],
    test: impl Fn(i32) -> bool,
    lease: &mut Lease,
    meter: &mut Meter,
) -> Result<Vec<u64>> {
    let mut words = lease.room_for(codes.len() / 64)?;
    for codes in codes.as_chunks::<64>().0 {
        meter.tick(1)?;
        let flags: [u8; 64] = std::array::from_fn(|i| test(codes[i]).into());
        // A product gathers the low bits of eight bytes.
        let gather =
            |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        words.push(u64::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 8]>(flags).map(gather)));
    }
    Ok(words)
}

struct Listing<'a> {
    rules: &'a dyn Successors,
    space: &'a Space,
    /// The score of a stated win.
    win: i32,
    /// For each side.
    overshoots: Vec<AtomicU64>,
    endless: AtomicUsize,
}

/// One thread's part in the listing.
struct Lister<'a> {
    bundler: Bundler<'a>,
    targets: Vec<u32>,
    lease: Lease<'a>,
}

impl Listing<'_> {
    fn position(&self, cell: usize) -> Vec<i64> {
        let index = |stride: i64, size: usize| ((cell - MARGIN) / stride as usize % size) as i64;
        self.space.axes().iter().map(|axis| axis.low + index(axis.stride, axis.size)).collect()
    }

    /// Gives the cell's code, and leaves its moves with the lister.
    #[inline(always)]
    fn list(
        &self,
        (cell, position): (usize, &[i64]),
        lister: &mut Lister,
        meter: &mut Meter,
    ) -> Result<i32> {
        loop {
            let (listed, turns) = self.rules.list(position, &mut lister.targets);
            meter.tick(1 + turns / 8)?;
            let code = match listed {
                Listed::Moves(0) => -self.win,
                Listed::Moves(count) => {
                    lister.bundler.add(cell as u32, &lister.targets[..count])? as i32
                }
                Listed::Stated(result) => result as i32 * self.win,
                Listed::Beyond => BEYOND,
                Listed::Impossible => IMPOSSIBLE,
                Listed::Leaves(side, by) => {
                    if self.overshoots[side].load(Relaxed) < by {
                        self.overshoots[side].fetch_max(by, Relaxed);
                    }
                    LEAVES + side as i32
                }
                Listed::Endless if lister.targets.len() < MOST_MOVES => {
                    let room = MOST_MOVES.min(16 * lister.targets.len());
                    lister.targets = lister.lease.vec(room, 0, meter)?;
                    continue;
                }
                Listed::Endless if self.endless.fetch_add(1, Relaxed) >= MOST_ENDLESS => {
                    return Err(Stop::Moves);
                }
                Listed::Endless | Listed::Failed => FAILED,
            };
            return Ok(code);
        }
    }

    /// Lists the possible positions, on all threads.
    fn all<'b>(&self, codes: &mut [i32], meter: &mut Meter<'b>) -> Result<Vec<Bundler<'b>>> {
        let (budget, volume) = (meter.budget, self.space.volume());
        let size = (volume / 64).clamp(256, 1 << 14);
        let pieces = Mutex::new(codes[MARGIN..][..volume].chunks_mut(size).enumerate());
        let take = || pieces.lock().expect("taking a piece does not panic").next();
        let axes = self.space.order().into_iter().rev().map(|(i, _)| (i, self.space.axes()[i]));
        let axes = Vec::from_iter(axes.map(|(index, axis)| (index, axis.low, axis.high())));
        let bundlers = Mutex::new(Vec::new());
        let work = |meter: &mut Meter| {
            let (bundler, mut lease) =
                (Bundler::new(volume + 64, budget, meter)?, Lease::new(budget));
            let mut lister = Lister { bundler, targets: lease.vec(256, 0, meter)?, lease };
            while let Some((piece, codes)) = take() {
                let first = MARGIN + piece * size;
                let mut position = self.position(first);
                for (cell, code) in (first..).zip(&mut *codes) {
                    *code = self.list((cell, &position), &mut lister, meter)?;
                    for &(axis, low, high) in &axes {
                        if position[axis] < high {
                            position[axis] += 1;
                            break;
                        }
                        position[axis] = low;
                    }
                }
                budget.share_done(3 * codes.len() / 4, volume);
            }
            lister.bundler.flush()?;
            bundlers.lock().expect("its holders do not panic").push(lister.bundler);
            Ok(())
        };
        if volume > size { meter.on_all_threads(&work) } else { work(meter) }?;
        Ok(bundlers.into_inner().expect("its holders do not panic"))
    }

    /// The cells that lead to one whose moves are not known, and what that does to the grid.
    fn lacking(
        &self,
        codes: &[i32],
        graph: &Graph,
        grid: &Grid,
        meter: &mut Meter,
    ) -> Result<(Vec<u64>, Obstacles)> {
        let (mut obstacles, mut lease) = (Obstacles::default(), Lease::new(meter.budget));
        let is_unknown = |code| code >= LEAVES && code != BEYOND && code != IMPOSSIBLE;
        let mut lacking = plane(codes, is_unknown, &mut lease, meter)?;
        if lacking.iter().all(|&word| word == 0) {
            return Ok((lacking, obstacles));
        }
        flood(graph, &mut lacking, meter)?;
        let mut wanted = lease.vec(lacking.len(), 0u64, meter)?;
        for run in grid.runs(0..grid.cells()) {
            run.each(|_, position| {
                let cell = MARGIN + self.space.cell(position).expect("the box holds the grid");
                wanted[cell / 64] |= 1 << (cell % 64) & lacking[cell / 64];
                meter.tick(1)
            })?;
        }
        let has_wanted = wanted.iter().any(|&word| word != 0);
        let mut is_reached = |sought: i32| -> Result<bool> {
            let mut lease = Lease::new(meter.budget);
            let mut set = plane(codes, |code| code == sought, &mut lease, meter)?;
            flood(graph, &mut set, meter)?;
            Ok(set.iter().zip(&wanted).any(|(a, b)| a & b != 0))
        };
        obstacles.has_failure = has_wanted && is_reached(FAILED)?;
        for (side, by) in self.overshoots.iter().map(|by| by.load(Relaxed)).enumerate() {
            if has_wanted && by > 0 && is_reached(LEAVES + side as i32)? {
                obstacles.sides.push((side, by));
            }
        }
        Ok((lacking, obstacles))
    }
}

/// Solves a box that holds the grid, and whose axes all rise. The table is charged to the budget.
pub fn solve(
    rules: &dyn Successors,
    space: &Space,
    (grid, misere): (&Grid, bool),
    meter: &mut Meter,
) -> Result<(Tablebase, Obstacles)> {
    let (budget, cells) = (meter.budget, space.volume().next_multiple_of(64) + 2 * MARGIN);
    let listing = Listing {
        rules,
        space,
        win: if misere { Remoteness::LOST_NOW } else { -Remoteness::LOST_NOW },
        overshoots: (0..2 * space.axes().len()).map(|_| 0.into()).collect(),
        endless: 0.into(),
    };
    let mut lease = Lease::new(budget);
    let mut codes = lease.vec(cells, 0, meter)?;
    let bundlers = listing.all(&mut codes, meter)?;
    let graph = Graph::new(cells / 64, bundlers, budget, meter)?;
    let (lacking, obstacles) = listing.lacking(&codes, &graph, grid, meter)?;
    let mut ends = vec![codes];
    if plane(&ends[0], |code| code == BEYOND, &mut lease, meter)?.iter().any(|&word| word != 0) {
        let mut greatest = lease.room_for(cells)?;
        greatest.extend_from_slice(&ends[0]);
        ends.push(greatest);
    }
    propagate(&graph, &mut ends, meter)?;
    for (word, bits) in lacking.into_iter().enumerate() {
        ones(word, bits).for_each(|cell| ends[0][cell] = Tablebase::LACKING);
    }
    let table = Tablebase { space: space.clone(), ends };
    drop((lease, graph));
    budget.charge(table.bytes())?;
    Ok((table, obstacles))
}
