//! Automata for a weighted sum of the numbers that are read.

use super::automaton::letters;
use super::{Automaton, Numeration, Track};
use crate::budget::Meter;
use crate::stop::Result;

/// What each letter adds to the sum.
fn gains(numeration: Numeration, weights: &[(Track, i32)]) -> Result<Vec<i64>> {
    let gain = |letter| {
        let digits = numeration.digits(letter, weights.len()).zip(weights);
        digits.map(|(digit, &(_, weight))| i64::from(digit) * i64::from(weight)).sum()
    };
    Ok((0..letters(numeration, weights.len())?).map(gain).collect())
}

fn tracks(weights: &[(Track, i32)]) -> Vec<Track> {
    weights.iter().map(|&(track, _)| track).collect()
}

impl Automaton {
    /// Its output is the sum, or the nearer end if that is outside `low..=high`.
    pub fn clamped(
        numeration: Numeration,
        weights: &[(Track, i32)],
        (low, high): (i32, i32),
        meter: &mut Meter,
    ) -> Result<Self> {
        let (gains, low, high) = (gains(numeration, weights)?, i64::from(low), i64::from(high));
        let total = |sign: i64| weights.iter().map(|w| (sign * i64::from(w.1)).max(0)).sum::<i64>();
        let (rising, falling) = (total(1), total(-1));
        let second = i64::from(numeration.second());
        let third = i64::from(numeration.a) * second + i64::from(numeration.b);
        // With n digits to come, the sum is at least (p - against) U(n) + q U(n + 1) + against. The
        // first part obeys the places' recurrence, so once two terms are not negative it never falls.
        let stays_above = |(p, q): (i64, i64), against: i64, end: i64| {
            let p = p - against;
            (p + q * second).min(p * second + q * third) >= (end - against).max(0)
        };
        let step = |state: &Result<(i64, i64), i64>, letter: usize| {
            Ok(state.and_then(|prefix| match numeration.append(prefix, gains[letter]) {
                (p, q) if stays_above((p, q), falling, high) => Err(high),
                (p, q) if stays_above((-p, -q), rising, -low) => Err(low),
                open => Ok(open),
            }))
        };
        let output = |state: &Result<(i64, i64), i64>| {
            state.map_or_else(|end| end, |(p, q)| (p + q * second).clamp(low, high))
        };
        Self::of_numbers((numeration, tracks(weights)), Ok((0, 0)), step, output, meter)
    }

    /// Its output is the sum's remainder.
    pub fn residue(
        numeration: Numeration,
        weights: &[(Track, i32)],
        modulus: i32,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (gains, rest) = (gains(numeration, weights)?, |x: i64| x.rem_euclid(modulus.into()));
        let step = |&prefix: &(i64, i64), letter: usize| {
            let (p, q) = numeration.append(prefix, gains[letter]);
            Ok((rest(p), rest(q)))
        };
        let output = |&(p, q): &(i64, i64)| rest(p + q * i64::from(numeration.second()));
        Self::of_numbers((numeration, tracks(weights)), (0, 0), step, output, meter)
    }
}
