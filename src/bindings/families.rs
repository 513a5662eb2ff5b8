//! A rule's families of moves, for proofs and for tests to read.

use pyo3::prelude::*;

use super::ir::ProgramArg;
use super::job::Job;
use super::laws::Tree;
use super::native::Native;
use crate::budget::Lease;
use crate::compile::{Analysis, Move, Replay};
use crate::structure::{
    Atom, Bounds, Closure, Counter, Family, Guard, Offset, Op, Shape, Term, offsets,
};

impl From<&Term> for Tree {
    /// Its numbers are the constant, and then the coefficients of its arguments.
    fn from(term: &Term) -> Self {
        let atom = |atom: &Atom| match atom {
            Atom::Coordinate(axis) => Self("coordinate".into(), vec![*axis as i64], vec![]),
            Atom::Turn(number) => Self("turn".into(), vec![*number as i64], vec![]),
            Atom::Apply(Op::Load(table), inner) => {
                Self("load".into(), vec![*table as i64], vec![Self::from(&inner[0])])
            }
            Atom::Apply(op, inner) => Self(
                format!("{op:?}").to_lowercase(),
                vec![],
                inner.iter().map(Self::from).collect(),
            ),
            _ => Self("unknown".into(), vec![], vec![]),
        };
        let product =
            |atoms: &[Atom]| Self("product".into(), vec![], atoms.iter().map(atom).collect());
        let (args, times): (_, Vec<_>) =
            term.monomials().iter().map(|(atoms, times)| (product(atoms), *times)).unzip();
        Self("sum".into(), [vec![term.constant], times].concat(), args)
    }
}

type Cases = Vec<Vec<Tree>>;
/// Its number, its own turn, and where it goes on, unless the guard says that too.
type Loop = (usize, Tree, Option<Cases>);
/// Its place, its loops, its guard and the positions that it leaves.
type Written = (usize, Vec<Loop>, Vec<Tree>, Vec<Vec<Tree>>);
/// The families, the ends with their guards, and the `while` loops.
type Reading = (Vec<Written>, Vec<(Vec<Tree>, String)>, Vec<(usize, Cases)>);

/// All that a program does on natural numbers of any size, if the analysis can follow it.
#[pyfunction]
pub fn read_rule(program: ProgramArg) -> PyResult<Option<Reading>> {
    let program = program.verified()?;
    let (analysis, bounds) = (Analysis::new(&program), vec![(0, i64::MAX); program.arity]);
    let (families, places) = (analysis.families(&bounds), analysis.places());
    let Some(repetitions) = analysis.repetitions(&bounds).filter(|_| families.is_whole()) else {
        return Ok(None);
    };
    let trees = |terms: &Guard| Vec::from_iter(terms.iter().map(Tree::from));
    let cases = |guards: &[Guard]| guards.iter().map(trees).collect();
    let written = |family: &Family| {
        let of_loop = |Counter { number, turn, goes_on, is_implied, .. }: &Counter| {
            (*number, Tree::from(turn), (!is_implied).then(|| cases(goes_on)))
        };
        let (loops, parts) = (family.counters.iter().map(of_loop), family.parts.iter().map(trees));
        (places[family.origin], loops.collect(), trees(&family.guard), parts.collect())
    };
    let ends = families.ends.iter();
    Ok(Some((
        families.moves.iter().map(written).collect(),
        ends.filter_map(|end| Some((trees(end.guard.as_ref()?), format!("{:?}", end.how))))
            .collect(),
        repetitions.iter().map(|(number, guards)| (*number, cases(guards))).collect(),
    )))
}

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
