//! The one budget that every solver obeys: a stop flag, progress, memory and threads.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::reserve;
use crate::stop::{Result, Stop};

const WATCH_INTERVAL: Duration = Duration::from_millis(20);
/// Steps between looks at the clock and the stop flag.
const FUEL: i64 = 1024;
/// The shortest line of play that is shown to the watcher.
const FIRST_DEPTH: usize = 8;

/// What the threads that work on one question share.
pub struct Budget {
    memory: usize,
    threads: usize,
    used: AtomicUsize,
    stop: AtomicBool,
    cells: AtomicU64,
    steps: AtomicU64,
    /// In units of 2⁻⁴⁰.
    swept: AtomicU64,
    deep_line: Mutex<Option<DeepLine>>,
}

/// The coordinates at both ends of a line of play that a search has followed, and its length.
pub type DeepLine = (Vec<Vec<i64>>, usize);

#[derive(Clone, Copy)]
pub struct Progress {
    pub cells: u64,
    pub steps: u64,
    /// The share of a sweep that is done. A sweep fills no cell of the answer until it ends.
    pub swept: f64,
}

/// Called every 20 ms on the thread that asked. An error ends the work.
pub type Watcher<'a> = &'a dyn Fn(Progress) -> Result<()>;

/// Dynamic, so that the code that starts threads is compiled once.
pub type Work<'a> = dyn Fn(&mut Meter) -> Result<()> + Sync + 'a;

impl Budget {
    pub fn new(memory: usize, threads: usize) -> Self {
        Self {
            memory,
            threads: threads.max(1),
            used: 0.into(),
            stop: false.into(),
            cells: 0.into(),
            steps: 0.into(),
            swept: 0.into(),
            deep_line: None.into(),
        }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn bytes_left(&self) -> usize {
        self.memory.saturating_sub(self.used.load(Relaxed))
    }

    /// Counts memory as used until it is refunded. Fails, counting nothing, if it does not fit.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        reserve::ensure()?;
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= self.memory);
        self.used.fetch_update(Relaxed, Relaxed, add).map(drop).map_err(|_| Stop::Memory)
    }

    pub fn refund(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    /// Takes the line that was last given to [`Meter::show_line`], on any thread.
    pub fn take_deep_line(&self) -> Option<DeepLine> {
        self.deep_line.lock().expect("its holders do not panic").take()
    }

    pub fn restart_shares(&self) {
        self.swept.store(0, Relaxed);
    }

    pub fn share_done(&self, part: usize, whole: usize) {
        self.swept.fetch_add(((part as u64) << 40) / whole as u64, Relaxed);
    }

    pub fn cells_done(&self, count: usize) {
        self.cells.fetch_add(count as u64, Relaxed);
    }
}

/// Scratch memory, given back to the budget when dropped.
pub struct Lease<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl<'a> Lease<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, bytes: 0 }
    }

    /// Grows the lease to at least `bytes`.
    #[inline]
    pub fn cover(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            let more = (bytes - self.bytes).max(1024);
            self.budget.charge(more)?;
            self.bytes += more;
        }
        Ok(())
    }

    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.cover(bytes.saturating_add(self.bytes))
    }

    /// An empty vector with room for `len` items, added to the lease.
    pub fn room_for<T>(&mut self, len: usize) -> Result<Vec<T>> {
        self.add(len.saturating_mul(size_of::<T>()))?;
        let mut vec = Vec::new();
        vec.try_reserve_exact(len).map_err(|_| Stop::Memory)?;
        Ok(vec)
    }

    /// A vector of `len` copies of `value`, added to the lease.
    pub fn vec<T: Copy>(&mut self, len: usize, value: T, meter: &mut Meter) -> Result<Vec<T>> {
        let mut vec = self.room_for(len)?;
        while vec.len() < len {
            let more = (len - vec.len()).min(1 << 16);
            meter.tick(more / 64)?;
            vec.resize(vec.len() + more, value);
        }
        Ok(vec)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.budget.refund(self.bytes);
    }
}

