//! Copying answers out of a dense table, on all threads.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::cell::{IMPOSSIBLE, UNSOLVED};
use super::dense::BATCH;
use super::{Buffer, Dense, Grid, Lane, Query, Run, Unpacker, Values, share};
use crate::budget::Meter;
use crate::stop::{Gap, Result};
use crate::value::{Grundy, Question, Score, Value};
use crate::vector::vectorised;

/// Runs shorter than this cost more to set up than to copy.
const SHORT_RUN: usize = 32;

impl Query<'_> {
    /// Answers from the table that is kept, as [`Dense::copy`] does. If the answers would take as
    /// much memory again, the table is packed first, and kept so.
    pub fn copy(self, table: &Dense, grid: &Grid, to: Buffer, meter: &mut Meter) -> Result<bool> {
        let is_large = 4 * grid.cells() > table.space.volume();
        match if is_large { table.moved_into_bits(meter)? } else { None } {
            Some(packed) => self.memos.keep(packed).copy(self.question, grid, to, meter),
            None => table.copy(self.question, grid, to, meter),
        }
    }
}

/// Where a grid of ranges lies in a table.
struct Walk {
    first: i64,
    /// The size of each axis of the grid, from the last, and the step in cells along it.
    axes: Vec<(usize, i64)>,
}

impl Walk {
    /// The codes of the grid's cells from `start` on.
    fn read(&self, table: &Dense, start: usize, codes: &mut [i32]) {
        let (mut cell, mut rest, mut places) = (self.first, start, Vec::new());
        for &(size, step) in &self.axes {
            places.push(rest % size);
            (cell, rest) = (cell + (rest % size) as i64 * step, rest / size);
        }
        for code in codes {
            *code = table.code(cell as usize);
            for (place, &(size, step)) in places.iter_mut().zip(&self.axes) {
                (*place, cell) = (*place + 1, cell + step);
                if *place < size {
                    break;
                }
                (*place, cell) = (0, cell - size as i64 * step);
            }
        }
    }
}

