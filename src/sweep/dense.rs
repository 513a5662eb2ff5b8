//! Filling a dense table with a kernel, on all threads.
//!
//! A sweep visits cells that the question may never reach, so nothing that goes wrong in one is an
//! error: the cell stays empty, and is searched later if it is wanted after all.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::budget::Meter;
use crate::stop::{Result, Stop};
use crate::store::Memos;
use crate::structure::{Bounds, Space};

/// Cells between reports to the other threads.
const SEGMENT: usize = 512;

/// Why a kernel's run ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Halt {
    Finished,
    /// A move leads to this cell, which has no value yet.
    Needs(usize),
    Stuck,
    OutOfFuel,
}

/// One thread's means of solving the cells of a table.
pub trait Solver {
    /// Solves up to `count` cells along the innermost axis, from `position` on. Gives how many it
    /// has solved, why it stopped, and roughly how many moves it read.
    fn run(&mut self, position: &[i64], count: usize) -> (usize, Halt, usize);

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
    memos: &'a Memos,
    frontiers: Vec<Frontier>,
    /// Cleared when searching for the cells that the kernel leaves has failed or cost too much.
    may_search: AtomicBool,
    search_steps: usize,
    search_bytes: usize,
    abandoned: AtomicBool,
}

/// Solves what it can of the cells within `bounds`, and gives how many needed no search. Threads
/// take rows in turn.
pub fn sweep(
    solvers: &Solvers,
    space: &Space,
    bounds: &Bounds,
    memos: &Memos,
    meter: &mut Meter,
) -> Result<usize> {
    let (rows, length) = space.rows(bounds);
    let spare_bytes = (64 * space.volume() + (1 << 20)).min(meter.budget.bytes_left() / 4);
    let sweep = Sweep {
        space,
        memos,
        frontiers: (0..meter.budget.threads()).map(|_| Frontier(usize::MAX.into())).collect(),
        may_search: true.into(),
        search_steps: 4 * space.volume() + (1 << 18),
        search_bytes: memos.bytes() + spare_bytes,
        abandoned: false.into(),
    };
    let (rows, threads, swept) = (Mutex::new(rows), AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |meter: &mut Meter| {
        let frontier = &sweep.frontiers[threads.fetch_add(1, Relaxed)];
        let mut solver = solvers();
        let take_row = || {
            let mut rows = rows.lock().expect("taking a row does not panic");
            let row = rows.next().filter(|_| !sweep.abandoned.load(Relaxed));
            let cell = row.as_ref().and_then(|row| space.cell(row));
            frontier.0.store(cell.unwrap_or(usize::MAX), Release);
            row
        };
        while let Some(row) = take_row() {
            swept.fetch_add(sweep.row(row, length, frontier, &mut *solver, meter)?, Relaxed);
        }
        Ok(())
    };
    let is_worth_sharing = length >= 2 * SEGMENT && length < space.volume();
    if is_worth_sharing { meter.on_all_threads(&work) } else { work(meter) }?;
    Ok(swept.into_inner())
}

impl Sweep<'_> {
    fn row(
        &self,
        mut position: Vec<i64>,
        length: usize,
        frontier: &Frontier,
        solver: &mut dyn Solver,
        meter: &mut Meter,
    ) -> Result<usize> {
        let space = self.space;
        let (inner, direction) = space.inner_axis();
        let first = space.cell(&position).expect("the row is in the table");
        let (mut cell, mut awaited, mut swept) = (first, None, 0);
        while cell < first + length && !self.abandoned.load(Relaxed) {
            // The next row may be waiting for this one's first cells, so those are reported early.
            let count = (cell - first).clamp(8, SEGMENT).min(first + length - cell);
            let (mut done, halt, work) = solver.run(&position, count);
            swept += done;
            meter.tick(work / 8 + 1)?;
            position[inner] = position[inner].wrapping_add(direction * done as i64);
            match halt {
                Halt::Finished => {}
                Halt::OutOfFuel => _ = self.abandoned.fetch_or(done == 0, Relaxed),
                Halt::Needs(needed) if needed < first && awaited != Some(needed) => {
                    self.wait_for(needed, meter)?;
                    awaited = Some(needed);
                }
                Halt::Needs(_) | Halt::Stuck => {
                    self.search(&position, solver, meter)?;
                    position[inner] = position[inner].wrapping_add(direction);
                    done += 1;
                }
            }
            cell += done;
            frontier.0.store(cell, Release);
            meter.budget.share_done(done, space.volume());
        }
        Ok(swept)
    }

    /// The thread with the earliest row never waits, so there is no deadlock.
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
