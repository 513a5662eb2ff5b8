//! Native code that finds an interval's cells, and reads them through their line's summary.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC::{self, *};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::call::{self, Call};
use super::solving::Solving;
use super::terms::Scope;
use crate::compile::ir::Op;
use crate::compile::lower::{Lower, Ranged, TRUSTED};
use crate::rules::Outcome;
use crate::structure::{Atom, Interval, Space, Term};
use crate::sweep::lines::{Best, Window};
use crate::value::{Backup, Negamax, WhoWins};

/// So many cells are read one by one where the direction varies, since such lines are many.
const FEW_CELLS: i64 = 12;
/// The most cells that generated code adds to a running best by itself.
const CATCH_UP: i64 = 8;

/// An interval, with the summaries that are set aside for its lines.
pub struct Summarised<'a> {
    interval: &'a Interval,
    /// `None` if lines are found by a hash.
    number: Option<Term>,
    first: usize,
    /// A power of two.
    pub count: usize,
}

/// A window, in registers.
#[derive(Clone, Copy)]
struct Cells {
    first: Value,
    last: Value,
    step: Value,
}

/// Lines share a summary if there would be more than `most`, which costs time only.
pub fn summarised<'a>(all: &'a [Interval], space: &Space, most: usize) -> Vec<Summarised<'a>> {
    let (mut next, most) = (0, 1 << (most / all.len().max(1)).max(1).ilog2());
    let longest = space.axes().iter().map(|axis| axis.size).max().unwrap_or(1);
    let hashed = (space.volume() / 256).max(longest.min(1 << 16)).min(1 << 18);
    let one = |interval: &'a Interval| {
        let (number, count) = interval.line_number(space).unzip();
        let count = count.unwrap_or(hashed).next_power_of_two().min(most);
        next += count;
        Summarised { interval, number, first: next - count, count }
    };
    all.iter().map(one).collect()
}

fn jump_if(lower: &mut Lower, how: IntCC, a: Value, b: Value, to: Block) {
    let test = lower.f.ins().icmp(how, a, b);
    lower.jump_if(test, to);
}

fn load(lower: &mut Lower, line: Value, offset: usize) -> Value {
    lower.f.ins().load(I64, TRUSTED, line, offset as i32)
}

fn store(lower: &mut Lower, line: Value, offset: usize, value: Value) {
    lower.f.ins().store(TRUSTED, value, line, offset as i32);
}

/// The greatest `k` with `k * size <= rest`. Goes to `none` if that is negative.
fn at_most(lower: &mut Lower, size: Ranged, rest: Ranged, none: Block) -> Ranged {
    lower.jump_when(SignedLessThan, rest.0, 0, none);
    let positive = |(value, (low, high)): Ranged, least| (value, (low.max(least), high.max(least)));
    lower.exactly(Op::FloorDiv, positive(rest, 0), positive(size, 1))
}

/// The least `k >= 0` with `k * size + rest >= 0`.
fn at_least(lower: &mut Lower, size: Ranged, rest: Ranged) -> Ranged {
    let (size, [zero, one]) =
        ((size.0, (size.1.0.max(1), size.1.1.max(1))), [0, 1].map(|n| lower.known(n)));
    let spare = lower.exactly(Op::Sub, size, one);
    let lacking = lower.exactly(Op::Sub, spare, rest);
    let lacking = lower.exactly(Op::Max, lacking, zero);
    lower.exactly(Op::FloorDiv, lacking, size)
}

