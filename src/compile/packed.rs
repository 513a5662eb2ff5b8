//! A compiled rule whose positions are objects, as the searches see it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::ir::Ending;
use super::rules::last_step;
use super::runtime::{Data, Heap, MOST_COMPARED, Packed, Runtime};
use crate::budget::Meter;
use crate::plan::{self, Route, Source};
use crate::rules::{Mark, Rules, Step};
use crate::search::{LineOfPlay, Search};
use crate::stop::{Result, Stop};
use crate::store::{Buffer, Grid, Query};

/// Moves in the least batch of more than one, and in the largest.
const BATCHES: (usize, usize) = (32, 1 << 21);
/// Makes the position of a table's cell from its integers.
type PositionAt<'a> = dyn Fn(&[i64]) -> Data + Sync + 'a;
/// Batches up to this many bytes are not counted one by one.
const SMALL_BATCH: usize = 1024;

pub struct PackedGame {
    runtime: Arc<Runtime>,
    /// The numbers of its functions: the moves, the test of `valid`, and `key`.
    body: usize,
    guard: Option<usize>,
    key: Option<usize>,
    large_batches: Arc<AtomicUsize>,
}

#[derive(Default)]
pub struct Batch {
    /// The next is the last.
    unread: Vec<Step<Packed>>,
    listed: usize,
    ending: Option<Ending>,
    /// Where a large batch's bytes are counted, and how many they are.
    counted: Option<(Arc<AtomicUsize>, usize)>,
}

impl Batch {
    fn uncount(&mut self) {
        if let Some((total, bytes)) = self.counted.take() {
            total.fetch_sub(bytes, Relaxed);
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.uncount();
    }
}

/// What a listing consults in its loops.
struct Watch<'a, 'm> {
    meter: &'a mut Meter<'m>,
    error: Option<Stop>,
    /// It pauses after so many polls.
    patience: u64,
    polls: u64,
}

/// # Safety
/// `watch` points to a `Watch` that nothing else is using.
unsafe fn must_pause(watch: *mut ()) -> bool {
    // SAFETY: the caller has promised it.
    let watch = unsafe { &mut *watch.cast::<Watch>() };
    watch.error = watch.meter.tick(512).err();
    watch.polls += 1;
    watch.error.is_some() || watch.polls > watch.patience
}

fn parts(step: &Step<Packed>) -> &[Packed] {
    match step {
        Step::Move(to) => std::slice::from_ref(to),
        Step::Split(parts) => parts,
        _ => &[],
    }
}

impl PackedGame {
    pub fn new(
        runtime: Arc<Runtime>,
        body: usize,
        guard: Option<usize>,
        key: Option<usize>,
    ) -> Self {
        Self { runtime, body, guard, key, large_batches: Arc::default() }
    }

    /// Does work that runs generated code. `None` if it paused.
    #[inline(always)]
    fn watched<T>(
        heap: &mut Heap,
        (meter, patience): (&mut Meter, u64),
        work: impl FnOnce(&mut Heap) -> T,
    ) -> Result<Option<T>> {
        let mut watch = Watch { meter, error: None, patience, polls: 0 };
        // SAFETY: the watch outlives the call, and is not touched until that has returned.
        let (done, is_paused) =
            unsafe { heap.watched((must_pause, (&raw mut watch).cast()), work) };
        watch.error.map_or(Ok((!is_paused).then_some(done)), Err)
    }

    /// Lists into the heap. Gives what follows the moves, or `None` if there may be more.
    #[inline(always)]
    fn run(
        &self,
        heap: &mut Heap,
        from: &Packed,
        (skip, most): (usize, usize),
        watch: (&mut Meter, u64),
    ) -> Result<Option<Ending>> {
        heap.start_listing(self.key, skip, most);
        let run = |heap: &mut Heap| heap.unpack(from).and_then(|at| heap.run(self.body, at));
        Ok(Self::watched(heap, watch, run)?.map(|ending| ending.unwrap_or(Ending::Fail)))
    }

    /// Hands `take` some moves after the first `skip`: up to `most`, or as many as seem useful.
    #[inline(always)]
    fn list(
        &self,
        from: &Packed,
        (skip, most): (usize, Option<usize>),
        meter: &mut Meter,
        take: impl FnOnce(&mut Vec<Step<Packed>>),
    ) -> Result<Option<Ending>> {
        self.runtime.with_heap(meter.budget.bytes_left(), |heap| {
            let most = most.unwrap_or_else(|| match heap.lists_one(skip) {
                true => 1,
                false => (4 * skip).clamp(BATCHES.0, BATCHES.1),
            });
            // A move may settle the position, and the loop after it may never end.
            let mut patience = if most == 0 { u64::MAX } else { 256 };
            let ending = loop {
                let ending = self.run(heap, from, (skip, most), (meter, patience))?;
                if ending.is_some() || !heap.listed().is_empty() || most == 0 {
                    break ending;
                }
                heap.begin();
                patience = patience.saturating_mul(4);
            };
            take(heap.listed());
            heap.check_order(|heap| {
                let ending = self.run(heap, from, (0, MOST_COMPARED), (meter, 1 << 20))?;
                let sorted = |step: Step<Packed>| {
                    let mut keys = Vec::from_iter(parts(&step).iter().map(|to| to.key().to_vec()));
                    keys.sort_unstable();
                    match step {
                        Step::Move(to) => keys.push(vec![to.mark.0 as u64]),
                        Step::Payoff(score) => keys.push(vec![score as u64]),
                        _ => {}
                    }
                    keys
                };
                Ok((heap.listed().drain(..).map(sorted).collect(), ending))
            })?;
            Ok(ending)
        })
    }

