//! Reading a rule once into families of moves.
//!
//! The program is run on symbols. A value is a few pieces, each a term under a condition, and paths
//! that meet again are merged, so the spelling of branches leaves no trace. A loop's body is run for
//! one turn, whose number is a symbol. What cannot be followed makes only its own yields opaque.

mod cases;
mod conditions;
mod execute;
mod loops;
mod replay;
mod residual;
mod sieve;
mod text;
mod values;

use std::collections::HashMap;

use super::Verified;
use super::ir::{Ending, Operand, Var};
use crate::structure::Recurrence;
use conditions::{Condition, Conditions};
pub use replay::{Move, Replay};
pub use sieve::sieved;
use values::Value;

pub struct Analysis {
    program: Verified,
    /// `None` if the rule is too large to follow, or makes objects.
    trace: Option<Trace>,
}

/// What running the program on symbols has shown. Statements go by their numbers in `text::Text`.
#[derive(Clone, Default)]
struct Trace {
    conditions: Conditions,
    yields: Vec<Yield>,
    ends: Vec<Stop>,
    loops: HashMap<usize, Loop>,
    /// For each `Atom::Computed`: before which statement it is set, its variable, and to what.
    captures: Vec<(usize, Var, Operand)>,
}

#[derive(Clone)]
struct Yield {
    statement: usize,
    /// Those round it, from the outermost.
    loops: Vec<usize>,
    path: Condition,
    parts: Vec<Vec<Value>>,
    is_split: bool,
}

#[derive(Clone)]
struct Stop {
    loops: Vec<usize>,
    path: Condition,
    how: Ending,
    is_in_guard: bool,
}

#[derive(Clone)]
struct Loop {
    carried: Vec<Recurrence>,
    goes_on: Condition,
    is_implied: bool,
    /// Where another turn follows, unless the loop is over a range and so is sure to end.
    repeats: Option<Condition>,
    trials: Option<sieve::Trials>,
}

impl Analysis {
    pub fn new(program: &Verified) -> Self {
        Self { program: program.clone(), trace: execute::trace(program) }
    }
}
