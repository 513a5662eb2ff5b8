//! A compiled rule's families of moves, for tests to read.

use pyo3::prelude::*;

use super::job::Job;
use super::native::Native;
use crate::budget::Lease;
use crate::compile::{Analysis, Move, Replay};
use crate::structure::{Bounds, Closure, Family, Offset, Shape, Term, offsets};

#[pyclass(frozen, module = "winlose._core")]
pub struct Families(Replay, Analysis);

/// A closed box, its limits in words, and an order.
type Layout = (Bounds, Vec<String>, Option<Vec<(usize, bool)>>);

type Vector = (Vec<i64>, Bounds);

#[pymethods]
impl Families {
    #[new]
    fn new(native: &Native, bounds: Bounds) -> Self {
        let analysis = Analysis::new(native.0.program());
        Self(Replay::new(&analysis, &bounds), analysis)
    }

    fn layout(&self, asked: Bounds) -> Option<Layout> {
        let Shape { closure, order, .. } = Shape::new(&asked, |region| self.1.families(region));
        let Closure { bounds, limits } = closure?;
        Some((bounds, limits.iter().map(Term::to_string).collect(), order))
    }

    #[getter]
    fn described(&self) -> Vec<String> {
        self.0.families.moves.iter().map(Family::to_string).collect()
    }

    #[getter]
    fn opaque(&self) -> Vec<usize> {
        self.0.families.opaque.clone()
    }

    fn end(&self, at: Vec<i64>) -> Option<String> {
        self.0.end(&at).map(|how| format!("{how:?}"))
    }

    /// Of each family that has them: the vectors, and where each applies.
    fn offsets(&self, py: Python, bounds: Bounds, job: Job) -> PyResult<Vec<Option<Vec<Vector>>>> {
        let families = &self.0.families;
        job.detached(py, |meter| {
            let lease = &mut Lease::new(meter.budget);
            let plain = |offset: Offset| (offset.by.to_vec(), offset.within.to_vec());
            let listed = |family| {
                let found = offsets(families, family, &bounds, 1 << 16, lease, meter)?;
                Ok(found.map(|all| all.into_iter().map(plain).collect()))
            };
            families.moves.iter().map(listed).collect()
        })
    }

    fn moves(&self, py: Python, at: Vec<i64>, job: Job) -> PyResult<Vec<Move>> {
        job.detached(py, |meter| self.0.moves(&at, meter))
    }
}