impl Dense {
    /// Answers for a grid that lies in the table. False if some cell is unsolved.
    pub fn copy(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<bool> {
        let is_packed = self.width().is_none() && grid.cells() > 256;
        let unpacker = is_packed.then(|| Unpacker::new(question.loss_and_win()));
        let (is_whole, unpacker) = (&AtomicBool::new(true), unpacker.as_ref());
        let has_short_runs = grid.cells() > 256 && grid.shape[grid.shape.len() - 1] < SHORT_RUN;
        let is_by_cell = self.has_words() || self.kind.is::<Score>() && question.index > 0;
        let walk = &(has_short_runs && !is_by_cell).then(|| self.walk_of(grid)).flatten();
        // Large pieces keep threads from faulting on the same huge page.
        share(buffer, (grid.cells() / 16).clamp(1 << 16, 1 << 22), meter, &|| {
            let mut codes = vec![UNSOLVED; grid.cells().min(BATCH)];
            Box::new(move |buffer, meter| {
                if let Some(walk) = walk {
                    let Range { start, end } = buffer.cells();
                    for first in (start..end).step_by(BATCH).take_while(|_| is_whole.load(Relaxed))
                    {
                        let cells = first..end.min(first + BATCH);
                        meter.tick(BATCH / 64)?;
                        let codes = &mut codes[..cells.len()];
                        walk.read(self, first, codes);
                        if !self.write(question, codes, &cells, buffer)? {
                            is_whole.store(false, Relaxed);
                        }
                    }
                    return Ok(());
                }
                for run in grid.runs(buffer.cells()).take_while(|_| is_whole.load(Relaxed)) {
                    meter.tick(1 + run.cells.len() / 64)?;
                    let is_copied = match is_by_cell {
                        true => self.copy_scores(question, &run, buffer)?,
                        false => self.copy_run(question, &run, unpacker, &mut codes, buffer)?,
                    };
                    if !is_copied {
                        is_whole.store(false, Relaxed);
                    }
                }
                Ok(())
            })
        })?;
        Ok(is_whole.load(Relaxed))
    }

    fn copy_scores(&self, question: Question, run: &Run, buffer: &mut Buffer) -> Result<bool> {
        let (line, mut at) = (self.line_of(run), Vec::new());
        for (offset, cell) in run.cells.clone().enumerate() {
            let code = match line {
                Some((first, step)) => self.word(first.wrapping_add_signed(offset as isize * step)),
                None => {
                    at.clear();
                    at.extend(run.lanes.iter().map(|lane| lane.at(offset)));
                    self.get(&at).unwrap_or(0)
                }
            };
            let answer = match code {
                0 => return Ok(false),
                i64::MIN => Err(Gap::Impossible),
                _ => Score::answer(question.index, Score::from_cell(code)).ok_or(Gap::Undecided),
            };
            buffer.put(cell, answer)?;
        }
        Ok(true)
    }

    fn copy_run(
        &self,
        question: Question,
        run: &Run,
        unpacker: Option<&Unpacker>,
        codes: &mut [i32],
        buffer: &mut Buffer,
    ) -> Result<bool> {
        let line = self.line_of(run);
        for done in (0..run.cells.len()).step_by(BATCH) {
            let codes = &mut codes[..BATCH.min(run.cells.len() - done)];
            let (count, start) = (codes.len(), run.cells.start + done);
            let cells = start..start + count;
            if let Some((first, step)) = line {
                let first = first.wrapping_add_signed(done as isize * step);
                if let (Some(unpacker), 1 | -1) = (unpacker, step)
                    && let least = if step == 1 { first } else { first + 1 - count }
                    && let Some(losses) = self.losses(least..least + count)
                {
                    let answers = buffer.bytes(&cells);
                    unpacker.unpack(losses, least, answers);
                    (step == -1).then(|| {
                        vectorised(
                            #[inline(always)]
                            || answers.reverse(),
                        )
                    });
                    continue;
                }
                self.read(first, step, codes);
            } else {
                let mut at = vec![0; run.lanes.len()];
                for (offset, code) in (done..).zip(&mut *codes) {
                    at.iter_mut().zip(&run.lanes).for_each(|(at, lane)| *at = lane.at(offset));
                    *code = self.space.cell(&at).map_or(UNSOLVED, |cell| self.code(cell));
                }
            }
            if !self.write(question, codes, &cells, buffer)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn walk_of(&self, grid: &Grid) -> Option<Walk> {
        let mut first = self.space.offset();
        let mut axes = Vec::from_iter(grid.shape.iter().map(|&size| (size, 0i64)));
        for (column, axis) in grid.columns.iter().zip(self.space.axes()) {
            let Values::Steps { start, step } = column.values else { return None };
            first = first.wrapping_add(start.wrapping_mul(axis.stride));
            for (own, &stride) in axes.iter_mut().zip(&column.strides).filter(|(own, _)| own.0 > 1)
            {
                own.1 += step * stride as i64 * axis.stride;
            }
        }
        axes.reverse();
        Some(Walk { first, axes })
    }

    /// The first cell of a run, and the step to the next, if that is always the same.
    fn line_of(&self, run: &Run) -> Option<(usize, isize)> {
        let (mut first, mut stride) = (self.space.offset(), 0i64);
        for (lane, axis) in run.lanes.iter().zip(self.space.axes()) {
            let &Lane::Steps { start, step } = lane else { return None };
            first = first.wrapping_add(start.wrapping_mul(axis.stride));
            stride = stride.wrapping_add(step.wrapping_mul(axis.stride));
        }
        Some((first as usize, if run.cells.len() > 1 { stride as isize } else { 1 }))
    }

    /// Turns codes into answers. False if one is unsolved.
    fn write(
        &self,
        question: Question,
        codes: &[i32],
        cells: &Range<usize>,
        buffer: &mut Buffer,
    ) -> Result<bool> {
        let has = |wanted| {
            vectorised(
                #[inline(always)]
                move || codes.iter().fold(false, |has, &code| has | (code == wanted)),
            )
        };
        if has(UNSOLVED) {
            return Ok(false);
        }
        if question.is_about_outcome() {
            let ([loss, win], answers) = (question.loss_and_win(), buffer.bytes(cells));
            let least_win = 1 + i32::from(self.kind.is::<Grundy>());
            vectorised(
                #[inline(always)]
                move || {
                    for (answer, &code) in answers.iter_mut().zip(codes) {
                        let decided = if code >= least_win { win } else { loss };
                        *answer = if code == IMPOSSIBLE { 0 } else { decided };
                    }
                },
            );
        } else {
            let (decode, answers) = (self.kind.decode, buffer.words(cells));
            decode(question.index, codes, answers);
        }
        if has(IMPOSSIBLE) {
            let first = codes.iter().position(|&code| code == IMPOSSIBLE).expect("it has one");
            buffer.put(cells.start + first, Err(Gap::Impossible))?;
            let gaps = buffer.gaps(cells).expect("a gap has just been left");
            vectorised(
                #[inline(always)]
                move || {
                    for (gap, &code) in gaps.iter_mut().zip(codes) {
                        *gap = if code == IMPOSSIBLE { Gap::Impossible as u8 } else { 0 };
                    }
                },
            );
        }
        Ok(true)
    }
}
