//! Filling a dense table with a kernel, on all threads.
//!
//! A sweep visits cells that the question may never reach, so nothing that goes wrong in one is an
//! error: the cell stays empty, and is searched later if it is wanted after all.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::budget::{Lease, Meter};
use crate::stop::{Result, Stop};
use crate::store::Memos;
use crate::structure::{Axis, Closure, Space, volume};

/// Cells between reports to the other threads.
const SEGMENT: usize = 512;
/// Cells in one call of the kernel, for a thread that no other waits for.
const LONG_SEGMENT: usize = 1 << 14;
/// Slabs in a sweep that is shared, if its shape allows.
const LEAST_SLABS: usize = 32;

/// Why a kernel's run ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    Finished,
    /// A move leads to this cell, which has no value yet.
    Needs(usize),
    Stuck,
    OutOfFuel,
    /// The value needs wider cells.
    Outgrown,
}

/// One thread's means of solving the cells of a table.
pub trait Solver {
    /// Solves up to `count` cells, a [`Space::step`] apart, from `position` on. Gives how many it
    /// has solved, why it stopped, and roughly how many moves it read.
    fn run(&mut self, position: &[i64], count: usize) -> (usize, Halt, usize);

    /// The memory that it holds.
    fn bytes(&self) -> usize;

    /// Searches for a cell that `run` has stopped at.
    fn search(&mut self, position: &[i64], meter: &mut Meter) -> Result<()>;
}

/// Makes a solver for each thread.
pub type Solvers<'a> = dyn Fn() -> Box<dyn Solver + 'a> + Sync + 'a;

/// All cells before this one, among those that a thread has taken, have been visited.
#[repr(align(128))]
struct Frontier(AtomicUsize);

struct Sweep<'a> {
    space: &'a Space,
    region: &'a Closure,
    /// The axes that vary within a slab, from the outermost, without that of the rows.
    across: &'a [(usize, bool)],
    memos: &'a Memos,
    frontiers: Vec<Frontier>,
    /// Cleared when searching for the cells that the kernel leaves has failed or cost too much.
    may_search: AtomicBool,
    search_steps: usize,
    search_bytes: usize,
    abandoned: AtomicBool,
    is_outgrown: AtomicBool,
}

#[derive(Default)]
pub struct Swept {
    pub visited: usize,
    /// The cells that needed no search.
    pub solved: usize,
    /// Roughly, the moves that the kernel read.
    pub steps: usize,
    /// It stopped at a value that needs wider cells.
    pub is_outgrown: bool,
}

/// One thread's part in a sweep.
struct Worker<'a> {
    solver: Box<dyn Solver + 'a>,
    frontier: &'a Frontier,
    lease: Lease<'a>,
    swept: Swept,
    /// Cells visited since the progress was last reported.
    unreported: usize,
}

