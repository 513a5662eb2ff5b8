//! The cells from which a linear family moves to a given one, as segments of parallel lines.
//!
//! The integer solutions of `target(source, turns) = cell` are a lattice. Column operations give it
//! parameters, the last of which runs along a line, and the guard bounds each by the earlier ones.

use std::iter::once;

use super::bits::{Span, overlap};
use super::frame::{Frame, coordinate, narrow};
use crate::stop::{Result, Stop};
use crate::structure::{Atom, Family, Guard, Op, Term};

const MOST_CASES: usize = 64;
const WIDEST_STRIP: i64 = 32;
const MOST_COLUMNS: usize = 24;
const MOST_BOUNDS: usize = 200;

/// Coefficients of 1, of the cell's coordinates, and of the parameters.
type Form = Vec<i64>;

/// A form to be evaluated. Most have so few coefficients that no loop is needed.
#[derive(PartialEq)]
struct Affine([i64; 4], Box<[i64]>);

/// A place for 1, the coordinates of a losing cell, and room for the parameters.
pub type Values = [i64; MOST_COLUMNS];

impl Affine {
    fn new(form: &[i64]) -> Self {
        let head = std::array::from_fn(|column| form.get(column).copied().unwrap_or(0));
        Self(head, form.get(4..).unwrap_or_default().into())
    }

    #[inline(always)]
    fn at(&self, values: &Values) -> i64 {
        let Self([constant, a, b, c], rest) = self;
        let head = constant + a * values[1] + b * values[2] + c * values[3];
        if rest.is_empty() {
            return head;
        }
        rest.iter().zip(&values[4..]).fold(head, |sum, (factor, value)| sum + factor * value)
    }
}

/// It says that `form + slope * parameter` is at least zero.
struct Bound<F = Affine> {
    form: F,
    slope: i64,
    /// It comes from the domain, not from the guard.
    is_edge: bool,
}

pub struct Preimage {
    /// What the cell must meet.
    conditions: Vec<Affine>,
    /// For each parameter.
    bounds: Vec<Vec<Bound>>,
    /// Where the last parameter is 0.
    source: Vec<Affine>,
    /// From one source to the next. Its first entry that is not zero is positive.
    pub direction: Vec<i64>,
}

/// The sources `origin + step * direction`.
pub struct Segment<'a> {
    pub origin: &'a [i64],
    pub steps: Span,
    /// The steps at which the line lies in the domain.
    pub line: Span,
}

/// A family with its quotients and remainders named as further unknowns.
#[derive(Clone)]
struct Case {
    unknowns: Vec<Atom>,
    zeros: Vec<Term>,
    guard: Guard,
    target: Vec<Term>,
}

impl Case {
    /// Nested loops may sweep a narrow strip, which is a few long lines rather than many short ones.
    fn layers(self, frame: &Frame) -> Vec<Self> {
        let narrow = self.guard.iter().filter(|term| term.varies()).filter_map(|term| {
            let is_below = |width: &i64| !frame.allows(&self.guard, [term - &(*width).into()]);
            is_below(&WIDEST_STRIP).then(|| (1..=WIDEST_STRIP).find(is_below).zip(Some(term)))?
        });
        let Some((width, term)) = narrow.min() else { return vec![self] };
        let layer = |value: i64| Self { zeros: vec![term - &value.into()], ..self.clone() };
        (0..width).map(layer).collect()
    }

    /// A remainder is left to range, or else gets a case for each of its values.
    fn without_division(mut self, by_residue: bool, found: &mut Vec<Self>) -> Option<()> {
        let terms = self.zeros.iter().chain(&self.guard).chain(&self.target);
        let division = terms.flat_map(Term::atoms).find_map(|atom| match atom {
            Atom::Apply(Op::Mod | Op::FloorDiv, inner) => Some(inner.clone()),
            _ => None,
        });
        let Some(inner) = division else {
            found.push(self);
            return (found.len() <= MOST_CASES).then_some(());
        };
        let most = if by_residue { MOST_CASES as i64 } else { i64::MAX };
        let modulus = inner[1].as_constant().filter(|modulus| (1..=most).contains(modulus))?;
        self.unknowns.push(Atom::Unknown(self.unknowns.len()));
        let quotient = Term::from(self.unknowns.last()?.clone());
        let rest = &inner[0] - &(&quotient * &inner[1]);
        for residue in 0..if by_residue { modulus } else { 1 } {
            let mut case = self.clone();
            let remainder = if by_residue { residue.into() } else { rest.clone() };
            let value = |atom: &Atom| match atom {
                Atom::Apply(Op::Mod, of) if *of == inner => Some(remainder.clone()),
                Atom::Apply(Op::FloorDiv, of) if *of == inner => Some(quotient.clone()),
                _ => None,
            };
            for term in case.zeros.iter_mut().chain(&mut case.guard).chain(&mut case.target) {
                *term = term.substitute(&value);
            }
            match by_residue {
                true => case.zeros.push(&rest - &remainder),
                false => case.guard.extend([(&rest - &inner[1]).opposite(), remainder]),
            }
            if case.guard.iter().all(|term| term.as_constant().is_none_or(|value| value >= 0)) {
                case.without_division(by_residue, found)?;
            }
        }
        Some(())
    }
}

