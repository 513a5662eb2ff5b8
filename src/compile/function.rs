//! Native code for a function of one object, which does its work by calling the runtime.

use std::mem::offset_of;

use super::Verified;
use super::ir::{Ending, Operand};
use super::lister::{ending_of, status};
use super::lower::{Code, Lower, Purpose, generate};
use super::ranges::WORD;
use super::runtime::Heap;
use super::runtime::word::Word;
use crate::stop::Result;

/// Turns of loops between polls. One turn may copy a long row.
const FUEL: i64 = 1024;

#[repr(C)]
struct Call<'a> {
    heap: &'a mut Heap,
    argument: Word,
}

pub struct Function(Code);

struct Running;

impl Purpose for Running {
    fn on_move(&mut self, _: &mut Lower, _: &[Vec<Operand>], _: bool) {
        unreachable!("a verified function makes no move");
    }

    fn on_end(&mut self, lower: &mut Lower, how: Ending) {
        lower.finish(status(Some(how)));
    }

    fn on_out_of_fuel(&mut self, lower: &mut Lower) -> bool {
        lower.call_named("poll", &[]);
        let fuel = lower.constant(FUEL);
        lower.f.def_var(lower.fuel, fuel);
        true
    }
}

impl Function {
    pub fn new(program: &Verified) -> Result<Self> {
        let code = generate(program, &[WORD], |lower| {
            lower.heap = Some(lower.field(offset_of!(Call, heap)));
            let (argument, fuel) = (lower.field(offset_of!(Call, argument)), lower.constant(FUEL));
            lower.set(0, argument);
            lower.f.def_var(lower.fuel, fuel);
            if lower.statements(&program.body, &mut Running) {
                Running.on_end(lower, Ending::Done);
            }
            lower.f.switch_to_block(lower.fail);
            Running.on_end(lower, Ending::Fail);
        })?;
        Ok(Self(code))
    }

    #[inline(always)]
    pub fn call(&self, heap: &mut Heap, argument: Word) -> Ending {
        // SAFETY: the code reads these two fields, and masks every address in the heap.
        let status = unsafe { self.0.call(&mut Call { heap, argument }) };
        ending_of(status).expect("a function does not pause")
    }
}
