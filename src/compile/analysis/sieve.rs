//! Making a loop that does nothing unless `n % d == 0` leap over the turns that find no divisor.
//!
//! The loop keeps its own tests and its order, so the program's moves are the same.

use std::collections::HashMap;

use super::conditions::{Condition, Conditions, NEVER};
use super::execute::{Destination, Executor, State};
use super::text::Text;
use super::values::Value;
use super::{Analysis, Trace};
use crate::compile::Verified;
use crate::compile::ir::Operand::{self, Const};
use crate::compile::ir::{Label, Op, Program, Statement, Var, walk};
use crate::structure::{Atom, Term};

/// A loop that never makes this many turns is left as it is.
const SHORT: i64 = 32;
const LARGEST_STEP: u64 = 1 << 20;

/// A statement that takes a remainder.
#[derive(Clone)]
pub struct Division {
    pub statement: usize,
    pub number: Value,
    pub divisor: Value,
    pub remainder: Value,
}

/// What one turn does, of a loop that takes remainders.
#[derive(Clone)]
pub struct Trials {
    divisions: Vec<Division>,
    /// Unknowns after this one are the turn's own.
    older_unknowns: usize,
    /// What each turn adds to the variables that step evenly.
    steps: Vec<(Var, i64)>,
    /// Where the turn is made, goes on to the next, and changes a variable that outlives it.
    is_made: Condition,
    goes_on: Condition,
    changes: Condition,
    exits: Vec<(Destination, Condition)>,
}

/// A turn as `Executor::run_loop` has run it.
pub struct Ran<'a> {
    pub is_made: Condition,
    pub next: &'a State,
    pub exits: &'a [(Destination, State)],
    pub steps: &'a [(Var, Value)],
    pub carried: &'a [(Var, Value)],
    pub older_unknowns: usize,
}

impl Executor<'_> {
    /// `None` unless the loop's own body takes a remainder, and nothing later can count its turns.
    pub fn trials(&mut self, statement: &Statement, ran: Ran) -> Option<Trials> {
        let span = self.text.span(statement);
        let divisions = self.divisions.remove(&span.start)?;
        let constant = |(var, step): &(Var, Value)| Some((*var, step.as_term()?.as_constant()?));
        let steps: Vec<_> = ran.steps.iter().map(constant).collect::<Option<_>>()?;
        let (all, mut changes) = (&mut self.trace.conditions, NEVER);
        for var in self.text.inside(&span).filter_map(Statement::assigns) {
            let outlives = self.text.is_read_outside(var, &span);
            let is_carried = ran.carried.iter().any(|carried| carried.0 == var);
            if steps.iter().any(|step| step.0 == var) {
                (!outlives).then_some(())?;
            } else if outlives || is_carried {
                let before = Term::from(Atom::Carried(span.start, var));
                for state in ran.exits.iter().map(|exit| &exit.1).chain([ran.next]) {
                    let pieces = state.values.get(&var).into_iter().flat_map(|value| &*value.0);
                    for (condition, _) in pieces.filter(|piece| piece.1 != before) {
                        let here = all.and(*condition, state.path);
                        changes = all.or(changes, here);
                    }
                }
            }
        }
        let exits = ran.exits.iter().map(|(to, state)| (*to, state.path)).collect();
        let Ran { is_made, older_unknowns, .. } = ran;
        let goes_on = ran.next.path;
        Some(Trials { divisions, older_unknowns, steps, is_made, goes_on, changes, exits })
    }
}

/// How a loop may leap.
struct Leap {
    /// The statement that divides, and the operation that counts the turns to leave out.
    division: usize,
    misses: Op,
    /// A turn that finds a divisor may change a variable, so only one that finds none may leap.
    only_on_a_miss: bool,
    steps: Vec<(Var, i64)>,
    /// Where a turn that finds no divisor may leave the loop for.
    exit: Option<Destination>,
}

