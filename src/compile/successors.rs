//! Native code that lists a position's moves as the cells of a box.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;

use super::Verified;
use super::ir::{Ending, Operand};
use super::lower::{Code, Lower, Purpose, TRUSTED, generate};
use super::ranges::{Range, within};
use super::runtime::Heap;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::Tablebase;
use crate::structure::{Axis, Space};
use crate::sweep::retrograde::{Listed, Successors};

/// Turns of loops in one position.
const FUEL: i64 = 1 << 22;

/// A position whose objects need more is left to the search.
const HEAP_BYTES: usize = 1 << 24;

// The statuses.
const DONE: i64 = 0;
const BEYOND: i64 = 1;
const IMPOSSIBLE: i64 = 2;
const ENDLESS: i64 = 3;
const FAILED: i64 = 4;
const LOSS: i64 = 5;
const DRAW: i64 = 6;
const WIN: i64 = 7;
/// Plus the axis.
const OUTSIDE: i64 = 8;

#[repr(C)]
struct Call {
    position: *const i64,
    cursor: *mut u32,
    end: *mut u32,
    fuel: i64,
    /// The coordinate that lies outside the box.
    outside: i64,
    /// Null unless the program has a runtime.
    heap: *mut Heap,
}

pub struct CellLister {
    code: Code,
    axes: Vec<Axis>,
}

struct Listing<'a> {
    axes: &'a [Axis],
    /// The position's own.
    cell: Value,
    cursor: Variable,
    endless: Block,
    /// For each axis, where a move that leaves the box goes, with its coordinate in `outside`.
    exits: Vec<Block>,
    outside: Variable,
}

fn range(axis: &Axis) -> Range {
    (axis.low.into(), axis.high().into())
}

impl Listing<'_> {
    fn finish(&self, lower: &mut Lower, status: i64) {
        let (cursor, fuel) = (lower.f.use_var(self.cursor), lower.f.use_var(lower.fuel));
        lower.set_field(offset_of!(Call, cursor), cursor);
        lower.set_field(offset_of!(Call, fuel), fuel);
        lower.finish(status);
    }
}

impl Purpose for Listing<'_> {
    fn on_move(&mut self, lower: &mut Lower, parts: &[Vec<Operand>], is_split: bool) {
        assert!(!is_split, "a sum is no cell");
        let mut cell = self.cell;
        for (index, (axis, &operand)) in self.axes.iter().zip(&parts[0]).enumerate() {
            if matches!(operand, Operand::Var(var) if var == index) {
                continue;
            }
            let (to, from) = (lower.value(operand), lower.value(Operand::Var(index)));
            if !within(lower.ranges.of(operand), range(axis)) {
                lower.f.def_var(self.outside, to);
                let (place, exit) = (lower.plus(to, axis.low.wrapping_neg()), self.exits[index]);
                lower.jump_when(IntCC::UnsignedGreaterThanOrEqual, place, axis.size as i64, exit);
            }
            let step = lower.f.ins().isub(to, from);
            let step = lower.times(step, axis.stride);
            cell = lower.f.ins().iadd(cell, step);
        }
        let (cursor, end) = (lower.f.use_var(self.cursor), lower.field(offset_of!(Call, end)));
        let is_full = lower.f.ins().icmp(IntCC::Equal, cursor, end);
        lower.jump_if(is_full, self.endless);
        lower.f.ins().istore32(TRUSTED, cell, cursor, 0);
        lower.bump(self.cursor, 4);
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        let status = match how {
            Ending::Done => DONE,
            Ending::Stated(result) => DRAW + result as i64,
            Ending::Beyond => BEYOND,
            Ending::Impossible => IMPOSSIBLE,
            Ending::Fail => FAILED,
        };
        self.finish(lower, status);
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        lower.jump(self.endless);
        false
    }
}

