//! The search for a formula.

use std::sync::Arc;
use std::time::{Duration, Instant};

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::job::Job;
use crate::laws::{self, Expr, Op, Round, Table};

/// An operation's name, its numbers and its arguments.
#[derive(FromPyObject, IntoPyObject)]
pub struct Tree(pub String, pub Vec<i64>, pub Vec<Tree>);

impl Tree {
    fn expr(&self) -> Option<Arc<Expr>> {
        let args = self.2.iter().map(Self::expr).collect::<Option<Vec<_>>>()?;
        Some(Expr::new(Op::of_seeds(&self.0)?, &Vec::from_iter(&args), &self.1))
    }
}

impl From<&Expr> for Tree {
    fn from(expr: &Expr) -> Self {
        let args = expr.args.iter().map(|arg| Self::from(&**arg)).collect();
        Self(format!("{:?}", expr.op).to_lowercase(), expr.numbers.clone(), args)
    }
}

/// The simplest law for a table, and the cells that are its exceptions. See [`Table`], whose counts
/// of `cells` it takes, and [`Round`].
#[pyfunction]
pub fn find_law(
    coordinates: PyReadonlyArray1<i64>,
    values: PyReadonlyArray1<i64>,
    is_truth: bool,
    cells: (usize, usize),
    rounds: Vec<(Vec<Tree>, usize, u32)>,
    seconds: f64,
    job: Job,
) -> PyResult<Option<(Tree, Vec<usize>)>> {
    let (py, coordinates, values) = (values.py(), coordinates.as_slice()?, values.as_slice()?);
    let round = |(seeds, size, enough): &(Vec<Tree>, usize, u32)| {
        let seeds = seeds.iter().map(Tree::expr).collect::<Option<_>>()?;
        Some(Round { seeds, size: *size, enough: *enough })
    };
    let rounds: Option<Vec<_>> = rounds.iter().map(round).collect();
    let rounds = rounds.ok_or_else(|| PyValueError::new_err("no seed has such an operation"))?;
    let (fitted, excusable) = cells;
    let table = Table {
        axes: coordinates.len() / values.len(),
        coordinates,
        values,
        is_truth,
        fitted,
        excusable,
    };
    let deadline = Instant::now() + Duration::from_secs_f64(seconds.clamp(0.0, 1e9));
    let law = job.detached(py, |meter| laws::find_law(&table, &rounds, deadline, meter))?;
    Ok(law.map(|law| (Tree::from(&*law.expr), law.exceptions)))
}
