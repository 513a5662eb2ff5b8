//! Tells generated code how many of a loop's turns will find no divisor.
//!
//! Divisors come from a segmented sieve wherever numbers are asked about densely, and elsewhere
//! from a short run of trials. Too small an answer costs only time.

use std::cell::RefCell;
use std::ops::Range;

/// With its divisors, a segment takes at most half a megabyte.
const SEGMENT: usize = 1 << 14;
const KEPT_SEGMENTS: usize = 4;
/// Divisions in one run of trials.
const TRIALS: i64 = 32;
/// Runs of trials that cost about as much as sieving a segment.
const RUNS_PER_SIEVE: u32 = 2048;

thread_local!(static SIEVE: RefCell<Sieve> = RefCell::default());

/// The divisors of consecutive numbers, each up to its root.
#[derive(Default)]
struct Segment {
    numbers: Range<i64>,
    /// Where each number's divisors begin.
    starts: Vec<u32>,
    divisors: Vec<u16>,
    /// The last number that was looked up.
    latest: i64,
}

impl Segment {
    fn sieve(&mut self, number: i64) {
        let first = number as usize / SEGMENT * SEGMENT;
        let first_multiple = |divisor: usize| {
            let rest = (first as u32 % divisor as u32) as usize;
            (divisor * divisor).saturating_sub(first).max(if rest > 0 { divisor - rest } else { 0 })
        };
        let firsts = Vec::from_iter((1..=(first + (SEGMENT - 1)).isqrt()).map(first_multiple));
        self.starts.clear();
        self.starts.resize(SEGMENT + 1, 0);
        let (starts, mut total) = (&mut self.starts[..=SEGMENT], 0);
        for (divisor, mut place) in (1..).zip(firsts.iter().copied()) {
            while place < SEGMENT {
                starts[place] += 1;
                place += divisor;
            }
        }
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        self.divisors.resize(total as usize, 0);
        for (below, mut place) in firsts.into_iter().enumerate().rev() {
            while place < SEGMENT {
                starts[place] -= 1;
                self.divisors[starts[place] as usize] = below as u16 + 1;
                place += below + 1;
            }
        }
        self.numbers = first as i64..first as i64 + SEGMENT as i64;
    }

