//! What has been solved: hash tables that threads and questions share.
//!
//! Only true values and true bounds are stored, so a search that stops halfway leaves the memo valid.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::direct::{Cube, Direct, fits};
use super::slots::{FILLED, Padded, Slots, hash_unpadded};
use super::{Demand, Dense, IMPOSSIBLE, Tablebase};
use crate::budget::Budget;
use crate::stop::{Result, Stop};
use crate::value::{Grundy, KINDS, Kind, Mex, Nimber, Question, Span, Task, Value};

/// Many shards keep each rehash short, and its spare copy small.
pub(super) const SHARDS: usize = 64;
/// Slots are 1, 2, 3, 4, 6, 8, 12, … words wide, with tables of their own for each width.
const WIDTHS: usize = 64;
/// A smaller shard is too poor a sample of the keys, and too cheap to replace.
const WEIGHED: usize = 256;
/// The most bytes that a direct table has for each entry. A shard that has just grown takes 21.
const SPARSEST: usize = 24;

static HELD_BY_ALL: AtomicUsize = AtomicUsize::new(0);

/// The bytes in the memos of all games in the process.
pub fn bytes_held_by_all() -> usize {
    HELD_BY_ALL.load(Relaxed)
}

/// A question, and where its work is kept.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub question: Question,
    pub misere: bool,
    pub memos: &'a Memos,
}

/// A game's memos, one for each kind of value.
#[derive(Default)]
pub struct Memos([Memo; KINDS.len()]);

impl Memos {
    pub(super) fn of(&self, kind: &Kind) -> &Memo {
        &self.0[kind.index()]
    }

    pub fn dense(&self, kind: &Kind) -> Option<Arc<Dense>> {
        lock(&self.0[kind.index()].dense).clone()
    }

    /// Lets later searches use the table, in place of any earlier one of its kind.
    pub fn keep(&self, table: Dense) -> Arc<Dense> {
        let (memo, table) = (&self.0[table.kind.index()], Arc::new(table));
        let freed = lock(&memo.dense).replace(table.clone()).map_or(0, |old| old.bytes());
        memo.count(table.bytes(), freed);
        table
    }

    /// Drops the table, and gives its bytes.
    pub fn discard(&self, kind: &Kind) -> usize {
        let memo = &self.0[kind.index()];
        let freed = lock(&memo.dense).take().map_or(0, |old| old.bytes());
        memo.count(0, freed);
        freed
    }

    pub fn tablebase(&self) -> Option<Arc<Tablebase>> {
        lock(&self.0[0].tablebase).clone()
    }

    pub fn keep_tablebase(&self, table: Option<Arc<Tablebase>>) {
        let (memo, bytes) = (&self.0[0], table.as_ref().map_or(0, |table| table.bytes()));
        let freed =
            std::mem::replace(&mut *lock(&memo.tablebase), table).map_or(0, |old| old.bytes());
        memo.count(bytes, freed);
    }

    /// The answer for a position that is solved, by its coordinates or its key. It never waits for
    /// a lock. If the game `splits`, who wins may be kept as a Grundy value.
    pub fn answer(
        &self,
        question: Question,
        splits: bool,
        at: Option<&[i64]>,
        key: &[u64],
    ) -> Option<i64> {
        let in_tablebase = at
            .filter(|_| Tablebase::suits(question))
            .and_then(|at| self.0[0].tablebase.try_lock().ok()?.as_ref()?.answer(question, at));
        if let Some(answer) = in_tablebase {
            return answer.ok();
        }
        let find = |Question { kind, index }| {
            kind.dispatch(Lookup { memo: &self.0[kind.index()], index, at, key })
        };
        find(question).or_else(|| {
            (splits && question.is_about_outcome()).then_some(())?;
            let value = find(Question { kind: const { &Kind::of::<Grundy>() }, index: 0 })?;
            Some(question.loss_and_win()[usize::from(value != 0)].into())
        })
    }

    pub fn demand(&self, kind: &Kind) -> MutexGuard<'_, Demand> {
        lock(&self.0[kind.index()].demand)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|memo| memo.bytes.load(Relaxed)).sum()
    }
}

