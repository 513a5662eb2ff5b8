//! The search for a formula.

use std::time::{Duration, Instant};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::job::Job;
use crate::laws::{self, Expr, Table};

/// An operation's name, its numbers and its arguments.
#[derive(IntoPyObject)]
pub struct Tree(String, Vec<i64>, Vec<Tree>);

impl From<&Expr> for Tree {
    fn from(expr: &Expr) -> Self {
        let args = expr.args.iter().map(|arg| Self::from(&**arg)).collect();
        Self(format!("{:?}", expr.op).to_lowercase(), expr.numbers.clone(), args)
    }
}

/// The simplest law for a table, and the cells that are its exceptions. See [`Table`].
#[pyfunction]
pub fn find_law(
    coordinates: PyReadonlyArray1<i64>,
    values: PyReadonlyArray1<i64>,
    is_truth: bool,
    fitted: usize,
    excusable: usize,
    seconds: f64,
    job: Job,
) -> PyResult<Option<(Tree, Vec<usize>)>> {
    let (py, coordinates, values) = (values.py(), coordinates.as_slice()?, values.as_slice()?);
    let table = Table {
        axes: coordinates.len() / values.len(),
        coordinates,
        values,
        is_truth,
        fitted,
        excusable,
    };
    let deadline = Instant::now() + Duration::from_secs_f64(seconds.clamp(0.0, 1e9));
    let law = job.detached(py, |meter| laws::find_law(&table, deadline, meter))?;
    Ok(law.map(|law| (Tree::from(&*law.expr), law.exceptions)))
}
