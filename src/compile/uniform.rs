//! Proving that a rule's moves are the same vectors everywhere in a box.
//!
//! The program is run once, on all the box's positions together. Loop counters are numbers, the
//! coordinates stay symbols, and a test on them splits the set of positions that gets past it. The
//! result is each move with the exact set of positions that have it. Anything that cannot be
//! followed exactly, or that might fail somewhere in the box, ends the attempt.

use std::collections::HashMap;
use std::rc::Rc;

use super::ir::{Ending, Label, Op, Operand, Program, Statement};
use super::region::{AXES, Cuboid, Region};
use crate::budget::{Lease, Meter};
use crate::rules::Outcome;
use crate::stop::{Result, Stop};
use crate::structure::Bounds;

const MAX_PIECES: usize = 64;
/// Roughly what a recorded region takes, with its place in a growing table.
const REGION_BYTES: usize = 400;
const MAX_TERM_DEPTH: u32 = 16;

#[derive(Clone)]
enum Value {
    Const(i64),
    /// The coordinate on this axis, plus a constant.
    Shifted(usize, i64),
    /// A result that never falls when a coordinate rises, and the depth of its term.
    Rising(Rc<(Op, Value, Value)>, u32),
    /// 1 in the region, 0 elsewhere.
    Truth(Rc<Region>),
    Unknown,
}

use Value::{Const, Rising, Shifted, Truth, Unknown};