/// Solves what it can of the cells in the region. Threads take slabs in turn: rows, or in more
/// dimensions the cells that share their outermost coordinates.
pub fn sweep(
    solvers: &Solvers,
    space: &Space,
    region: &Closure,
    memos: &Memos,
    meter: &mut Meter,
) -> Result<Swept> {
    let (order, bounds) = (space.order(), &region.bounds);
    let (outer, cells) = (&order[..order.len() - 1], volume(bounds).expect("it is in the table"));
    let slabs = |depth: usize| -> usize {
        outer[..depth]
            .iter()
            .map(|&(i, _)| bounds[i].1.abs_diff(bounds[i].0) as usize + 1)
            .product()
    };
    let depth = (0..outer.len()).find(|&depth| slabs(depth) >= LEAST_SLABS).unwrap_or(outer.len());
    let is_shared = slabs(depth) > 1 && cells / slabs(depth) >= 2 * SEGMENT;
    let threads = if is_shared && space.weights().is_none() { meter.budget.threads() } else { 1 };
    let (of_slabs, across) = outer.split_at(if threads > 1 { depth } else { 0 });
    let spare_bytes = (64 * space.volume() + (1 << 20)).min(meter.budget.bytes_left() / 4);
    let sweep = Sweep {
        space,
        region,
        across,
        memos,
        frontiers: (0..threads).map(|_| Frontier(usize::MAX.into())).collect(),
        may_search: true.into(),
        search_steps: 4 * space.volume() + (1 << 18),
        search_bytes: memos.bytes() + spare_bytes,
        abandoned: false.into(),
        is_outgrown: false.into(),
    };
    let start = |(axis, ends): (&Axis, &(i64, i64))| if axis.stride > 0 { ends.0 } else { ends.1 };
    let next_slab = Mutex::new(Some(Vec::from_iter(space.axes().iter().zip(bounds).map(start))));
    let [started, visited, solved, steps] = [0; 4].map(AtomicUsize::new);
    let work = |meter: &mut Meter| {
        let (frontier, lease) =
            (&sweep.frontiers[started.fetch_add(1, Relaxed)], Lease::new(meter.budget));
        let worker = &mut Worker {
            solver: solvers(),
            frontier,
            lease,
            swept: Swept::default(),
            unreported: 0,
        };
        let take_slab = || {
            let mut next = next_slab.lock().expect("taking a slab does not panic");
            let slab = next.clone().filter(|_| !sweep.abandoned.load(Relaxed));
            next.take_if(|next| !sweep.advance(next, of_slabs));
            let cell = slab.as_ref().and_then(|slab| space.cell(slab));
            frontier.0.store(cell.unwrap_or(usize::MAX), Release);
            slab
        };
        while let Some(slab) = take_slab() {
            match space.weights() {
                Some(weights) => sweep.levels(slab, weights, worker, meter)?,
                None => sweep.slab(slab, worker, meter)?,
            }
        }
        visited.fetch_add(worker.swept.visited, Relaxed);
        solved.fetch_add(worker.swept.solved, Relaxed);
        steps.fetch_add(worker.swept.steps, Relaxed);
        Ok(())
    };
    if threads > 1 { meter.on_all_threads(&work) } else { work(meter) }?;
    let [visited, solved, steps] = [visited, solved, steps].map(AtomicUsize::into_inner);
    let visited = if sweep.abandoned.into_inner() { cells } else { visited };
    Ok(Swept { visited, solved, steps, is_outgrown: sweep.is_outgrown.into_inner() })
}

