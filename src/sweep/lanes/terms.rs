//! Working out terms for a segment of a row at once. What is the same all along it is worked out
//! once, what is linear is never listed, and the rest takes a 32-bit lane for each cell.

use std::collections::HashMap;
use std::ops::Range;

use num_integer::Integer;

use super::SEGMENT;
use crate::structure::{Atom, Op, Space, Term};
use crate::vector::vectorised;

const LANE: f64 = i32::MAX as f64;
const WORD: f64 = (1u64 << 61) as f64;

/// A sum of multiples of values, of the place in the segment, and of lists.
#[derive(Clone, Default)]
pub struct Form {
    constant: i64,
    values: Vec<(usize, i64)>,
    slope: i64,
    lists: Vec<(usize, i64)>,
    /// No less than its absolute value.
    size: f64,
}

/// `first + step * ((place + phase) / stretch)`, for each place in the segment.
#[derive(Clone, Copy)]
pub struct Line {
    pub first: i64,
    pub step: i64,
    pub phase: usize,
    pub stretch: usize,
}

impl Line {
    #[inline(always)]
    pub fn at(self, place: usize) -> i64 {
        let steps = match self.stretch {
            1 => place,
            2 => (place + self.phase) / 2,
            stretch => (place + self.phase) / stretch,
        };
        self.first + self.step * steps as i64
    }
}

impl Form {
    fn varies(&self) -> bool {
        self.slope != 0 || !self.lists.is_empty()
    }

    pub fn is_linear(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn fits_lanes(&self) -> bool {
        self.size <= LANE
    }

    fn as_constant(&self) -> Option<i64> {
        (self.values.is_empty() && !self.varies()).then_some(self.constant)
    }
}

struct Node(Op, Form, Form);

pub struct Terms {
    /// The coordinates of the segment's first cell, then the values of `once`.
    values: Vec<i64>,
    once: Vec<Node>,
    listed: Vec<Node>,
    lists: Vec<Vec<i32>>,
    is_listed: Vec<bool>,
    length: usize,
    scratch: Vec<i32>,
    known: HashMap<Vec<Atom>, Form>,
    tables: Vec<Vec<i64>>,
}

impl Terms {
    pub fn new(space: &Space, tables: &[Vec<i64>]) -> Self {
        let (inner, direction) = space.inner_axis();
        let coordinate = |(axis, (low, high)): (usize, (i64, i64))| {
            let (slope, size) = (if axis == inner { direction } else { 0 }, high.max(-low) as f64);
            let form = Form { values: vec![(axis, 1)], slope, size, ..Form::default() };
            (vec![Atom::Coordinate(axis)], form)
        };
        Self {
            values: vec![0; space.axes().len()],
            once: Vec::new(),
            listed: Vec::new(),
            lists: Vec::new(),
            is_listed: Vec::new(),
            length: 0,
            scratch: vec![0; SEGMENT],
            known: space.bounds().into_iter().enumerate().map(coordinate).collect(),
            tables: tables.to_vec(),
        }
    }

    /// `None` if some part of it may be too large.
    pub fn form(&mut self, term: &Term) -> Option<Form> {
        let constant = term.constant;
        let mut sum = Form { constant, size: (constant as f64).abs(), ..Form::default() };
        for (atoms, times) in term.monomials() {
            let part = self.product(atoms)?;
            sum.values.extend(part.values.iter().map(|&(value, _)| (value, *times)));
            sum.lists.extend(part.lists.iter().map(|&(list, _)| (list, *times)));
            sum.slope += part.slope.checked_mul(*times)?;
            sum.size += part.size.max(1.0) * (*times as f64).abs();
        }
        (sum.size < WORD && sum.slope.abs() < 1 << 40).then_some(sum)
    }

