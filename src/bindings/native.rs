//! Compiled rules: reading the IR from Python, and putting questions to it.

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyTuple};

use super::heap::Listed;
use super::job::{Job, Solved};
use super::stop::to_error;
use super::table::{BufferArg, GridArg};
use crate::compile::ir::{Ending, Op, Operand, Program, Statement};
use crate::compile::{MAX_NESTING, NativeGame, Verified, heap_rules};
use crate::rules::Outcome;
use crate::store::{Buffer, Grid, Query};
use crate::value::Question;

fn malformed(what: &str) -> PyErr {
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

fn statements(code: Bound<PyAny>, depth: usize) -> PyResult<Vec<Statement>> {
    if depth > MAX_NESTING {
        return Err(malformed("it nests too deeply"));
    }
    code.try_iter()?.map(|item| statement(item?, depth)).collect()
}

fn statement(statement: Bound<PyAny>, depth: usize) -> PyResult<Statement> {
    let field = |name: &str| statement.getattr(name);
    let operand = |name| field(name)?.extract::<Operand>();
    let variable = |name| field(name)?.getattr("number")?.extract::<usize>();
    let body = || statements(field("body")?, depth + 1);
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
        "If" => Statement::If(operand("test")?, body()?),
        "Block" => Statement::Block(field("label")?.extract()?, body()?),
        "Exit" => Statement::Exit(field("label")?.extract()?),
        "Loop" => Statement::Loop(body()?),
        "For" => {
            let range = [operand("start")?, operand("stop")?, operand("step")?];
            Statement::For(variable("counter")?, range, body()?)
        }
        "Move" => Statement::Move(field("coordinates")?.extract()?),
        "Split" => Statement::Split(field("parts")?.extract()?),
        "End" => Statement::End(ending(field("how")?.extract()?)?),
        other => return Err(malformed(other)),
    })
}

#[derive(FromPyObject)]
struct ProgramArg<'py> {
    arity: usize,
    variables: usize,
    tables: Vec<Bound<'py, PyBytes>>,
    guard: Bound<'py, PyAny>,
    body: Bound<'py, PyAny>,
}

/// A compiled rule. Positions are flat lists of integers.
#[pyclass(frozen, module = "winlose._core")]
pub struct Native(pub(super) NativeGame);

impl Native {
    fn run(
        &self,
        query: (Question, bool),
        grid: &Grid,
        buffer: Buffer,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<()> {
        let py = solved.py();
        let query = Query { question: query.0, misere: query.1, memos: &solved.get().memos() };
        if grid.columns.len() != self.0.program().arity {
            return Err(PyValueError::new_err(
                "the positions have the wrong number of coordinates",
            ));
        }
        let (result, line) =
            job.planned(py, |route, meter| self.0.fill(query, grid, buffer, route, meter))?;
        let tuple = |at| PyTuple::new(py, at).expect("integers convert").into_any().unbind();
        result.map_err(|stop| to_error(stop, line.map(tuple)))
    }
}

#[pymethods]
impl Native {
    #[new]
    fn new(program: ProgramArg) -> PyResult<Self> {
        let ProgramArg { arity, variables, tables, guard, body } = program;
        let entries = |table: &Bound<PyBytes>| match table.as_bytes().as_chunks() {
            (words, []) => Ok(words.iter().copied().map(i64::from_ne_bytes).collect()),
            _ => Err(malformed("a table is not made of whole words")),
        };
        let tables = tables.iter().map(entries).collect::<PyResult<_>>()?;
        let (guard, body) = (statements(guard, 0)?, statements(body, 0)?);
        let program = Verified::new(Program { arity, variables, tables, guard, body });
        Ok(Self(NativeGame::new(program.map_err(malformed)?)))
    }

    fn ask(
        &self,
        question: Question,
        misere: bool,
        at: Vec<i64>,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<Option<i64>> {
        let grid = &Grid::single(&at);
        Buffer::one(question, |buffer| self.run((question, misere), grid, buffer, solved, job))
    }

    fn table(
        &self,
        question: Question,
        misere: bool,
        grid: GridArg,
        mut buffer: BufferArg,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<()> {
        self.run((question, misere), &grid.grid()?, buffer.buffer()?, solved, job)
    }

    fn losing<'py>(
        &self,
        py: Python<'py>,
        misere: bool,
        grid: GridArg,
        job: Job,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let grid = &grid.grid()?;
        let cells = job.planned(py, |route, meter| self.0.losing(misere, grid, route, meter))??;
        Ok(PyArray1::from_vec(py, cells))
    }

    #[getter]
    fn splits(&self) -> bool {
        self.0.program().most_parts().is_some()
    }

    /// The rules of the octal game that it is proved to be, and its least heap.
    fn heap_rules(&self, py: Python, job: Job) -> PyResult<Option<(Listed, usize)>> {
        let found = job.detached(py, |meter| heap_rules(self.0.program(), meter))?;
        Ok(found.map(|(r, floor)| {
            ((r.leave_none, r.leave_one, r.leave_two, r.unequal, r.too_small, r.first), floor)
        }))
    }
}