/// `a * x + b * y`, unless it overflows.
fn combined(a: i64, x: &Form, b: i64, y: &Form) -> Option<Form> {
    let sum = |(x, y): (&i64, &i64)| a.checked_mul(*x)?.checked_add(b.checked_mul(*y)?);
    x.iter().zip(y).map(|pair| sum(pair).filter(|&sum| sum != i64::MIN)).collect()
}

/// Changes the unknowns from column `first` on, keeping them integers, until this form has only the
/// first of them, with a coefficient that is not negative.
fn isolate(forms: &mut [Form], form: usize, first: usize) -> Option<i64> {
    for column in first + 1..forms[form].len() {
        while forms[form][column] != 0 {
            let times = forms[form][first] / forms[form][column];
            for each in forms.iter_mut() {
                let rest = each[first].checked_sub(each[column].checked_mul(times)?);
                (each[first], each[column]) = (each[column], rest.filter(|&r| r != i64::MIN)?);
            }
        }
    }
    if forms[form].get(first).is_some_and(|&pivot| pivot < 0) {
        forms.iter_mut().for_each(|each| each[first] *= -1);
    }
    Some(forms[form].get(first).copied().unwrap_or(0))
}

/// The least value of a form, given the spans of its values. `None` if its sums may overflow.
fn least(form: &Form, spans: &[Span]) -> Option<i64> {
    let ends = |(&factor, span): (&i64, &Span)| {
        [span.start, span.end - 1].map(|end| i128::from(factor) * i128::from(end))
    };
    let products = || form.iter().zip(spans).map(ends);
    let size = products().fold(0i128, |sum, [a, b]| sum.saturating_add(a.abs().max(b.abs())));
    (size < 1 << 60).then(|| products().map(|[a, b]| a.min(b) as i64).sum())
}

impl Preimage {
    /// Between them they hold the family's moves. `None` if it is not linear.
    pub fn all(family: &Family, frame: &Frame) -> Option<Vec<Self>> {
        family.counters.iter().all(|it| it.is_implied && it.carried.is_empty()).then_some(())?;
        let turns = || family.counters.iter().map(|counter| Atom::Turn(counter.number));
        let whole = Case {
            unknowns: (0..frame.sizes.len()).map(Atom::Coordinate).chain(turns()).collect(),
            zeros: Vec::new(),
            guard: family.guard.iter().cloned().chain(turns().map(Term::from)).collect(),
            target: family.parts[0].clone(),
        };
        let layers = if family.counters.len() > 1 { whole.layers(frame) } else { vec![whole] };
        [false, true].into_iter().find_map(|by_residue| {
            let mut cases = Vec::new();
            for layer in &layers {
                layer.clone().without_division(by_residue, &mut cases)?;
            }
            cases.iter().map(|case| Self::new(case, frame)).collect()
        })
    }

    fn new(case: &Case, frame: &Frame) -> Option<Self> {
        let (arity, within) = (frame.sizes.len(), frame.within());
        let form = |term: &Term| {
            let mut form = vec![0; 1 + arity + case.unknowns.len()];
            form[0] = term.constant;
            for (atoms, factor) in term.monomials() {
                form[1
                    + arity
                    + case.unknowns.iter().position(|it| atoms[..] == [it.clone()])?] = *factor;
            }
            (!form.contains(&i64::MIN)).then_some(form)
        };
        let source = Vec::from_iter((0..arity).map(coordinate));
        let terms = [&case.target, &case.zeros, &source, &within, &case.guard];
        let mut forms: Vec<Form> = terms.into_iter().flatten().map(form).collect::<Option<_>>()?;
        (0..arity).for_each(|axis| forms[axis][1 + axis] = -1);
        // An equation gives an unknown its value. If that may be a fraction, it stays as two bounds.
        let (equations, mut fixed) = (arity + case.zeros.len(), 1 + arity);
        for equation in 0..equations {
            match isolate(&mut forms, equation, fixed)? {
                0 => {}
                1 => {
                    let known = forms[equation].clone();
                    for form in &mut forms {
                        *form = combined(1, form, -form[fixed], &known)?;
                        form.remove(fixed);
                    }
                }
                _ => fixed += 1,
            }
        }
        let is_point = fixed == forms[0].len();
        for axis in 0..arity {
            fixed += usize::from(isolate(&mut forms, equations + axis, fixed)? != 0);
        }
        (fixed == forms[0].len() && fixed < MOST_COLUMNS).then_some(())?;
        if is_point {
            forms.iter_mut().for_each(|form| form.push(0));
            forms[equations + arity - 1][fixed] = 1;
        }
        let mut zeros = Vec::from_iter(forms.drain(..equations));
        zeros
            .extend(is_point.then(|| (0..=fixed).map(|column| (column == fixed).into()).collect()));
        let source = Vec::from_iter(forms.drain(..arity));
        let mut bounds =
            Vec::from_iter(forms.into_iter().zip(0..).map(|(form, i)| (form, i < within.len())));
        for zero in zeros {
            bounds.extend([(zero.iter().map(|factor| -factor).collect(), false), (zero, false)]);
        }
        Self::nested(source, bounds, frame)
    }

