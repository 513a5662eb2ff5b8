//! Values stored by coordinates, for the questions that need most of a box.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI8, AtomicI32};

use memmap2::MmapMut;
use smallvec::SmallVec;

use super::{Buffer, Grid, Lane, Run, Unpacker, fill_runs};
use crate::budget::{Budget, Meter};
use crate::stop::{Gap, Result, Stop};
use crate::structure::Space;
use crate::value::{Grundy, Kind, Question, WhoWins};

/// The code of a cell that has no value. Draws and values that a loop or a bound touches get none.
const UNSOLVED: i32 = 0;

pub struct Dense {
    pub space: Space,
    pub kind: &'static Kind,
    memory: MmapMut,
    /// The same memory, for the threads that share the table to write through.
    address: usize,
    /// It holds a bit for each cell, set where the mover loses, and every cell is solved.
    is_packed: bool,
}

impl Dense {
    /// An empty table, charged to the budget.
    pub fn new(space: Space, kind: &'static Kind, budget: &Budget) -> Result<Self> {
        Self::allocate(space.volume() * kind.cell_bytes, space, kind, false, budget)
    }

    /// A table of outcomes whose bits `solve` sets. Rows of the space must be whole words.
    pub fn packed(
        space: Space,
        budget: &Budget,
        solve: impl FnOnce(&mut [u64]) -> Result<()>,
    ) -> Result<Self> {
        let words = space.volume() / 64 + 1;
        let table =
            Self::allocate(8 * words, space, const { &Kind::of::<WhoWins>() }, true, budget)?;
        // SAFETY: the mapping is this long, aligned to a page, zeroed, and not yet shared.
        solve(unsafe { std::slice::from_raw_parts_mut(table.address as *mut u64, words) })?;
        Ok(table)
    }

    fn allocate(
        bytes: usize,
        space: Space,
        kind: &'static Kind,
        is_packed: bool,
        budget: &Budget,
    ) -> Result<Self> {
        budget.charge(bytes)?;
        let mut memory = MmapMut::map_anon(bytes).map_err(|_| Stop::Memory)?;
        #[cfg(target_os = "linux")]
        if bytes >= 4 << 20 {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { space, kind, address: memory.as_mut_ptr() as usize, memory, is_packed })
    }

    pub fn bytes(&self) -> usize {
        self.memory.len()
    }

    /// Where the cells of a table that is not packed lie.
    pub fn address(&self) -> usize {
        assert!(!self.is_packed);
        self.address
    }

    /// The memory as atomic integers, or as the words of a packed table, which no longer change.
    #[inline(always)]
    fn view<T>(&self) -> &[T] {
        // SAFETY: the mapping is aligned to a page and lives as long as `self`; `T` is one of the
        // integer types above, for which all bits are valid.
        unsafe {
            std::slice::from_raw_parts(self.address as *const T, self.bytes() / size_of::<T>())
        }
    }

    #[inline(always)]
    pub fn code(&self, cell: usize) -> i32 {
        if self.is_packed {
            1 - 2 * (self.view::<u64>()[cell / 64] >> (cell % 64) & 1) as i32
        } else if self.kind.cell_bytes == 1 {
            self.view::<AtomicI8>()[cell].load(Relaxed).into()
        } else {
            self.view::<AtomicI32>()[cell].load(Relaxed)
        }
    }

    /// The code of a possible position.
    #[inline(always)]
    pub(super) fn get(&self, position: &[i64]) -> Option<i32> {
        let code = self.code(self.space.cell(position)?);
        (code != UNSOLVED).then_some(code)
    }

    /// False if the position is outside the table.
    #[inline(always)]
    pub(super) fn put(&self, position: &[i64], code: i32) -> bool {
        let Some(cell) = self.space.cell(position) else { return false };
        match self.kind.cell_bytes {
            _ if self.is_packed => {}
            1 => self.view::<AtomicI8>()[cell].store(code as i8, Relaxed),
            _ => self.view::<AtomicI32>()[cell].store(code, Relaxed),
        }
        true
    }

