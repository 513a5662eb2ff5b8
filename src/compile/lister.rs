//! Native code that lists a position's moves, a batch at a time.
//!
//! It keeps no state between batches: it starts again and skips what was read. Batches grow
//! geometrically, so that costs a constant factor.

use std::mem::{MaybeUninit, offset_of};
use std::ops::Range;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;

use super::Verified;
use super::analysis::sieved;
use super::caught::Caught;
use super::ir::{Ending, Operand};
use super::lower::{Code, Lower, Purpose, TRUSTED, generate};
use super::ranges::WORD;
use super::runtime::{Heap, MOST_COMPARED, Runtime};
use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::{Result, Stop};

/// Heads a plain move in a batch. A split is headed by its number of parts.
pub const PLAIN_MOVE: i64 = -1;
/// Heads the end of a scoring game. In a marked program it and every plain move have a word for
/// each coordinate, and then their [`Mark`](crate::rules::Mark).
pub const PAYOFF: i64 = -2;
/// Turns of loops between looks at the budget.
const FUEL: i64 = 4096;

type Parts = Vec<Vec<i64>>;

/// The statuses, by number. `None` is "there may be more".
const ENDINGS: [Option<Ending>; 8] = [
    None,
    Some(Ending::Done),
    Some(Ending::Stated(Outcome::Win)),
    Some(Ending::Stated(Outcome::Draw)),
    Some(Ending::Stated(Outcome::Loss)),
    Some(Ending::Beyond),
    Some(Ending::Impossible),
    Some(Ending::Fail),
];

pub fn ending_of(status: i64) -> Option<Ending> {
    ENDINGS[status as usize]
}

pub fn status(ending: Option<Ending>) -> i64 {
    ENDINGS.iter().position(|&listed| listed == ending).expect("all are listed") as i64
}

#[repr(C)]
struct Call<'a, 'm> {
    position: *const i64,
    /// Moves to pass over; negative to run the guard alone.
    skip: i64,
    start: *mut i64,
    cursor: *mut i64,
    end: *mut i64,
    /// Null unless the program has a runtime.
    heap: *mut Heap,
    meter: &'a mut Meter<'m>,
    /// Refills of fuel before the batch's first move, and since.
    refills: [u64; 2],
    error: Option<Stop>,
    caught: Caught,
}

/// Returns nonzero to end the batch. A batch with moves ends once it has used twice the fuel that
/// its first move took: those moves may settle the position, and the loop may never end.
extern "C" fn refuel(call: &mut Call) -> i64 {
    let Some(ticked) = call.caught.run(|| call.meter.tick(FUEL as usize / 8)) else { return 1 };
    call.error = ticked.err();
    call.refills[usize::from(call.cursor != call.start)] += 1;
    i64::from(call.error.is_some() || call.refills[1] > call.refills[0])
}

/// # Safety
/// `call` points to a `Call` whose code is waiting for a function of the runtime.
unsafe fn must_pause(call: *mut ()) -> bool {
    // SAFETY: the caller has promised it.
    refuel(unsafe { &mut *call.cast() }) != 0
}

pub struct Lister(Code);

struct Listing {
    skip: Variable,
    cursor: Variable,
    pause: Block,
    is_marked: bool,
}

impl Listing {
    fn finish(&self, lower: &mut Lower, ending: Option<Ending>) {
        let cursor = lower.f.use_var(self.cursor);
        lower.set_field(offset_of!(Call, cursor), cursor);
        lower.finish(status(ending));
    }