impl Value {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Const(a), Const(b)) => a == b,
            (Shifted(a, i), Shifted(b, j)) => (a, i) == (b, j),
            (Rising(a, _), Rising(b, _)) => Rc::ptr_eq(a, b),
            (Truth(a), Truth(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The depth of a value that never falls.
    fn depth(&self) -> Option<u32> {
        match self {
            Const(_) | Shifted(..) => Some(0),
            Rising(_, depth) => Some(*depth),
            Truth(_) | Unknown => None,
        }
    }

    fn at(&self, position: &[i64; AXES]) -> Option<i64> {
        match self {
            Const(value) => Some(*value),
            Shifted(axis, offset) => position[*axis].checked_add(*offset),
            Rising(term, _) => term.0.apply(term.1.at(position)?, term.2.at(position)?, &[]),
            Truth(_) | Unknown => None,
        }
    }

    /// The part of the region where the value is at least `least`.
    fn at_least(&self, least: i128, region: &Region) -> Option<Region> {
        let least = least.clamp(-1 << 63, 1 << 63);
        let all_or_none = |all: bool| Some(if all { region.clone() } else { Region::default() });
        let term = match self {
            Const(value) => return all_or_none(i128::from(*value) >= least),
            Shifted(axis, offset) => {
                return Some(region.at_least(*axis, least - i128::from(*offset)));
            }
            Rising(term, _) => term,
            Truth(_) | Unknown => return None,
        };
        match **term {
            (Op::Add, ref inner, Const(k)) => inner.at_least(least - i128::from(k), region),
            (Op::Sub, ref inner, Const(k)) => inner.at_least(least + i128::from(k), region),
            (Op::Mul, ref inner, Const(k)) => {
                inner.at_least(-(-least).div_euclid(k.into()), region)
            }
            (Op::FloorDiv, ref inner, Const(k)) => inner.at_least(least * i128::from(k), region),
            (Op::Isqrt, ..) if least <= 0 => all_or_none(true),
            (Op::Isqrt, ref inner, _) => inner.at_least(least * least, region),
            (Op::Min, ref a, ref b) => b.at_least(least, &a.at_least(least, region)?),
            (Op::Max, ref a, ref b) => {
                let rest = region.without(&a.at_least(least, region)?);
                Some(region.without(&rest.without(&b.at_least(least, &rest)?)))
            }
            _ => None,
        }
    }
}

/// A move: by a vector, or on one axis to a fixed coordinate.
#[derive(PartialEq, Eq, Hash)]
enum Change {
    Lower([i64; AXES]),
    Jump(usize, i64),
}

struct Analysis<'a, 'm> {
    program: &'a Program,
    meter: &'a mut Meter<'m>,
    steps_left: usize,
    lease: Lease<'m>,
    /// The cuboids in `moves`.
    pieces: usize,
    stopped: Option<Stop>,
    vars: Vec<Value>,
    /// The positions that have got to the current statement.
    region: Region,
    /// Positions that have left for the end of an open block, or (`None`) of the program.
    left: Vec<(Option<Label>, Region)>,
    /// For each open block, the variables that all its exits so far agree on.
    joined: Vec<(Label, Option<Vec<Value>>)>,
    moves: HashMap<Change, Region>,
}

fn merge(joined: &mut Option<Vec<Value>>, vars: &[Value]) {
    let Some(joined) = joined else { return *joined = Some(vars.to_vec()) };
    for (kept, var) in joined.iter_mut().zip(vars) {
        if !kept.is_same(var) {
            *kept = Unknown;
        }
    }
}

impl Analysis<'_, '_> {
    fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Var(var) => self.vars[var].clone(),
            Operand::Const(value) => Const(value),
        }
    }

    /// Where `a + slack <= b`.
    fn at_most(&self, a: &Value, slack: i128, b: &Value) -> Option<Region> {
        match (a, b) {
            (Const(a), b) => b.at_least(i128::from(*a) + slack, &self.region),
            (a, Const(b)) => {
                Some(self.region.without(&a.at_least(i128::from(*b) - slack + 1, &self.region)?))
            }
            (Shifted(i, a), Shifted(j, b)) if i == j => self.at_most(&Const(*a), slack, &Const(*b)),
            _ => None,
        }
    }

    fn equal(&self, a: &Value, b: &Value) -> Option<Region> {
        match (a, b) {
            (Truth(truth), Const(0)) => Some(self.region.without(truth)),
            _ => Some(self.at_most(a, 0, b)?.and(&self.at_most(b, 0, a)?)),
        }
    }

    fn apply(&self, op: Op, a: Value, b: Value) -> Option<Value> {
        let truth = |region| Some(Truth(Rc::new(region)));
        let result = match (op, a, b) {
            (Op::Copy, a, _) => return Some(a),
            (_, Const(a), Const(b)) => return op.apply(a, b, &self.program.tables).map(Const),
            (Op::Lt, a, b) => return truth(self.at_most(&a, 1, &b)?),
            (Op::Le, a, b) => return truth(self.at_most(&a, 0, &b)?),
            (Op::Eq, a, b) => return truth(self.equal(&a, &b)?),
            (Op::Ne, a, b) => return truth(self.region.without(&self.equal(&a, &b)?)),
            (Op::And, Truth(a), Truth(b)) => return truth(a.and(&b)),
            (Op::Add | Op::Mul, Const(a), b) => return self.apply(op, b, Const(a)),
            (Op::Mul, a, Const(0)) => return a.depth().map(|_| Const(0)),
            (Op::Add, Shifted(axis, a), Const(b)) => Shifted(axis, a.checked_add(b)?),
            (Op::Sub, Shifted(axis, a), Const(b)) => Shifted(axis, a.checked_sub(b)?),
            (Op::Sub, Shifted(i, a), Shifted(j, b)) if i == j => Const(a.checked_sub(b)?),
            (Op::Add | Op::Sub | Op::Isqrt, a, b @ Const(_))
            | (Op::Mul | Op::FloorDiv, a, b @ Const(1..))
            | (Op::Min | Op::Max, a, b) => {
                let depth =
                    Some(a.depth()?.max(b.depth()?) + 1).filter(|&d| d <= MAX_TERM_DEPTH)?;
                Rising(Rc::new((op, a, b)), depth)
            }
            _ => return None,
        };
        // It never falls, so if it fails at neither corner it fails nowhere between.
        let hull = self.region.hull()?;
        result.at(&hull.map(|axis| axis.0))?;
        result.at(&hull.map(|axis| axis.1))?;
        Some(result)
    }

    fn leave(&mut self, label: Option<Label>) {
        if let Some((_, joined)) = self.joined.iter_mut().rfind(|(open, _)| Some(*open) == label) {
            merge(joined, &self.vars);
        }
        self.left.push((label, std::mem::take(&mut self.region)));
    }

    /// Goes on with those of `entered` that have not left for an outer block since `mark`.
    fn rejoin(
        &mut self,
        entered: Region,
        mark: usize,
        label: Option<Label>,
        joined: Option<Vec<Value>>,
    ) -> Option<()> {
        let mut inner = self.left.split_off(mark);
        inner.retain(|(to, _)| to.is_none() || *to != label);
        self.region = entered;
        for (_, gone) in &inner {
            self.region =
                Some(self.region.without(gone)).filter(|rest| rest.0.len() <= MAX_PIECES)?;
        }
        self.left.append(&mut inner);
        if let Some(joined) = joined {
            self.vars = joined;
        }
        Some(())
    }

    fn run(&mut self, code: &[Statement]) -> Option<()> {
        for statement in code {
            if self.region.is_empty() {
                break;
            }
            self.step()?;
            self.statement(statement)?;
        }
        Some(())
    }

    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        (self.region.0.len() <= MAX_PIECES).then_some(())?;
        let regions = self.moves.len() + self.left.len();
        self.lease.cover(regions * REGION_BYTES + 2 * self.pieces * size_of::<Cuboid>()).ok()?;
        self.meter.tick(4).map_err(|stop| self.stopped = Some(stop)).ok()
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        match statement {
            &Statement::Set(var, op, a, b) => {
                self.vars[var] = self.apply(op, self.value(a), self.value(b))?
            }
            Statement::If(test, body) => {
                let passing = self.equal(&self.value(*test), &Const(0))?;
                self.region = self.region.without(&passing);
                if !self.region.is_empty() {
                    let vars = self.vars.clone();
                    self.run(body)?;
                    self.region.is_empty().then_some(())?;
                    self.vars = vars;
                }
                self.region = passing;
            }
            Statement::Block(label, body) => {
                let (entered, mark) = (self.region.clone(), self.left.len());
                self.joined.push((*label, None));
                self.run(body)?;
                if !self.region.is_empty() {
                    self.leave(Some(*label));
                }
                let (_, joined) = self.joined.pop()?;
                self.rejoin(entered, mark, Some(*label), joined)?;
            }
            Statement::Exit(label) => self.leave(Some(*label)),
            Statement::Loop(body) => {
                while !self.region.is_empty() {
                    self.step()?;
                    self.run(body)?;
                }
            }
            Statement::For(counter, range, body) => {
                self.for_loop(*counter, range.map(|o| self.value(o)), body)?
            }
            Statement::Move(to) => {
                let change = self.change(to)?;
                self.pieces += self.region.0.len();
                self.moves.entry(change).or_default().0.extend(self.region.0.iter().copied());
            }
            // A stated loss is the same as having no move, and the moves are checked at the end.
            Statement::End(Ending::Done | Ending::Stated(Outcome::Loss)) => self.leave(None),
            Statement::End(_) | Statement::Split(_) => return None,
        }
        Some(())
    }

    fn for_loop(
        &mut self,
        counter: usize,
        [mut now, stop, step]: [Value; 3],
        body: &[Statement],
    ) -> Option<()> {
        let Const(step) = step else { return None };
        let (entered, mark, mut joined) = (self.region.clone(), self.left.len(), None);
        while !self.region.is_empty() {
            self.step()?;
            let inside = if step > 0 {
                self.at_most(&now, 1, &stop)?
            } else {
                self.at_most(&stop, 1, &now)?
            };
            if !self.region.without(&inside).is_empty() {
                merge(&mut joined, &self.vars);
            }
            (self.region, self.vars[counter]) = (inside, now.clone());
            self.run(body)?;
            if !self.region.is_empty() {
                now = self.apply(Op::Add, now, Const(step))?;
            }
        }
        self.rejoin(entered, mark, None, joined)
    }

    fn change(&self, to: &[Operand]) -> Option<Change> {
        let (mut vector, mut jump) = ([0; AXES], None);
        for (axis, &coordinate) in to.iter().enumerate() {
            match self.value(coordinate) {
                Shifted(own, offset @ ..=0) if own == axis => {
                    vector[axis] = offset.checked_neg()?
                }
                Const(target) if jump.is_none() => jump = Some(Change::Jump(axis, target)),
                _ => return None,
            }
        }
        if vector == [0; AXES] { jump } else { jump.is_none().then_some(Change::Lower(vector)) }
    }
}

