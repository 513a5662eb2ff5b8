//! Grundy values of [`RankedRules`], in one pass over an array.

use crate::budget::{Lease, Meter};
use crate::stop::Result;
use crate::structure::RankedRules;

/// The Grundy value of the last position. `None` if the array does not fit in memory, or a value
/// does not fit in it.
pub fn last_grundy(rules: &mut dyn RankedRules, meter: &mut Meter) -> Result<Option<u8>> {
    let mut lease = Lease::new(meter.budget);
    let Ok(mut values) = lease.room_for::<u8>(rules.count()) else { return Ok(None) };
    for _ in 0..rules.count() {
        meter.tick(8)?;
        let mut seen = [false; 256];
        rules.mark_next(&values, &mut seen);
        let full = seen.as_chunks::<8>().0.iter().take_while(|&&eight| eight == [true; 8]).count();
        match (8 * full..256).find(|&value| !seen[value]) {
            Some(value) => values.push(value as u8),
            None => return Ok(None),
        }
    }
    Ok(values.last().copied())
}
