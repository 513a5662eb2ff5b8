//! A few lines of play, to learn whether it loops and how far it goes.
//!
//! A poor survey costs time only: the box grows if play leaves it.

use std::collections::{BinaryHeap, HashSet};

use super::NativeRules;
use crate::budget::Meter;
use crate::key::hash;
use crate::stop::{Result, Stop};
use crate::structure::Bounds;

/// Steps for all the random walks together.
const WALKING: usize = 4096;
/// Steps for the moves of one position.
const READING: usize = 512;
/// A climb ends after this many positions that get no further, or that many steps in all.
const PATIENCE: usize = 16;
const CLIMBING: usize = 1 << 15;

type Position = Vec<i64>;

pub struct Survey<'a> {
    rules: &'a dyn NativeRules,
    /// For each side of the box, the position seen that is furthest that way.
    furthest: Vec<Position>,
    positions: usize,
    moves: usize,
}

fn fingerprint(position: &[i64]) -> u64 {
    hash(bytemuck::cast_slice(position))
}

/// Grows towards a side: `2 * axis` is below, and `2 * axis + 1` above.
fn height(position: &[i64], side: usize) -> i64 {
    if side % 2 == 1 { position[side / 2] } else { !position[side / 2] }
}

impl<'a> Survey<'a> {
    pub fn new(rules: &'a dyn NativeRules) -> Self {
        Self { rules, furthest: Vec::new(), positions: 0, moves: 0 }
    }

    pub fn moves_per_position(&self) -> f64 {
        self.moves as f64 / self.positions.max(1) as f64
    }

    /// The first moves of a position.
    fn read(&mut self, from: &Position, meter: &mut Meter) -> Result<Vec<Position>> {
        let mut targets = Vec::new();
        let read = meter.try_for(READING, |meter| self.rules.targets(from, &mut targets, meter));
        if let Err(stop @ (Stop::Cancelled | Stop::Foreign(_))) = read {
            return Err(stop);
        }
        self.positions += 1;
        // A rule that was cut short has spent its steps, whatever it has listed.
        self.moves +=
            if matches!(read, Ok(None)) { READING.max(targets.len()) } else { targets.len() };
        for to in &targets {
            self.furthest.resize_with(2 * to.len(), || to.clone());
            for (side, furthest) in self.furthest.iter_mut().enumerate() {
                if height(to, side) > height(furthest, side) {
                    furthest.clone_from(to);
                }
            }
        }
        Ok(targets)
    }

    /// Whether random play, from starts chosen by a seed, comes back to a position.
    pub fn finds_loop(
        &mut self,
        start: impl Fn(u64) -> Position,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (mut line, mut at) = (HashSet::new(), start(0));
        while self.moves + 8 * self.positions < WALKING {
            line.insert(fingerprint(&at));
            let mut targets = self.read(&at, meter)?;
            if targets.iter().any(|to| line.contains(&fingerprint(to))) {
                return Ok(true);
            }
            let random = hash(&[self.positions as u64, 1]) >> 16;
            at = if targets.is_empty() {
                line.clear();
                start(random)
            } else {
                targets.swap_remove(random as usize % targets.len())
            };
        }
        Ok(false)
    }

    /// Widens the box to where play goes, by heading for each side in turn.
    pub fn widen(&mut self, bounds: &mut Bounds, meter: &mut Meter) -> Result<()> {
        for side in 0..self.furthest.len() {
            let start = self.furthest[side].clone();
            let (mut best, mut idle, end) = (height(&start, side), 0, self.moves + CLIMBING);
            let mut seen = HashSet::from([fingerprint(&start)]);
            let mut queue = BinaryHeap::from([(best, fingerprint(&start), start)]);
            while let Some((reached, _, from)) = queue.pop() {
                (best, idle) = if reached > best { (reached, 0) } else { (best, idle + 1) };
                if idle > PATIENCE || self.moves > end {
                    break;
                }
                let new =
                    self.read(&from, meter)?.into_iter().filter(|to| seen.insert(fingerprint(to)));
                queue.extend(new.map(|to| (height(&to, side), fingerprint(&to), to)));
            }
        }
        for (axis, ((low, high), ends)) in
            bounds.iter_mut().zip(self.furthest.chunks(2)).enumerate()
        {
            (*low, *high) = (ends[0][axis].min(*low), ends[1][axis].max(*high));
        }
        Ok(())
    }
}