    /// Copies the values of a table that lies inside this one.
    pub fn take_over(&self, old: &Self, meter: &mut Meter) -> Result<()> {
        let bounds = old.space.bounds();
        let (rows, length) = old.space.rows(&bounds);
        let (inner, step) = old.space.inner_axis();
        for mut position in rows {
            for _ in 0..length {
                if let Some(code) = old.get(&position) {
                    self.put(&position, code);
                }
                position[inner] += step;
                meter.tick(1)?;
            }
        }
        Ok(())
    }

    /// Answers for a grid that lies in the table. False if some cell is unsolved.
    pub fn copy(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<bool> {
        let is_outcome = question.is_about_outcome();
        let answers = if is_outcome { question.loss_and_win() } else { [0; 2] };
        let (impossible, least_win) =
            (self.kind.impossible(), 1 + i32::from(self.kind.is::<Grundy>()));
        let unpacker = (self.is_packed && grid.cells() > 256).then(|| Unpacker::new(answers));
        let is_whole = AtomicBool::new(true);
        fill_runs(grid, buffer, meter, |run, buffer, _| {
            let line = self.line_of(run);
            match (line, &unpacker) {
                _ if !is_whole.load(Relaxed) => return Ok(()),
                (Some((first, 1)), Some(unpacker)) => {
                    unpacker.unpack(self.view(), first, buffer.bytes(&run.cells));
                    return Ok(());
                }
                (Some(line), _) if self.copy_outcomes(line, answers, run, buffer) => return Ok(()),
                _ => {}
            }
            let mut put = |cell, code| match code {
                UNSOLVED => {
                    is_whole.store(false, Relaxed);
                    buffer.put(cell, Ok(0))
                }
                _ if code == impossible => buffer.put(cell, Err(Gap::Impossible)),
                _ if is_outcome => {
                    buffer.put(cell, Ok(answers[usize::from(code >= least_win)].into()))
                }
                _ => buffer.put(cell, Ok(code.into())),
            };
            match line {
                Some((first, step)) => run.cells.clone().zip(0..).try_for_each(|(cell, i)| {
                    put(cell, self.code(first.wrapping_add_signed(i * step)))
                }),
                None => run.each(|cell, at| put(cell, self.get(at).unwrap_or(UNSOLVED))),
            }?;
            buffer.update(&run.cells, |codes| (self.kind.decode)(question.index, codes));
            Ok(())
        })?;
        Ok(is_whole.into_inner())
    }

    /// The first cell of a run, and the step to the next, if that is always the same.
    fn line_of(&self, run: &Run) -> Option<(usize, isize)> {
        let at =
            |offset| SmallVec::<[i64; 8]>::from_iter(run.lanes.iter().map(|lane| lane.at(offset)));
        let cell = |offset| self.space.cell(&at(offset));
        let is_line =
            run.cells.len() > 1 && run.lanes.iter().all(|lane| matches!(lane, Lane::Steps { .. }));
        is_line.then_some(())?;
        Some((cell(0)?, cell(1)?.wrapping_sub(cell(0)?) as isize))
    }

    /// Copies a line in bulk. False unless the table has bytes, and these are all wins and losses.
    fn copy_outcomes(
        &self,
        (first, step): (usize, isize),
        [loss, win]: [i8; 2],
        run: &Run,
        buffer: &mut Buffer,
    ) -> bool {
        if self.is_packed || self.kind.cell_bytes > 1 {
            return false;
        }
        let out = buffer.bytes(&run.cells);
        let (codes, mut cell) = (self.view::<AtomicI8>(), first);
        for answer in out.iter_mut() {
            *answer = codes[cell].load(Relaxed);
            cell = cell.wrapping_add_signed(step);
        }
        let all_odd = out.iter().fold(1, |odd, code| odd & code) == 1;
        out.iter_mut().for_each(|code| *code = if *code > 0 { win } else { loss });
        all_odd
    }
}