    fn record(&self, lower: &mut Lower, head: i64, words: &[Operand], mark: Option<Value>) {
        let next = lower.f.create_block();
        let skip = lower.bump(self.skip, -1);
        lower.jump_when(IntCC::SignedGreaterThanOrEqual, skip, 0, next);
        let mut record = vec![lower.constant(head)];
        record.extend(words.iter().map(|&word| lower.value(word)).chain(mark));
        let cursor = lower.f.use_var(self.cursor);
        let (after, end) =
            (lower.plus(cursor, 8 * record.len() as i64), lower.field(offset_of!(Call, end)));
        let is_full = lower.f.ins().icmp(IntCC::UnsignedGreaterThan, after, end);
        lower.jump_if(is_full, self.pause);
        for (place, word) in record.into_iter().enumerate() {
            lower.f.ins().store(TRUSTED, word, cursor, 8 * place as i32);
        }
        lower.f.def_var(self.cursor, after);
        if lower.heap.is_some() {
            lower.set_field(offset_of!(Call, cursor), after);
        }
        lower.enter(next);
    }
}

impl Purpose for Listing {
    fn on_move(&mut self, lower: &mut Lower, parts: &[Vec<Operand>], is_split: bool) {
        let head = if is_split { parts.len() as i64 } else { PLAIN_MOVE };
        let mark = (self.is_marked && !is_split).then(|| lower.constant(0));
        self.record(lower, head, &parts.concat(), mark);
    }

    fn on_marked(&mut self, lower: &mut Lower, to: &[Operand], score: Operand, again: bool) {
        let doubled = lower.doubled(score);
        let mark = lower.plus(doubled, again.into());
        self.record(lower, PLAIN_MOVE, to, Some(mark));
    }

    fn on_payoff(&mut self, lower: &mut Lower, score: Operand) {
        let mark = lower.doubled(score);
        self.record(lower, PAYOFF, &vec![Operand::Const(0); lower.program.arity], Some(mark));
        self.finish(lower, Some(Ending::Done));
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        self.finish(lower, Some(how));
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        let cursor = lower.f.use_var(self.cursor);
        lower.set_field(offset_of!(Call, cursor), cursor);
        let must_pause = lower.call(refuel as *const (), &[lower.argument]);
        lower.jump_if(must_pause, self.pause);
        let fuel = lower.constant(FUEL);
        lower.f.def_var(lower.fuel, fuel);
        true
    }
}

impl Lister {
    pub fn new(program: &Verified) -> Result<Self> {
        let program = &sieved(program);
        let code = generate(program, &vec![WORD; program.arity], |lower| {
            let position = lower.field(offset_of!(Call, position));
            for axis in 0..program.arity {
                let coordinate = lower.f.ins().load(I64, TRUSTED, position, 8 * axis as i32);
                lower.set(axis, coordinate);
            }
            lower.heap = program.runtime.as_ref().map(|_| lower.field(offset_of!(Call, heap)));
            let fuel = lower.constant(FUEL);
            lower.f.def_var(lower.fuel, fuel);
            let (skip, cursor) =
                (lower.field(offset_of!(Call, skip)), lower.field(offset_of!(Call, cursor)));
            let listing = &mut Listing {
                skip: lower.new_variable(skip),
                cursor: lower.new_variable(cursor),
                pause: lower.f.create_block(),
                is_marked: program.is_marked(),
            };
            let guard = lower.f.create_block();
            lower.jump_when(IntCC::SignedLessThan, skip, 0, guard);
            for (code, next) in [(&program.body, guard), (&program.guard, listing.pause)] {
                if lower.statements(code, listing) {
                    listing.on_end(lower, Ending::Done);
                }
                lower.f.switch_to_block(next);
            }
            listing.finish(lower, None);
            lower.f.switch_to_block(lower.fail);
            listing.on_end(lower, Ending::Fail);
        })?;
        Ok(Self(code))
    }

    /// Writes the moves after the first `skip` into `batch`, each after its head. Gives the number
    /// of words written, and what follows them: `None` if there may be more moves.
    #[inline]
    pub fn list(
        &self,
        position: &[i64],
        skip: i64,
        batch: &mut [i64],
        meter: &mut Meter,
    ) -> Result<(usize, Option<Ending>)> {
        self.list_between(position, skip, batch.as_mut_ptr_range(), meter)
    }

