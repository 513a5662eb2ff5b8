//! Native code that reads the cells that moves lead to, and folds them into a value.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use cranelift_frontend::Variable;

use super::call::Call;
use crate::compile::ir::{Ending, Operand};
use crate::compile::lower::{Lower, Purpose, Ranged, TRUSTED};
use crate::compile::ranges::within;
use crate::rules::Outcome;
use crate::store::Dense;
use crate::structure::Axis;
use crate::value::{Backup, Score, WhoWins};

pub struct Solving<'a> {
    pub table: &'a Dense,
    pub misere: bool,
    /// What the cell gets if no further move is read.
    pub value: Variable,
    pub stamp: Variable,
    /// How many windows are listed for the mex.
    pub windows: Variable,
    /// Where the program goes when it has made its moves.
    pub done: Block,
    pub write: Block,
    pub out_of_fuel: Block,
    pub out_of_marks: Block,
}

impl Solving<'_> {
    fn cell_type(&self) -> Type {
        let bytes = self.table.width().expect("the table has cells").bytes;
        Type::int_with_byte_size(bytes as u16).expect("a cell is an integer")
    }

    fn address(&self, lower: &mut Lower, cell: Value) -> Value {
        let offset = lower.times(cell, self.cell_type().bytes().into());
        lower.plus(offset, self.table.address() as i64)
    }

    pub fn load(&self, lower: &mut Lower, cell: Value) -> Value {
        let address = self.address(lower, cell);
        let code = lower.f.ins().load(self.cell_type(), TRUSTED, address, 0);
        if self.cell_type() == I64 { code } else { lower.f.ins().sextend(I64, code) }
    }

    pub fn store(&self, lower: &mut Lower, cell: Value, code: Value) {
        let (narrow, address) = (self.cell_type(), self.address(lower, cell));
        let code = if narrow == I64 { code } else { lower.f.ins().ireduce(narrow, code) };
        lower.f.ins().store(TRUSTED, code, address, 0);
    }

    /// A coordinate outside the table ends the call.
    pub fn check_within(&self, lower: &mut Lower, axis: &Axis, (coordinate, range): Ranged) {
        if !within(range, (axis.low.into(), axis.high().into())) {
            let (from_low, size) = (lower.plus(coordinate, axis.low.wrapping_neg()), axis.size);
            lower.jump_when(IntCC::UnsignedGreaterThanOrEqual, from_low, size as i64, lower.fail);
        }
    }

    /// The outer axes are added first, so that a row's address is worked out once.
    fn cell(&self, lower: &mut Lower, position: &[Operand]) -> Value {
        let space = &self.table.space;
        let mut cell = lower.constant(space.offset());
        for (index, _) in space.order() {
            let (axis, operand) = (&space.axes()[index], position[index]);
            let coordinate = lower.value(operand);
            self.check_within(lower, axis, (coordinate, lower.ranges.of(operand)));
            let term = lower.times(coordinate, axis.stride);
            cell = lower.f.ins().iadd(cell, term);
        }
        cell
    }

    pub fn need_unless(&self, lower: &mut Lower, is_solved: Value, cell: Value) {
        let (needed, next) = (lower.cold_block(), lower.f.create_block());
        lower.f.ins().brif(is_solved, next, &[], needed, &[]);
        lower.f.switch_to_block(needed);
        lower.f.ins().return_(&[cell]);
        lower.f.switch_to_block(next);
    }

    /// Calls one of the functions of [`super::call`], and gives its value.
    pub fn call(&self, lower: &mut Lower, function: *const (), arguments: &[Value]) -> Value {
        let status = lower.call(function, &[&[lower.argument], arguments].concat());
        let is_solved = lower.compare(IntCC::SignedLessThan, status, 0);
        self.need_unless(lower, is_solved, status);
        lower.f.ins().bnot(status)
    }

    fn solved_code(&self, lower: &mut Lower, cell: Value) -> Value {
        let code = self.load(lower, cell);
        self.need_unless(lower, code, cell);
        code
    }

    pub fn set_value(&self, lower: &mut Lower, code: impl Into<i64>) {
        let code = lower.constant(code.into());
        lower.f.def_var(self.value, code);
    }

    /// Ends the current block by giving the cell this code.
    pub fn settle(&self, lower: &mut Lower, code: impl Into<i64>) {
        self.set_value(lower, code);
        lower.jump(self.write);
    }

    fn seen_address(&self, lower: &mut Lower, value: Value) -> Value {
        let (seen, offset) = (lower.field(offset_of!(Call, seen)), lower.times(value, 8));
        lower.f.ins().iadd(seen, offset)
    }

    /// The code of the least value that has not been seen.
    pub fn mex(&self, lower: &mut Lower) {
        self.set_value(lower, 0);
        let head = lower.f.create_block();
        lower.enter(head);
        let candidate = lower.f.use_var(self.value);
        let address = self.seen_address(lower, candidate);
        let (mark, stamp) =
            (lower.f.ins().load(I64, TRUSTED, address, 0), lower.f.use_var(self.stamp));
        lower.bump(self.value, 1);
        let is_seen = lower.f.ins().icmp(IntCC::Equal, mark, stamp);
        lower.jump_if(is_seen, head);
    }

    /// Goes to `otherwise` unless a cell can hold this code of a score.
    pub fn require_room(&self, lower: &mut Lower, code: Value, otherwise: Block) {
        let most = if self.cell_type() == I64 { 2 * Score::LIMIT - 3 } else { i32::MAX.into() };
        let from_least = lower.plus(code, most);
        lower.jump_when(IntCC::UnsignedGreaterThan, from_least, 2 * most, otherwise);
    }

    /// Counts a move of a scoring game, given twice its score.
    fn count_score(&self, lower: &mut Lower, cell: Value, doubled: Value, again: bool) {
        let (code, best) = (self.solved_code(lower, cell), lower.f.use_var(self.value));
        let offer = if again {
            lower.f.ins().iadd(doubled, code)
        } else {
            let doubled = lower.plus(doubled, 2);
            lower.f.ins().isub(doubled, code)
        };
        let best = lower.f.ins().smax(best, offer);
        lower.f.def_var(self.value, best);
    }

    /// Counts a move to the sum of these cells, which are one unless the value is a mex.
    pub fn count_move(&self, lower: &mut Lower, cells: &[Value], again: bool) {
        let Backup::Negamax(scores) = self.table.kind.backup else {
            if again {
                let always = lower.constant(1);
                return lower.jump_if(always, lower.fail);
            }
            let mut sum = lower.constant(0);
            for &cell in cells {
                let code = self.load(lower, cell);
                let is_solved = lower.compare(IntCC::SignedGreaterThan, code, 0);
                self.need_unless(lower, is_solved, cell);
                let value = lower.plus(code, -1);
                sum = lower.f.ins().bxor(sum, value);
            }
            let marks = lower.field(offset_of!(Call, marks));
            let is_large = lower.f.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, sum, marks);
            lower.jump_if(is_large, self.out_of_marks);
            let (address, stamp) = (self.seen_address(lower, sum), lower.f.use_var(self.stamp));
            lower.f.ins().store(TRUSTED, stamp, address, 0);
            return;
        };
        if self.table.kind.is::<Score>() {
            let nothing = lower.constant(0);
            self.count_score(lower, cells[0], nothing, again);
        } else if self.table.kind.is::<WhoWins>() {
            // With only two scores, a move either settles the cell or changes nothing.
            let (code, next) = (self.load(lower, cells[0]), lower.f.create_block());
            let good = if again { Outcome::Win } else { Outcome::Loss } as i64;
            lower.jump_when(IntCC::Equal, code, -good, next);
            let is_good = lower.compare(IntCC::Equal, code, good);
            self.need_unless(lower, is_good, cells[0]);
            self.settle(lower, Outcome::Win as i32);
            lower.f.switch_to_block(next);
            self.set_value(lower, Outcome::Loss as i32);
        } else {
            let (code, best) = (self.solved_code(lower, cells[0]), lower.f.use_var(self.value));
            let code = if again { lower.f.ins().ineg(code) } else { code };
            let best = scores.back_up(lower, best, code);
            lower.f.def_var(self.value, best);
            lower.jump_when(IntCC::Equal, best, scores.best(), self.write);
        }
    }
}

