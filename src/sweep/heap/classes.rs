//! Rare and common values: the sparse space of Berlekamp, Conway and Guy's *Winning Ways*.
//!
//! In most splitting games nearly every value has odd parity under some bit mask. Two such common
//! values add up to a rare one, so a move to a common value must leave one of the few rare heaps.

use crate::structure::HeapRules;

/// Set in the code of a rare heap. In the xor of two codes it marks a common value.
pub const RARE: u16 = 1 << 15;

/// Which values are common.
#[derive(Clone, Copy, PartialEq)]
pub struct Classes {
    mask: u32,
    /// 1 if the common parity alternates from heap to heap.
    alternates: usize,
    /// The parity of the amounts taken when splitting.
    phase: usize,
}

impl Classes {
    pub const ANY: Self = Self { mask: 1, alternates: 0, phase: 0 };

    /// The classes that leave the fewest rare heaps, by a Walsh–Hadamard transform.
    pub fn best(rules: &HeapRules, values: &[u32], greatest: u32) -> Self {
        let size = (greatest as usize + 1).next_power_of_two().max(2);
        let phase = rules.leave_two[0] % 2;
        let mut sums = vec![0i64; 2 * size];
        for (heap, &value) in values.iter().enumerate() {
            sums[(heap + phase) % 2 * size + value as usize] += 1;
        }
        for half in (0..=size.ilog2()).map(|bit| 1 << bit) {
            for pair in sums.chunks_mut(2 * half) {
                let (low, high) = pair.split_at_mut(half);
                low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
            }
        }
        let may_alternate = rules.leave_two.iter().all(|take| take % 2 == phase);
        let masks =
            (0..if may_alternate { 2 * size } else { size }).filter(|mask| mask % size != 0);
        let best = masks.min_by_key(|&mask| sums[mask]).expect("there is a mask");
        Self { mask: (best % size) as u32, alternates: best / size, phase }
    }

    #[inline(always)]
    fn common_parity(&self, heap: usize) -> u32 {
        1 ^ (self.alternates & (heap + self.phase)) as u32
    }

    #[inline(always)]
    pub fn is_common(&self, heap: usize, value: u32) -> bool {
        (value & self.mask).count_ones() % 2 == self.common_parity(heap)
    }

    /// A value's place within its class: the value without the mask's lowest bit, which the class
    /// decides. Places add by xor, as values do, and keep their order.
    #[inline(always)]
    pub fn place(&self, value: u32) -> usize {
        let below = (self.mask & self.mask.wrapping_neg()) - 1;
        (value >> 1 & !below | value & below) as usize
    }

    /// The value at a place, among those that are common for the heap or among the others.
    #[inline(always)]
    pub fn value(&self, heap: usize, place: usize, common: bool) -> u32 {
        let (bit, place) = (self.mask & self.mask.wrapping_neg(), place as u32);
        let value = (place & !(bit - 1)) << 1 | place & (bit - 1);
        if self.is_common(heap, value) == common { value } else { value | bit }
    }

    /// Places enough for both classes' values up to this one: whole runs that differ only in the
    /// bits below the mask.
    pub fn places_up_to(&self, value: u32) -> usize {
        (self.place(value) + 1).next_multiple_of(1 << self.mask.trailing_zeros())
    }

    /// The number of rare values below a common one. In a run, one class comes wholly first.
    #[inline(always)]
    pub fn rare_below(&self, value: u32) -> usize {
        let shift = self.mask.trailing_zeros();
        ((value as usize >> shift).div_ceil(2)) << shift
    }

    #[inline(always)]
    pub fn code(&self, heap: usize, value: u32) -> u16 {
        self.place(value) as u16 | if self.is_common(heap, value) { 0 } else { RARE }
    }
}