impl Trace {
    fn leap(&mut self, number: usize, division: &Division, program: &Program) -> Option<Leap> {
        let trials = self.loops[&number].trials.clone()?;
        let (all, turn) = (&mut self.conditions, Atom::Turn(number));
        all.renew_patience();
        let is_own_carried = |atom: &Atom| matches!(atom, Atom::Carried(of, _) if *of == number);
        let is_fleeting = |atom: &Atom| match *atom {
            Atom::Turn(of) | Atom::Carried(of, _) => of > number,
            Atom::Unknown(unknown) => unknown > trials.older_unknowns,
            _ => false,
        };
        let varies = |atom: &Atom| *atom == turn || is_fleeting(atom);
        (!all.value_mentions(&division.number, &varies)).then_some(())?;
        let (misses, rising) = progression(all, &division.divisor, &turn, &varies, program)?;

        let is_positive = |all: &mut Conditions, term: &Term| all.at_least_zero(term - &1.into());
        let in_range = all.such_that(&division.divisor, is_positive);
        let has_remainder = all.such_that(&division.remainder, is_positive);
        let idle = all.and(in_range, has_remainder);
        let paths = (self.yields.iter().map(|made| (&made.loops, made.path)))
            .chain(self.ends.iter().map(|end| (&end.loops, end.path)));
        let inner = paths.filter(|(loops, _)| loops.contains(&number));
        let acts = inner.fold(trials.changes, |acts, (_, path)| all.or(acts, path));
        let can = |all: &mut Conditions, holds: &[Condition], fails: Condition| {
            let holds = holds.iter().fold(trials.is_made, |both, &next| all.and(both, next));
            let only = all.without(holds, fails);
            all.is_possible(only, &rising)
        };
        let is_late = all.at_least_zero(&Term::from(turn.clone()) - &SHORT.into());
        (can(all, &[trials.goes_on, is_late], NEVER) && !can(all, &[idle, acts], NEVER))
            .then_some(())?;

        // If a turn that is left out would leave the loop, every later turn must leave it likewise.
        let exit = trials.exits.iter().find(|exit| can(all, &[idle, exit.1], NEVER)).map(|e| e.0);
        if exit.is_some() {
            let paths = trials.exits.iter().filter(|other| Some(other.0) == exit);
            let leaves = paths.fold(NEVER, |leaves, exit| all.or(leaves, exit.1));
            let remainders = division.remainder.0.iter().flat_map(|piece| piece.1.atoms());
            let is_over = remainders.fold(leaves, |is, atom| all.substitute(is, atom, &1.into()));
            let [is_next_over, is_next_made] = [is_over, trials.is_made]
                .map(|is| all.substitute(is, &turn, &(&Term::from(turn.clone()) + &1.into())));
            let (is_followed, is_quiet) =
                (all.or(trials.goes_on, is_over), all.without(leaves, acts));
            (!all.mentions(is_over, &is_fleeting)
                && !can(all, &[idle], is_followed)
                && !can(all, &[is_over], is_quiet)
                && !can(all, &[is_over, in_range, is_next_made], is_next_over))
            .then_some(())?;
        }
        let only_on_a_miss = [&division.number, &division.divisor]
            .iter()
            .any(|value| all.value_mentions(value, &is_own_carried));
        let (division, steps) = (division.statement, trials.steps);
        (!all.is_spoilt).then_some(Leap { division, misses, only_on_a_miss, steps, exit })
    }
}

/// If the divisor steps evenly or runs through a table that rises: the operation that counts its
/// misses, and what else is known of it.
fn progression(
    all: &Conditions,
    divisor: &Value,
    turn: &Atom,
    varies: &impl Fn(&Atom) -> bool,
    program: &Program,
) -> Option<(Op, Vec<Term>)> {
    let step = |term: &Term| {
        let (slope, _) = term.linear_in(turn).filter(|(_, rest)| !rest.mentions(varies))?;
        slope.as_constant().filter(|slope| (1..=LARGEST_STEP).contains(&slope.unsigned_abs()))
    };
    let (first, pieces) = (&divisor.0.first()?.1, &divisor.0);
    if let Some(size) = step(first) {
        let is_alike =
            |(when, term): &(_, Term)| step(term) == Some(size) && !all.mentions(*when, varies);
        return pieces.iter().all(is_alike).then_some((Op::Misses(size), Vec::new()));
    }
    let entry = divisor.as_term()?;
    let atom = entry.atoms().next().filter(|&atom| Term::from(atom.clone()) == *entry)?;
    let Atom::Apply(Op::Load(table), index) = atom else { return None };
    (step(&index[0]) == Some(1) && program.tables[*table].is_sorted_by(|a, b| a < b))
        .then_some(())?;
    let later = |other: &Atom| (other == turn).then(|| &Term::from(turn.clone()) + &1.into());
    Some((Op::MissesIn(*table), vec![(entry - &entry.substitute(&later)).opposite()]))
}

/// A program with the same moves, whose loops over divisors leap.
pub fn sieved(program: &Verified) -> Verified {
    let (mut may_leap, mut labels) = (false, 0);
    program.walk(&mut |statement| match statement {
        Statement::Block(label, _) => labels = labels.max(label + 1),
        Statement::Loop(body) | Statement::For(_, _, body) => walk(body, &mut |inner| {
            may_leap |= matches!(inner, Statement::Set(_, Op::Mod, _, Operand::Var(_)));
        }),
        _ => {}
    });
    let Some(mut trace) = may_leap.then(|| Analysis::new(program).trace).flatten() else {
        return program.clone();
    };
    let divisions = |(&number, own): (&usize, &super::Loop)| {
        Some((number, own.trials.as_ref()?.divisions.clone()))
    };
    let mut loops = Vec::from_iter(trace.loops.iter().filter_map(divisions));
    loops.sort_by_key(|each| each.0);
    let leap = |(number, divisions): (usize, Vec<Division>)| {
        Some((number, divisions.iter().find_map(|each| trace.leap(number, each, program))?))
    };
    let (leaps, text) = (loops.into_iter().filter_map(leap).collect(), Text::new(program));
    let Program { arity, variables, tables, guard, body, .. } = &**program;
    let mut writer = Writer { text, leaps, counts: HashMap::new(), variables: *variables, labels };
    let [guard, body] = [guard, body].map(|code| writer.code(code, &[None]));
    let (variables, tables) = (writer.variables, tables.clone());
    // Only the limits on size can fail.
    Verified::new(Program { arity: *arity, variables, tables, guard, body, runtime: None })
        .unwrap_or_else(|_| program.clone())
}

