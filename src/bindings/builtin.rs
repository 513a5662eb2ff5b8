//! The built-in games.

use num_bigint::BigInt;
use pyo3::prelude::*;

use super::job::{Job, Solved};
use super::table::{BufferArg, GridArg};
use crate::budget::Meter;
use crate::games::solvable::{Proved, Searchable};
use crate::games::{Coordinates, Moves, chocolate, chomp, euclid, peas};
use crate::store::Query;
use crate::value::Question;

/// A built-in game. Positions are flat lists of integers, and possible ones except in `fault`.
#[pyclass(frozen, module = "winlose._core")]
pub struct Builtin {
    rules: &'static dyn Searchable,
    theorem: Option<&'static dyn Proved>,
}

impl Builtin {
    fn proved(&self) -> &dyn Proved {
        self.theorem.expect("only a game with a theorem is asked for it")
    }
}

#[pymethods]
impl Builtin {
    #[staticmethod]
    fn euclid() -> Self {
        Self { rules: &euclid::Euclid, theorem: Some(&euclid::Euclid) }
    }

    #[staticmethod]
    fn peas() -> Self {
        Self { rules: &peas::Peas, theorem: Some(&peas::Peas) }
    }

    #[staticmethod]
    fn chocolate() -> Self {
        Self { rules: &chocolate::Chocolate, theorem: Some(&chocolate::Chocolate) }
    }

    #[staticmethod]
    fn chomp() -> Self {
        Self { rules: &chomp::Chomp, theorem: None }
    }

    fn fault(&self, at: Coordinates) -> Option<&'static str> {
        self.rules.fault(&at)
    }

    fn moves(&self, at: Coordinates) -> BuiltinMoves {
        BuiltinMoves(self.rules.moves(at))
    }

    fn search(
        &self,
        question: Question,
        misere: bool,
        at: Coordinates,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<Option<i64>> {
        let query = Query { question, misere, memos: &solved.get().memos() };
        Ok(job.planned(solved.py(), |route, meter| self.rules.ask(query, &at, route, meter))??)
    }

    fn search_table(
        &self,
        question: Question,
        misere: bool,
        grid: GridArg,
        mut buffer: BufferArg,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<()> {
        let query = Query { question, misere, memos: &solved.get().memos() };
        let (grid, buffer) = (grid.grid()?, buffer.buffer()?);
        let fill =
            |route: &mut _, meter: &mut Meter| self.rules.fill(query, &grid, buffer, route, meter);
        Ok(job.planned(solved.py(), fill)??)
    }

    fn theorem(&self, py: Python, question: Question, at: Coordinates, job: Job) -> PyResult<i64> {
        job.detached(py, |meter| self.proved().answer(question, &at, meter))
    }

    fn theorem_table(
        &self,
        py: Python,
        question: Question,
        grid: GridArg,
        mut buffer: BufferArg,
        job: Job,
    ) -> PyResult<()> {
        let (grid, buffer) = (grid.grid()?, buffer.buffer()?);
        job.detached(py, |meter| self.proved().table(question, &grid, buffer, meter))
    }

    fn winning_moves(
        &self,
        py: Python,
        at: Coordinates,
        most: usize,
        job: Job,
    ) -> PyResult<BuiltinMoves> {
        let moves = job.detached(py, |meter| self.proved().winning_moves(&at, most, meter))?;
        Ok(BuiltinMoves(Box::new(moves.into_iter())))
    }

    fn winning_move(&self, py: Python, at: Coordinates, job: Job) -> PyResult<Coordinates> {
        job.detached(py, |meter| self.proved().winning_move(&at, meter))
    }

    fn line_size(&self, at: Coordinates) -> BigInt {
        self.proved().line_size(&at)
    }
}

/// A lazy list of positions.
#[pyclass(module = "winlose._core")]
pub struct BuiltinMoves(Moves);

#[pymethods]
impl BuiltinMoves {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self) -> Option<Coordinates> {
        self.0.next()
    }
}