    /// Keeps the moves for [`Rules::next`].
    fn keep(&self, batch: &mut Batch, moves: impl DoubleEndedIterator<Item = Step<Packed>>) {
        batch.uncount();
        batch.unread = moves.rev().collect();
        let held = batch.unread.iter().flat_map(parts).map(Packed::heap_bytes).sum::<usize>();
        let bytes = held + size_of_val(&batch.unread[..]);
        if bytes > SMALL_BATCH {
            self.large_batches.fetch_add(bytes, Relaxed);
            batch.counted = Some((self.large_batches.clone(), bytes));
        }
    }

    /// The position packed, or `None` if it is impossible.
    fn admit(&self, position: &Data, is_alone: bool, meter: &mut Meter) -> Result<Option<Packed>> {
        self.runtime.with_heap(meter.budget.bytes_left(), |heap| {
            heap.start_listing(self.key, 0, 0);
            let admit = |heap: &mut Heap| {
                let at = heap.load(position)?;
                match self.guard.map_or(Some(Ending::Done), |guard| heap.run(guard, at))? {
                    Ending::Done => heap.packed_position(at, is_alone).map(Some),
                    ending => (ending == Ending::Impossible).then_some(None),
                }
            };
            Self::watched(heap, (meter, u64::MAX), admit)?.flatten().ok_or(Stop::Overflow)
        })
    }

    /// `position` makes one of a cell's coordinates. Also gives the line of play that led to a stop.
    pub fn fill(
        &self,
        query: Query,
        (grid, position): (&Grid, &PositionAt),
        buffer: Buffer,
        route: &mut Route,
        meter: &mut Meter,
    ) -> (Result<()>, LineOfPlay<Data>) {
        let asked = Asked { game: self, search: Search::new(self, query), grid, position };
        let result = plan::solve(&asked, query, None, buffer, route, meter);
        let unpacked = |at: Packed| {
            let data = self.runtime.with_heap(meter.budget.bytes_left(), |heap| {
                heap.unpack(&at).and_then(|at| heap.unload(at))
            });
            data.unwrap_or(Data::tuple(Vec::new()))
        };
        let line = asked.search.line_of_play().map(unpacked);
        (self.runtime.conclude(result), line)
    }
}

impl Rules for PackedGame {
    type Position = Packed;
    type Moves = Batch;
    const MAY_LOOP: bool = true;
    const MOVES_PER_STEP: usize = 1;

    #[inline(always)]
    fn key<'a>(&self, position: &'a Packed) -> impl AsRef<[u64]> + use<'a> {
        position.key()
    }

    #[inline(always)]
    fn mark(&self, position: &Packed) -> Mark {
        position.mark
    }

    #[inline(always)]
    fn moves(&self, _: &Packed) -> Result<Batch> {
        Ok(Batch::default())
    }

    fn next(&self, from: &Packed, batch: &mut Batch, meter: &mut Meter) -> Result<Step<Packed>> {
        loop {
            if let Some(step) = batch.unread.pop() {
                return Ok(step);
            }
            if let Some(ending) = batch.ending {
                return last_step(ending);
            }
            let ending = self.list(from, (batch.listed, None), meter, |moves| {
                batch.listed += moves.len();
                self.keep(batch, moves.drain(..));
            })?;
            batch.ending = ending;
            if batch.counted.is_some()
                && self.large_batches.load(Relaxed) > meter.budget.bytes_left()
            {
                return Err(Stop::Memory);
            }
        }
    }

    fn read_ahead(
        &self,
        from: &Packed,
        batch: &mut Batch,
        (found, most): (&mut Vec<Packed>, usize),
        meter: &mut Meter,
    ) -> Result<Option<Step<Packed>>> {
        let ending = self.list(from, (0, Some(most)), meter, |moves| {
            batch.listed = moves.len();
            let plain = moves.iter().take_while(|step| matches!(step, Step::Move(_))).count();
            if plain < moves.len() {
                self.keep(batch, moves.drain(plain..));
            }
            found.extend(moves.drain(..).filter_map(|step| match step {
                Step::Move(to) => Some(to),
                _ => None,
            }));
        })?;
        batch.ending = ending;
        match batch.unread.pop() {
            Some(other) => Ok(Some(other)),
            None => ending.map(last_step).transpose(),
        }
    }

    /// With no room for a move, the listing pauses at the first.
    fn ending(&self, position: &Packed, meter: &mut Meter) -> Result<Option<Step<Packed>>> {
        self.list(position, (0, Some(0)), meter, |_| ())?.map(last_step).transpose()
    }

    #[inline(always)]
    fn digest(&self, position: &Packed) -> u64 {
        position.digest
    }

    /// With a share of the small batches.
    fn heap_bytes(&self, position: &Packed) -> usize {
        SMALL_BATCH / 4 + position.heap_bytes()
    }
}

struct Asked<'a> {
    game: &'a PackedGame,
    search: Search<'a, PackedGame>,
    grid: &'a Grid<'a>,
    position: &'a (dyn Fn(&[i64]) -> Data + Sync),
}

impl Source for Asked<'_> {
    fn search(&self, buffer: Buffer, meter: &mut Meter) -> Result<()> {
        let is_alone = self.grid.cells() == 1;
        let admit =
            |at: &[i64], meter: &mut Meter| self.game.admit(&(self.position)(at), is_alone, meter);
        self.search.table(self.grid, admit, buffer, meter)
    }
}
