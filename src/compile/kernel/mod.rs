//! Native code that solves consecutive cells of a dense table, with the lookups inlined.
//!
//! A yield that walks intervals of lines is read through their summaries, and the rest of the rule
//! runs as it was written. The code stops at a cell that needs a value not yet in the table, or that
//! it cannot give a code, and leaves that cell to the search.

mod call;
mod intervals;
mod solving;
mod terms;

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Verified;
use super::analysis::sieved;
use super::caught::Caught;
use super::ir::{MAX_ARITY, Operand};
use super::lower::{Code, Lower, generate};
use super::runtime::Heap;
use crate::budget::Budget;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::store::Dense;
use crate::structure::{Atom, Ending, Families, Family, Guard, Interval};
use crate::sweep::dense::Halt;
use crate::sweep::lines::{Best, Reader, Values};
use crate::value::{Backup, Score, WhoWins};
pub use call::Scratch;
use call::{Call, FINISHED, FUEL, OUT_OF_FUEL, OUT_OF_MARKS, OUTGROWN, STUCK};
use intervals::Summarised;
use solving::Solving;
use terms::Scope;

/// Grundy values from here up are left to the search.
const MOST_MARKS: usize = 1 << 27;
/// With more ends, testing them costs more than running the rule.
const MOST_ENDS: usize = 8;

pub struct Kernel {
    code: Code,
    table: Arc<Dense>,
    intervals: usize,
    lines: usize,
}

impl Kernel {
    /// The program makes the moves that are not in the intervals.
    pub fn new(
        program: &Verified,
        (families, intervals): (&Families, &[Interval]),
        table: Arc<Dense>,
        misere: bool,
        budget: &Budget,
    ) -> Result<Self> {
        let (program, axes) = (&sieved(program), table.space.axes());
        assert_eq!(axes.len(), program.arity);
        assert!(table.width().is_some_and(|width| width.bytes >= table.kind.cell_bytes.min(4)));
        let ranges = Vec::from_iter(axes.iter().map(|axis| (axis.low.into(), axis.high().into())));
        let most_lines = budget.bytes_left() / budget.threads() / 4 / size_of::<Values>();
        let all = intervals::summarised(intervals, &table.space, most_lines);
        // A summary settles most wins at once, which saves running the rest of the rule.
        let is_computed = |family: &Family| {
            intervals.iter().any(|interval| interval.origin == family.origin)
                && family.mentions(&|atom| matches!(atom, Atom::Computed(_)))
        };
        let may_go_first = table.kind.is::<WhoWins>() && !families.moves.iter().any(is_computed);
        let ends = families.ends.iter().filter(|end| end.how != Ending::Impossible);
        let ends: Option<Vec<_>> = ends.map(|end| end.guard.as_ref()).collect();
        let ends = ends.filter(|ends| may_go_first && ends.len() <= MOST_ENDS);
        let code = generate(program, &ranges, |lower| build(lower, &all, ends, &table, misere))?;
        let lines = all.iter().map(|each| each.count).sum();
        Ok(Self { code, table, intervals: all.len(), lines })
    }

    pub fn scratch(&self) -> Scratch {
        let mut scratch = Scratch::default();
        if self.table.kind.backup == Backup::Mex {
            scratch.values.resize_with(self.lines, Values::default);
            scratch.windows.resize(self.intervals, Default::default());
            scratch.seen.resize(1024, 0);
        } else {
            scratch.best.resize_with(self.lines, Best::default);
        }
        scratch.bytes = size_of_val(&scratch.values[..]) + size_of_val(&scratch.best[..]);
        scratch
    }

