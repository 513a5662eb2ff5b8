//! Questions about a compiled rule whose positions are integers.

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::heap::Listed;
use super::ir::ProgramArg;
use super::job::{Job, Solved};
use super::stop::to_error;
use super::table::{BufferArg, GridArg};
use crate::compile::{NativeGame, heap_rules};
use crate::store::{Buffer, Grid, Query};
use crate::value::Question;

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
        Ok(Self(NativeGame::new(program.verified()?)))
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
