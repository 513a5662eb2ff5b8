//! Native code that solves consecutive cells of a dense table, with the lookups inlined.
//!
//! It stops at a cell that needs a value not yet in the table, or that it cannot give a code, and
//! leaves that cell to the search.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use cranelift_frontend::Variable;

use super::Verified;
use super::analysis::sieved;
use super::caught::Caught;
use super::ir::{Ending, MAX_ARITY, Operand};
use super::lower::{Code, ForLoop, Lower, Purpose, TRUSTED, generate};
use super::ranges::within;
use super::rays::{self, Lines};
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::Dense;
use crate::sweep::dense::Halt;
use crate::value::{Backup, WhoWins};

/// Turns of loops in one call: a few milliseconds' worth.
const FUEL: i64 = 1 << 22;
/// Grundy values from here up are left to the search.
const MAX_GRUNDY: usize = 1 << 18;

const FINISHED: i64 = -1;
const STUCK: i64 = -2;
const OUT_OF_FUEL: i64 = -3;

#[repr(C)]
struct Call<'a> {
    position: [i64; MAX_ARITY],
    cell: usize,
    end: usize,
    seen: *mut u64,
    stamp: u64,
    fuel: i64,
    table: &'a Dense,
    lines: &'a mut Lines,
    caught: Caught,
}

/// Reads a ray, given its first two cells, and takes the cells read off the fuel.
extern "C" fn scan(call: &mut Call, first: usize, second: usize, count: usize) -> i64 {
    let step = second.wrapping_sub(first) as isize;
    let scanned = call.caught.run(|| call.lines.scan(call.table.outcomes(), first, step, count));
    // Naming a cell as unsolved ends the call.
    let (found, looked_at) = scanned.unwrap_or((first as i64, 0));
    call.fuel = (call.fuel - looked_at as i64).max(1);
    found
}

/// One thread's working memory.
#[derive(Default)]
pub struct Marks {
    lines: Lines,
    /// For finding a mex: `seen[value]` is the stamp of the last cell to see it.
    seen: Vec<u64>,
    stamp: u64,
}

pub struct Kernel {
    code: Code,
    pub table: Arc<Dense>,
}

struct Solving<'a> {
    table: &'a Dense,
    misere: bool,
    /// What the cell gets if no further move is read.
    value: Variable,
    stamp: Variable,
    /// Finds the value from the moves read, and writes it.
    conclude: Block,
    write: Block,
    out_of_fuel: Block,
}

impl Solving<'_> {
    fn cell_type(&self) -> Type {
        if self.table.kind.cell_bytes == 1 { I8 } else { I32 }
    }

    fn address(&self, lower: &mut Lower, cell: Value) -> Value {
        let offset = lower.times(cell, self.cell_type().bytes().into());
        lower.plus(offset, self.table.address() as i64)
    }

    fn load(&self, lower: &mut Lower, cell: Value) -> Value {
        let address = self.address(lower, cell);
        let code = lower.f.ins().load(self.cell_type(), TRUSTED, address, 0);
        lower.f.ins().sextend(I64, code)
    }

    fn probe(&self, lower: &mut Lower, position: &[Operand]) -> (Value, Value) {
        let cell = self.cell(lower, position);
        (cell, self.load(lower, cell))
    }

    /// The cell of a position in the table. One outside it ends the call.
    fn cell(&self, lower: &mut Lower, position: &[Operand]) -> Value {
        let space = &self.table.space;
        let mut cell = lower.constant(space.offset());
        for (axis, &operand) in space.axes().iter().zip(position) {
            let coordinate = lower.value(operand);
            if !within(lower.ranges.of(operand), (axis.low.into(), axis.high().into())) {
                let from_low = lower.plus(coordinate, axis.low.wrapping_neg());
                lower.jump_when(
                    IntCC::UnsignedGreaterThanOrEqual,
                    from_low,
                    axis.size as i64,
                    lower.fail,
                );
            }
            let term = lower.times(coordinate, axis.stride);
            cell = lower.f.ins().iadd(cell, term);
        }
        cell
    }

    fn need_unless(&self, lower: &mut Lower, is_solved: Value, cell: Value, next: Block) {
        let needed = lower.cold_block();
        lower.f.ins().brif(is_solved, next, &[], needed, &[]);
        lower.f.switch_to_block(needed);
        lower.f.ins().return_(&[cell]);
        lower.f.switch_to_block(next);
    }

    fn solved_code(&self, lower: &mut Lower, position: &[Operand]) -> Value {
        let ((cell, code), next) = (self.probe(lower, position), lower.f.create_block());
        self.need_unless(lower, code, cell, next);
        code
    }

    fn set_value(&self, lower: &mut Lower, code: i32) {
        let code = lower.constant(code.into());
        lower.f.def_var(self.value, code);
    }

    fn seen_address(&self, lower: &mut Lower, value: Value) -> Value {
        let (seen, offset) = (lower.field(offset_of!(Call, seen)), lower.times(value, 8));
        lower.f.ins().iadd(seen, offset)
    }

    /// The code of the least value that has not been seen.
    fn mex(&self, lower: &mut Lower) {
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
}