    /// See [`crate::sweep::dense::Solver::run`].
    pub fn run(
        &self,
        at: &[i64],
        count: usize,
        scratch: &mut Scratch,
        heap: Option<&mut Heap>,
    ) -> (usize, Halt, usize) {
        assert_eq!(heap.is_some(), self.code.program.runtime.is_some());
        let space = &self.table.space;
        let first = space.cell(at).expect("the position is in the table");
        let position: [_; MAX_ARITY] = std::array::from_fn(|i| at.get(i).copied().unwrap_or(0));
        let (mut last, step) = (position, space.step().1 as usize);
        assert!(at.len() == space.axes().len() && (1..=space.volume()).contains(&count));
        space.walk(&mut last, count - 1);
        assert!(space.cell(&last).is_some());
        assert_eq!(scratch.values.len() + scratch.best.len(), self.lines);
        let stamp = (scratch.stamp + 1).wrapping_sub(first as u64);
        scratch.stamp += (count * step) as u64;
        // A turn of a loop over objects takes much longer than one over integers.
        let given = if heap.is_some() { FUEL / 8 } else { FUEL };
        let mut call = Call {
            position,
            cell: first,
            end: first + count * step,
            step,
            fuel: given,
            stamp,
            seen: scratch.seen.as_mut_ptr(),
            marks: scratch.seen.len().saturating_sub(1),
            best: scratch.best.as_mut_ptr(),
            windows: scratch.windows.as_mut_ptr(),
            heap: heap.map_or(std::ptr::null_mut(), std::ptr::from_mut),
            backup: self.table.kind.backup,
            reader: Reader {
                codes: self.table.wide_codes().unwrap_or_default(),
                cells_read: 0,
                bytes: 0,
            },
            scratch,
            caught: Caught::default(),
        };
        // SAFETY: the program is verified and the table is held. The cells written were just checked
        // to be in a line of it, and each lookup is checked or proved to be in it, or lies between
        // two that are. The scratch is this kernel's, with a window for each interval, and a line's
        // number is masked. The last mark is never written, so the scan for a mex stops there.
        // Other threads touch cells only with whole, aligned loads and stores.
        let status = unsafe { self.code.call(&mut call) };
        let Call { cell, end, fuel, reader: Reader { cells_read, bytes, .. }, caught, .. } = call;
        caught.resume();
        scratch.bytes += bytes;
        let (halt, turns) = match status {
            FINISHED => (Halt::Finished, (given - fuel) as usize),
            OUT_OF_MARKS if scratch.seen.len() < MOST_MARKS => {
                scratch.bytes += size_of_val(&scratch.seen[..]);
                scratch.seen = vec![0; 2 * scratch.seen.len()];
                (Halt::Finished, 256)
            }
            STUCK | OUT_OF_MARKS => (Halt::Stuck, 256),
            OUTGROWN => (Halt::Outgrown, 0),
            OUT_OF_FUEL => (Halt::OutOfFuel, FUEL as usize),
            cell => (Halt::Needs(cell as usize), 256),
        };
        let done = (if status == FINISHED { end } else { cell } - first) / step;
        (done, halt, turns + done + cells_read)
    }
}