struct Writer<'a> {
    text: Text<'a>,
    leaps: HashMap<usize, Leap>,
    /// For each statement that divides: the variable for the turns to leave out, and its loop.
    counts: HashMap<usize, (Var, usize)>,
    variables: usize,
    labels: Label,
}

impl Writer<'_> {
    /// Assigns a new variable.
    fn set(&mut self, code: &mut Vec<Statement>, op: Op, a: Operand, b: Operand) -> Var {
        code.push(Statement::Set(self.variables, op, a, b));
        self.variables += 1;
        self.variables - 1
    }

    /// To run off the end of the code is the same as to jump to any of `after`.
    fn code(&mut self, code: &[Statement], after: &[Destination]) -> Vec<Statement> {
        let mut written = Vec::new();
        for (i, statement) in code.iter().enumerate() {
            let after = super::residual::destinations_after(code, i, after);
            let number = self.text.span(statement).start;
            let rewritten = match statement {
                _ if self.leaping(statement, &after, &mut written).is_some() => continue,
                &Statement::Set(remainder, _, a, b) if self.counts.contains_key(&number) => {
                    let (count, own) = self.counts[&number];
                    let Leap { misses, only_on_a_miss, .. } = self.leaps[&own];
                    let divisor = Operand::Var(self.set(&mut written, Op::Copy, b, Const(0)));
                    let number = Operand::Var(self.set(&mut written, Op::Copy, a, Const(0)));
                    let leap = Statement::Set(count, misses, number, divisor);
                    written.push(statement.clone());
                    if only_on_a_miss {
                        Statement::If(Operand::Var(remainder), vec![leap])
                    } else {
                        leap
                    }
                }
                Statement::If(test, body) => Statement::If(*test, self.code(body, &after)),
                Statement::Block(label, body) => Statement::Block(
                    *label,
                    self.code(body, &[&after[..], &[Some(*label)]].concat()),
                ),
                Statement::Loop(body) => Statement::Loop(self.code(body, &[])),
                Statement::For(counter, range, body) => {
                    Statement::For(*counter, *range, self.code(body, &[]))
                }
                _ => statement.clone(),
            };
            written.push(rewritten);
        }
        written
    }

    /// Writes the statement if it is a loop that may leap.
    fn leaping(
        &mut self,
        statement: &Statement,
        after: &[Destination],
        code: &mut Vec<Statement>,
    ) -> Option<()> {
        let number = self.text.span(statement).start;
        let leap = self.leaps.get(&number)?;
        let (division, mut steps, mut turn) = (leap.division, leap.steps.clone(), Vec::new());
        let (end, mut last) = (self.labels, Vec::new());
        if let Statement::For(counter, [start, stop, step], _) = *statement {
            let Const(step) = step else { return None };
            leap.exit.is_none_or(|exit| after.contains(&exit)).then_some(())?;
            let [start, stop, now] =
                [start, stop, start].map(|x| self.set(code, Op::Copy, x, Const(0)));
            steps.push((now, step));
            last.push(Statement::Set(now, Op::Add, Operand::Var(now), Const(step)));
            let [start, stop, now] = [start, stop, now].map(Operand::Var);
            let (low, high, [within, from]) = if step > 0 {
                (stop, now, [Op::Min, Op::Max])
            } else {
                (now, stop, [Op::Max, Op::Min])
            };
            let is_over = self.set(&mut turn, Op::Le, low, high);
            turn.push(Statement::If(Operand::Var(is_over), vec![Statement::Exit(end)]));
            // This changes nothing, but keeps the counter's range known.
            let inside = self.set(&mut turn, within, now, stop);
            turn.push(Statement::Set(counter, from, Operand::Var(inside), start));
        }
        self.labels += 1;
        let count = self.set(&mut turn, Op::Copy, Const(0), Const(0));
        self.counts.insert(division, (count, number));
        turn.extend(self.code(statement.body(), &[]));
        turn.append(&mut last);
        for (var, step) in steps {
            let advance = self.set(&mut turn, Op::Mul, Operand::Var(count), Const(step));
            turn.push(Statement::Set(var, Op::Add, Operand::Var(var), Operand::Var(advance)));
        }
        code.push(Statement::Block(end, vec![Statement::Loop(turn)]));
        Some(())
    }
}