impl Purpose for Solving<'_> {
    fn on_move(&mut self, lower: &mut Lower, parts: &[Vec<Operand>], is_split: bool) {
        let Backup::Negamax(scores) = self.table.kind.backup else {
            let mut sum = lower.constant(0);
            for part in parts {
                let code = self.solved_code(lower, part);
                let value = lower.plus(code, -1);
                sum = lower.f.ins().bxor(sum, value);
            }
            lower.jump_when(IntCC::UnsignedGreaterThanOrEqual, sum, MAX_GRUNDY as i64, lower.fail);
            let (address, stamp) = (self.seen_address(lower, sum), lower.f.use_var(self.stamp));
            lower.f.ins().store(TRUSTED, stamp, address, 0);
            return;
        };
        if is_split {
            let always = lower.constant(1);
            lower.jump_if(always, lower.fail);
        } else if self.table.kind.is::<WhoWins>() {
            // With only two scores, a move either settles the cell or changes nothing.
            let (loss, win) = (Outcome::Loss as i32, Outcome::Win as i32);
            let (cell, code) = self.probe(lower, &parts[0]);
            let (next, settled) = (lower.f.create_block(), lower.f.create_block());
            lower.jump_when(IntCC::Equal, code, win.into(), next);
            let is_loss = lower.compare(IntCC::Equal, code, loss.into());
            self.need_unless(lower, is_loss, cell, settled);
            self.set_value(lower, win);
            lower.jump(self.write);
            lower.f.switch_to_block(next);
            self.set_value(lower, loss);
        } else {
            let (code, best) = (self.solved_code(lower, &parts[0]), lower.f.use_var(self.value));
            let best = scores.back_up(lower, best, code);
            lower.f.def_var(self.value, best);
            lower.jump_when(IntCC::Equal, best, scores.best().into(), self.write);
        }
    }

    /// A long ray whose ends are both in the table is read through its line's flag.
    fn before_loop(&mut self, lower: &mut Lower, (counter, range, body): ForLoop, end: Block) {
        let ray = rays::as_ray(lower.program, counter, body);
        let Some((arithmetic, to)) = ray.filter(|_| self.table.kind.is::<WhoWins>()) else {
            return;
        };
        // Within these ranges the arithmetic below cannot overflow.
        if !range.iter().all(|&operand| within(lower.ranges.of(operand), (-1 << 56, 1 << 56))) {
            return;
        }
        let [start, stop, step] = range.map(|operand| lower.value(operand));
        let (distance, backwards) =
            (lower.f.ins().isub(stop, start), lower.f.ins().isub(start, stop));
        let (distance, stride) = match lower.ranges.of(range[2]) {
            (0.., _) => (distance, step),
            (_, ..=0) => (backwards, lower.f.ins().ineg(step)),
            _ => return,
        };
        let (long, short) = (lower.cold_block(), lower.f.create_block());
        let least = lower.times(stride, rays::LEAST_LENGTH);
        let is_long = lower.f.ins().icmp(IntCC::SignedGreaterThan, distance, least);
        lower.f.ins().brif(is_long, long, &[], short, &[]);

        lower.f.switch_to_block(long);
        lower.jump_when(IntCC::Equal, stride, 0, lower.fail);
        let distance = lower.plus(distance, -1);
        let turns = lower.f.ins().udiv(distance, stride);
        let to_last = lower.f.ins().imul(turns, step);
        let counters = [start, lower.f.ins().iadd(start, step), lower.f.ins().iadd(start, to_last)];
        let fail = std::mem::replace(&mut lower.fail, short);
        let [first, second, _] = counters.map(|value| {
            lower.set(counter, value);
            lower.statements(arithmetic, self);
            self.cell(lower, to)
        });
        lower.fail = fail;
        let (count, fuel) = (lower.plus(turns, 1), lower.f.use_var(lower.fuel));
        lower.set_field(offset_of!(Call, fuel), fuel);
        let found = lower.call(scan as *const (), &[lower.argument, first, second, count]);
        let fuel = lower.field(offset_of!(Call, fuel));
        lower.f.def_var(lower.fuel, fuel);
        let (is_solved, solved) =
            (lower.compare(IntCC::SignedLessThan, found, 0), lower.f.create_block());
        self.need_unless(lower, is_solved, found, solved);
        self.set_value(lower, Outcome::Loss as i32);
        lower.jump_when(IntCC::Equal, found, rays::NO_LOSS, end);
        self.set_value(lower, Outcome::Win as i32);
        lower.jump(self.write);
        lower.f.switch_to_block(short);
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        let code = match how {
            Ending::Done => return lower.jump(self.conclude),
            Ending::Stated(result) => (self.table.kind.code_at_end)(result, self.misere),
            Ending::Impossible => Some(self.table.kind.impossible()),
            Ending::Beyond | Ending::Fail => None,
        };
        let Some(code) = code else { return lower.jump(lower.fail) };
        self.set_value(lower, code);
        lower.jump(self.write);
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        lower.jump(self.out_of_fuel);
        false
    }
}

