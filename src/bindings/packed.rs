//! Questions about a compiled rule whose positions are objects.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::data::{PyData, to_python};
use super::ir::ObjectsArg;
use super::job::{Job, Solved};
use super::stop::to_error;
use super::table::{BufferArg, GridArg};
use crate::compile::PackedGame;
use crate::compile::runtime::Data;
use crate::compile::runtime::word::Kind;
use crate::store::{Buffer, Grid, Query};
use crate::value::Question;

#[derive(FromPyObject)]
struct PackedArg<'py> {
    objects: ObjectsArg<'py>,
    body: usize,
    guard: Option<usize>,
    key: Option<usize>,
}

#[pyclass(frozen, module = "winlose._core")]
pub struct Packed {
    game: PackedGame,
    classes: Py<PyAny>,
}

type Positions<'a> = (&'a Grid<'a>, &'a (dyn Fn(&[i64]) -> Data + Sync));

impl Packed {
    fn run(
        &self,
        (question, misere): (Question, bool),
        positions: Positions,
        buffer: Buffer,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<()> {
        let py = solved.py();
        let query = Query { question, misere, memos: &solved.get().memos() };
        let (result, line) =
            job.planned(py, |route, meter| self.game.fill(query, positions, buffer, route, meter))?;
        let shown = |at| to_python(&at, self.classes.bind(py)).map_or(py.None(), Bound::unbind);
        result.map_err(|stop| to_error(stop, line.map(shown)))
    }
}

#[pymethods]
impl Packed {
    #[new]
    fn new(program: PackedArg, sample: &PyData, classes: Py<PyAny>) -> PyResult<Self> {
        let (runtime, _) = program.objects.runtime(Some(&sample.0))?;
        Ok(Self {
            game: PackedGame::new(runtime, program.body, program.guard, program.key),
            classes,
        })
    }

    fn ask(
        &self,
        question: Question,
        misere: bool,
        at: &PyData,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<Option<i64>> {
        let positions: Positions = (&Grid::single(&[0]), &|_| at.0.clone());
        Buffer::one(question, |buffer| self.run((question, misere), positions, buffer, solved, job))
    }

    /// With no `axes`, `values` is a list of positions, and the grid's column holds their places.
    /// Otherwise it is one position, whose coordinates at the `axes` are the grid's columns.
    fn table(
        &self,
        question: Question,
        misere: bool,
        cells: (GridArg, Bound<PyData>, Option<Vec<usize>>),
        mut buffer: BufferArg,
        solved: &Bound<Solved>,
        job: Job,
    ) -> PyResult<()> {
        let (grid, values, axes) = (&cells.0.grid()?, &cells.1.get().0, &cells.2);
        if grid.columns.len() != axes.as_ref().map_or(1, Vec::len) {
            return Err(PyValueError::new_err(
                "the positions have the wrong number of coordinates",
            ));
        }
        let position = |at: &[i64]| match (values, axes) {
            (Data::Object(_, _, positions), None) => positions[at[0] as usize].clone(),
            (Data::Object(Kind::Tuple, _, coordinates), Some(axes)) => {
                let mut coordinates = coordinates.clone();
                axes.iter().zip(at).for_each(|(&axis, &x)| coordinates[axis] = Data::Int(x));
                Data::tuple(coordinates)
            }
            _ => Data::Int(at[0]),
        };
        self.run((question, misere), (grid, &position), buffer.buffer()?, solved, job)
    }
}
