//! Reading the IR from Python.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

use super::data::PyData;
use crate::compile::ir::{Ending, Op, Operand, Program, Statement, Type};
use crate::compile::runtime::word::Word;
use crate::compile::runtime::{BUILTINS, Data, Runtime};
use crate::compile::{MAX_NESTING, Verified};
use crate::rules::Outcome;
use crate::stop::Stop;

/// The name of each builtin, the types of its arguments, and whether it gives an object.
#[pyfunction]
pub fn builtins() -> Vec<(&'static str, &'static str, bool)> {
    BUILTINS.iter().map(|b| (b.name, b.parameters, b.result == Type::Object)).collect()
}

pub fn malformed(what: &str) -> PyErr {
    PyValueError::new_err(format!("the IR is malformed: {what}"))
}

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(operand: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match operand.is_instance_of::<PyInt>() {
            true => operand.extract().map(Self::Const),
            false => operand.getattr("number")?.extract().map(Self::Var),
        }
    }
}

fn operation(name: &str, right: Operand) -> PyResult<Op> {
    Ok(match (name, right) {
        ("copy", _) => Op::Copy,
        ("add", _) => Op::Add,
        ("sub", _) => Op::Sub,
        ("mul", _) => Op::Mul,
        ("floordiv", _) => Op::FloorDiv,
        ("mod", _) => Op::Mod,
        ("and", _) => Op::And,
        ("or", _) => Op::Or,
        ("xor", _) => Op::Xor,
        ("shl", _) => Op::Shl,
        ("shr", _) => Op::Shr,
        ("lt", _) => Op::Lt,
        ("le", _) => Op::Le,
        ("eq", _) => Op::Eq,
        ("ne", _) => Op::Ne,
        ("min", _) => Op::Min,
        ("max", _) => Op::Max,
        ("isqrt", _) => Op::Isqrt,
        ("bit_length", _) => Op::BitLength,
        ("bit_count", _) => Op::BitCount,
        ("is_prime", _) => Op::IsPrime,
        ("load", Operand::Const(table)) => Op::Load(table as usize),
        _ => return Err(malformed(name)),
    })
}

fn ending(name: &str) -> PyResult<Ending> {
    Ok(match name {
        "done" => Ending::Done,
        "WIN" => Ending::Stated(Outcome::Win),
        "DRAW" => Ending::Stated(Outcome::Draw),
        "LOSS" => Ending::Stated(Outcome::Loss),
        "beyond" => Ending::Beyond,
        "impossible" => Ending::Impossible,
        "fail" => Ending::Fail,
        _ => return Err(malformed(name)),
    })
}

fn statements(code: Bound<PyAny>, constants: &[Word], depth: usize) -> PyResult<Vec<Statement>> {
    if depth > MAX_NESTING {
        return Err(malformed("it nests too deeply"));
    }
    code.try_iter()?.map(|item| statement(item?, constants, depth)).collect()
}

fn statement(statement: Bound<PyAny>, constants: &[Word], depth: usize) -> PyResult<Statement> {
    let field = |name: &str| statement.getattr(name);
    let operand = |name| field(name)?.extract::<Operand>();
    let variable = |name| field(name)?.getattr("number")?.extract::<usize>();
    let body = || statements(field("body")?, constants, depth + 1);
    Ok(match statement.get_type().name()?.to_str()? {
        "Set" => {
            let (left, right) = (operand("left")?, operand("right")?);
            Statement::Set(
                variable("target")?,
                operation(field("op")?.extract()?, right)?,
                left,
                right,
            )
        }
        "Call" => {
            let (name, mut arguments): (String, Vec<_>) =
                (field("builtin")?.extract()?, field("arguments")?.extract()?);
            let builtin = BUILTINS.iter().find(|builtin| builtin.name == name);
            if let ("constant", [Operand::Const(number)]) = (&*name, &mut arguments[..]) {
                *number =
                    *constants.get(*number as usize).ok_or_else(|| malformed("a constant"))?;
            }
            Statement::Call(
                variable("target")?,
                builtin.ok_or_else(|| malformed(&name))?,
                arguments,
            )
        }
        "If" => Statement::If(operand("test")?, body()?),
        "Block" => Statement::Block(field("label")?.extract()?, body()?),
        "Exit" => Statement::Exit(field("label")?.extract()?),
        "Loop" => Statement::Loop(body()?),
        "For" => {
            let range = [operand("start")?, operand("stop")?, operand("step")?];
            Statement::For(variable("counter")?, range, body()?)
        }
        "Move" => Statement::Move(field("coordinates")?.extract()?),
        "Marked" => Statement::Marked(
            field("coordinates")?.extract()?,
            operand("score")?,
            field("again")?.extract()?,
        ),
        "Payoff" => Statement::Payoff(operand("score")?),
        "Split" => Statement::Split(field("parts")?.extract()?),
        "End" => Statement::End(ending(field("how")?.extract()?)?),
        other => return Err(malformed(other)),
    })
}

#[derive(FromPyObject)]
pub struct ProgramArg<'py> {
    arity: usize,
    variables: usize,
    tables: Vec<Bound<'py, PyBytes>>,
    guard: Bound<'py, PyAny>,
    body: Bound<'py, PyAny>,
    objects: Bound<'py, PyAny>,
}

impl ProgramArg<'_> {
    fn read(&self, runtime: Option<Arc<Runtime>>, constants: &[Word]) -> PyResult<Program> {
        let entries = |table: &Bound<PyBytes>| match table.as_bytes().as_chunks() {
            (words, []) => Ok(words.iter().copied().map(i64::from_ne_bytes).collect()),
            _ => Err(malformed("a table is not made of whole words")),
        };
        Ok(Program {
            arity: self.arity,
            variables: self.variables,
            tables: self.tables.iter().map(entries).collect::<PyResult<_>>()?,
            guard: statements(self.guard.clone(), constants, 0)?,
            body: statements(self.body.clone(), constants, 0)?,
            runtime,
        })
    }

    pub fn verified(&self) -> PyResult<Verified> {
        let objects: Option<ObjectsArg> = self.objects.extract()?;
        let (runtime, constants) =
            objects.map(|objects| objects.runtime(None)).transpose()?.unzip();
        Verified::new(self.read(runtime, &constants.unwrap_or_default())?).map_err(malformed)
    }
}

#[derive(FromPyObject)]
pub struct ObjectsArg<'py> {
    constants: Vec<Bound<'py, PyData>>,
    functions: Vec<ProgramArg<'py>>,
}

impl ObjectsArg<'_> {
    /// Also gives the words of the constants.
    pub fn runtime(&self, sample: Option<&Data>) -> PyResult<(Arc<Runtime>, Vec<Word>)> {
        let constants = Vec::from_iter(self.constants.iter().map(|constant| &constant.get().0));
        let (runtime, words) = Runtime::new(sample, &constants).ok_or(Stop::Overflow)?;
        let verified = |function: &ProgramArg| {
            Verified::function(function.read(None, &words)?).map_err(malformed)
        };
        runtime.define(&self.functions.iter().map(verified).collect::<PyResult<Vec<_>>>()?)?;
        Ok((runtime, words))
    }
}