impl Kernel {
    pub fn new(program: &Verified, table: Arc<Dense>, misere: bool) -> Result<Self> {
        let (program, axes) = (&sieved(program), table.space.axes());
        assert_eq!(axes.len(), program.arity);
        let ranges: Vec<_> =
            axes.iter().map(|axis| (axis.low.into(), axis.high().into())).collect();
        let code = generate(program, &ranges, |lower| Self::build(lower, program, &table, misere))?;
        Ok(Self { code, table })
    }

    fn build(lower: &mut Lower, program: &Verified, table: &Dense, misere: bool) {
        let (inner, direction) = table.space.inner_axis();
        for axis in 0..program.arity {
            let coordinate = lower.field(offset_of!(Call, position) + 8 * axis);
            lower.set(axis, coordinate);
        }
        let [cell, stamp, fuel] =
            [offset_of!(Call, cell), offset_of!(Call, stamp), offset_of!(Call, fuel)]
                .map(|at| lower.field(at));
        lower.f.def_var(lower.fuel, fuel);
        let [head, conclude, write, advance] = [(); 4].map(|()| lower.f.create_block());
        let (value, stamp, cell) =
            (lower.new_variable(cell), lower.new_variable(stamp), lower.new_variable(cell));
        let solving = &mut Solving {
            table,
            misere,
            value,
            stamp,
            conclude,
            write,
            out_of_fuel: lower.cold_block(),
        };
        let no_move =
            (table.kind.code_at_end)(Outcome::Loss, misere).expect("the kind has a table");
        let is_scored = table.kind.backup != Backup::Mex && !table.kind.is::<WhoWins>();

        lower.enter(head);
        let here = lower.f.use_var(cell);
        lower.set_field(offset_of!(Call, cell), here);
        let known = solving.load(lower, here);
        lower.jump_if(known, advance);
        lower.bump(stamp, 1);
        solving.set_value(lower, if is_scored { i32::MIN } else { no_move });
        if lower.statements(&program.guard, solving) && lower.statements(&program.body, solving) {
            lower.jump(conclude);
        }

        lower.f.switch_to_block(conclude);
        if is_scored {
            let best = lower.f.use_var(value);
            lower.jump_when(IntCC::NotEqual, best, i32::MIN.into(), write);
            solving.set_value(lower, no_move);
        } else if table.kind.backup == Backup::Mex {
            solving.mex(lower);
        }

        lower.enter(write);
        let code = lower.f.use_var(value);
        let (code, address) =
            (lower.f.ins().ireduce(solving.cell_type(), code), solving.address(lower, here));
        lower.f.ins().store(TRUSTED, code, address, 0);

        lower.enter(advance);
        let coordinate = lower.value(Operand::Var(inner));
        let coordinate = lower.plus(coordinate, direction);
        lower.set(inner, coordinate);
        let (next, end) = (lower.bump(cell, 1), lower.field(offset_of!(Call, end)));
        let goes_on = lower.f.ins().icmp(IntCC::NotEqual, next, end);
        lower.jump_if(goes_on, head);
        let fuel = lower.f.use_var(lower.fuel);
        lower.set_field(offset_of!(Call, fuel), fuel);
        lower.finish(FINISHED);

        for (block, status) in [(lower.fail, STUCK), (solving.out_of_fuel, OUT_OF_FUEL)] {
            lower.f.switch_to_block(block);
            lower.finish(status);
        }
    }

    /// See [`crate::sweep::dense::Solver::run`].
    pub fn run(&self, position: &[i64], count: usize, marks: &mut Marks) -> (usize, Halt, usize) {
        let space = &self.table.space;
        let first = space.cell(position).expect("the position is in the table");
        assert!(
            position.len() == space.axes().len()
                && count > 0
                && count <= space.cells_left_in_row(first)
        );
        if self.table.kind.backup == Backup::Mex && marks.seen.is_empty() {
            marks.seen = vec![0; MAX_GRUNDY + 1];
        }
        let (seen, stamp) = (marks.seen.as_mut_ptr(), marks.stamp);
        marks.stamp += count as u64;
        let mut call = Call {
            position: [0; MAX_ARITY],
            cell: first,
            end: first + count,
            seen,
            stamp,
            fuel: FUEL,
            table: &self.table,
            lines: &mut marks.lines,
            caught: Caught::default(),
        };
        call.position[..position.len()].copy_from_slice(position);
        // SAFETY: the program is verified and the table is held. The cells written were just checked
        // to be in one row of it, and each lookup is checked or proved to be in it. Marks are
        // written below `MAX_GRUNDY`, so the scan for a mex stops at the last one at the latest.
        // Other threads touch cells only with whole, aligned loads and stores.
        let status = unsafe { self.code.call(&mut call) };
        call.caught.resume();
        let halt = match status {
            FINISHED => return (count, Halt::Finished, (FUEL - call.fuel) as usize + count),
            STUCK => Halt::Stuck,
            OUT_OF_FUEL => Halt::OutOfFuel,
            cell => Halt::Needs(cell as usize),
        };
        (call.cell - first, halt, if halt == Halt::OutOfFuel { FUEL as usize } else { 256 })
    }
}