impl CellLister {
    /// No move may split the game.
    pub fn new(program: &Verified, space: &Space) -> Result<Self> {
        let axes = space.axes();
        assert_eq!(axes.len(), program.arity);
        let code = generate(program, &Vec::from_iter(axes.iter().map(range)), |lower| {
            let position = lower.field(offset_of!(Call, position));
            let mut cell = lower.constant(space.offset().wrapping_add(Tablebase::MARGIN as i64));
            for (index, axis) in axes.iter().enumerate() {
                let coordinate = lower.f.ins().load(I64, TRUSTED, position, 8 * index as i32);
                lower.set(index, coordinate);
                let step = lower.times(coordinate, axis.stride);
                cell = lower.f.ins().iadd(cell, step);
            }
            let (fuel, cursor) = (lower.constant(FUEL), lower.field(offset_of!(Call, cursor)));
            lower.f.def_var(lower.fuel, fuel);
            lower.heap = program.runtime.as_ref().map(|_| lower.field(offset_of!(Call, heap)));
            let listing = &mut Listing {
                axes,
                cell,
                cursor: lower.new_variable(cursor),
                endless: lower.cold_block(),
                exits: axes.iter().map(|_| lower.cold_block()).collect(),
                outside: lower.new_variable(fuel),
            };
            let body = lower.f.create_block();
            if lower.statements(&program.guard, &mut Guarding { listing, body }) {
                lower.jump(body);
            }
            lower.f.switch_to_block(body);
            if lower.statements(&program.body, listing) {
                listing.finish(lower, DONE);
            }
            for (block, status) in [(listing.endless, ENDLESS), (lower.fail, FAILED)] {
                lower.f.switch_to_block(block);
                listing.finish(lower, status);
            }
            for (&block, status) in listing.exits.iter().zip(OUTSIDE..) {
                lower.f.switch_to_block(block);
                let coordinate = lower.f.use_var(listing.outside);
                lower.set_field(offset_of!(Call, outside), coordinate);
                listing.finish(lower, status);
            }
        })?;
        Ok(Self { code, axes: axes.to_vec() })
    }
}

/// The guard runs on into the body.
struct Guarding<'a, 'b> {
    listing: &'a mut Listing<'b>,
    body: Block,
}

impl Purpose for Guarding<'_, '_> {
    fn on_move(&mut self, _: &mut Lower, _: &[Vec<Operand>], _: bool) {
        unreachable!("the guard makes no move")
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        match how {
            Ending::Impossible | Ending::Fail => self.listing.on_end(lower, how),
            _ => lower.jump(self.body),
        }
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        self.listing.on_out_of_fuel(lower)
    }
}

impl Successors for CellLister {
    fn list(&self, position: &[i64], cells: &mut [u32]) -> (Listed, usize) {
        let Some(runtime) = &self.code.program.runtime else {
            return self.call(position, cells, std::ptr::null_mut());
        };
        runtime.with_heap(HEAP_BYTES, |heap| {
            let (listed, work) = self.call(position, cells, heap);
            // Only the search checks whether the order of a set matters.
            (if heap.has_ordered() { Listed::Failed } else { listed }, work)
        })
    }
}

impl CellLister {
    #[inline(always)]
    fn call(&self, position: &[i64], cells: &mut [u32], heap: *mut Heap) -> (Listed, usize) {
        let is_inside =
            |(axis, at): (&Axis, &i64)| (at.wrapping_sub(axis.low) as usize) < axis.size;
        assert!(position.len() == self.axes.len() && self.axes.iter().zip(position).all(is_inside));
        let std::ops::Range { start, end } = cells.as_mut_ptr_range();
        let mut call =
            Call { position: position.as_ptr(), cursor: start, end, fuel: 0, outside: 0, heap };
        // SAFETY: the code reads `arity` coordinates, which lie in the ranges that it was made for,
        // and writes only from `cursor` up to `end`. If it calls the runtime, `list` has lent a heap.
        let status = unsafe { self.code.call(&mut call) };
        let count = (call.cursor as usize - start as usize) / 4;
        let listed = match (status, count) {
            (DONE, _) => Listed::Moves(count),
            (LOSS, 0) => Listed::Stated(Outcome::Loss),
            (DRAW, 0) => Listed::Stated(Outcome::Draw),
            (WIN, 0) => Listed::Stated(Outcome::Win),
            (BEYOND, 0) => Listed::Beyond,
            (IMPOSSIBLE, 0) => Listed::Impossible,
            (ENDLESS, _) => Listed::Endless,
            (OUTSIDE.., _) => {
                let index = (status - OUTSIDE) as usize;
                let (axis, at) = (self.axes[index], call.outside);
                let edge = at.clamp(axis.low, axis.high());
                Listed::Leaves(2 * index + usize::from(at > edge), at.abs_diff(edge))
            }
            _ => Listed::Failed,
        };
        (listed, count + (FUEL - call.fuel) as usize)
    }
}
