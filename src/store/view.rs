//! One search's way into a memo.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::direct::{Direct, Place};
use super::memo::{Memo, SHARDS, key_mask, locate, value_bits, value_in};
use super::slots::Slots;
use super::{Dense, Memos};
use crate::budget::Budget;
use crate::rules::Rules;
use crate::stop::Result;
use crate::value::{Kind, Value};

/// One search's own handles on a memo's tables, so that only growth takes a lock. Its methods must
/// be given the value of the kind that it was made for.
pub struct MemoView<'a> {
    memo: &'a Memo,
    tables: Vec<Option<Arc<Slots>>>,
    direct: Option<Arc<Direct>>,
    dense: Option<Arc<Dense>>,
}

impl<'a> MemoView<'a> {
    pub fn new(memos: &'a Memos, kind: &Kind) -> Self {
        let memo = memos.of(kind);
        Self { memo, tables: Vec::new(), direct: memo.direct(), dense: memos.dense(kind) }
    }

    pub fn is_tangled(&self) -> bool {
        self.memo.is_tangled.load(Relaxed)
    }

    pub fn set_tangled(&self) {
        self.memo.is_tangled.store(true, Relaxed);
    }

    /// The size of the dense table, if the position is in it.
    #[inline(always)]
    pub fn table_around<R: Rules>(&self, rules: &R, position: &R::Position) -> Option<usize> {
        let space = &self.dense.as_ref()?.space;
        space.cell(rules.coordinates(position)?.as_ref()).map(|_| space.volume())
    }

    /// Readies the cache for a [`MemoView::recall`] that is soon to come.
    #[inline(always)]
    pub fn prefetch<V: Value>(&self, key: &[u64]) {
        if let Some(place) = self.place(key) {
            return prefetch(place.0);
        }
        locate(
            key,
            key_mask::<V>(),
            #[inline(always)]
            |index, key| self.current(index).map(|table| prefetch(table.home(key))),
        );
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

    /// The key's cell in the direct table, if it has one.
    #[inline(always)]
    fn place(&self, key: &[u64]) -> Option<Place<'_>> {
        let (&[word] | &[word, 0]) = key else { return None };
        let table = self.direct.as_deref()?;
        table.place(word).filter(|_| !table.retired.load(Relaxed))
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
        if index < SHARDS {
            self.direct = self.memo.direct();
        }
        self.tables[index] = self.memo.shard(index).clone();
        self.tables[index].as_deref()
    }

    /// Inlines only the commonest keys, since every search has several copies of this.
    #[inline(always)]
    fn get<V: Value>(&mut self, key: &[u64]) -> Option<V::Known> {
        if let Some(code) = self.place(key).and_then(Place::get) {
            return code.map(V::decode);
        }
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
        locate(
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
        let (bits, mask) = (value_bits::<V>(value), key_mask::<V>());
        let merge = |old, new| value_bits::<V>(V::merge(value_in::<V>(old), value_in::<V>(new)));
        let update =
            |old: Option<u64>| V::encode(old.map_or(value, |old| V::merge(V::decode(old), value)));
        loop {
            if self.place(key).is_some_and(|place| place.put(update)) {
                return Ok(());
            }
            let full = locate(
                key,
                mask,
                #[inline(always)]
                |index, key| match self.current(index) {
                    Some(table) if table.insert(key, mask, bits, merge) => None,
                    _ => Some((index, key.width)),
                },
            );
            let Some((index, width)) = full else { return Ok(()) };
            self.memo.grow((index, self.current(index)), (width, mask), budget)?;
            self.refresh(index);
        }
    }
}

#[inline(always)]
fn prefetch<T>(_item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing, and every x86-64 processor has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch(std::ptr::from_ref(_item).cast(), _MM_HINT_T0);
    }
}
