//! Grundy values for a rule whose moves leave sums, with each side running along a line of cells.
//!
//! A split and its mirror image are read once, and small values in vector lanes.

use std::ops::ControlFlow::{Break, Continue};

use smallvec::SmallVec;

use crate::budget::Meter;
use crate::stop::Result;
use crate::store::{Dense, IMPOSSIBLE};
use crate::structure::{Atom, Ending, Families, Family, Point, Space, Term};
use crate::vector::vectorised;

/// Larger Grundy values are left to other methods.
const MOST_VALUES: usize = 1 << 20;

/// A family, with its terms split into a constant slope for its innermost loop, and the rest.
pub struct Splits {
    /// Its other loops.
    outer: Family,
    guard: Vec<(i64, Term)>,
    /// The cell of each part. Those that move, two at most, come first.
    cells: Vec<(i64, Term)>,
    has_loop: bool,
}

/// The cells `first`, `first + step`, …
#[derive(Clone, Copy)]
struct Side {
    first: i64,
    step: i64,
}

/// The moves of one pass of an innermost loop.
struct Run {
    sides: SmallVec<[Side; 2]>,
    count: i64,
}

impl Splits {
    /// `None` unless the innermost loop is linear. Its moves must stay within the space.
    pub fn new(family: &Family, space: &Space) -> Option<Self> {
        // Far from the origin, the term for a cell might overflow.
        space.axes().iter().all(|axis| axis.low.abs() < 1 << 20).then_some(())?;
        let mut outer = family.clone();
        let is_plain = outer.counters.last().is_some_and(|c| c.is_implied && c.carried.is_empty());
        let turn = outer.counters.pop_if(|_| is_plain).map(|counter| Atom::Turn(counter.number));
        let linear = |term: &Term| {
            let Some(turn) = &turn else { return Some((0, term.clone())) };
            let (slope, rest) = term.linear_in(turn)?;
            (!rest.mentions(&|atom| atom == turn)).then_some((slope.as_constant()?, rest))
        };
        let cell = |part: &Vec<Term>| {
            let terms = part.iter().zip(space.axes()).map(|(to, axis)| to * &axis.stride.into());
            linear(&terms.fold(space.offset().into(), |sum: Term, term| &sum + &term))
        };
        let mut cells: Vec<_> = family.parts.iter().map(cell).collect::<Option<_>>()?;
        cells.sort_by_key(|&(step, _)| (step == 0, step < 0));
        cells.get(2).is_none_or(|third| third.0 == 0).then_some(())?;
        let guard = family.guard.iter().map(linear).collect::<Option<_>>()?;
        Some(Self { outer, guard, cells, has_loop: turn.is_some() })
    }

    pub fn is_long(&self) -> bool {
        self.outer.is_split && self.has_loop
    }

    /// At this turn of the outer loops. `None` if a word overflows.
    fn run(&self, point: &Point) -> Option<Run> {
        let (mut low, mut high) = (0i64, if self.has_loop { i64::MAX } else { 0 });
        for (slope, rest) in &self.guard {
            let rest = point.value(rest)?;
            match *slope {
                0 => high = if rest < 0 { -1 } else { high },
                1 => low = low.max(rest.checked_neg()?),
                -1 => high = high.min(rest),
                slope @ 2.. => low = low.max(-rest.div_euclid(slope)),
                slope => high = high.min(rest.div_euclid(slope.checked_neg()?)),
            }
            if low > high {
                return Some(Run { sides: SmallVec::new(), count: 0 });
            }
        }
        let side = |(step, rest): &(i64, Term)| {
            let first = step.checked_mul(low)?.checked_add(point.value(rest)?)?;
            Some(Side { first, step: *step })
        };
        let sides = self.cells.iter().map(side).collect::<Option<_>>()?;
        Some(Run { sides, count: (high - low).checked_add(1)? })
    }
}