impl Purpose for Solving<'_> {
    fn on_move(&mut self, lower: &mut Lower, parts: &[Vec<Operand>], is_split: bool) {
        if is_split && self.table.kind.backup != Backup::Mex {
            let always = lower.constant(1);
            return lower.jump_if(always, lower.fail);
        }
        let cells = Vec::from_iter(parts.iter().map(|part| self.cell(lower, part)));
        self.count_move(lower, &cells, false);
    }

    fn on_marked(&mut self, lower: &mut Lower, to: &[Operand], score: Operand, again: bool) {
        let cell = self.cell(lower, to);
        if self.table.kind.is::<Score>() {
            let doubled = lower.doubled(score);
            self.count_score(lower, cell, doubled, again);
        } else {
            self.count_move(lower, &[cell], again);
        }
    }

    fn on_payoff(&mut self, lower: &mut Lower, score: Operand) {
        let doubled = lower.doubled(score);
        let code = lower.plus(doubled, 1);
        lower.f.def_var(self.value, code);
        lower.jump(if self.table.kind.is::<Score>() { self.done } else { lower.fail });
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        let code = match how {
            Ending::Done => return lower.jump(self.done),
            Ending::Stated(result) => (self.table.kind.code_at_end)(result, self.misere),
            Ending::Impossible => {
                return self.settle(lower, -1i64 << (self.cell_type().bits() - 1));
            }
            Ending::Beyond | Ending::Fail => None,
        };
        match code {
            Some(code) => self.settle(lower, code),
            None => lower.jump(lower.fail),
        }
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        lower.jump(self.out_of_fuel);
        false
    }
}