    fn product(&mut self, atoms: &[Atom]) -> Option<Form> {
        if let Some(form) = self.known.get(atoms) {
            return Some(form.clone());
        }
        let (op, a, b) = match atoms {
            [Atom::Apply(op, inner)] => (*op, self.form(&inner[0])?, self.form(&inner[1])?),
            [] | [_] => return None,
            _ => (Op::Mul, self.product(&atoms[..1])?, self.product(&atoms[1..])?),
        };
        let size = match op {
            Op::Mul => a.size * b.size,
            Op::Shl => a.size.max(1.0) * b.size.exp2(),
            Op::FloorDiv => a.size / b.as_constant().map_or(1.0, |b| b.abs().max(1) as f64) + 1.0,
            Op::Mod => b.size,
            Op::Shr | Op::Isqrt => a.size,
            Op::BitLength | Op::BitCount => 64.0,
            Op::Load(table) => self.tables[table].iter().fold(0.0, |m, &e| (e as f64).abs().max(m)),
            _ => 2.0 * (a.size + b.size) + 1.0,
        };
        let mut form = Form { size, ..Form::default() };
        if a.varies() || b.varies() {
            (a.fits_lanes() && b.fits_lanes() && form.fits_lanes()).then_some(())?;
            form.lists.push((self.listed.len(), 1));
            self.listed.push(Node(op, a, b));
            self.lists.push(vec![0; SEGMENT]);
            self.is_listed.push(false);
        } else {
            (size < WORD).then_some(())?;
            form.values.push((self.values.len(), 1));
            self.once.push(Node(op, a, b));
            self.values.push(0);
        }
        self.known.insert(atoms.to_vec(), form.clone());
        Some(form)
    }