struct Lookup<'a> {
    memo: &'a Memo,
    /// That of the question.
    index: usize,
    at: Option<&'a [i64]>,
    key: &'a [u64],
}

impl Lookup<'_> {
    fn answer<V: Value>(self) -> Option<i64> {
        let Self { memo, index, at, key } = self;
        let in_table = at.and_then(|at| memo.dense.try_lock().ok()?.as_ref()?.get(at));
        if let Some(code) = in_table {
            return (code != IMPOSSIBLE).then(|| V::answer(index, V::from_cell(code)))?;
        }
        if let ([word] | [word, 0], Some(direct)) = (key, &*memo.direct.try_lock().ok()?)
            && let Some(code) = direct.place(*word).and_then(|place| place.get())
        {
            return V::answer(index, V::decode(code?));
        }
        let last = locate(key, key_mask::<V>(), |table, key| {
            let shard = &memo.widths[table / SHARDS].get()?[table % SHARDS];
            shard.try_lock().ok()?.as_ref()?.find(key, key_mask::<V>())
        })?;
        V::answer(index, value_in::<V>(last))
    }
}

impl Task for Lookup<'_> {
    type Output = Option<i64>;

    fn negamax<V: Value<Known = Span, Fold = Span>>(self) -> Option<i64> {
        self.answer::<V>()
    }

    fn mex<V: Value<Known = Nimber, Fold = Mex>>(self) -> Option<i64> {
        self.answer::<V>()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a memo's users do not panic")
}

type Shard = Mutex<Option<Arc<Slots>>>;

pub(super) struct Memo {
    widths: [OnceLock<Box<[Shard]>>; WIDTHS],
    direct: Mutex<Option<Arc<Direct>>>,
    /// The largest shard for which a direct table has been considered.
    weighed: AtomicUsize,
    dense: Mutex<Option<Arc<Dense>>>,
    /// It serves more than one kind, and is kept with the first.
    tablebase: Mutex<Option<Arc<Tablebase>>>,
    demand: Mutex<Demand>,
    bytes: AtomicUsize,
    /// A search has met a loop or a bound.
    pub is_tangled: AtomicBool,
}

