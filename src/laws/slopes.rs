//! Lines that the data suggest: a boundary `a > αb`, or a Beatty pair `a = ⌊αb⌋`.

use super::atoms::Atoms;
use super::expr::{Expr, Op, number_cost};
use super::sample::Bits;
use super::terms::{Term, apply};
use crate::fork::Lazy;

static SLOPES: Lazy<Vec<(f64, [i64; 3])>> = Lazy::new();

/// Fractions and quadratic irrationals `(p + √d) / q`, the simplest first.
fn slopes() -> Vec<(f64, [i64; 3])> {
    let roots = (0..=120i64).filter(|d| *d == 0 || d.isqrt().pow(2) != *d);
    let all = roots.flat_map(|d| {
        let most = if d == 0 { 24 } else { 8 };
        (1..=most).flat_map(move |q| (-most..=2 * most).map(move |p| [p, d, q]))
    });
    let mut slopes: Vec<_> =
        all.map(|[p, d, q]| ((p as f64 + (d as f64).sqrt()) / q as f64, [p, d, q])).collect();
    slopes.retain(|(slope, _)| *slope > 0.0);
    slopes.sort_by_key(|(_, numbers)| numbers.map(number_cost).iter().sum::<u32>());
    slopes
}

/// The simplest fraction and the simplest irrational in a narrow interval.
fn simplest(low: f64, high: f64) -> impl Iterator<Item = [i64; 3]> {
    let is_narrow = low > 0.0 && low <= high && high < 1.25 * low;
    [false, true].into_iter().filter(move |_| is_narrow).filter_map(move |is_rational| {
        let fits = |(slope, [_, d, _]): &&(f64, [i64; 3])| {
            (low..=high).contains(slope) && (*d == 0) == is_rational
        };
        SLOPES.get_or_init(slopes).iter().find(fits).map(|(_, numbers)| *numbers)
    })
}

pub fn add_lines(atoms: &mut Atoms, a: &Term, b: &Term) {
    if b.values.iter().any(|&value| value < 0) {
        return;
    }
    let ratio = |i: usize, more: f64| (a.values[i] as f64 + more) / b.values[i] as f64;
    let usable = Bits::OUTER & Bits::of(|i| b.values[i] > 0);
    for class in [atoms.target, !atoms.target] {
        let (inside, outside) = ((class & usable).members(), (!class & usable).members());
        let greatest = inside.clone().map(|i| ratio(i, 0.0)).fold(f64::MIN, f64::max);
        // All of the class lies on the line, or all of it below and a fair share of the rest above.
        let on_line = inside.map(|i| ratio(i, 1.0)).fold(f64::MAX, f64::min);
        let above = outside.map(|i| ratio(i, 0.0)).filter(|&ratio| ratio > greatest);
        let next = if above.clone().count() >= 24 { above.fold(f64::MAX, f64::min) } else { 0.0 };
        for numbers in simplest(greatest, on_line).chain(simplest(greatest, next)) {
            if let Some(values) = apply(Op::Slope, &b.values, &b.values, &numbers) {
                let line = Term {
                    expr: Expr::new(Op::Slope, &[&b.expr], &numbers),
                    values: values.into(),
                };
                atoms.add_relations(a, &line, true);
            }
        }
    }
}
