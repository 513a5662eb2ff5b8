//! Learning an automaton from a table. A prefix of digits names a block of the table, and prefixes
//! whose blocks agree are taken for one state (Trakhtenbrot and Barzdin).

use hashbrown::HashMap;

use super::automaton::letters;
use super::{Automaton, Numeration};
use crate::budget::{Lease, Meter};
use crate::key::hash;
use crate::stop::Result;

/// The value of a cell outside the table.
const OUTSIDE: i32 = -1;

pub struct Sample<'a> {
    /// In C order.
    pub values: &'a [i32],
    /// For each axis: its least coordinate, its length, and whether the game goes on beyond it.
    pub axes: &'a [(i64, i64, bool)],
}

/// For each axis, a prefix as [`Numeration::append`] takes it, and whether its last digit is full.
type Prefix = Vec<((i64, i64), bool)>;

impl Sample<'_> {
    /// Mixes the values of a block, given its corner and its sides, into `sum`.
    fn digest(&self, block: &[(i64, i64)], cell: Option<i64>, sum: &mut u64) {
        let (low, length, _) = self.axes[self.axes.len() - block.len()];
        let (corner, side) = block[0];
        for at in corner - low..corner - low + side {
            let cell = cell.filter(|_| (0..length).contains(&at)).map(|cell| cell * length + at);
            if block.len() > 1 {
                self.digest(&block[1..], cell, sum);
            } else {
                let value = cell.map_or(OUTSIDE, |cell| self.values[cell as usize]);
                *sum = (sum.rotate_left(23) ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
    }
}

/// An automaton that agrees with the table, and the digits on which its least sure step rests.
/// `None` if it would have more than `most_states`, or the table is too small to tell.
pub fn learn(
    numeration: Numeration,
    sample: &Sample,
    most_states: usize,
    meter: &mut Meter,
) -> Result<Option<(Automaton, usize)>> {
    let ends = |open| sample.axes.iter().filter(move |x| x.2 == open).map(|&(low, n, _)| low + n);
    let least_finite = || numeration.radix().pow(3) as i64 * ends(false).max().unwrap_or(1);
    let side = ends(true).min().unwrap_or_else(least_finite);
    let (places, count) = (numeration.places(&side), sample.axes.len());
    let (digits, letters) = (places.len() - 2, letters(numeration, count)?);

    // The value at the prefix itself, and a digest of its blocks with up to 0, 1, 2, … digits more.
    let read = |prefix: &Prefix, room: usize, meter: &mut Meter| -> Result<(i32, Vec<u64>)> {
        let block = |more: usize| {
            let along = |(&((p, q), is_full), &(low, length, _)): (&_, &(i64, i64, bool))| {
                let side = match more {
                    1.. if is_full => i64::from(numeration.b) * places[more - 1],
                    _ => places[more],
                };
                (p * places[more] + q * places[more + 1], side.min(low + length))
            };
            Vec::from_iter(prefix.iter().zip(sample.axes).map(along))
        };
        let cell = block(0).iter().zip(sample.axes).try_fold(0, |cell, (at, &(low, length, _))| {
            (0..length).contains(&(at.0 - low)).then(|| cell * length + at.0 - low)
        });
        let mut sum = hash(&Vec::from_iter(prefix.iter().map(|axis| u64::from(axis.1))));
        let may_end = numeration.a < numeration.second() || prefix.iter().all(|axis| !axis.1);
        let mut digests = Vec::new();
        for more in 0..=room {
            let block = block(more);
            meter.tick(4 + block.iter().map(|axis| axis.1 as usize).product::<usize>() / 8)?;
            if more > 0 || may_end {
                sample.digest(&block, Some(0), &mut sum);
            }
            digests.push(sum);
        }
        Ok((cell.map_or(OUTSIDE, |cell| sample.values[cell as usize]), digests))
    };

    let mut known: HashMap<(usize, u64), u32> = HashMap::new();
    let (mut states, mut next) = (Vec::<(Prefix, usize, i32)>::new(), Vec::new());
    let (mut lease, mut spare) = (Lease::new(meter.budget), digits);
    let mut pending = vec![Some((vec![((0, 0), false); count], digits))];
    for done in 0.. {
        for entry in pending.drain(..) {
            // Digits that cannot follow lead anywhere: `of_numbers` refuses them.
            let Some((prefix, room)) = entry else {
                next.push(0);
                continue;
            };
            let (value, digests) = read(&prefix, room, meter)?;
            if let Some(&state) = known.get(&(room, digests[room])) {
                spare = spare.min(room);
                next.push(state);
                continue;
            }
            if room == 0 || states.len() >= most_states {
                return Ok(None);
            }
            lease.add(4 * letters + 32 * (count + room) + 64)?;
            for key in digests.into_iter().enumerate() {
                known.entry(key).or_insert(states.len() as u32);
            }
            next.push(states.len() as u32);
            states.push((prefix, room, value));
        }
        let Some((prefix, room, _)) = states.get(done) else { break };
        pending.extend((0..letters).map(|letter| {
            let longer = prefix.iter().zip(numeration.digits(letter, count));
            let longer = longer.map(|(&(worth, was_full), digit)| {
                let worth = numeration.append(worth, digit.into());
                (!was_full || digit < numeration.b).then_some((worth, numeration.is_full(digit)))
            });
            Some((longer.collect::<Option<_>>()?, room - 1))
        }));
    }
    // The first entry is that of the empty prefix.
    let step = |&state: &u32, letter: usize| Ok(next[1 + state as usize * letters + letter]);
    let output = |&state: &u32| states[state as usize].2.into();
    let tracks = (0..count as u32).collect();
    Ok(Some((Automaton::of_numbers((numeration, tracks), 0, step, output, meter)?, spare)))
}
