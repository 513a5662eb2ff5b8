//! Tests on terms, as bit vectors over the sample. Their constants are read off the target.

use std::collections::HashMap;
use std::sync::Arc;

use super::expr::{Expr, Op};
use super::sample::{Bits, SIZE, Values};
use super::terms::{Term, apply};

const MAX_MODULUS: i64 = 16;

pub struct Atoms {
    pub target: Bits,
    /// The cheapest test with each pattern. A pattern's first bit is clear: the rest are negations.
    pub tests: Vec<(Bits, Arc<Expr>)>,
    index: HashMap<Bits, usize>,
    /// The outer cells of each class.
    classes: [Vec<usize>; 2],
}

impl Atoms {
    pub fn new(target: Bits) -> Self {
        let classes = [!target, target].map(|class| (class & Bits::OUTER).members().collect());
        Self { target, tests: Vec::new(), index: HashMap::new(), classes }
    }

    /// The cheapest test with this pattern.
    pub fn find(&self, bits: Bits) -> Option<Arc<Expr>> {
        let place = *self.index.get(&bits.flipped_if(bits.has(0)))?;
        Some(self.tests[place].1.negated_if(bits.has(0)))
    }

    /// `least_cost` saves building a test that cannot beat the one known.
    pub fn offer(&mut self, bits: Bits, least_cost: u32, test: impl FnOnce() -> Arc<Expr>) {
        let (flip, pattern) = (bits.has(0), bits.flipped_if(bits.has(0)));
        if pattern.is_empty() {
            return;
        }
        let place = *self.index.entry(pattern).or_insert(self.tests.len());
        match self.tests.get_mut(place) {
            None => self.tests.push((pattern, test().negated_if(flip))),
            Some((_, known)) if least_cost < known.cost => {
                *known =
                    std::cmp::min_by_key(known.clone(), test().negated_if(flip), |test| test.cost);
            }
            Some(_) => {}
        }
    }

    /// Smaller terms get more kinds of test.
    pub fn add_tests_of(&mut self, term: &Term, size: usize) {
        self.add_comparisons(term, size);
        if size <= 4 {
            self.add_residues(term, size);
            let properties = [(Op::Prime, 0), (Op::Square, 0), (Op::Fibonacci, 0)];
            let powers = (2..=if size <= 3 { 10 } else { 2 }).map(|base| (Op::Power, base));
            for (op, base) in properties.into_iter().chain(powers) {
                let numbers = &[base][..usize::from(base > 0)];
                let bits = Bits::of(|i| op.apply(term.values[i], 0, numbers) == Some(1));
                self.offer(bits, term.expr.cost, || Expr::new(op, &[&term.expr], numbers));
            }
        }
        for base in (3..=36).filter(|_| size <= 2) {
            if let Some(values) = apply(Op::LeadingDigit, &term.values, &term.values, &[base]) {
                let expr = Expr::new(Op::LeadingDigit, &[&term.expr], &[base]);
                self.add_comparisons(&Term { expr, values: values.into() }, usize::MAX);
            }
        }
    }

    fn add_comparisons(&mut self, Term { expr, values }: &Term, size: usize) {
        let mut constants = if size <= 3 { vec![0, 1, 2] } else { vec![0] };
        let mut exact = constants.clone();
        for class in self.classes.iter().filter(|class| !class.is_empty()) {
            let (low, high) = class.iter().fold((i64::MAX, i64::MIN), |(low, high), &i| {
                (low.min(values[i]), high.max(values[i]))
            });
            constants.extend([low.saturating_sub(1), high]);
            if low == high || size <= 3 {
                exact.extend([low, high, values[class[0]]]);
            }
        }
        for (op, mut constants) in [(Op::AtMost, constants), (Op::Equal, exact)] {
            constants.sort_unstable();
            constants.dedup();
            for constant in constants {
                let bits = match op {
                    Op::Equal => Bits::of(|i| values[i] == constant),
                    _ => Bits::of(|i| values[i] <= constant),
                };
                // A large term must tell something by itself, or there would be too many tests.
                if size <= 3 || self.is_telling(bits) {
                    self.offer(bits, expr.cost, || Expr::with_constant(op, expr, constant));
                }
            }
        }
    }

    /// One side of the test holds a fair share of cells, all of one class.
    fn is_telling(&self, bits: Bits) -> bool {
        [bits, !bits].into_iter().map(|side| side & Bits::OUTER).any(|side| {
            ((side & self.target).is_empty() || (side & !self.target).is_empty())
                && side.count() >= 12
        })
    }

    fn add_residues(&mut self, Term { expr, values }: &Term, size: usize) {
        for modulus in 2..=MAX_MODULUS {
            let residues: Values = match values.iter().all(|&value| u32::try_from(value).is_ok()) {
                true => values.map(|value| (value as u32 % modulus as u32).into()),
                false => values.map(|value| value.rem_euclid(modulus)),
            };
            let met = self
                .classes
                .each_ref()
                .map(|class| class.iter().fold(0u32, |set, &i| set | 1 << residues[i]));
            let single = (0..modulus)
                .filter(|_| size <= 3 && modulus <= 4 || size == 1)
                .map(|residue| 1 << residue);
            for set in met.into_iter().filter(|set| set.count_ones() < modulus as u32).chain(single)
            {
                // The shorter of the set and its complement is written down.
                let set = if 2 * set.count_ones() > modulus as u32 { !set } else { set };
                let numbers =
                    || std::iter::once(modulus).chain((0..modulus).filter(|r| set >> r & 1 == 1));
                let bits = Bits::of(|i| set >> residues[i] & 1 == 1);
                self.offer(bits, expr.cost, || {
                    Expr::new(Op::Residue, &[expr], &numbers().collect::<Vec<_>>())
                });
            }
        }
    }

    /// Unless `keeps_all`, only those that tell something by themselves.
    pub fn add_relations(&mut self, a: &Term, b: &Term, keeps_all: bool) {
        let (x, y): (&[i64; SIZE], &[i64; SIZE]) = (&a.values, &b.values);
        let (equal, at_most) = (Bits::of(|i| x[i] == y[i]), Bits::of(|i| x[i] <= y[i]));
        for (op, bits, left, right) in [
            (Op::Equal, equal, a, b),
            (Op::AtMost, at_most, a, b),
            (Op::AtMost, !at_most ^ equal, b, a),
        ] {
            if keeps_all || self.is_telling(bits) {
                self.offer(bits, a.expr.cost + b.expr.cost, || {
                    Expr::new(op, &[&left.expr, &right.expr], &[])
                });
            }
        }
    }
}