impl Run {
    /// Marks the values of the moves. The length of `seen` is a power of two above every value.
    fn mark(&self, codes: &[i32], seen: &mut [bool]) {
        let (value, mask) = (|cell: i64| codes[cell as usize] as usize - 1, seen.len() - 1);
        let (moving, still) = self.sides.split_at(self.sides.partition_point(|s| s.step != 0));
        let rest = still.iter().fold(0usize, |sum, side| sum ^ value(side.first));
        let (up, down) = match *moving {
            [up, down] => (up, down),
            [Side { first, step }] => {
                return (0..self.count).for_each(|i| seen[rest ^ value(first + i * step)] = true);
            }
            _ => return seen[rest] = true,
        };
        let (mut turns, gap) = (0..self.count, down.first - up.first);
        if up.step == -down.step && gap % up.step == 0 {
            // Turn `i` mirrors turn `sum - i`, so the longer side of the middle has them all.
            let (sum, last) = (gap / up.step, self.count - 1);
            if (0..=last).contains(&sum) {
                turns.start = (sum + 1) / 2;
            } else if (last..=2 * last).contains(&sum) {
                turns.end = sum / 2 + 1;
            }
        }
        if (up.step, down.step) != (1, -1) {
            for i in turns {
                seen[rest ^ value(up.first + i * up.step) ^ value(down.first + i * down.step)] =
                    true;
            }
            return;
        }
        let count = (turns.end - turns.start) as usize;
        let rising = &codes[(up.first + turns.start) as usize..][..count];
        let falling = &codes[(down.first - (turns.end - 1)) as usize..][..count];
        let sums = rising.iter().zip(falling.iter().rev()).map(|(a, b)| (a - 1) ^ (b - 1));
        if seen.len() > 64 {
            return sums.for_each(|sum| seen[(rest ^ sum as usize) & mask] = true);
        }
        let mut bits = vectorised(
            #[inline(always)]
            || sums.fold(0u64, |bits, sum| bits | 1 << (sum & 63)),
        );
        while bits != 0 {
            seen[rest ^ bits.trailing_zeros() as usize] = true;
            bits &= bits - 1;
        }
    }
}

/// Fills a table of Grundy values in whose order every move leads back. False if some cell has no
/// value that it can hold.
pub fn fill(
    families: &Families,
    all: &[Splits],
    table: &mut Dense,
    meter: &mut Meter,
) -> Result<bool> {
    let (space, bounds, kind) = (table.space.clone(), table.space.bounds(), table.kind);
    let ((rows, length), (inner, direction)) = (space.rows(&bounds), space.inner_axis());
    let (codes, mut seen) = (table.cells_mut::<i32>(), vec![false; 2]);
    for (row, mut at) in rows.enumerate() {
        for cell in row * length..(row + 1) * length {
            let point = &mut families.point(&at);
            let Some(ending) = ending(families, point) else { return Ok(false) };
            let code = match ending {
                Ending::Done => mex(all, point, &codes[..cell], &mut seen, meter)?,
                Ending::Stated(result) => (kind.code_at_end)(result, false),
                Ending::Impossible => Some(IMPOSSIBLE),
                Ending::Beyond | Ending::Fail => None,
            };
            let Some(code) = code.filter(|&code| code < MOST_VALUES as i32) else {
                return Ok(false);
            };
            codes[cell] = code;
            seen.resize(seen.len().max((code.max(1) as usize).next_power_of_two()), false);
            at[inner] += direction;
            meter.tick(4 + seen.len() / 256)?;
            meter.budget.share_done(1, space.volume());
        }
    }
    Ok(true)
}

fn ending(families: &Families, point: &Point) -> Option<Ending> {
    for end in &families.ends {
        if point.meets(end.guard.as_ref()?)? {
            return Some(end.how);
        }
    }
    Some(Ending::Done)
}

/// The code of the least value that no move leads to.
fn mex(
    all: &[Splits],
    point: &mut Point,
    codes: &[i32],
    seen: &mut [bool],
    meter: &mut Meter,
) -> Result<Option<i32>> {
    seen.fill(false);
    for splits in all {
        let flow = splits.outer.each_turn(point, &mut |point| {
            let Some(run) = splits.run(point) else { return Break(None) };
            if run.count > 0 {
                run.mark(codes, seen);
            }
            let steps = 2 + (run.count as usize).min(codes.len()) / 32;
            meter.tick(steps).map_or_else(|stop| Break(Some(stop)), Continue)
        });
        if let Break(stop) = flow {
            return stop.map_or(Ok(None), Err);
        }
    }
    let full = 32 * seen.as_chunks::<32>().0.iter().take_while(|&&part| part == [true; 32]).count();
    Ok(Some((1 + full + seen[full..].iter().take_while(|&&is_seen| is_seen).count()) as i32))
}
