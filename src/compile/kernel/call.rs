//! What a kernel is called with, and the functions that it calls back.

use crate::compile::ir::MAX_ARITY;
use crate::sweep::lines::{self, Best, Reader, Union, Unsolved, Values, Window};
use crate::value::Backup;

/// Turns of loops in one call: a few milliseconds' worth.
pub const FUEL: i64 = 1 << 22;

/// What a kernel returns, unless it is the number of a cell that it needs.
pub const FINISHED: i64 = -1;
pub const STUCK: i64 = -2;
pub const OUT_OF_FUEL: i64 = -3;
pub const OUT_OF_MARKS: i64 = -4;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    pub best: Vec<Best>,
    pub values: Vec<Values>,
    /// Those of the cell in hand, each with its line.
    pub windows: Vec<(usize, Window)>,
    /// It belongs to the cell with this stamp.
    pub union: (Union, u64),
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
    pub fuel: i64,
    /// A cell's stamp is this plus its number.
    pub stamp: u64,
    pub seen: *mut u64,
    /// Values from here up have no mark.
    pub marks: usize,
    pub best: *mut Best,
    pub windows: *mut (usize, Window),
    pub reader: Reader<'a>,
    pub scratch: &'a mut Scratch,
}

impl Call<'_> {
    /// A result as a word: the complement of a value, or the cell that is needed. After much work it
    /// makes this cell the last of the call.
    #[inline(always)]
    fn status(&mut self, result: Result<usize, Unsolved>) -> i64 {
        if self.reader.cells_read > FUEL as usize || self.reader.bytes > 1 << 20 {
            self.end = self.cell + 1;
        }
        result.map_or_else(|Unsolved(cell)| cell, |value| !(value as i64))
    }

    /// Empties the union if it is an earlier cell's, and gives this cell's stamp.
    #[inline(always)]
    fn renew_union(&mut self) -> u64 {
        let (stamp, (union, owner)) =
            (self.stamp.wrapping_add(self.cell as u64), &mut self.scratch.union);
        if std::mem::replace(owner, stamp) != stamp {
            union.clear();
        }
        stamp
    }
}

pub extern "C" fn cover(call: &mut Call, line: &mut Best, first: i64, last: i64, step: i64) -> i64 {
    let Backup::Negamax(scores) = call.reader.table.kind.backup else { unreachable!() };
    let result = line.cover(Window { first, last, step }, scores, &mut call.reader);
    call.status(result.map(|()| 0))
}

pub extern "C" fn unite(call: &mut Call, line: usize, first: i64, last: i64, step: i64) -> i64 {
    call.renew_union();
    let Scratch { union: (union, _), values, .. } = call.scratch;
    let result = union.add(&mut values[line], Window { first, last, step }, &mut call.reader);
    call.status(result.map(|()| 0))
}

pub extern "C" fn mex(call: &mut Call, count: usize) -> i64 {
    let stamp = call.renew_union();
    let Scratch { union: (union, _), values, windows, seen, .. } = call.scratch;
    let result = lines::mex(values, &windows[..count], union, (seen, stamp), &mut call.reader);
    call.status(result)
}