impl Summarised<'_> {
    pub fn has_outer_loops(&self) -> bool {
        !self.interval.outer.is_empty()
    }

    pub fn emit(&self, lower: &mut Lower, solving: &Solving) {
        let body = &mut |lower: &mut Lower, scope: &Scope| {
            let end = lower.f.create_block();
            scope.require(lower, &self.interval.conditions, end);
            let turns = self.turns(lower, scope, end);
            let cells = self.cells(lower, scope, solving, turns);
            if self.number.is_none() {
                read_if_few(lower, solving, cells, turns, end);
            }
            let line = self.line(lower, scope, solving, cells);
            match solving.table.kind.backup {
                Backup::Mex => self.leave_for_mex(lower, solving, line, cells),
                Backup::Negamax(scores) => {
                    let offset = lower.times(line, size_of::<Best>() as i64);
                    let lines = lower.field(offset_of!(Call, best));
                    let line = lower.f.ins().iadd(lines, offset);
                    match solving.table.kind.is::<WhoWins>() {
                        true => self.find_loss(lower, solving, line, cells),
                        false => self.find_best(lower, solving, scores, line, cells),
                    }
                }
            }
            lower.enter(end);
        };
        Scope::default().each_turn(lower, &self.interval.outer, solving.out_of_fuel, body);
    }

    /// The first and the last `k`. Goes to `none` if there is no move.
    fn turns(&self, lower: &mut Lower, scope: &Scope, none: Block) -> [Ranged; 2] {
        let (mut first, mut last) = (lower.known(0), None);
        let mut may_be_endless = true;
        for (slope, rest) in &self.interval.limits {
            let [size, slope, rest] = [&-slope, slope, rest].map(|term| scope.value(lower, term));
            let (least, most) = match slope.1 {
                (1.., _) => (Some(at_least(lower, slope, rest)), None),
                (_, ..0) => {
                    may_be_endless = false;
                    (None, Some(at_most(lower, size, rest, none)))
                }
                _ => {
                    let [rises, falls, end] = [(); 3].map(|()| lower.f.create_block());
                    let [least, most] = [0, i64::MAX].map(|n| {
                        let value = lower.constant(n);
                        lower.new_variable(value)
                    });
                    lower.jump_when(SignedLessThan, slope.0, 0, falls);
                    lower.f.ins().brif(slope.0, rises, &[], end, &[]);
                    lower.f.switch_to_block(rises);
                    let low = at_least(lower, slope, rest);
                    lower.f.def_var(least, low.0);
                    let after = lower.f.create_block();
                    lower.jump(after);
                    lower.f.switch_to_block(falls);
                    let high = at_most(lower, size, rest, none).0;
                    lower.f.def_var(most, high);
                    lower.jump(after);
                    lower.f.switch_to_block(end);
                    lower.jump_when(SignedLessThan, rest.0, 0, none);
                    lower.enter(after);
                    let (least, most) = (lower.f.use_var(least), lower.f.use_var(most));
                    let least = (slope.1.1 > 0).then_some((least, (0, low.1.1)));
                    (least, Some((most, (0, i64::MAX.into()))))
                }
            };
            first = least.map_or(first, |least| lower.exactly(Op::Max, first, least));
            last = last.into_iter().chain(most).reduce(|a, b| lower.exactly(Op::Min, a, b));
        }
        let mut last = last.unwrap_or_else(|| lower.known(i64::MAX));
        if may_be_endless {
            last.1.1 = 1 << 31;
            lower.jump_when(SignedGreaterThan, last.0, 1 << 31, lower.fail);
        }
        if first.1.1 > 0 {
            jump_if(lower, SignedGreaterThan, first.0, last.0, none);
        }
        [first, last]
    }

    /// An end outside the table ends the call.
    fn cells(&self, lower: &mut Lower, scope: &Scope, solving: &Solving, k: [Ranged; 2]) -> Cells {
        let (Interval { base, direction, may_leave, .. }, space) =
            (self.interval, &solving.table.space);
        for (i, axis) in space.axes().iter().enumerate().filter(|&(i, _)| may_leave[i]) {
            let [base, step] = [base, direction].map(|terms| scope.value(lower, &terms[i]));
            for turn in k {
                let advance = lower.exactly(Op::Mul, turn, step);
                let coordinate = lower.exactly(Op::Add, base, advance);
                solving.check_within(lower, axis, coordinate);
            }
        }
        let in_cells = |terms: &[Term], start: i64| {
            let parts = terms.iter().zip(space.axes());
            parts.fold(Term::from(start), |sum, (x, axis)| &sum + &(x * &axis.stride.into()))
        };
        let (inner, stride) = (Atom::Coordinate(space.inner_axis().0), in_cells(direction, 0));
        let [origin, step] = [&in_cells(base, space.offset()), &stride]
            .map(|term| scope.wrapped(lower, term, &inner));
        let [a, b] = k.map(|turn| {
            let advance = lower.f.ins().imul(turn.0, step);
            lower.f.ins().iadd(origin, advance)
        });
        let (first, last, step) = match stride.as_constant() {
            Some(1..0x1_0000_0000_0000) => (a, b, step),
            Some(step @ -0xffff_ffff_ffff..=-1) => (b, a, lower.constant(-step)),
            _ => {
                let (size, one) = (lower.f.ins().iabs(step), lower.constant(1));
                let is_single = lower.f.ins().icmp(Equal, a, b);
                let step = lower.f.ins().select(is_single, one, size);
                (lower.f.ins().smin(a, b), lower.f.ins().smax(a, b), step)
            }
        };
        // So that no read rests on the analysis alone.
        for cell in [first, last] {
            lower.jump_when(UnsignedGreaterThanOrEqual, cell, space.volume() as i64, lower.fail);
        }
        Cells { first, last, step }
    }

    /// The place of the line's summary.
    fn line(&self, lower: &mut Lower, scope: &Scope, solving: &Solving, cells: Cells) -> Value {
        let number = match &self.number {
            Some(number) => {
                scope.wrapped(lower, number, &Atom::Coordinate(solving.table.space.inner_axis().0))
            }
            None => {
                let (mixed, half) =
                    (lower.times(cells.step, 0x2545_f491_4f6c_dd1d), lower.constant(40));
                let mixed = lower.f.ins().ushr(mixed, half);
                let residue = lower.f.ins().urem(cells.first, cells.step);
                lower.f.ins().iadd(mixed, residue)
            }
        };
        let mask = lower.constant(self.count as i64 - 1);
        let number = lower.f.ins().band(number, mask);
        lower.plus(number, self.first as i64)
    }

    /// The last cell that a summary covers, or a cell far away if it has another step.
    fn last_covered(&self, lower: &mut Lower, line: Value, cells: Cells) -> Value {
        let last = load(lower, line, offset_of!(Best, covered.last));
        if self.number.is_some() {
            return last;
        }
        let step = load(lower, line, offset_of!(Best, covered.step));
        let (is_same, far) =
            (lower.f.ins().icmp(Equal, step, cells.step), lower.constant(Window::default().last));
        lower.f.ins().select(is_same, last, far)
    }

    /// Reads backwards as far as a loss, and leaps over the run of wins that was read last time.
    fn find_loss(&self, lower: &mut Lower, solving: &Solving, line: Value, cells: Cells) {
        let [head, read, leap, stopped, no_loss] = [(); 5].map(|()| lower.f.create_block());
        let (cell, retreat) = (lower.new_variable(cells.last), lower.cold_block());
        let (wins_from, wins_to) = (
            load(lower, line, offset_of!(Best, covered.first)),
            self.last_covered(lower, line, cells),
        );
        let remember = |lower: &mut Lower| {
            let before = lower.f.use_var(cell);
            let first = lower.f.ins().iadd(before, cells.step);
            store(lower, line, offset_of!(Best, covered.first), first);
            store(lower, line, offset_of!(Best, covered.last), cells.last);
            if self.number.is_none() {
                store(lower, line, offset_of!(Best, covered.step), cells.step);
            }
        };
        let goes_back = lower.f.ins().icmp(SignedLessThan, cells.last, wins_to);
        lower.f.ins().brif(goes_back, retreat, &[], head, &[]);
        lower.f.switch_to_block(retreat);
        jump_if(lower, SignedLessThan, cells.last, wins_from, head);
        let distance = lower.f.ins().isub(wins_to, cells.last);
        let off_line = lower.f.ins().urem(distance, cells.step);
        lower.f.ins().brif(off_line, head, &[], leap, &[]);

        lower.f.switch_to_block(head);
        let at = lower.f.use_var(cell);
        jump_if(lower, NotEqual, at, wins_to, read);
        lower.enter(leap);
        let before = lower.f.ins().isub(wins_from, cells.step);
        lower.f.def_var(cell, before);
        lower.enter(read);
        let at = lower.f.use_var(cell);
        jump_if(lower, SignedLessThan, at, cells.first, no_loss);
        let code = solving.load(lower, at);
        lower.jump_when(NotEqual, code, Outcome::Win as i64, stopped);
        lower.bump(lower.fuel, -1);
        let before = lower.f.ins().isub(at, cells.step);
        lower.f.def_var(cell, before);
        lower.jump(head);

        lower.f.switch_to_block(stopped);
        let is_loss = lower.compare(Equal, code, Outcome::Loss as i64);
        solving.need_unless(lower, is_loss, at);
        remember(lower);
        solving.settle(lower, Outcome::Win as i32);
        lower.f.switch_to_block(no_loss);
        remember(lower);
        solving.set_value(lower, Outcome::Loss as i32);
    }

    /// Adds the newest cells to the running best. All else is for [`Best::cover`].
    fn find_best(&self, lower: &mut Lower, solving: &Solving, by: Negamax, line: Value, to: Cells) {
        let [head, caught_up, end] = [(); 3].map(|()| lower.f.create_block());
        let (slow, last) = (lower.cold_block(), self.last_covered(lower, line, to));
        let (gap, most) = (lower.f.ins().isub(to.last, last), lower.times(to.step, CATCH_UP));
        jump_if(lower, UnsignedGreaterThan, gap, most, slow);
        let fields =
            [offset_of!(Best, covered.last), offset_of!(Best, score), offset_of!(Best, cell)];
        let variables @ [cell, best, best_cell] = fields.map(|field| {
            let value = load(lower, line, field);
            lower.new_variable(value)
        });
        lower.f.ins().brif(gap, head, &[], caught_up, &[]);

        lower.f.switch_to_block(head);
        let [before, old, old_cell] = variables.map(|variable| lower.f.use_var(variable));
        let at = lower.f.ins().iadd(before, to.step);
        jump_if(lower, SignedGreaterThan, at, to.last, slow);
        let (code, worst) = (solving.load(lower, at), lower.constant(i64::MIN));
        lower.jump_when(Equal, code, 0, slow);
        let score = by.back_up(lower, worst, code);
        let is_better = lower.f.ins().icmp(SignedGreaterThanOrEqual, score, old);
        let new =
            [at, lower.f.ins().smax(score, old), lower.f.ins().select(is_better, at, old_cell)];
        for ((variable, field), value) in [cell, best, best_cell].into_iter().zip(fields).zip(new) {
            lower.f.def_var(variable, value);
            store(lower, line, field, value);
        }
        jump_if(lower, NotEqual, at, to.last, head);

        lower.enter(caught_up);
        let (first, at) =
            (load(lower, line, offset_of!(Best, covered.first)), lower.f.use_var(best_cell));
        jump_if(lower, SignedGreaterThan, first, to.first, slow);
        jump_if(lower, SignedLessThan, at, to.first, slow);
        lower.jump(end);

        lower.f.switch_to_block(slow);
        solving.call(lower, call::cover as *const (), &[line, to.first, to.last, to.step]);
        let score = load(lower, line, offset_of!(Best, score));
        lower.f.def_var(best, score);
        lower.enter(end);
        let (score, value) = (lower.f.use_var(best), lower.f.use_var(solving.value));
        let value = lower.f.ins().smax(value, score);
        lower.f.def_var(solving.value, value);
    }

    /// Lists the window. Inside outer loops its values are taken at once, as lines may share a place.
    fn leave_for_mex(&self, lower: &mut Lower, solving: &Solving, line: Value, cells: Cells) {
        let Cells { first, last, step } = cells;
        if self.has_outer_loops() {
            solving.call(lower, call::unite as *const (), &[line, first, last, step]);
            return;
        }
        type Listed = (usize, Window);
        let count = lower.f.use_var(solving.windows);
        let (list, offset) = (
            lower.field(offset_of!(Call, windows)),
            lower.times(count, size_of::<Listed>() as i64),
        );
        let listed = lower.f.ins().iadd(list, offset);
        store(lower, listed, offset_of!(Listed, 0), line);
        store(lower, listed, offset_of!(Listed, 1.first), first);
        store(lower, listed, offset_of!(Listed, 1.last), last);
        store(lower, listed, offset_of!(Listed, 1.step), step);
        lower.bump(solving.windows, 1);
    }
}

/// Reads a short interval as the rule would, and goes to `end`.
fn read_if_few(lower: &mut Lower, solving: &Solving, cells: Cells, k: [Ranged; 2], end: Block) {
    let (head, long) = (lower.f.create_block(), lower.f.create_block());
    let (more, cell) = (lower.f.ins().isub(k[1].0, k[0].0), lower.new_variable(cells.first));
    lower.jump_when(SignedGreaterThanOrEqual, more, FEW_CELLS, long);
    lower.enter(head);
    let at = lower.f.use_var(cell);
    solving.count_move(lower, &[at], false);
    let next = lower.f.ins().iadd(at, cells.step);
    lower.f.def_var(cell, next);
    jump_if(lower, SignedLessThanOrEqual, next, cells.last, head);
    lower.jump(end);
    lower.f.switch_to_block(long);
}