impl Sweep<'_> {
    /// Counts on along these axes. False if that brings it back to their start.
    fn advance(&self, position: &mut [i64], axes: &[(usize, bool)]) -> bool {
        axes.iter().rev().any(|&(axis, rising)| {
            let (low, high) = self.region.bounds[axis];
            let (first, last, step) = if rising { (low, high, 1) } else { (high, low, -1) };
            let goes_on = position[axis] != last;
            position[axis] = if goes_on { position[axis] + step } else { first };
            goes_on
        })
    }

    fn slab(&self, mut position: Vec<i64>, worker: &mut Worker, meter: &mut Meter) -> Result<()> {
        let (inner, direction) = self.space.inner_axis();
        let start = self.space.cell(&position).expect("the slab is in the table");
        loop {
            let (low, high) = self.region.span(inner, &position);
            if low <= high {
                position[inner] = if direction > 0 { low } else { high };
                self.row(&mut position, high.abs_diff(low) as usize + 1, start, worker, meter)?;
            }
            meter.tick(1)?;
            if self.abandoned.load(Relaxed) || !self.advance(&mut position, self.across) {
                return Ok(());
            }
        }
    }

    /// Sweeps the whole region, from its first corner, in the order of [`Space::in_levels`].
    fn levels(
        &self,
        mut position: Vec<i64>,
        weights: &[i64],
        worker: &mut Worker,
        meter: &mut Meter,
    ) -> Result<()> {
        let ([(along, direction), (last, _)], bounds) = (self.space.step().0, &self.region.bounds);
        let (outer, weight) = (&self.across[..self.across.len() - 1], weights[along]);
        let weighted = || weights.iter().zip(bounds);
        let least: i64 = weighted().map(|(weight, ends)| weight * ends.0).sum();
        for level in least..=weighted().map(|(weight, ends)| weight * ends.1).sum() {
            loop {
                let rest =
                    outer.iter().fold(level, |rest, &(i, _)| rest - weights[i] * position[i]);
                let low = bounds[along].0.max(-(bounds[last].1 - rest).div_euclid(weight));
                let high = bounds[along].1.min((rest - bounds[last].0).div_euclid(weight));
                if low <= high {
                    position[along] = if direction > 0 { low } else { high };
                    position[last] = rest - weight * position[along];
                    if position[last] > self.region.span(last, &position).1 {
                        return Ok(());
                    }
                    self.row(&mut position, high.abs_diff(low) as usize + 1, 0, worker, meter)?;
                }
                meter.tick(1)?;
                if self.abandoned.load(Relaxed) {
                    return Ok(());
                } else if !self.advance(&mut position, outer) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Cells before `start` may be another thread's.
    fn row(
        &self,
        position: &mut [i64],
        length: usize,
        start: usize,
        worker: &mut Worker,
        meter: &mut Meter,
    ) -> Result<()> {
        let mut cell = self.space.cell(position).expect("the row is in the table");
        let (end, mut awaited) = (cell + length, None);
        while cell < end && !self.abandoned.load(Relaxed) {
            // The next slab may be waiting for this one's first cells, so those are reported early.
            let is_alone = self.frontiers.len() == 1;
            let count = if is_alone { LONG_SEGMENT } else { (cell - start).clamp(64, SEGMENT) };
            let (mut done, halt, work) = worker.solver.run(position, count.min(end - cell));
            worker.swept.solved += done;
            worker.swept.steps += work;
            worker.lease.cover(worker.solver.bytes())?;
            meter.tick(work / 8 + 1)?;
            self.space.walk(position, done);
            match halt {
                Halt::Finished => {}
                Halt::OutOfFuel => _ = self.abandoned.fetch_or(done == 0, Relaxed),
                Halt::Outgrown => {
                    self.is_outgrown.store(true, Relaxed);
                    self.abandoned.store(true, Relaxed);
                }
                Halt::Needs(needed) if needed < start && awaited != Some(needed) => {
                    self.wait_for(needed, meter)?;
                    awaited = Some(needed);
                }
                Halt::Needs(_) | Halt::Stuck => {
                    self.search(position, &mut *worker.solver, meter)?;
                    self.space.walk(position, 1);
                    done += 1;
                }
            }
            cell += done;
            worker.swept.visited += done;
            worker.frontier.0.store(cell, Release);
            worker.unreported += done;
            if worker.unreported >= LONG_SEGMENT || halt != Halt::Finished || work > LONG_SEGMENT {
                meter
                    .budget
                    .share_done(std::mem::take(&mut worker.unreported), self.space.volume());
            }
        }
        Ok(())
    }

    /// The thread with the earliest slab never waits, so there is no deadlock.
    fn wait_for(&self, cell: usize, meter: &mut Meter) -> Result<()> {
        for spin in 0u64.. {
            if self.frontiers.iter().all(|frontier| frontier.0.load(Acquire) > cell) {
                break;
            }
            meter.tick(1)?;
            if spin < 1000 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        Ok(())
    }

    fn search(&self, position: &[i64], solver: &mut dyn Solver, meter: &mut Meter) -> Result<()> {
        if self.may_search.load(Relaxed) {
            let search =
                |meter: &mut Meter| meter.speculate(|meter| solver.search(position, meter));
            match meter.try_for(self.search_steps, search) {
                Err(stop @ (Stop::Cancelled | Stop::Foreign(_))) => return Err(stop),
                Ok(Some(())) if self.memos.bytes() < self.search_bytes => {}
                _ => self.may_search.store(false, Relaxed),
            }
        }
        Ok(())
    }
}
