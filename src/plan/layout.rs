//! Choosing a box and an order for a dense sweep: those of the rule's shape, and where that has none,
//! from a sample of the moves.
//!
//! A poor choice costs time only: the general search takes whatever the sweep leaves.

use super::NativeRules;
use crate::budget::Meter;
use crate::key::hash;
use crate::stop::{Result, Stop};
use crate::structure::{Bounds, Closure, Families, Shape, Space, volume};

const SAMPLES: u64 = 32;
const MOVES_READ: usize = 2048;
const MOVES_KEPT: usize = 24;

type Move = (Vec<i64>, Vec<i64>);

/// Moves from the two far corners of the box and from scattered cells in it.
fn sample(rules: &dyn NativeRules, bounds: &Bounds, meter: &mut Meter) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    for seed in 0..SAMPLES {
        let coordinate = |(axis, &(low, high)): (usize, &(i64, i64))| match seed {
            0 => low,
            1 => high,
            _ => low.wrapping_add_unsigned(
                hash(&[seed, axis as u64]) % high.abs_diff(low).saturating_add(1),
            ),
        };
        let from: Vec<_> = bounds.iter().enumerate().map(coordinate).collect();
        let mut targets = Vec::new();
        let read = meter.try_for(MOVES_READ, |meter| rules.targets(&from, &mut targets, meter));
        if let Err(stop @ (Stop::Cancelled | Stop::Foreign(_))) = read {
            return Err(stop);
        }
        let kept = targets.iter().step_by(targets.len() / MOVES_KEPT + 1).chain(targets.last());
        moves.extend(kept.map(|to| (from.clone(), to.clone())));
    }
    Ok(moves)
}

/// The axes from outermost to innermost, each rising or falling, that put most targets first.
/// It is greedy: the next axis is the one along which the fewest undecided moves go backwards.
fn order(bounds: &Bounds, mut moves: Vec<Move>) -> Vec<(usize, bool)> {
    let mut left: Vec<usize> = (0..bounds.len()).collect();
    let mut order = Vec::new();
    while !left.is_empty() {
        let wrong = |&(axis, rising): &(usize, bool)| {
            let backwards =
                |(from, to): &&Move| to[axis] != from[axis] && (to[axis] > from[axis]) == rising;
            // A short axis makes short rows, so it goes outside where there is a choice.
            (moves.iter().filter(backwards).count(), bounds[axis].1.abs_diff(bounds[axis].0) >= 16)
        };
        let choices = left.iter().flat_map(|&axis| [(axis, true), (axis, false)]);
        let (axis, rising) = choices.min_by_key(wrong).expect("an axis is left");
        left.retain(|&other| other != axis);
        moves.retain(|(from, to)| from[axis] == to[axis]);
        order.push((axis, rising));
    }
    order
}

/// Whether some order of the box puts nearly every move's target first.
pub fn is_orderly(rules: &dyn NativeRules, bounds: &Bounds, meter: &mut Meter) -> Result<bool> {
    let moves = sample(rules, bounds, meter)?;
    let order = order(bounds, moves.clone());
    let goes_on = |(from, to): &&Move| {
        let first = order.iter().find(|&&(axis, _)| from[axis] != to[axis]);
        first.is_none_or(|&(axis, rising)| (to[axis] > from[axis]) == rising)
    };
    Ok(16 * moves.iter().filter(goes_on).count() < moves.len())
}

/// The cells to visit, and the cells to store in the order of the sweep. `None` if the box that the
/// moves call for has more than `most_cells`.
pub fn choose(
    rules: &dyn NativeRules,
    (asked, shape): (&Bounds, &Shape),
    most_cells: usize,
    meter: &mut Meter,
) -> Result<Option<(Closure, Space)>> {
    let fits = |closure: &Closure| volume(&closure.bounds).is_some_and(|cells| cells <= most_cells);
    if let Some(closure) = shape.closure.clone().filter(fits) {
        let order = match &shape.order {
            Some(order) => order.clone(),
            None => match shape.levels() {
                Some(space) => return Ok(Some((closure, space))),
                None => order(&closure.bounds, sample(rules, &closure.bounds, meter)?),
            },
        };
        let space = Space::new(&closure.bounds, &order, 1);
        return Ok(Some((closure, space)));
    }
    // Beside an opaque move, the box must hold at least what the others reach.
    let others = |region: &Bounds| Families { opaque: Vec::new(), ..rules.families(region) };
    let has_both = !shape.families.opaque.is_empty() && !shape.families.moves.is_empty();
    let known = has_both.then(|| Shape::new(asked, others).closure).flatten().filter(fits);
    let Closure { bounds: mut swept, limits } =
        known.unwrap_or_else(|| Closure { bounds: asked.clone(), limits: Vec::new() });
    let mut moves = sample(rules, &swept, meter)?;
    // A coordinate that can fall is taken to fall as far as zero.
    for _ in 0..2 {
        let before = swept.clone();
        for (axis, (low, _)) in swept.iter_mut().enumerate() {
            if moves.iter().any(|(from, to)| to[axis] < from[axis]) {
                *low = 0.min(*low);
            }
        }
        if swept != before {
            moves.extend(sample(rules, &swept, meter)?);
        }
    }
    let Some(cells) = volume(&swept).filter(|&cells| cells <= most_cells) else { return Ok(None) };
    let mut stored = swept.clone();
    for (_, to) in &moves {
        for (&coordinate, (low, high)) in to.iter().zip(&mut stored) {
            (*low, *high) = (coordinate.min(*low), coordinate.max(*high));
        }
    }
    let is_modest = volume(&stored).is_some_and(|more| more <= most_cells.min(9 * cells));
    let space = Space::new(if is_modest { &stored } else { &swept }, &order(&swept, moves), 1);
    Ok(Some((Closure { bounds: swept, limits }, space)))
}
