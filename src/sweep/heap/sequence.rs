//! The Grundy values of heaps 0, 1, 2, …, extended on demand.

use super::classes::{Classes, RARE};
use super::period::{self, Period};
use super::{lanes, speculate};
use crate::budget::Meter;
use crate::stop::{Gap, Result, Stop};
use crate::store::{Buffer, Grid, fill_runs};
use crate::structure::HeapRules;
use crate::value::Question;

/// Guessing pays once this many heaps in a row have been common.
const CALM: usize = 128;

/// It stays valid when the work is interrupted, and goes on from there.
pub struct Sequence {
    pub(super) rules: HeapRules,
    pub(super) values: Vec<u32>,
    pub(super) greatest: u32,
    /// The rest serves games that split only.
    pub(super) classes: Classes,
    pub(super) codes: Vec<u16>,
    /// The rare heaps that a split may leave.
    pub(super) rare: Vec<u32>,
    next_classes: usize,
    next_period_search: usize,
    period: Option<Period>,
    /// `seen[value]` is the last heap that had a move to the value, plus one.
    seen: Vec<u32>,
}

impl Sequence {
    pub fn new(rules: HeapRules) -> Self {
        Self {
            rules,
            values: Vec::new(),
            greatest: 0,
            classes: Classes::ANY,
            codes: Vec::new(),
            rare: Vec::new(),
            next_classes: 32,
            next_period_search: 4,
            period: None,
            seen: vec![0; 4],
        }
    }

    pub fn values(&self) -> &[u32] {
        &self.values
    }

    pub fn bytes(&self) -> usize {
        4 * (self.values.capacity() + self.rare.capacity()) + 2 * self.codes.capacity()
    }

