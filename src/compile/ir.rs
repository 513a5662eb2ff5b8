//! Structured statements over 64-bit integer variables. `python/winlose/_compile/ir.py` makes them.
//!
//! Code is generated only from a [`super::Verified`] program, which has these invariants:
//!
//! 1. The arity is from 1 to [`MAX_ARITY`], and every move and every part of a split has that many
//!    coordinates. The guard makes no move.
//! 2. Every variable is below `variables`. The first `arity` are the coordinates, never assigned.
//! 3. Any other variable is assigned earlier in the text than it is read, the guard and the body
//!    being separate texts. On a path that skips the assignments it holds some value in its range.
//! 4. A loop's counter is assigned by that loop alone, and only for the turns that are made. The
//!    start, stop and step are read once, and a constant step is not zero.
//! 5. An exit lies inside the one block that has its label.
//! 6. A load names a table that exists. Its index is checked when it runs.
//! 7. Statements nest at most [`super::MAX_NESTING`] deep.
//!
//! By 2 to 4 every variable always lies in the range that `ranges.rs` finds for it. Generated code
//! relies on that wherever it leaves out a check of overflow or of a table's edge.

use crate::rules::Outcome;

pub const MAX_ARITY: usize = 8;

pub type Var = usize;
pub type Label = usize;

#[derive(Debug, Clone, Copy)]
pub enum Operand {
    Var(Var),
    Const(i64),
}

/// Each has Python's meaning. One that Python would refuse, or whose result does not fit, fails.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    FloorDiv,
    Mod,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Eq,
    Ne,
    Min,
    Max,
    Isqrt,
    /// Of a number that is not negative, as is `BitCount`.
    BitLength,
    BitCount,
    /// The entry of this table.
    Load(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Done,
    Stated(Outcome),
    Beyond,
    Impossible,
    /// CPython must take over.
    Fail,
}

#[derive(Debug, Clone)]
pub enum Statement {
    Set(Var, Op, Operand, Operand),
    If(Operand, Vec<Statement>),
    Block(Label, Vec<Statement>),
    /// Goes to the end of an enclosing block.
    Exit(Label),
    Loop(Vec<Statement>),
    /// Over `range(start, stop, step)`.
    For(Var, [Operand; 3], Vec<Statement>),
    Move(Vec<Operand>),
    Split(Vec<Vec<Operand>>),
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
}

impl Op {
    /// The result, or `None` where the operation fails.
    pub fn apply(self, a: i64, b: i64, tables: &[Vec<i64>]) -> Option<i64> {
        use num_integer::Integer;
        let (wide_a, wide_b) = (i128::from(a), i128::from(b));
        Some(match self {
            Self::Copy => a,
            Self::Add => a.checked_add(b)?,
            Self::Sub => a.checked_sub(b)?,
            Self::Mul => a.checked_mul(b)?,
            Self::FloorDiv | Self::Mod if b == 0 => return None,
            Self::FloorDiv => Integer::div_floor(&wide_a, &wide_b).try_into().ok()?,
            Self::Mod => wide_a.mod_floor(&wide_b) as i64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::Shr if b < 0 => return None,
            Self::Shl => (wide_a << b.min(64)).try_into().ok()?,
            Self::Shr => a >> b.min(63),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Isqrt => a.checked_isqrt()?,
            Self::BitLength => (64 - a.leading_zeros()).into(),
            Self::BitCount => a.count_ones().into(),
            Self::Load(table) => *tables[table].get(usize::try_from(a).ok()?)?,
        })
    }
}

impl Statement {
    /// What the statement itself reads.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Self::Set(_, _, a, b) => vec![*a, *b],
            Self::If(test, _) => vec![*test],
            Self::For(_, range, _) => range.to_vec(),
            Self::Move(coordinates) => coordinates.clone(),
            Self::Split(parts) => parts.concat(),
            Self::Block(..) | Self::Exit(_) | Self::Loop(_) | Self::End(_) => Vec::new(),
        }
    }
}

impl Program {
    /// Visits every statement, in the order of the text.
    pub fn walk(&self, visit: &mut impl FnMut(&Statement)) {
        fn walk(code: &[Statement], visit: &mut impl FnMut(&Statement)) {
            use Statement::{Block, For, If, Loop};
            for statement in code {
                visit(statement);
                if let If(_, body) | Block(_, body) | Loop(body) | For(_, _, body) = statement {
                    walk(body, visit);
                }
            }
        }
        walk(&self.guard, visit);
        walk(&self.body, visit);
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
