//! What a kernel is called with, and the functions that it calls back.

use crate::compile::caught::Caught;
use crate::compile::ir::MAX_ARITY;
use crate::compile::runtime::Heap;
use crate::sweep::lines::{self, Best, Reader, Union, Unsolved, Values, Window};
use crate::value::Backup;

/// Turns of loops in one call: a few milliseconds' worth.
pub const FUEL: i64 = 1 << 22;

/// What a kernel returns, unless it is the number of a cell that it needs.
pub const FINISHED: i64 = -1;
pub const STUCK: i64 = -2;
pub const OUT_OF_FUEL: i64 = -3;
pub const OUT_OF_MARKS: i64 = -4;
pub const OUTGROWN: i64 = -5;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    pub best: Vec<Best>,
    pub values: Vec<Values>,
    /// Those of the cell in hand, each with its line.
    pub windows: Vec<(usize, Window)>,
    pub union: Union,
    /// For finding a mex: `seen[value]` is the stamp of the last cell to see it.
    pub seen: Vec<u64>,
    pub stamp: u64,
    /// What the summaries have allocated.
    pub bytes: usize,
}

#[repr(C)]
pub struct Call<'a> {
    pub position: [i64; MAX_ARITY],
    pub cell: usize,
    pub end: usize,
    pub step: usize,
    pub fuel: i64,
    /// A cell's stamp is this plus its number.
    pub stamp: u64,
    pub seen: *mut u64,
    /// Values from here up have no mark.
    pub marks: usize,
    pub best: *mut Best,
    pub windows: *mut (usize, Window),
    /// Null unless the program has a runtime.
    pub heap: *mut Heap,
    pub backup: Backup,
    pub reader: Reader<'a>,
    pub scratch: &'a mut Scratch,
    pub caught: Caught,
}

impl Call<'_> {
    /// Does work for generated code, and gives the complement of its value or else the cell that is
    /// needed. After much work it makes the cell in hand the last of the call.
    #[inline(always)]
    fn serve(
        &mut self,
        work: impl FnOnce(&mut Scratch, &mut Reader, u64) -> Result<usize, Unsolved>,
    ) -> i64 {
        let stamp = self.stamp.wrapping_add(self.cell as u64);
        let result = self.caught.run(|| work(self.scratch, &mut self.reader, stamp));
        if self.reader.cells_read > FUEL as usize || self.reader.bytes > 1 << 20 {
            self.end = self.cell + self.step;
        }
        match result {
            Some(Ok(value)) => !(value as i64),
            Some(Err(Unsolved(cell))) => cell,
            None => self.cell as i64,
        }
    }
}

pub extern "C" fn cover(call: &mut Call, line: &mut Best, first: i64, last: i64, step: i64) -> i64 {
    let backup = call.backup;
    call.serve(|_, reader, _| {
        let Backup::Negamax(scores) = backup else { unreachable!("a mex has no best move") };
        line.cover(Window { first, last, step }, scores, reader).map(|()| 0)
    })
}

pub extern "C" fn unite(call: &mut Call, line: usize, first: i64, last: i64, step: i64) -> i64 {
    call.serve(|Scratch { union, values, .. }, reader, stamp| {
        union.of(stamp).add(&mut values[line], Window { first, last, step }, reader).map(|()| 0)
    })
}

pub extern "C" fn mex(call: &mut Call, count: usize) -> i64 {
    call.serve(|Scratch { union, values, windows, seen, .. }, reader, stamp| {
        lines::mex(values, &windows[..count], union.of(stamp), (seen, stamp), reader)
    })
}