    /// Lists the first moves into memory that need not be cleared, and gives the words written.
    #[inline]
    pub fn list_first<'b>(
        &self,
        position: &[i64],
        batch: &'b mut [MaybeUninit<i64>],
        meter: &mut Meter,
    ) -> Result<(&'b [i64], Option<Ending>)> {
        let Range { start, end } = batch.as_mut_ptr_range();
        let (written, ending) = self.list_between(position, 0, start.cast()..end.cast(), meter)?;
        // SAFETY: the code has written every word from the start of the batch up to its cursor.
        Ok((unsafe { std::slice::from_raw_parts(start.cast(), written) }, ending))
    }

    /// The pointers are the ends of a slice that the caller may write.
    #[inline(always)]
    fn list_between(
        &self,
        position: &[i64],
        skip: i64,
        room: Range<*mut i64>,
        meter: &mut Meter,
    ) -> Result<(usize, Option<Ending>)> {
        match &self.0.program.runtime {
            None => self.call(position, skip, room, None, meter),
            Some(runtime) => self.list_with(runtime, position, skip, room, meter),
        }
    }

    #[inline(never)]
    fn list_with(
        &self,
        runtime: &Arc<Runtime>,
        position: &[i64],
        skip: i64,
        room: Range<*mut i64>,
        meter: &mut Meter,
    ) -> Result<(usize, Option<Ending>)> {
        runtime.with_heap(meter.budget.bytes_left(), |heap| {
            let listed = self.call(position, skip, room, Some(heap), meter)?;
            heap.check_order(|heap| self.all_moves(position, skip.min(0), heap, meter))?;
            Ok(listed)
        })
    }

    /// Each as its parts, in order.
    fn all_moves(
        &self,
        position: &[i64],
        first: i64,
        heap: &mut Heap,
        meter: &mut Meter,
    ) -> Result<(Vec<Parts>, Option<Ending>)> {
        let (arity, mut moves, mut batch) = (self.0.program.arity, Vec::new(), vec![0; 256]);
        let plain = arity + usize::from(self.0.program.is_marked());
        loop {
            let (skip, room) = (first + moves.len() as i64, batch.as_mut_ptr_range());
            let (written, ending) = self.call(position, skip, room, Some(heap), meter)?;
            let mut records = &batch[..written];
            while let Some((&head, rest)) = records.split_first() {
                let width = if head < 0 { plain } else { arity };
                let (parts, later) =
                    rest.split_at(if head < 0 { plain } else { arity * head as usize });
                let mut parts = Vec::from_iter(parts.chunks(width).map(<[i64]>::to_vec));
                parts.sort_unstable();
                moves.push(parts);
                records = later;
            }
            if ending.is_some() || batch.len() > MOST_COMPARED {
                return Ok((moves, ending));
            }
            batch.resize(4 * batch.len(), 0);
            heap.begin();
        }
    }

    #[inline(always)]
    fn call(
        &self,
        position: &[i64],
        skip: i64,
        Range { start, end }: Range<*mut i64>,
        heap: Option<&mut Heap>,
        meter: &mut Meter,
    ) -> Result<(usize, Option<Ending>)> {
        assert!(position.len() >= self.0.program.arity);
        let position = position.as_ptr();
        let mut call = Call {
            position,
            skip,
            start,
            cursor: start,
            end,
            heap: std::ptr::null_mut(),
            meter,
            refills: [0; 2],
            error: None,
            caught: Caught::default(),
        };
        let pointer = &raw mut call;
        // SAFETY: the code reads `arity` coordinates, and writes only from `cursor` up to `end`.
        // If it calls the runtime it is given a heap, which polls only while the code waits.
        let (status, is_paused) = unsafe {
            match heap {
                None => (self.0.call(&mut *pointer), false),
                Some(heap) => heap.watched((must_pause, pointer.cast()), |heap| {
                    (*pointer).heap = heap;
                    self.0.call(&mut *pointer)
                }),
            }
        };
        call.caught.resume();
        let written = (call.cursor as usize - start as usize) / 8;
        call.error.map_or(Ok((written, ending_of(status).filter(|_| !is_paused))), Err)
    }
}
