//! A compiled rule as the searches see it.

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::ir::Ending;
use super::lister::{Lister, PLAIN_MOVE};
use super::{Analysis, Verified};
use crate::budget::Meter;
use crate::fork::Lazy;
use crate::key::key_of_words;
use crate::rules::{MAX_MOVES, Rules, Step, read_one_by_one};
use crate::stop::{Result, Stop};
use crate::sweep::beside::Beside;

/// Words in a first batch, which lies in the search's own frame.
const FIRST_BATCH: usize = 12;
const LARGEST_BATCH: usize = 1 << 21;
/// Words that are read ahead in one call, onto the machine's stack.
const AHEAD: usize = 384;

/// Positions are `W` words, of which the program's arity are used.
pub struct Compiled<const W: usize> {
    /// Made when first needed, since a sweep may do without.
    lister: Lazy<Option<Lister>>,
    analysis: Lazy<Analysis>,
    pub program: Verified,
    /// A copy of the program's, which every move reads.
    arity: usize,
    /// All ones for each coordinate.
    used: [i64; W],
    pub splits: bool,
    /// Words in the longest record of a move.
    longest: usize,
    large_batches: Arc<AtomicUsize>,
}

pub struct Batch {
    first: [i64; FIRST_BATCH],
    later: Vec<i64>,
    /// Where a large batch's bytes are counted.
    counted: Option<Arc<AtomicUsize>>,
    read: u32,
    written: u32,
    moves_read: u32,
    ending: Option<Ending>,
}

impl Batch {
    fn uncount(&mut self) {
        if let Some(bytes) = self.counted.take() {
            bytes.fetch_sub(8 * self.later.len(), Relaxed);
        }
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [i64] {
        if self.later.is_empty() { &mut self.first } else { &mut self.later }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.uncount();
    }
}

impl<const W: usize> Compiled<W> {
    pub fn new(program: Verified) -> Self {
        assert!(program.arity <= W);
        let (arity, parts) = (program.arity, program.most_parts());
        let (longest, splits) = (1 + arity * parts.unwrap_or(0).max(1), parts.is_some());
        Self {
            lister: Lazy::new(),
            analysis: Lazy::new(),
            program,
            arity,
            used: std::array::from_fn(|axis| -i64::from(axis < arity)),
            splits,
            longest,
            large_batches: Arc::default(),
        }
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| Analysis::new(&self.program))
    }

    #[inline(always)]
    pub fn position(&self, coordinates: &[i64]) -> [i64; W] {
        // Copying a fixed number of words saves a call to `memcpy`.
        match coordinates.first_chunk::<W>() {
            Some(words) => std::array::from_fn(|axis| words[axis] & self.used[axis]),
            None => {
                std::array::from_fn(|axis| if axis < self.arity { coordinates[axis] } else { 0 })
            }
        }
    }

    #[inline(always)]
    fn list(
        &self,
        position: &[i64],
        skip: i64,
        batch: &mut [i64],
        meter: &mut Meter,
    ) -> Result<(usize, Option<Ending>)> {
        self.lister()?.list(position, skip, batch, meter)
    }

    #[inline(always)]
    fn lister(&self) -> Result<&Lister> {
        match self.lister.get_or_init(|| Lister::new(&self.program).ok()) {
            Some(lister) => Ok(lister),
            None => Err(Stop::Overflow),
        }
    }

    pub fn is_possible(&self, position: &[i64], meter: &mut Meter) -> Result<bool> {
        if self.program.guard.is_empty() {
            return Ok(true);
        }
        match self.list(position, -1, &mut [], meter)?.1 {
            Some(Ending::Fail) => Err(Stop::Overflow),
            ending => Ok(ending != Some(Ending::Impossible)),
        }
    }

    /// Passing over moves is far quicker than solving them, so a hopeless position shows at once.
    pub fn has_too_many_moves(&self, position: &[i64], meter: &mut Meter) -> Result<bool> {
        Ok(self.list(position, MAX_MOVES.into(), &mut vec![0; self.longest], meter)?.0 > 0)
    }

    #[inline(never)]
    fn refill(&self, from: &[i64; W], batch: &mut Batch, meter: &mut Meter) -> Result<()> {
        let size = batch.words().len();
        let was_full = batch.written as usize + self.longest > size;
        if was_full && size < LARGEST_BATCH.max(self.longest) {
            let size = (if size < 512 { 20 } else { 4 } * size).max(self.longest);
            batch.uncount();
            batch.later.clear();
            batch.later.try_reserve_exact(size).map_err(|_| Stop::Memory)?;
            batch.later.resize(size, 0);
            if size > 512 {
                batch.counted = Some(self.large_batches.clone());
                if self.large_batches.fetch_add(8 * size, Relaxed) > meter.budget.bytes_left() {
                    return Err(Stop::Memory);
                }
            }
        }
        let (written, ending) = self.list(from, batch.moves_read.into(), batch.words(), meter)?;
        (batch.read, batch.written, batch.ending) = (0, written as u32, ending);
        Ok(())
    }
}