/// The vectors `v` such that, all over the box, the moves from `p` are exactly those to each
/// `p − v` that is in the box. `None` if that was not proved within `steps` and the memory.
pub fn vectors(
    program: &Program,
    bounds: &Bounds,
    steps: usize,
    meter: &mut Meter,
) -> Result<Option<Vec<Vec<usize>>>> {
    if program.arity > AXES {
        return Ok(None);
    }
    let whole: Cuboid = std::array::from_fn(|axis| bounds.get(axis).copied().unwrap_or((0, 0)));
    let start = |var| if var < program.arity { Shifted(var, 0) } else { Unknown };
    let mut analysis = Analysis {
        program,
        lease: Lease::new(meter.budget),
        pieces: 0,
        meter,
        steps_left: steps,
        stopped: None,
        vars: (0..program.variables).map(start).collect(),
        region: Region::of(whole),
        left: Vec::new(),
        joined: Vec::new(),
        moves: HashMap::new(),
    };
    let finished = analysis.run(&program.guard).and_then(|()| analysis.run(&program.body));
    let found = finished.and_then(|()| as_vectors(&analysis.moves, whole, program.arity));
    analysis.stopped.map_or(Ok(found), Err)
}

/// The moves as vectors, if each is made from exactly the positions that leave room for it.
fn as_vectors(
    moves: &HashMap<Change, Region>,
    whole: Cuboid,
    arity: usize,
) -> Option<Vec<Vec<usize>>> {
    let (mut vectors, mut jumps) = (Vec::new(), [0u64; AXES]);
    for (change, region) in moves {
        let mut expected = Region::of(whole);
        match *change {
            Change::Lower(vector) => {
                for (axis, &size) in vector.iter().enumerate() {
                    expected =
                        expected.at_least(axis, i128::from(whole[axis].0) + i128::from(size));
                }
                vectors.push(vector[..arity].iter().map(|&size| size as usize).collect());
            }
            Change::Jump(axis, target) => {
                (target >= whole[axis].0).then_some(())?;
                expected = expected.at_least(axis, i128::from(target) + 1);
                jumps[axis] += 1;
            }
        }
        (region.without(&expected).is_empty() && expected.without(region).is_empty())
            .then_some(())?;
    }
    // Jumps to every lower coordinate are the same moves as steps of every size.
    for (axis, &count) in jumps.iter().enumerate().filter(|(_, count)| **count > 0) {
        (count == whole[axis].1.abs_diff(whole[axis].0)).then_some(())?;
        let along = |size| (0..arity).map(|i| if i == axis { size } else { 0 }).collect();
        vectors.extend((1..=count as usize).map(along));
    }
    vectors.sort_unstable();
    vectors.dedup();
    Some(vectors)
}
