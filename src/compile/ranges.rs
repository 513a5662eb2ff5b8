//! The range of every variable, which shows what checks the generated code can do without.

use super::Verified;
use super::ir::{Op, Operand, Statement};

/// The least and the greatest value, before any check that it fits a word.
pub type Range = (i128, i128);

pub const WORD: Range = (i64::MIN as i128, i64::MAX as i128);
const UNBOUNDED: Range = (i128::MIN, i128::MAX);

pub struct Ranges(Vec<Option<Range>>);

pub fn within(inner: Range, outer: Range) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn hull(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

/// Holds every result that the operation gives for operands in these ranges.
pub fn result(op: Op, a: Range, b: Range, tables: &[Vec<i64>]) -> Range {
    let corners = |f: fn(i128, i128) -> i128| {
        let values = [f(a.0, b.0), f(a.0, b.1), f(a.1, b.0), f(a.1, b.1)];
        values.into_iter().fold((i128::MAX, i128::MIN), |range, value| hull(range, (value, value)))
    };
    let natural = a.0 >= 0 && b.0 >= 0;
    match op {
        Op::Copy => a,
        Op::Add => corners(|a, b| a + b),
        Op::Sub => corners(|a, b| a - b),
        Op::Mul => corners(|a, b| a * b),
        Op::Min => corners(i128::min),
        Op::Max => corners(i128::max),
        Op::FloorDiv | Op::Shr if b.0 >= 0 => hull(a, (0, 0)),
        Op::FloorDiv => hull(hull(a, (-a.1, -a.0)), (0, 0)),
        Op::Mod => hull(b, (0, 0)),
        Op::And if natural => (0, a.1.min(b.1)),
        Op::Or | Op::Xor if natural => (0, a.1 + b.1),
        Op::Shl if b.0 >= 0 && b.1 < 64 => corners(|a, b| a << b),
        Op::Shl => UNBOUNDED,
        Op::And | Op::Or | Op::Xor | Op::Shr => WORD,
        Op::Lt | Op::Le | Op::Eq | Op::Ne | Op::IsPrime => (0, 1),
        Op::Isqrt => (0, a.1.max(0).isqrt()),
        Op::BitLength | Op::BitCount => (0, 64),
        Op::Misses(_) | Op::MissesIn(_) => (0, WORD.1),
        Op::Load(table) => tables[table]
            .iter()
            .map(|&entry| (entry.into(), entry.into()))
            .reduce(hull)
            .unwrap_or((0, 0)),
    }
}

impl Ranges {
    pub fn new(program: &Verified, coordinates: &[Range]) -> Self {
        // A variable assigned after it is first read is carried round a loop, and may be anything.
        let mut ranges = Self(vec![None; program.variables]);
        let mut is_read = vec![false; program.variables];
        program.walk(&mut |statement| {
            for operand in statement.operands() {
                if let Operand::Var(var) = operand {
                    is_read[var] = true;
                }
            }
            if let Some(var) = statement.assigns()
                && is_read[var]
            {
                ranges.0[var] = Some(WORD);
            }
        });
        for (var, &range) in coordinates.iter().enumerate() {
            ranges.0[var] = Some(range);
        }
        program.walk(&mut |statement| {
            let (var, range) = match *statement {
                Statement::Set(var, op, a, b) => {
                    (var, result(op, ranges.of(a), ranges.of(b), &program.tables))
                }
                Statement::For(var, [start, stop, _], _) => {
                    (var, hull(ranges.of(start), ranges.of(stop)))
                }
                Statement::Call(var, ..) => (var, WORD),
                _ => return,
            };
            let range = (range.0.clamp(WORD.0, WORD.1), range.1.clamp(WORD.0, WORD.1));
            ranges.0[var] = Some(ranges.0[var].map_or(range, |known| hull(known, range)));
        });
        ranges
    }

    pub fn of(&self, operand: Operand) -> Range {
        match operand {
            Operand::Var(var) => self.0[var].unwrap_or(WORD),
            Operand::Const(value) => (value.into(), value.into()),
        }
    }
}