/// With `ends`, the intervals are read before the program's body, where none of those holds.
fn build(
    lower: &mut Lower,
    intervals: &[Summarised],
    ends: Option<Vec<&Guard>>,
    table: &Dense,
    misere: bool,
) {
    let (program, (steps, cell_step)) = (lower.program, table.space.step());
    for axis in 0..program.arity {
        let coordinate = lower.field(offset_of!(Call, position) + 8 * axis);
        lower.set(axis, coordinate);
    }
    let [first, stamp, fuel] =
        [offset_of!(Call, cell), offset_of!(Call, stamp), offset_of!(Call, fuel)]
            .map(|at| lower.field(at));
    lower.f.def_var(lower.fuel, fuel);
    lower.heap = program.runtime.as_ref().map(|_| lower.field(offset_of!(Call, heap)));
    let [head, done, write, advance] = [(); 4].map(|()| lower.f.create_block());
    let [value, own_stamp, windows, cell] = [(); 4].map(|()| lower.new_variable(first));
    let [out_of_fuel, out_of_marks, outgrown] = [(); 3].map(|()| lower.cold_block());
    let solving = &mut Solving {
        table,
        misere,
        value,
        stamp: own_stamp,
        windows,
        done,
        write,
        out_of_fuel,
        out_of_marks,
    };
    let no_move = (table.kind.code_at_end)(Outcome::Loss, misere).expect("the kind has a table");
    let is_scored = table.kind.backup != Backup::Mex && !table.kind.is::<WhoWins>();

    lower.enter(head);
    let here = lower.f.use_var(cell);
    lower.set_field(offset_of!(Call, cell), here);
    let known = solving.load(lower, here);
    lower.jump_if(known, advance);
    if lower.heap.is_some() {
        lower.call_named("begin", &[]);
    }
    if !intervals.is_empty() {
        let fuel = lower.f.use_var(lower.fuel);
        lower.jump_when(IntCC::SignedLessThanOrEqual, fuel, 0, out_of_fuel);
    }
    let (stamp, zero) = (lower.f.ins().iadd(stamp, here), lower.constant(0));
    lower.f.def_var(own_stamp, stamp);
    lower.f.def_var(windows, zero);
    solving.set_value(lower, if is_scored { i64::MIN } else { no_move.into() });
    let body = lower.f.create_block();
    if lower.statements(&program.guard, solving) {
        for guard in ends.iter().flatten().filter(|_| !intervals.is_empty()) {
            let next = lower.f.create_block();
            Scope::default().require(lower, guard, next);
            lower.jump(body);
            lower.f.switch_to_block(next);
        }
        intervals.iter().filter(|_| ends.is_some()).for_each(|each| each.emit(lower, solving));
        lower.enter(body);
        if lower.statements(&program.body, solving) {
            lower.jump(done);
        }
    }

    lower.f.switch_to_block(done);
    intervals.iter().filter(|_| ends.is_none()).for_each(|each| each.emit(lower, solving));
    if is_scored {
        let best = lower.f.use_var(value);
        if table.kind.is::<Score>() {
            let unfit = lower.f.create_block();
            solving.require_room(lower, best, unfit);
            lower.jump(write);
            lower.f.switch_to_block(unfit);
            lower.jump_when(IntCC::NotEqual, best, i64::MIN, outgrown);
        } else {
            lower.jump_when(IntCC::NotEqual, best, i64::MIN, write);
        }
        solving.set_value(lower, no_move);
    } else if table.kind.backup == Backup::Mex {
        let (count, by_marks) = (lower.f.use_var(windows), lower.f.create_block());
        if !intervals.is_empty() {
            if !intervals.iter().any(Summarised::has_outer_loops) {
                lower.jump_when(IntCC::Equal, count, 0, by_marks);
            }
            let least = solving.call(lower, call::mex as *const (), &[count]);
            let code = lower.plus(least, 1);
            lower.f.def_var(value, code);
        }
        lower.jump(if intervals.is_empty() { by_marks } else { write });
        lower.f.switch_to_block(by_marks);
        solving.mex(lower);
    }

    lower.enter(write);
    let code = lower.f.use_var(value);
    solving.store(lower, here, code);

    lower.enter(advance);
    for (axis, step) in steps.into_iter().filter(|&(_, step)| step != 0) {
        let coordinate = lower.value(Operand::Var(axis));
        let coordinate = lower.plus(coordinate, step);
        lower.set(axis, coordinate);
    }
    let (next, end) = (lower.bump(cell, cell_step), lower.field(offset_of!(Call, end)));
    let goes_on = lower.f.ins().icmp(IntCC::NotEqual, next, end);
    lower.jump_if(goes_on, head);
    let fuel = lower.f.use_var(lower.fuel);
    lower.set_field(offset_of!(Call, fuel), fuel);
    lower.finish(FINISHED);

    for (block, status) in [
        (lower.fail, STUCK),
        (out_of_fuel, OUT_OF_FUEL),
        (out_of_marks, OUT_OF_MARKS),
        (outgrown, OUTGROWN),
    ] {
        lower.f.switch_to_block(block);
        lower.finish(status);
    }
}