    /// The period that the values so far prove.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// Answers for heaps that are known, or that the period reaches.
    pub fn fill(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()> {
        let outcomes = question.is_about_outcome().then(|| question.loss_and_win());
        let (values, period) = (&self.values[..], self.period);
        let answer = |heap: usize| {
            let folded = || &values[period.expect("the heap is in reach").fold(heap)];
            let value = *values.get(heap).unwrap_or_else(folded);
            outcomes.map_or(value.into(), |both| both[usize::from(value > 0)].into())
        };
        let answer = |heap: i64| usize::try_from(heap).map(answer).or(Err(Gap::Impossible));
        fill_runs(grid, buffer, meter, |run, buffer, _| {
            run.each(|cell, at| buffer.put(cell, answer(at[0])))
        })
    }

    /// Computes the heaps below `length`; with `until_periodic`, only until a period is proved.
    /// Gives up once the budget has counted `steps`.
    pub fn extend(
        &mut self,
        length: usize,
        until_periodic: bool,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<()> {
        let is_wanted =
            |this: &Self| until_periodic && this.period.is_none() && !this.rules.unequal;
        while self.values.len() < length
            && !(until_periodic && self.period.is_some())
            && meter.budget.steps() < steps
        {
            let next_search = if is_wanted(self) { self.next_period_search } else { length };
            self.compute_until(length.min(next_search), meter)?;
            if is_wanted(self) && self.values.len() >= next_search {
                self.search_period(meter)?;
            }
        }
        Ok(())
    }

    /// Looks for a period in all the values so far, and plans the next look.
    pub fn search_period(&mut self, meter: &mut Meter) -> Result<()> {
        let length = self.values.len();
        if self.period.is_none() && !self.rules.unequal {
            let likely = period::likeliest(&self.rules, &self.values, meter)?;
            self.period = likely.filter(|period| period.proof_length <= length);
            let soonest = likely.map_or(usize::MAX, |period| period.proof_length);
            self.next_period_search =
                soonest.clamp(length + length / 64 + 1, length + length / 4 + 1);
        }
        Ok(())
    }

    fn compute_until(&mut self, length: usize, meter: &mut Meter) -> Result<()> {
        self.reserve(length, meter)?;
        let splits = !self.rules.leave_two.is_empty();
        while self.values.len() < length {
            let known = self.values.len();
            if splits && known >= self.next_classes {
                self.choose_classes();
            }
            let calm = known - self.rare.last().map_or(0, |&heap| heap as usize);
            let batch = (calm / 2).min(length - known);
            let is_calm =
                splits && calm >= CALM.max(4 * (self.rules.reach() + self.rules.too_small));
            if let Some(&value) = self.rules.first.get(known) {
                self.push(value)?;
            } else if !is_calm || !speculate::extend(self, batch, meter)? {
                let value = self.next_value(meter)?;
                self.push(value)?;
            }
        }
        Ok(())
    }

    fn reserve(&mut self, length: usize, meter: &mut Meter) -> Result<()> {
        let (known, room) = (self.values.len(), self.values.capacity());
        if length > room {
            u32::try_from(length + 1).map_err(|_| Stop::Memory)?;
            let codes = usize::from(!self.rules.leave_two.is_empty());
            meter.budget.charge((length - room) * (4 + 2 * codes))?;
            self.values.try_reserve_exact(length - known).map_err(|_| Stop::Memory)?;
            self.codes.try_reserve_exact((length - known) * codes).map_err(|_| Stop::Memory)?;
        }
        Ok(())
    }

    fn choose_classes(&mut self) {
        let known = self.values.len();
        self.next_classes = 2 * known;
        if self.rare.len() < 16 || (*self.rare.last().expect("it has some") as usize) < known / 2 {
            return;
        }
        let classes = Classes::best(&self.rules, &self.values, self.greatest);
        if std::mem::replace(&mut self.classes, classes) != classes {
            self.codes.clear();
            self.rare.clear();
            (0..known).for_each(|heap| self.classify(heap));
        }
    }

    fn classify(&mut self, heap: usize) {
        self.codes.push(self.classes.code(heap, self.values[heap]));
        if self.codes[heap] & RARE != 0 && heap > self.rules.too_small {
            self.rare.push(heap as u32);
        }
    }

    pub(super) fn push(&mut self, value: u32) -> Result<()> {
        let splits = !self.rules.leave_two.is_empty();
        if splits && value >= u32::from(RARE) {
            return Err(Stop::Refused(format!(
                "a Grundy value has reached the limit of {RARE} for games that split"
            )));
        }
        self.rare.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.values.push(value);
        self.greatest = self.greatest.max(value);
        if splits {
            self.classify(self.values.len() - 1);
        }
        Ok(())
    }

    /// The next heap's value, with no guessing.
    fn next_value(&mut self, meter: &mut Meter) -> Result<u32> {
        const FIRST_PAIRS: usize = 1024;
        let Self { rules, values, codes, classes, rare, seen, .. } = self;
        let (heap, stamp) = (values.len(), values.len() as u32 + 1);
        seen.resize(seen.len().max(4 * (self.greatest as usize + 1).next_power_of_two()), 0);
        rules.unsplit(heap, values).for_each(|value| seen[value as usize] = stamp);
        meter.tick(1 + rules.leave_one.len() / 16)?;
        let rests = || rules.leave_two.iter().filter_map(|&take| heap.checked_sub(take));
        for rest in rests() {
            let is_allowed = |&side: &usize| side < rest && !(rules.unequal && 2 * side == rest);
            let first = rules.half(rest).min(FIRST_PAIRS);
            let later_rare = rare
                .iter()
                .map(|&side| side as usize)
                .filter(|&side| side > first && side + first < rest);
            for side in (1 + rules.too_small..=first).chain(later_rare.filter(is_allowed)) {
                seen[(values[side] ^ values[rest - side]) as usize] = stamp;
            }
            meter.tick((first + rare.len()) / 16)?;
        }
        // Every common value among the moves is marked now. A rare one may still turn up.
        for value in (0..).filter(|&value| seen[value as usize] != stamp) {
            let wanted = classes.place(value) as u16;
            if classes.is_common(heap, value)
                || !has_split(rules, codes, heap, FIRST_PAIRS, wanted, meter)?
            {
                return Ok(value);
            }
        }
        unreachable!("the marks end in a common value")
    }
}

/// Whether a split of the heap, with both sides above `skipped`, has the rare value at this place.
pub(super) fn has_split(
    rules: &HeapRules,
    codes: &[u16],
    heap: usize,
    skipped: usize,
    place: u16,
    meter: &mut Meter,
) -> Result<bool> {
    // The amounts taken go by turns, as the value may be out of reach for some of them.
    let (mut from, mut count) = (skipped.max(rules.too_small) + 1, 2048);
    while from <= heap / 2 {
        for rest in rules.leave_two.iter().filter_map(|&take| heap.checked_sub(take)) {
            let end = (from + count).min(rules.half(rest) + 1);
            if from < end {
                let (found, read) =
                    lanes::find_sum(&codes[from..end], &codes[rest + 1 - end..=rest - from], place);
                meter.tick(1 + read / 256)?;
                if found {
                    return Ok(true);
                }
            }
        }
        (from, count) = (from + count, (2 * count).min(1 << 20));
    }
    Ok(false)
}