    /// Gives each bound to its last parameter, with those that Fourier–Motzkin elimination adds.
    fn nested(mut source: Vec<Form>, mut left: Vec<(Form, bool)>, frame: &Frame) -> Option<Self> {
        let (first, mut levels) = (1 + source.len(), Vec::new());
        for column in (first..source[0].len()).rev() {
            let mut level = Vec::new();
            for (mut form, is_edge) in std::mem::take(&mut left) {
                match form.pop()? {
                    0 => left.push((form, is_edge)),
                    slope => level.push(Bound { form, slope, is_edge }),
                }
            }
            for above in level.iter().filter(|bound| bound.slope > 0 && column > first) {
                for below in level.iter().filter(|bound| bound.slope < 0) {
                    let form = combined(-below.slope, &above.form, above.slope, &below.form)?;
                    if form[first..].iter().any(|&factor| factor != 0)
                        && !left.iter().any(|known| known.0 == form)
                    {
                        left.push((form, true));
                    }
                }
            }
            (left.len() <= MOST_BOUNDS).then_some(())?;
            levels.insert(0, level);
        }
        // Every parameter lies in a span that shows that no sum overflows.
        let mut spans = Vec::from_iter(once(1..2).chain(frame.sizes.iter().map(|&size| 0..size)));
        for level in &levels {
            let mut span = -(1 << 61)..1 << 61;
            for Bound { form, slope, .. } in level {
                let negated = form.iter().map(|factor| -factor).collect();
                narrow(&mut span, *slope, -least(&negated, &spans)?);
            }
            spans.push(span.start..span.end.max(span.start + 1));
        }
        source.iter().try_for_each(|form| least(form, &spans).map(drop))?;
        let mut conditions = Vec::new();
        for (form, _) in left.into_iter().rev() {
            if least(&form, &spans)? < 0 && !conditions.contains(&Affine::new(&form)) {
                conditions.push(Affine::new(&form));
            }
        }
        let direction = source.iter_mut().map(Vec::pop).collect::<Option<_>>()?;
        let ready = |Bound { form, slope, is_edge }: &Bound<Form>| Bound {
            form: Affine::new(form),
            slope: *slope,
            is_edge: *is_edge,
        };
        let bounds = levels.iter().map(|level| level.iter().map(ready).collect()).collect();
        let source = source.iter().map(|form| Affine::new(form)).collect();
        Some(Self { conditions, bounds, source, direction })
    }

    /// The share of cells that can lose, if all have segments like this cell's, and how many those
    /// are. A run of losses lasts until its first segment starts, and wins follow until that ends.
    pub fn sample(&self, cell: &[i64]) -> (f64, usize) {
        let (mut values, mut share, mut count) = (Values::default(), 1.0, 0);
        values[1..=cell.len()].copy_from_slice(cell);
        let pivot = self.direction.iter().position(|&step| step != 0).unwrap_or(0);
        let _ = self.each(&mut values, &mut |Segment { origin, steps, .. }| {
            let back = (cell[pivot] - origin[pivot]) / self.direction[pivot].max(1);
            let mut axes = origin.iter().zip(&self.direction).zip(cell);
            let is_on_line =
                axes.all(|((from, step), &at)| step.checked_mul(back) == Some(at - from));
            let gap = if is_on_line { (steps.start - back).max(1) } else { 1 } as f64;
            share = f64::min(share, gap / (gap + (steps.end - steps.start) as f64));
            count += 1;
            if count < 1 << 16 { Ok(()) } else { Err(Stop::Outgrown) }
        });
        (share, count)
    }

    /// Visits the segments for a cell.
    #[inline]
    pub fn each(
        &self,
        values: &mut Values,
        visit: &mut impl FnMut(Segment) -> Result<()>,
    ) -> Result<()> {
        match self.conditions.iter().all(|form| form.at(values) >= 0) {
            true => self.descend(&self.bounds, values, visit),
            false => Ok(()),
        }
    }

    fn descend(
        &self,
        levels: &[Vec<Bound>],
        values: &mut Values,
        visit: &mut impl FnMut(Segment) -> Result<()>,
    ) -> Result<()> {
        let (mut guard, mut line) = (i64::MIN..i64::MAX, i64::MIN..i64::MAX);
        for Bound { form, slope, is_edge } in &levels[0] {
            match is_edge {
                true => narrow(&mut line, *slope, form.at(values)),
                false => narrow(&mut guard, *slope, form.at(values)),
            }
        }
        let steps = overlap(&guard, &line);
        if levels.len() > 1 {
            for step in steps {
                values[1 + self.source.len() + self.bounds.len() - levels.len()] = step;
                self.descend(&levels[1..], values, visit)?;
            }
        } else if !steps.is_empty() {
            let mut origin = [0; super::MOST_AXES];
            origin.iter_mut().zip(&self.source).for_each(|(to, form)| *to = form.at(values));
            visit(Segment { origin: &origin[..self.source.len()], steps, line })?;
        }
        Ok(())
    }
}
