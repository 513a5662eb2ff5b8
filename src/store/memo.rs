//! What has been solved: hash tables that threads and questions share.
//!
//! Only final values are stored, so a search that stops halfway leaves the memo valid.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::slots::{FILLED, Padded, Slots, hash_unpadded};
use super::{Demand, Dense, Tablebase};
use crate::budget::Budget;
use crate::rules::Rules;
use crate::stop::{Result, Stop};
use crate::value::{Grundy, KINDS, Kind, Mex, Nimber, Question, Span, Task, Value};

/// Many shards keep each rehash short, and its spare copy small.
const SHARDS: usize = 64;
/// Slots are 1, 2, 3, 4, 6, 8, 12, … words wide, with tables of their own for each width.
const WIDTHS: usize = 64;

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
    pub fn dense(&self, kind: &Kind) -> Option<Arc<Dense>> {
        lock(&self.0[kind.index()].dense).clone()
    }

    /// Lets later searches use the table, in place of any earlier one of its kind.
    pub fn keep(&self, table: Dense) -> Arc<Dense> {
        let (memo, table) = (&self.0[table.kind.index()], Arc::new(table));
        let freed = lock(&memo.dense).replace(table.clone()).map_or(0, |old| old.bytes());
        for count in [&memo.bytes, &HELD_BY_ALL] {
            count.fetch_add(table.bytes().wrapping_sub(freed), Relaxed);
        }
        table
    }

    /// Drops the table, and gives its bytes.
    pub fn discard(&self, kind: &Kind) -> usize {
        let memo = &self.0[kind.index()];
        let freed = lock(&memo.dense).take().map_or(0, |old| old.bytes());
        for count in [&memo.bytes, &HELD_BY_ALL] {
            count.fetch_sub(freed, Relaxed);
        }
        freed
    }

    pub fn tablebase(&self) -> Option<Arc<Tablebase>> {
        lock(&self.0[0].tablebase).clone()
    }

    pub fn keep_tablebase(&self, table: Option<Arc<Tablebase>>) {
        let (memo, bytes) = (&self.0[0], table.as_ref().map_or(0, |table| table.bytes()));
        let freed =
            std::mem::replace(&mut *lock(&memo.tablebase), table).map_or(0, |old| old.bytes());
        for count in [&memo.bytes, &HELD_BY_ALL] {
            count.fetch_add(bytes.wrapping_sub(freed), Relaxed);
        }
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
            kind.dispatch(Lookup { memo: &self.0[kind.index()], kind, index, at, key })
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
    kind: &'a Kind,
    /// That of the question.
    index: usize,
    at: Option<&'a [i64]>,
    key: &'a [u64],
}