/// What a search reads where a listing has ended so.
#[inline(always)]
pub fn last_step<P>(ending: Ending) -> Result<Step<P>> {
    match ending {
        Ending::Done => Ok(Step::End),
        Ending::Stated(result) => Ok(Step::Stated(result)),
        Ending::Beyond => Ok(Step::Beyond),
        Ending::Fail | Ending::Impossible => Err(Stop::Overflow),
    }
}

impl<const W: usize> Rules for Compiled<W> {
    type Position = [i64; W];
    type Moves = Batch;
    const MAY_LOOP: bool = true;

    #[inline(always)]
    fn key<'a>(&self, position: &'a [i64; W]) -> impl AsRef<[u64]> + use<'a, W> {
        key_of_words(position, self.arity)
    }

    #[inline(always)]
    fn coordinates(&self, position: &[i64; W]) -> Option<impl AsRef<[i64]>> {
        Some(position)
    }

    #[inline(always)]
    fn moves(&self, _: &[i64; W]) -> Result<Batch> {
        let (first, later) = ([0; FIRST_BATCH], Vec::new());
        Ok(Batch { first, later, counted: None, read: 0, written: 0, moves_read: 0, ending: None })
    }

    #[inline(always)]
    fn next(
        &self,
        from: &[i64; W],
        batch: &mut Batch,
        meter: &mut Meter,
    ) -> Result<Step<[i64; W]>> {
        while batch.read == batch.written {
            match batch.ending {
                None => self.refill(from, batch, meter)?,
                Some(ending) => return last_step(ending),
            }
        }
        let (arity, read) = (self.arity, batch.read as usize);
        let (&head, record) = batch.words()[read..].split_first().expect("a record has a head");
        let (step, parts) = if head == PLAIN_MOVE {
            (Step::Move(self.position(record)), 1)
        } else {
            let parts = record.chunks(arity).take(head as usize).map(|part| self.position(part));
            (Step::Split(parts.collect()), head as usize)
        };
        batch.read += (1 + parts * arity) as u32;
        batch.moves_read += 1;
        Ok(step)
    }

    #[inline(always)]
    fn read_ahead(
        &self,
        from: &[i64; W],
        batch: &mut Batch,
        (found, most): (&mut Vec<[i64; W]>, usize),
        meter: &mut Meter,
    ) -> Result<Option<Step<[i64; W]>>> {
        if self.splits {
            return read_one_by_one(self, from, batch, (found, most), meter);
        }
        let mut room = [MaybeUninit::uninit(); AHEAD];
        let room = &mut room[..AHEAD.min(most * self.longest)];
        let (mut words, ending) = self.lister()?.list_first(from, room, meter)?;
        while let Some(rest) = words.get(self.longest..) {
            found.push(self.position(&words[1..]));
            words = rest;
        }
        batch.moves_read = found.len() as u32;
        ending.map(last_step).transpose()
    }

    /// With no room for a move, the listing pauses at the first.
    #[inline(always)]
    fn ending(&self, position: &[i64; W], meter: &mut Meter) -> Result<Option<Step<[i64; W]>>> {
        self.list(position, 0, &mut [], meter)?.1.map(last_step).transpose()
    }

    /// A share of the small batches, which are not counted one by one.
    fn heap_bytes(&self, _: &[i64; W]) -> usize {
        64
    }
}

impl<const W: usize> Beside for Compiled<W> {
    fn each_move(
        &self,
        position: &[i64],
        visit: &mut dyn FnMut(&[i64]),
        meter: &mut Meter,
    ) -> Result<Ending> {
        if !self.program.guard.is_empty()
            && let Some(ending @ (Ending::Impossible | Ending::Fail)) =
                self.list(position, -1, &mut [], meter)?.1
        {
            return Ok(ending);
        }
        let from = self.position(position);
        let mut batch = self.moves(&from)?;
        while batch.moves_read <= MAX_MOVES {
            self.refill(&from, &mut batch, meter)?;
            let (written, mut count) = (batch.written as usize, 0);
            let mut records = &batch.words()[..written];
            while let Some((&head, rest)) = records.split_first() {
                let parts = if head == PLAIN_MOVE { 1 } else { head as usize };
                visit(&rest[..parts * self.arity]);
                (records, count) = (&rest[parts * self.arity..], count + 1);
            }
            batch.moves_read += count;
            meter.tick(1 + count as usize / 4)?;
            if let Some(ending) = batch.ending {
                return Ok(ending);
            }
        }
        Ok(Ending::Fail)
    }
}