impl Default for Memo {
    fn default() -> Self {
        Self {
            widths: [const { OnceLock::new() }; WIDTHS],
            direct: None.into(),
            weighed: 0.into(),
            dense: None.into(),
            tablebase: None.into(),
            demand: Mutex::default(),
            bytes: 0.into(),
            is_tangled: false.into(),
        }
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        HELD_BY_ALL.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

impl Memo {
    pub fn shard(&self, index: usize) -> MutexGuard<'_, Option<Arc<Slots>>> {
        let shards = self.widths[index / SHARDS]
            .get_or_init(|| (0..SHARDS).map(|_| Shard::default()).collect());
        lock(&shards[index % SHARDS])
    }

    pub fn direct(&self) -> Option<Arc<Direct>> {
        lock(&self.direct).clone()
    }

    fn count(&self, taken: usize, freed: usize) {
        for count in [&self.bytes, &HELD_BY_ALL] {
            count.fetch_add(taken.wrapping_sub(freed), Relaxed);
        }
    }

    /// Makes room in a shard, unless its table is no longer the one that was found `full`.
    #[cold]
    pub fn grow(
        &self,
        (index, full): (usize, Option<&Slots>),
        (width, mask): (usize, u64),
        budget: &Budget,
    ) -> Result<()> {
        if let Some(full) = full.filter(|full| width == 1 && full.capacity() >= WEIGHED)
            && self.weighed.fetch_max(full.capacity(), Relaxed) < full.capacity()
            && self.go_direct(full, mask, budget).is_some()
        {
            return Ok(());
        }
        let mut shard = self.shard(index);
        if shard.is_none() || full.is_some_and(|full| !full.retired.load(Relaxed)) {
            let before = shard.as_ref().map_or(0, |table| table.capacity());
            let capacity = (2 * before).max(4);
            let bytes = (capacity - before) * width * 8;
            budget.charge(bytes)?;
            let mut table = Slots::new(capacity, width).ok_or(Stop::Memory)?;
            self.count(bytes, 0);
            if let Some(old) = &*shard {
                old.retired.store(true, Relaxed);
                table.copy_from(old, mask, |_| true);
            }
            *shard = Some(Arc::new(table));
        }
        Ok(())
    }

    /// Moves the one-word keys to a direct table, if this shard of them shows that it is smaller.
    fn go_direct(&self, sample: &Slots, mask: u64, budget: &Budget) -> Option<()> {
        let code_in = |last: u64| (last & !FILLED) >> mask.count_ones();
        let small = sample.last_words().filter(|&last| fits(code_in(last)));
        let keys = Vec::from_iter(small.take(1 << 14).map(|last| last & mask));
        // Other threads wait here once their tables are retired.
        let mut kept = lock(&self.direct);
        let hashed = SHARDS * sample.last_words().filter(|&last| fits(code_in(last))).count();
        let entries = hashed + kept.as_ref().map_or(0, |old| old.filled());
        let cube = Cube::around(&keys, kept.as_ref().map(|old| old.cube), SPARSEST * entries)?;
        let (bytes, mut freed) = (cube.bytes(), kept.as_ref().map_or(0, |old| old.cube.bytes()));
        (bytes > freed).then_some(())?;
        let table = Direct::new(cube)?;
        budget.charge(bytes).ok()?;
        if let Some(old) = kept.take() {
            old.retired.store(true, Relaxed);
            table.copy_from(&old);
        }
        for index in 0..SHARDS {
            let mut shard = self.shard(index);
            let Some(old) = shard.take() else { continue };
            old.retired.store(true, Relaxed);
            let stays = |last: u64| {
                let update = |code: Option<u64>| code.unwrap_or(code_in(last));
                !table.place(last & mask).is_some_and(|place| place.put(update))
            };
            let left = old.last_words().filter(|&last| stays(last)).count();
            let capacity = (2 * left + 4).next_power_of_two().min(old.capacity());
            freed += 8 * old.capacity();
            *shard = Slots::new(capacity, 1).map(|mut rest| {
                rest.copy_from(&old, mask, stays);
                freed -= 8 * capacity;
                Arc::new(rest)
            });
        }
        // The budget is this question's, and may not have paid for all that is freed.
        budget.refund(freed.min(bytes));
        self.count(bytes, freed);
        self.weighed.store(0, Relaxed);
        *kept = Some(Arc::new(table));
        Some(())
    }
}

/// The index and the size of the least slot width that holds `words`.
fn width_for(words: usize) -> (usize, usize) {
    let width = |index: usize| if index == 0 { 1 } else { (3 - index % 2) << ((index - 1) / 2) };
    let index = (0..WIDTHS).find(|&index| width(index) >= words).expect("keys fit in memory");
    (index, width(index))
}

/// The bits of a slot's last word that are left for the key.
pub(super) const fn key_mask<V: Value>() -> u64 {
    (1 << (63 - V::BITS)) - 1
}

/// The value in a slot's last word.
#[inline(always)]
pub(super) fn value_in<V: Value>(last_word: u64) -> V::Known {
    V::decode((last_word & !FILLED) >> (63 - V::BITS))
}

#[inline(always)]
pub(super) fn value_bits<V: Value>(value: V::Known) -> u64 {
    V::encode(value) << (63 - V::BITS)
}

/// Calls `visit` with the key's table and padded form. The common widths are constants there.
#[inline(always)]
pub(super) fn locate<T>(key: &[u64], mask: u64, mut visit: impl FnMut(usize, Padded) -> T) -> T {
    let hash = hash_unpadded(key);
    let table = |width_index: usize| width_index * SHARDS + (hash >> 57) as usize % SHARDS;
    match *key {
        [a] | [a, 0] if a <= mask => visit(table(0), Padded { head: &[], last: a, width: 1, hash }),
        [a] => visit(table(1), Padded { head: &[a], last: 0, width: 2, hash }),
        [a, b] if b <= mask => visit(table(1), Padded { head: &[a], last: b, width: 2, hash }),
        _ => {
            let (&last, head) = key.split_last().expect("a key has a word");
            let (index, width) = width_for(key.len() + usize::from(last > mask));
            let (head, last) = if key.len() == width { (head, last) } else { (key, 0) };
            visit(table(index), Padded { head, last, width, hash })
        }
    }
}