/// `Vec::push` that reports a full machine instead of aborting.
#[inline(always)]
pub(crate) fn try_push<T>(vec: &mut Vec<T>, item: T) -> Result<()> {
    vec.try_reserve(1).map_err(|_| Stop::Memory)?;
    vec.push(item);
    Ok(())
}

/// One thread's view of the budget.
pub struct Meter<'a> {
    pub budget: &'a Budget,
    watcher: Option<Watcher<'a>>,
    fuel: i64,
    watched: Instant,
    alone_until: Option<Instant>,
    steps_left: Option<i64>,
    /// What is left of [`Meter::take_turn`].
    turn_left: i64,
    watcher_failed: bool,
    next_depth: usize,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget, watcher: Option<Watcher<'a>>) -> Self {
        Self {
            budget,
            watcher,
            fuel: FUEL,
            watched: Instant::now(),
            alone_until: None,
            steps_left: None,
            turn_left: i64::MAX,
            watcher_failed: false,
            next_depth: FIRST_DEPTH,
        }
    }

    /// Counts work, in steps of about one move, and fails if the work is to end.
    #[inline]
    pub fn tick(&mut self, steps: usize) -> Result<()> {
        self.fuel -= steps as i64;
        if self.fuel > 0 { Ok(()) } else { self.check() }
    }

    /// Whether a line this long is twice as long as the last one shown.
    #[inline(always)]
    pub fn wants_line(&self, length: usize) -> bool {
        length >= self.next_depth
    }

    /// Leaves a line for the watcher, who may be able to tell that it never ends.
    pub fn show_line(&mut self, ends: Option<Vec<Vec<i64>>>, length: usize) {
        self.next_depth = 2 * length;
        if let Some(ends) = ends {
            *self.budget.deep_line.lock().expect("its holders do not panic") = Some((ends, length));
        }
    }

    /// Runs work that the question may not need, and so shows none of its lines.
    pub fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let next_depth = std::mem::replace(&mut self.next_depth, usize::MAX);
        let result = work(self);
        self.next_depth = next_depth;
        result
    }

    #[cold]
    fn check(&mut self) -> Result<()> {
        self.budget.steps.fetch_add((FUEL - self.fuel) as u64, Relaxed);
        self.steps_left = self.steps_left.map(|left| left - (FUEL - self.fuel));
        self.turn_left -= FUEL - self.fuel;
        self.fuel = FUEL;
        if self.budget.stop.load(Relaxed) {
            return Err(Stop::Cancelled);
        }
        reserve::ensure()?;
        let now = Instant::now();
        if self.alone_until.is_some_and(|deadline| now > deadline)
            || self.steps_left.is_some_and(|left| left < 0)
        {
            return Err(Stop::Outgrown);
        }
        if let Some(watcher) = self.watcher
            && now - self.watched >= WATCH_INTERVAL
        {
            let Budget { cells, steps, swept, .. } = self.budget;
            let swept = swept.load(Relaxed) as f64 / (1u64 << 40) as f64;
            watcher(Progress { cells: cells.load(Relaxed), steps: steps.load(Relaxed), swept })
                .inspect_err(|_| self.watcher_failed = true)?;
            self.watched = Instant::now();
        }
        if self.turn_left < 0 { Err(Stop::Outgrown) } else { Ok(()) }
    }

    /// Whether the meter ended the work with this stop, and not the work itself.
    pub fn has_caused(&self, stop: &Stop) -> bool {
        self.watcher_failed || matches!(stop, Stop::Cancelled | Stop::Outgrown)
    }

    /// Runs `work` for about `steps`, inside any trial. `None` means that it was cut short.
    pub fn take_turn<T>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.turn_left = steps.try_into().unwrap_or(i64::MAX);
        let result = work(self);
        match (result, std::mem::replace(&mut self.turn_left, i64::MAX)) {
            (Err(Stop::Outgrown), ..0) => Ok(None),
            (other, _) => other.map(Some),
        }
    }

    /// Runs `work` on this thread alone, for a millisecond. `None` means that it was cut short.
    pub fn try_alone<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.budget.threads == 1 || self.steps_left.is_some() {
            return work(self).map(Some);
        }
        self.alone_until = Some(Instant::now() + Duration::from_millis(1));
        self.until_outgrown(work)
    }

    /// Runs `work` on this thread alone, for about `steps`. `None` means that it was cut short.
    pub fn try_for<T>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.steps_left = Some(steps.try_into().unwrap_or(i64::MAX));
        self.until_outgrown(work)
    }

    /// Runs `work` until `gives_up`, which is asked as often as the watcher, says so.
    pub fn unless<T>(
        &mut self,
        gives_up: &dyn Fn(Progress) -> bool,
        work: impl FnOnce(&mut Meter) -> Result<T>,
    ) -> Result<Option<T>> {
        let gave_up = std::cell::Cell::new(false);
        let watcher = |progress| {
            self.watcher.map_or(Ok(()), |watcher| watcher(progress))?;
            gave_up.set(gave_up.get() || gives_up(progress));
            if gave_up.get() { Err(Stop::Cancelled) } else { Ok(()) }
        };
        self.budget.restart_shares();
        match work(&mut Meter::new(self.budget, Some(&watcher))) {
            Err(Stop::Cancelled) if gave_up.get() => Ok(None),
            other => other.map(Some),
        }
    }

    fn until_outgrown<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let result = work(self);
        (self.alone_until, self.steps_left) = (None, None);
        match result {
            Err(Stop::Outgrown) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs `work` once on each of the budget's threads, this one included. The first error stops
    /// the others. The threads live only for this call, so a forked child misses none.
    pub fn on_all_threads(&mut self, work: &Work) -> Result<()> {
        let budget = self.budget;
        let mut result = Ok(());
        let mut record = |outcome: Result<()>| {
            if outcome.is_err() {
                budget.stop.store(true, Relaxed);
                if matches!(result, Ok(()) | Err(Stop::Cancelled)) {
                    result = outcome;
                }
            }
        };
        thread::scope(|scope| {
            let (sender, receiver) = channel();
            for _ in 1..budget.threads {
                let sender = sender.clone();
                // If a thread fails to start, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    let _stop = StopOnPanic(budget);
                    let outcome = work(&mut Meter::new(budget, None));
                    budget.stop.fetch_or(outcome.is_err(), Relaxed);
                    let _ = sender.send(outcome);
                });
            }
            drop(sender);
            let _stop = StopOnPanic(budget);
            record(work(self));
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(outcome) => record(outcome),
                    Err(RecvTimeoutError::Timeout) => record(self.check()),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        budget.stop.store(false, Relaxed);
        result
    }

    /// Runs work that cannot be interrupted on a thread of its own. If the budget ends first, that
    /// thread runs on and its result is dropped.
    pub fn wait_for<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let result = Arc::new(Mutex::new(None));
        let (slot, (sender, receiver)) = (result.clone(), channel::<Result<()>>());
        spawn(Box::new(move || {
            *slot.lock().expect("it has one writer") = Some(work());
            drop(sender);
        }))?;
        while matches!(receiver.recv_timeout(WATCH_INTERVAL), Err(RecvTimeoutError::Timeout)) {
            self.check()?;
        }
        Ok(result.lock().ok().and_then(|mut slot| slot.take()).expect("the work does not panic"))
    }
}

/// Keeps the other threads from waiting for one that has panicked.
struct StopOnPanic<'a>(&'a Budget);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.stop.fetch_or(thread::panicking(), Relaxed);
    }
}

/// Starts a thread that nothing waits for.
pub fn spawn(work: Box<dyn FnOnce() + Send>) -> Result<()> {
    thread::Builder::new().spawn(work).map(drop).map_err(|_| Stop::Memory)
}
