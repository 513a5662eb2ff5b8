//! The periodicity theorems.
//!
//! Let `t` be the most that a move takes, and let `G(n + p) = G(n)` from `n = e ≥ 1` on. Without
//! splits, it holds for ever once it has held `t` times. With splits, it does once it has held for
//! every `n < 2e + p + t` (Guy and Smith, 1956). A least size of the sides is a floor under `e`,
//! and the heaps from which it is inferred must follow the rules.

use crate::budget::Meter;
use crate::stop::Result;
use crate::structure::HeapRules;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Period {
    pub preperiod: usize,
    pub period: usize,
    /// The number of values that the theorem needs.
    pub proof_length: usize,
}

impl Period {
    /// The least heap that has the same place in the period.
    #[inline]
    pub fn fold(&self, heap: usize) -> usize {
        heap.checked_sub(self.preperiod).map_or(heap, |past| self.preperiod + past % self.period)
    }
}

/// Of the repetitions that the values end in, the one that needs the fewest values for its proof.
pub fn likeliest(rules: &HeapRules, values: &[u32], meter: &mut Meter) -> Result<Option<Period>> {
    let (length, reach) = (values.len(), rules.reach().max(1));
    let splits = !rules.leave_two.is_empty();
    let mut best: Option<Period> = None;
    let mut period = 1;
    while period < if splits { length / 2 } else { length } {
        let pairs = values.iter().rev().zip(values[..length - period].iter().rev());
        let matched = pairs.take_while(|(later, earlier)| later == earlier).count();
        meter.tick(1 + matched / 64)?;
        let preperiod = length - period - matched;
        let repeated = preperiod.max(1 + rules.too_small) + period;
        let proof_length =
            ((1 + usize::from(splits)) * repeated + reach).max(rules.first.len() + period);
        if best.is_none_or(|best| proof_length < best.proof_length) {
            best = Some(Period { preperiod, period, proof_length });
        }
        // By Fine and Wilf's theorem, no period up to `matched` reaches further back than this one.
        period = period.max(matched) + 1;
    }
    Ok(best)
}
