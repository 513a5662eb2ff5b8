//! Integer terms in order of size. Of those that agree on the sample, the first is kept.

use std::collections::HashSet;
use std::sync::Arc;

use super::expr::{Expr, Op};
use super::sample::{INNER, SIZE, Values};
use crate::key::hash;
use crate::stop::Result;

/// Terms of this many operations and coordinates are looked at, but not kept.
const MAX_SIZE: usize = 5;

const UNARY: [Op; 6] = [Op::Abs, Op::BitLength, Op::LowBit, Op::OddPart, Op::BitCount, Op::Isqrt];
/// These are slow, and only ever of simple numbers.
const SLOW: [Op; 3] = [Op::Zeckendorf, Op::PrimeFactors, Op::DistinctFactors];
const WITH_CONSTANT: [(Op, i64); 10] = [
    (Op::Add, 1),
    (Op::Sub, 1),
    (Op::Mul, 2),
    (Op::Div, 2),
    (Op::Mod, 2),
    (Op::Add, 2),
    (Op::Mul, 3),
    (Op::Div, 3),
    (Op::Mod, 3),
    (Op::Mod, 4),
];
const SYMMETRIC: [Op; 9] =
    [Op::Add, Op::Distance, Op::Min, Op::Max, Op::Xor, Op::Mul, Op::Gcd, Op::BitAnd, Op::BitOr];
const ORDERED: [Op; 3] = [Op::Sub, Op::Mod, Op::Div];

pub struct Term {
    pub expr: Arc<Expr>,
    pub values: Box<Values>,
}

#[derive(Default)]
pub struct Terms {
    /// `by_size[s]` holds those of size `s + 1`.
    pub by_size: Vec<Vec<Term>>,
    seen: HashSet<u64>,
}

pub fn apply(op: Op, a: &Values, b: &Values, numbers: &[i64]) -> Option<Values> {
    let mut values = [0; SIZE];
    for ((value, &a), &b) in values.iter_mut().zip(a).zip(b) {
        *value = op.apply(a, b, numbers)?;
    }
    Some(values)
}

/// A logarithm or a root of another grows too slowly for any table to tell it from a constant.
fn creeps(op: Op, inner: &Expr) -> bool {
    let shrinks = |op| matches!(op, Op::BitLength | Op::BitCount | Op::Isqrt);
    shrinks(op) && (shrinks(inner.op) || inner.args.iter().any(|arg| creeps(op, arg)))
}

impl Terms {
    /// Adds the terms of the next size, showing each to `visit`, which ends the work with false.
    pub fn grow(
        &mut self,
        seeds: &[Term],
        mut visit: impl FnMut(&Term) -> Result<bool>,
    ) -> Result<()> {
        let Self { by_size, seen } = self;
        let size = by_size.len() + 1;
        let (mut new, mut goes_on) = (Vec::new(), true);
        let mut offer =
            |values: &dyn Fn() -> Option<Values>, expr: &dyn Fn() -> Arc<Expr>| -> Result<()> {
                let Some(values) = goes_on.then(values).flatten() else { return Ok(()) };
                // One that is constant on the larger cells may only be slow, and would fail far out.
                if values[INNER..].iter().any(|&value| value != values[INNER])
                    && seen.insert(hash(&values.map(|v| v as u64)))
                {
                    let term = Term { expr: expr(), values: values.into() };
                    goes_on = visit(&term)?;
                    new.extend((size < MAX_SIZE).then_some(term));
                }
                Ok(())
            };
        for seed in seeds.iter().filter(|_| size == 1) {
            offer(&|| Some(*seed.values), &|| seed.expr.clone())?;
        }
        for op in SYMMETRIC.into_iter().chain(ORDERED) {
            for left in 1..size.saturating_sub(1) {
                let right = size - 1 - left;
                for (i, a) in by_size[left - 1].iter().enumerate() {
                    for (j, b) in by_size[right - 1].iter().enumerate() {
                        if ORDERED.contains(&op) || (right, i) <= (left, j) {
                            offer(&|| apply(op, &a.values, &b.values, &[]), &|| {
                                Expr::new(op, &[&a.expr, &b.expr], &[])
                            })?;
                        }
                    }
                }
            }
        }
        for (op, constant) in WITH_CONSTANT {
            for a in by_size.last().into_iter().flatten() {
                offer(&|| apply(op, &a.values, &[constant; SIZE], &[]), &|| {
                    Expr::with_constant(op, &a.expr, constant)
                })?;
            }
        }
        for op in UNARY.into_iter().chain(SLOW.into_iter().filter(|_| size <= 3)) {
            for a in by_size.last().into_iter().flatten().filter(|a| !creeps(op, &a.expr)) {
                offer(&|| apply(op, &a.values, &a.values, &[]), &|| {
                    Expr::new(op, &[&a.expr], &[])
                })?;
            }
        }
        by_size.push(new);
        Ok(())
    }
}