    #[inline(always)]
    fn divisors_of(&self, number: i64) -> &[u16] {
        let place = (number - self.numbers.start) as usize;
        &self.divisors[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
}

#[derive(Default)]
struct Sieve {
    /// The first is the last that was read.
    segments: [Segment; KEPT_SEGMENTS],
    /// A divisor of a number in a segment, and its own divisors.
    factor: (i64, Vec<u16>),
    /// For some segments that are not kept: which, and the runs of trials made there.
    wanted: [(u32, u32); 32],
}

impl Sieve {
    /// Those up to its root, in order, if they are at hand.
    #[inline(always)]
    fn divisors_of(&mut self, number: i64) -> Option<&[u16]> {
        if self.segments[0].numbers.contains(&number) {
            self.segments[0].latest = number;
            return Some(self.segments[0].divisors_of(number));
        }
        self.find(number)
    }

    #[inline(never)]
    fn find(&mut self, number: i64) -> Option<&[u16]> {
        let (narrow, last) = (u32::try_from(number).ok()?, &self.segments[0]);
        if number != self.factor.0 && last.latest > 0 && (last.latest as u32).is_multiple_of(narrow)
        {
            let small = last.divisors_of(last.latest).iter();
            let small = small.take_while(|&&divisor| u32::from(divisor).pow(2) <= narrow);
            self.factor.0 = number;
            self.factor.1.clear();
            self.factor.1.extend(small.filter(|&&divisor| narrow % u32::from(divisor) == 0));
        }
        if number == self.factor.0 {
            return Some(&self.factor.1);
        }
        let kept = self.segments.iter().position(|segment| segment.numbers.contains(&number));
        if kept.is_none() {
            self.is_worth_sieving(narrow).then_some(())?;
            self.segments[KEPT_SEGMENTS - 1].sieve(number);
        }
        self.segments[..=kept.unwrap_or(KEPT_SEGMENTS - 1)].rotate_right(1);
        self.divisors_of(number)
    }

    /// Whether a sweep is passing into the number's segment, or trials there have cost as much.
    fn is_worth_sieving(&mut self, number: u32) -> bool {
        let index = number / SEGMENT as u32;
        let wanted = &mut self.wanted[index as usize % 32];
        let runs = if wanted.0 == index { wanted.1 + 1 } else { 1 };
        let is_next = |kept: &Segment| kept.latest > 0 && kept.latest.abs_diff(number.into()) <= 64;
        let is_worth = runs > RUNS_PER_SIEVE || self.segments.iter().any(is_next);
        *wanted = (index, if is_worth { 0 } else { runs });
        is_worth
    }
}

/// A number above `tried`, with no divisor between the two. Past the root it first stops just
/// there, since most loops do, and the square of a larger divisor might overflow.
#[inline(always)]
fn above(number: i64, tried: i64, small: &[u16]) -> i64 {
    if tried >= number {
        return tried.saturating_mul(2).min(1 << 61).max(tried.saturating_add(1));
    } else if tried as u64 * tried as u64 > number as u64 {
        let count = small.partition_point(|&other| i64::from(other) * tried < number);
        return (number as u32 / u32::from(small[count - 1])).into();
    }
    let next = small.iter().find(|&&divisor| i64::from(divisor) > tried);
    next.map_or_else(|| (number as f64).sqrt() as i64 + 1, |&divisor| divisor.into())
}

/// The greatest divisor below `tried`, or 0.
fn below(number: i64, tried: i64, small: &[u16]) -> i64 {
    let count = small.partition_point(|&other| i64::from(other).saturating_mul(tried) <= number);
    let lesser = || small.iter().rfind(|&&divisor| i64::from(divisor) < tried);
    let large = small.get(count).map(|&other| number as u32 / u32::from(other));
    large.map_or_else(|| lesser().map_or(0, |&divisor| divisor.into()), i64::from)
}

/// As `above` and `below`. Past the root it is quicker to try the quotients.
#[inline(never)]
fn by_trials(number: i64, tried: i64, step: i64) -> i64 {
    let next = |first: i64, step: i64| {
        let mut run = (0..TRIALS).map(|i| first + i * step);
        run.find(|&trial| trial <= 0 || number % trial == 0).unwrap_or(first + TRIALS * step)
    };
    match step {
        _ if tried <= number / tried => next(tried + step, step),
        1.. if tried >= number => above(number, tried, &[]),
        1.. => number / next((number - 1) / tried, -1),
        _ => number / next(number / tried + 1, 1),
    }
}

/// The next number from `tried`, in steps of this size, that may divide. Both are positive.
#[inline(always)]
fn next_candidate(number: i64, tried: i64, step: i64) -> i64 {
    let listed = SIEVE.with_borrow_mut(|sieve| {
        let small = sieve.divisors_of(number)?;
        Some(if step > 0 { above(number, tried, small) } else { below(number, tried, small) })
    });
    listed.unwrap_or_else(|| by_trials(number, tried, step))
}

/// A count of the numbers `tried + step`, `tried + 2 * step`, … that are positive and do not divide.
pub extern "C" fn misses(number: i64, tried: i64, step: i64) -> i64 {
    if number <= 0 || tried <= 0 {
        return 0;
    }
    let between = ((next_candidate(number, tried, step) - tried).abs() - 1).max(0);
    if step.abs() == 1 { between } else { between / step.abs() }
}

/// The same for the entries that follow `tried` in a table that rises.
///
/// # Safety
/// `table` points to `length` entries.
pub unsafe extern "C" fn misses_in(
    number: i64,
    tried: i64,
    table: *const i64,
    length: usize,
) -> i64 {
    if number <= 0 || tried <= 0 {
        return 0;
    }
    // SAFETY: the caller says so.
    let table = unsafe { std::slice::from_raw_parts(table, length) };
    // Entries are distinct, so an entry is no more places away than it is larger.
    let up_to = |entries: &[i64], limit: i64| {
        let span =
            entries.first().map_or(0, |&first| limit.saturating_sub(first).saturating_add(1));
        let near = &entries[..span.clamp(0, entries.len() as i64) as usize];
        near.partition_point(|&entry| entry <= limit)
    };
    up_to(&table[up_to(table, tried)..], next_candidate(number, tried, 1) - 1) as i64
}

pub extern "C" fn is_prime(number: i64) -> i64 {
    (number > 1 && num_prime::nt_funcs::is_prime64(number as u64)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(number: i64, step: i64) {
        let (mut tried, last) = if step > 0 { (1, number + 40) } else { (number + 40, 1) };
        let (first, mut found) = (tried, Vec::new());
        while (last - tried) * step >= 0 {
            found.extend((number % tried == 0).then_some(tried));
            tried += step * (1 + misses(number, tried, step));
        }
        let small = (1..=number.isqrt()).filter(|divisor| number % divisor == 0);
        let mut expected = Vec::from_iter(small.flat_map(|divisor| [divisor, number / divisor]));
        expected.retain(|divisor| (divisor - first) % step == 0);
        expected.sort_by_key(|divisor| divisor * step);
        expected.dedup();
        assert_eq!(found, expected, "{number} by {step}");
    }

    #[test]
    fn no_divisor_is_passed_over() {
        let dense = (1..40_000).chain((1 << 32) - 50..(1 << 32) + 20);
        for number in dense.flat_map(|number| [number, (number / 6).max(1)]) {
            [1, 2, 7, -1, -3].into_iter().for_each(|step| agrees(number, step));
        }
    }
}
