//! Where a table's answers are written.

use std::mem::take;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use super::{Grid, Run};
use crate::budget::Meter;
use crate::stop::{Gap, Result, Stop};
use crate::value::Question;

/// Bytes for questions about the outcome, words for the others.
pub enum Cells<'a> {
    Bytes(&'a mut [i8]),
    Words(&'a mut [i64]),
}

/// Consecutive cells of a table. Without `gaps`, a cell that has no answer is an error.
pub struct Buffer<'a> {
    first: usize,
    values: Cells<'a>,
    gaps: Option<&'a mut [u8]>,
}

fn cut<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (head, tail) = take(slice).split_at_mut(count);
    *slice = tail;
    head
}

impl<'a> Buffer<'a> {
    pub fn new(values: Cells<'a>, gaps: Option<&'a mut [u8]>) -> Self {
        Self { first: 0, values, gaps }
    }

    /// The answer that `fill` writes for one position, or `None` if it leaves a gap.
    pub fn one<E>(
        question: Question,
        fill: impl FnOnce(Buffer) -> Result<(), E>,
    ) -> Result<Option<i64>, E> {
        let (mut byte, mut word, mut gap) = ([0], [0], [0]);
        let is_narrow = question.is_about_outcome();
        let cells = if is_narrow { Cells::Bytes(&mut byte) } else { Cells::Words(&mut word) };
        fill(Buffer::new(cells, Some(&mut gap)))?;
        Ok((gap == [0]).then_some(if is_narrow { byte[0].into() } else { word[0] }))
    }

    pub fn cells(&self) -> Range<usize> {
        let count = match &self.values {
            Cells::Bytes(bytes) => bytes.len(),
            Cells::Words(words) => words.len(),
        };
        self.first..self.first + count
    }

    /// The same cells, for an attempt that may have to be made again.
    pub fn reborrow(&mut self) -> Buffer<'_> {
        let values = match &mut self.values {
            Cells::Bytes(bytes) => Cells::Bytes(bytes),
            Cells::Words(words) => Cells::Words(words),
        };
        Buffer { first: self.first, values, gaps: self.gaps.as_deref_mut() }
    }

    /// While this thread works, a spare one faults in the pages of the answers, which can take as
    /// long. Bytes are left alone: beside a table of bytes they would double the memory in use.
    pub fn readied_during<T>(&mut self, threads: usize, work: impl FnOnce() -> T) -> T {
        let words = match &mut self.values {
            Cells::Words(words) if threads > 1 && words.len() >= 1 << 19 => words,
            _ => return work(),
        };
        let is_over = &AtomicBool::new(false);
        thread::scope(|scope| {
            let pages = words.iter_mut().step_by(512).take_while(|_| !is_over.load(Relaxed));
            // If no thread can be had, the pages are faulted in when they are written.
            let _ = thread::Builder::new().spawn_scoped(scope, || pages.for_each(|word| *word = 0));
            let result = work();
            is_over.store(true, Relaxed);
            result
        })
    }

    /// Splits off up to `count` cells from the front.
    pub fn take(&mut self, count: usize) -> Self {
        let count = count.min(self.cells().len());
        let values = match &mut self.values {
            Cells::Bytes(bytes) => Cells::Bytes(cut(bytes, count)),
            Cells::Words(words) => Cells::Words(cut(words, count)),
        };
        let gaps = self.gaps.as_mut().map(|gaps| cut(gaps, count));
        self.first += count;
        Self { first: self.first - count, values, gaps }
    }

    #[inline(always)]
    pub fn put(&mut self, cell: usize, answer: Result<i64, Gap>) -> Result<()> {
        let place = cell - self.first;
        if let Err(gap) = answer {
            self.gaps.as_mut().ok_or(Stop::Gap(cell, gap))?[place] = gap as u8;
        }
        match &mut self.values {
            Cells::Bytes(bytes) => bytes[place] = answer.unwrap_or(0) as i8,
            Cells::Words(words) => words[place] = answer.unwrap_or(0),
        }
        Ok(())
    }

    /// Cells of any other question, to be written in bulk.
    pub fn words(&mut self, cells: &Range<usize>) -> &mut [i64] {
        match &mut self.values {
            Cells::Words(words) => &mut words[cells.start - self.first..cells.end - self.first],
            Cells::Bytes(_) => unreachable!("only outcomes are bytes"),
        }
    }

    /// The gaps of these cells, if there may be any.
    pub fn gaps(&mut self, cells: &Range<usize>) -> Option<&mut [u8]> {
        Some(&mut self.gaps.as_mut()?[cells.start - self.first..cells.end - self.first])
    }

    /// Cells of a question about the outcome, to be written in bulk.
    pub fn bytes(&mut self, cells: &Range<usize>) -> &mut [i8] {
        match &mut self.values {
            Cells::Bytes(bytes) => &mut bytes[cells.start - self.first..cells.end - self.first],
            Cells::Words(_) => unreachable!("outcomes are bytes"),
        }
    }
}

/// Fills the pieces of a table that one thread is given.
type Worker<'a> = Box<dyn FnMut(&mut Buffer, &mut Meter) -> Result<()> + 'a>;

/// Hands out the buffer in pieces of `size` cells, to one `worker` on each thread.
pub fn share<'a>(
    buffer: Buffer,
    size: usize,
    meter: &mut Meter,
    worker: &(dyn Fn() -> Worker<'a> + Sync),
) -> Result<()> {
    let one_piece = buffer.cells().len() <= size;
    let rest = Mutex::new(buffer);
    let work = |meter: &mut Meter| {
        let mut fill = worker();
        loop {
            let mut piece = rest.lock().expect("taking cells does not panic").take(size);
            if piece.cells().is_empty() {
                return Ok(());
            }
            fill(&mut piece, meter)?;
            meter.budget.cells_done(piece.cells().len());
        }
    };
    if one_piece { work(meter) } else { meter.on_all_threads(&work) }
}

/// Fills a table whose cells are quick and independent, a run at a time.
pub fn fill_runs(
    grid: &Grid,
    buffer: Buffer,
    meter: &mut Meter,
    fill: impl Fn(&Run, &mut Buffer, &mut Meter) -> Result<()> + Sync,
) -> Result<()> {
    // Large pieces keep threads from faulting on the same huge page.
    let size = (grid.cells() / 16).clamp(1 << 14, 1 << 22);
    share(buffer, size, meter, &|| {
        Box::new(|piece, meter| {
            grid.runs(piece.cells()).try_for_each(|run| {
                meter.tick(1 + run.cells.len() / 64)?;
                fill(&run, piece, meter)
            })
        })
    })
}