impl Lookup<'_> {
    fn answer<V: Value>(self) -> Option<i64> {
        let Self { memo, kind, index, at, key } = self;
        let in_table = at.and_then(|at| memo.dense.try_lock().ok()?.as_ref()?.get(at));
        if let Some(code) = in_table {
            return (code != kind.impossible()).then(|| V::answer(index, V::from_cell(code)))?;
        }
        let last = MemoView::locate(key, key_mask::<V>(), |table, key| {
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

struct Memo {
    widths: [OnceLock<Box<[Shard]>>; WIDTHS],
    dense: Mutex<Option<Arc<Dense>>>,
    /// It serves more than one kind, and is kept with the first.
    tablebase: Mutex<Option<Arc<Tablebase>>>,
    demand: Mutex<Demand>,
    bytes: AtomicUsize,
}

impl Default for Memo {
    fn default() -> Self {
        Self {
            widths: [const { OnceLock::new() }; WIDTHS],
            dense: None.into(),
            tablebase: None.into(),
            demand: Mutex::default(),
            bytes: 0.into(),
        }
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        HELD_BY_ALL.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

impl Memo {
    fn shard(&self, index: usize) -> MutexGuard<'_, Option<Arc<Slots>>> {
        let shards = self.widths[index / SHARDS]
            .get_or_init(|| (0..SHARDS).map(|_| Shard::default()).collect());
        lock(&shards[index % SHARDS])
    }
}

/// One search's own handles on a memo's tables, so that only growth takes a lock. Its methods must
/// be given the value of the kind that it was made for.
pub struct MemoView<'a> {
    memo: &'a Memo,
    tables: Vec<Option<Arc<Slots>>>,
    dense: Option<Arc<Dense>>,
}

/// The index and the size of the least slot width that holds `words`.
fn width_for(words: usize) -> (usize, usize) {
    let width = |index: usize| if index == 0 { 1 } else { (3 - index % 2) << ((index - 1) / 2) };
    let index = (0..WIDTHS).find(|&index| width(index) >= words).expect("keys fit in memory");
    (index, width(index))
}

/// The bits of a slot's last word that are left for the key.
const fn key_mask<V: Value>() -> u64 {
    (1 << (63 - V::BITS)) - 1
}

/// The value in a slot's last word.
#[inline(always)]
fn value_in<V: Value>(last: u64) -> V::Known {
    V::decode((last & !FILLED) >> (63 - V::BITS))
}

impl<'a> MemoView<'a> {
    pub fn new(memos: &'a Memos, kind: &Kind) -> Self {
        Self { memo: &memos.0[kind.index()], tables: Vec::new(), dense: memos.dense(kind) }
    }

    #[inline(always)]
    pub fn recall<V: Value, R: Rules>(
        &mut self,
        rules: &R,
        position: &R::Position,
    ) -> Option<V::Known> {
        if !rules.worth_keeping(position) {
            return None;
        }
        if let Some(table) = &self.dense
            && let Some(at) = rules.coordinates(position)
            && let Some(code) = table.get(at.as_ref())
        {
            return Some(V::from_cell(code));
        }
        let value = self.get::<V>(rules.key(position).as_ref())?;
        self.put_in_table::<V, R>(rules, position, value);
        Some(value)
    }

    #[inline(always)]
    pub fn remember<V: Value, R: Rules>(
        &mut self,
        rules: &R,
        position: &R::Position,
        value: V::Known,
        budget: &Budget,
    ) -> Result<()> {
        if !rules.worth_keeping(position) || self.put_in_table::<V, R>(rules, position, value) {
            return Ok(());
        }
        self.insert::<V>(rules.key(position).as_ref(), value, budget)
    }

    #[inline(always)]
    fn put_in_table<V: Value, R: Rules>(
        &self,
        rules: &R,
        position: &R::Position,
        value: V::Known,
    ) -> bool {
        let Some(table) = &self.dense else { return false };
        let entry = rules.coordinates(position).zip(V::to_cell(value));
        entry.is_some_and(|(at, code)| table.put(at.as_ref(), code))
    }

    /// Calls `visit` with the key's table and padded form. The common widths are constants there.
    #[inline(always)]
    fn locate<T>(key: &[u64], mask: u64, mut visit: impl FnMut(usize, Padded) -> T) -> T {
        let hash = hash_unpadded(key);
        let table = |width_index: usize| width_index * SHARDS + (hash >> 57) as usize % SHARDS;
        match *key {
            [a] | [a, 0] if a <= mask => {
                visit(table(0), Padded { head: &[], last: a, width: 1, hash })
            }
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

    #[inline(always)]
    fn current(&self, index: usize) -> Option<&Slots> {
        self.tables.get(index)?.as_deref().filter(|table| !table.retired.load(Relaxed))
    }

    #[cold]
    fn refresh(&mut self, index: usize) -> Option<&Slots> {
        if self.tables.len() <= index {
            self.tables.resize((index + 1).next_multiple_of(SHARDS), None);
        }
        self.tables[index] = self.memo.shard(index).clone();
        self.tables[index].as_deref()
    }

    /// Inlines only the commonest keys, since every search has several copies of this.
    #[inline(always)]
    fn get<V: Value>(&mut self, key: &[u64]) -> Option<V::Known> {
        let last = match *key {
            [a] => self.find(&[a], key_mask::<V>()),
            [a, b] if b <= key_mask::<V>() => self.find(&[a, b], key_mask::<V>()),
            _ => self.find_long(key, key_mask::<V>()),
        }?;
        Some(value_in::<V>(last))
    }

    #[inline(never)]
    fn find_long(&mut self, key: &[u64], mask: u64) -> Option<u64> {
        self.find(key, mask)
    }

    #[inline(always)]
    fn find(&mut self, key: &[u64], mask: u64) -> Option<u64> {
        Self::locate(
            key,
            mask,
            #[inline(always)]
            |index, key| {
                match self.current(index) {
                    Some(table) => table,
                    None => self.refresh(index)?,
                }
                .find(key, mask)
            },
        )
    }

    #[inline]
    pub fn insert<V: Value>(
        &mut self,
        key: &[u64],
        value: V::Known,
        budget: &Budget,
    ) -> Result<()> {
        let (value, mask) = (V::encode(value) << (63 - V::BITS), key_mask::<V>());
        Self::locate(
            key,
            mask,
            #[inline(always)]
            |index, key| {
                while !self.current(index).is_some_and(|table| table.insert(key, mask, value)) {
                    self.grow(index, key.width, mask, budget)?;
                }
                Ok(())
            },
        )
    }

    /// Doubles a shard's table, unless it is no longer the one that was found full.
    #[cold]
    fn grow(&mut self, index: usize, width: usize, mask: u64, budget: &Budget) -> Result<()> {
        let memo = self.memo;
        let mut shard = memo.shard(index);
        if shard.is_none() || self.current(index).is_some() {
            let before = shard.as_ref().map_or(0, |table| table.capacity());
            let capacity = (2 * before).max(4);
            let bytes = (capacity - before) * width * 8;
            budget.charge(bytes)?;
            let mut table = Slots::new(capacity, width).ok_or(Stop::Memory)?;
            memo.bytes.fetch_add(bytes, Relaxed);
            HELD_BY_ALL.fetch_add(bytes, Relaxed);
            if let Some(old) = &*shard {
                old.retired.store(true, Relaxed);
                table.copy_from(old, mask);
            }
            *shard = Some(Arc::new(table));
        }
        drop(shard);
        self.refresh(index);
        Ok(())
    }
}
