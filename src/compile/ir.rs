//! Structured statements over variables of one word. `python/winlose/_compile/ir.py` makes them.
//!
//! Code is generated only from a [`super::Verified`] program, which has these invariants:
//!
//! 1. The arity is from 1 to [`MAX_ARITY`], and every move and every part of a split has that many
//!    coordinates. A score or an extra turn needs the room of one more. The guard makes no move.
//! 2. Every variable is below `variables`. The first `arity` are the coordinates, never assigned.
//! 3. Any other variable is assigned earlier in the text than it is read, the guard and the body
//!    being separate texts. On a path that skips the assignments it holds some value in its range.
//! 4. A loop's counter is assigned by that loop alone, and only for the turns that are made. The
//!    start, stop and step are read once, and a constant step is not zero.
//! 5. An exit lies inside the one block that has its label.
//! 6. A load names a table that exists. Its index is checked when it runs.
//! 7. Statements nest at most [`super::MAX_NESTING`] deep.
//! 8. A variable holds integers or objects, never both. Only a copy and a call take an object, a
//!    call's arguments have its builtin's types, and its result is assigned nowhere else.
//! 9. A program that makes a call has a runtime, or is one of a runtime's functions. A function
//!    takes one object, and makes no move but by a call.
//!
//! By 2 to 4 every variable always lies in the range that `ranges.rs` finds for it. Generated code
//! relies on that wherever it leaves out a check of overflow or of a table's edge. It trusts no
//! object: each address in the heap is masked.

use std::sync::Arc;

use super::runtime::{Builtin, Runtime};
pub use crate::structure::{Ending, Op};

pub const MAX_ARITY: usize = 8;
pub const MAX_ARGUMENTS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    /// Any value, as a word of the runtime.
    Object,
}

pub type Var = usize;
pub type Label = usize;

#[derive(Debug, Clone, Copy)]
pub enum Operand {
    Var(Var),
    Const(i64),
}

#[derive(Debug, Clone)]
pub enum Statement {
    Set(Var, Op, Operand, Operand),
    Call(Var, &'static Builtin, Vec<Operand>),
    If(Operand, Vec<Statement>),
    Block(Label, Vec<Statement>),
    /// Goes to the end of an enclosing block.
    Exit(Label),
    Loop(Vec<Statement>),
    /// Over `range(start, stop, step)`.
    For(Var, [Operand; 3], Vec<Statement>),
    Move(Vec<Operand>),
    /// A move with a score, and whether the same player moves again.
    Marked(Vec<Operand>, Operand, bool),
    Split(Vec<Vec<Operand>>),
    /// Ends a scoring game, before any move, with this much more for the mover.
    Payoff(Operand),
    End(Ending),
}

/// The first `arity` variables are the position's coordinates.
pub struct Program {
    pub arity: usize,
    pub variables: usize,
    pub tables: Vec<Vec<i64>>,
    /// Ends in [`Ending::Impossible`] where `valid` is false.
    pub guard: Vec<Statement>,
    pub body: Vec<Statement>,
    pub runtime: Option<Arc<Runtime>>,
}

impl Statement {
    /// What the statement itself reads.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Set(_, _, a, b) => vec![*a, *b],
            Self::If(operand, _) | Self::Payoff(operand) => vec![*operand],
            Self::Marked(to, score, _) => [to, &[*score][..]].concat(),
            Self::For(_, range, _) => range.to_vec(),
            Self::Call(_, _, operands) | Self::Move(operands) => operands.clone(),
            Self::Split(parts) => parts.concat(),
            Self::Block(..) | Self::Exit(_) | Self::Loop(_) | Self::End(_) => Vec::new(),
        }
    }

    pub fn body(&self) -> &[Statement] {
        match self {
            Self::If(_, body) | Self::Block(_, body) | Self::Loop(body) | Self::For(_, _, body) => {
                body
            }
            _ => &[],
        }
    }

    pub fn is_move(&self) -> bool {
        matches!(self, Self::Move(_) | Self::Marked(..) | Self::Split(_))
    }

    /// The variable that the statement itself assigns.
    pub fn assigns(&self) -> Option<Var> {
        match *self {
            Self::Set(var, ..) | Self::Call(var, ..) | Self::For(var, ..) => Some(var),
            _ => None,
        }
    }
}

/// Visits every statement, in the order of the text.
pub fn walk<'a>(code: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in code {
        visit(statement);
        walk(statement.body(), visit);
    }
}

impl Program {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        walk(&self.guard, visit);
        walk(&self.body, visit);
    }

    /// Whether it has a score or an extra turn anywhere.
    pub fn is_marked(&self) -> bool {
        let mut is_marked = false;
        self.walk(&mut |each| {
            is_marked |= matches!(each, Statement::Marked(..) | Statement::Payoff(_))
        });
        is_marked
    }

    /// The most parts that a move leaves, or `None` if no move splits the game.
    pub fn most_parts(&self) -> Option<usize> {
        let mut most = None;
        self.walk(&mut |statement| {
            if let Statement::Split(parts) = statement {
                most = most.max(Some(parts.len()));
            }
        });
        most
    }
}
