//! Coordinates in which stones that move both ways between heaps still lead back to earlier rows.

use super::shape::{coordinate, order, potential, reaches, weighted};
use super::{Atom, Closure, End, Families, Family, Guard};

/// One axis gives way to a weighted sum of all coordinates, which no move raises.
pub struct Skew {
    axis: usize,
    weights: Vec<i64>,
    /// As in `Shape`, in the new coordinates.
    pub families: Families,
    pub closure: Closure,
    pub order: Vec<(usize, bool)>,
}

impl Skew {
    /// For whole families. `None` if the sum gives no order either.
    pub fn new(families: &Families, closure: &Closure) -> Option<Self> {
        let weights = potential(&reaches(families), closure)?;
        let axis = weights.iter().position(|&weight| weight == 1)?;
        let (atom, sum) = (Atom::Coordinate(axis), coordinate(axis));
        let others = &weighted(&weights, coordinate) - &sum;
        let own = |found: &Atom| (*found == atom).then(|| &sum - &others);
        let all = |terms: &Guard| Vec::from_iter(terms.iter().map(|term| term.substitute(&own)));
        let family = |family: &Family| {
            let mut family = family.substitute(&own);
            for to in &mut family.parts {
                to[axis] = weighted(&weights, |other| to[other].clone());
            }
            family
        };
        let end = |end: &End| End { guard: end.guard.as_ref().map(all), how: end.how };
        let families = Families {
            moves: families.moves.iter().map(family).collect(),
            opaque: families.opaque.clone(),
            ends: families.ends.iter().map(end).collect(),
            possible: families.possible.iter().map(all).collect(),
            tables: families.tables.clone(),
        };
        let mut closure = Closure { limits: all(&closure.guard()), bounds: closure.bounds.clone() };
        let corners = weights.iter().zip(&closure.bounds);
        let (low, high) =
            corners.fold((0, 0), |(a, b), (w, axis)| (a + w * axis.0, b + w * axis.1));
        let highs = closure.limits.iter().filter_map(|limit| (limit + &sum).as_constant());
        closure.bounds[axis] = (low, highs.fold(high, i64::min));
        let sides = Closure { bounds: closure.bounds.clone(), limits: Vec::new() }.guard();
        closure.limits.retain(|limit| !sides.contains(limit));
        let order = order(&families, &closure)?;
        Some(Self { axis, weights, families, closure, order })
    }

    /// Turns a position back into the rule's own coordinates.
    #[inline]
    pub fn undo(&self, position: &mut [i64]) {
        let sum: i64 = self.weights.iter().zip(&*position).map(|(weight, at)| weight * at).sum();
        position[self.axis] = 2 * position[self.axis] - sum;
    }
}