    /// The passes over lanes that a segment may take.
    pub fn passes(&self) -> usize {
        self.listed.len()
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Goes to the segment of this many cells, from `position` on.
    pub fn go_to(&mut self, position: &[i64], length: usize) {
        self.values[..position.len()].copy_from_slice(position);
        for (i, Node(op, a, b)) in self.once.iter().enumerate() {
            let value = op.apply(self.base(a), self.base(b), &self.tables).unwrap_or(0);
            self.values[position.len() + i] = value;
        }
        self.is_listed.fill(false);
        self.length = length;
    }

    #[inline(always)]
    fn base(&self, form: &Form) -> i64 {
        form.values.iter().fold(form.constant, |sum, &(i, times)| sum + self.values[i] * times)
    }

    /// Those of the places where linear forms are all at least zero.
    #[inline]
    pub fn span(&self, linear: &[Form], places: &Range<usize>) -> Range<usize> {
        let (mut start, mut end) = (places.start as i64, places.end as i64);
        for form in linear {
            match (self.base(form), form.slope) {
                (0.., 0..) => {}
                (..0, ..=0) => return 0..0,
                (base, 1) => start = start.max(-base),
                (base, -1) => end = end.min(base + 1),
                (base, slope @ 1..) => start = start.max((slope - 1 - base) / slope),
                (base, slope) => end = end.min(base / -slope + 1),
            }
        }
        if start < end { start as usize..end as usize } else { 0..0 }
    }

    /// The form less `origin`, if it steps evenly at every place or at every so many.
    #[inline]
    pub fn line(&self, form: &Form, origin: usize) -> Option<Line> {
        let first = self.base(form) - origin as i64;
        let &[(list, times)] = &form.lists[..] else {
            return form.is_linear().then_some(Line {
                first,
                step: form.slope,
                phase: 0,
                stretch: 1,
            });
        };
        let Node(Op::FloorDiv, a, b) = &self.listed[list] else { return None };
        let divisor = b.as_constant().filter(|&divisor| divisor > 1)?;
        let is_even = a.is_linear() && a.slope.abs() == 1 && form.slope == 0;
        (is_even && times.abs() < 1 << 40).then(|| {
            let (quotient, rest) = self.base(a).div_mod_floor(&divisor);
            let phase = (if a.slope > 0 { rest } else { divisor - 1 - rest }) as usize;
            let (first, step) = (first + times * quotient, times * a.slope);
            Line { first, step, phase, stretch: divisor as usize }
        })
    }

    /// The low 32 bits of the form less `origin`, at each place.
    pub fn list(&mut self, form: &Form, origin: usize, out: &mut [i32]) {
        form.lists.iter().for_each(|&(list, _)| self.work_out(list));
        self.sum(form, origin, &mut out[..self.length]);
    }

    fn sum(&self, form: &Form, origin: usize, out: &mut [i32]) {
        let (base, slope) = ((self.base(form) - origin as i64) as i32, form.slope as i32);
        vectorised(
            #[inline(always)]
            move || {
                let mut value = base;
                for lane in &mut *out {
                    (*lane, value) = (value, value.wrapping_add(slope));
                }
                for &(list, times) in &form.lists {
                    for (lane, part) in out.iter_mut().zip(&self.lists[list]) {
                        *lane = lane.wrapping_add(part.wrapping_mul(times as i32));
                    }
                }
            },
        );
    }

    /// Sets `mask` where the forms are all at least zero, and clears it elsewhere.
    pub fn mask(&mut self, forms: &[Form], mask: &mut [bool]) {
        mask[..self.length].fill(true);
        for form in forms {
            form.lists.iter().for_each(|&(list, _)| self.work_out(list));
            let mut sum = std::mem::take(&mut self.scratch);
            let (lanes, mask) = (&mut sum[..self.length], &mut *mask);
            self.sum(form, 0, lanes);
            vectorised(
                #[inline(always)]
                move || {
                    mask.iter_mut().zip(&*lanes).for_each(|(holds, &lane)| *holds &= lane >= 0);
                },
            );
            self.scratch = sum;
        }
    }

    fn work_out(&mut self, list: usize) {
        if std::mem::replace(&mut self.is_listed[list], true) {
            return;
        }
        for i in 0.. {
            let Node(_, a, b) = &self.listed[list];
            let Some(&(inner, _)) = a.lists.iter().chain(&b.lists).nth(i) else { break };
            self.work_out(inner);
        }
        let [mut out, mut scratch] = [&mut self.lists[list], &mut self.scratch].map(std::mem::take);
        let (Node(op, a, b), lanes) = (&self.listed[list], &mut out[..self.length]);
        self.sum(a, 0, lanes);
        match (op, self.base(b)) {
            (Op::FloorDiv | Op::Mod, divisor @ 1..) if !b.varies() => {
                divide(*op, lanes, divisor as i32);
            }
            _ => {
                self.sum(b, 0, &mut scratch[..self.length]);
                apply(*op, lanes, &scratch, &self.tables);
            }
        }
        (self.lists[list], self.scratch) = (out, scratch);
    }
}

/// The nearest integer: adding this leaves it in the low bits of the float.
#[inline(always)]
fn rounded(value: f64) -> i32 {
    (value + (3u64 << 51) as f64).to_bits() as i32
}

fn divide(op: Op, lanes: &mut [i32], divisor: i32) {
    let (bits, inverse) = (divisor.trailing_zeros(), 1.0 / f64::from(divisor));
    vectorised(
        #[inline(always)]
        move || {
            // Half a unit keeps the quotient further from an integer than a float's error.
            let quotient = |a: i32| rounded((f64::from(a) + 0.5) * inverse - 0.5);
            match (op, divisor == 1 << bits) {
                (Op::Mod, true) => lanes.iter_mut().for_each(|a| *a &= divisor - 1),
                (_, true) => lanes.iter_mut().for_each(|a| *a >>= bits),
                (Op::Mod, _) => lanes
                    .iter_mut()
                    .for_each(|a| *a = a.wrapping_sub(quotient(*a).wrapping_mul(divisor))),
                _ => lanes.iter_mut().for_each(|a| *a = quotient(*a)),
            }
        },
    );
}

/// Where Python would refuse it, it gives 0.
fn apply(op: Op, lanes: &mut [i32], others: &[i32], tables: &[Vec<i64>]) {
    vectorised(
        #[inline(always)]
        move || {
            let pairs = lanes.iter_mut().zip(others);
            let quotient = |a: i32, b: i32| rounded((f64::from(a) / f64::from(b)).floor());
            match op {
                Op::Mul => pairs.for_each(|(a, b)| *a = a.wrapping_mul(*b)),
                Op::And => pairs.for_each(|(a, b)| *a &= b),
                Op::Or => pairs.for_each(|(a, b)| *a |= b),
                Op::Xor => pairs.for_each(|(a, b)| *a ^= b),
                Op::Shr => pairs.for_each(|(a, &b)| *a = if b < 0 { 0 } else { *a >> b.min(31) }),
                Op::BitCount => pairs.for_each(|(a, _)| *a = i64::from(*a).count_ones() as i32),
                Op::FloorDiv => {
                    pairs.for_each(|(a, &b)| *a = if b == 0 { 0 } else { quotient(*a, b) })
                }
                Op::Mod => pairs.for_each(|(a, &b)| {
                    *a = if b == 0 { 0 } else { a.wrapping_sub(quotient(*a, b).wrapping_mul(b)) };
                }),
                Op::Load(table) => {
                    let entries = &tables[table][..];
                    pairs.for_each(|(a, _)| *a = entries.get(*a as usize).map_or(0, |&e| e as i32));
                }
                _ => pairs.for_each(|(a, &b)| {
                    *a = op.apply((*a).into(), b.into(), tables).unwrap_or(0) as i32;
                }),
            }
        },
    );
}
