//! Running a loop's body once, for a turn whose number is a symbol.

use std::collections::BTreeSet;
use std::mem::replace;

use super::Loop;
use super::conditions::{ALWAYS, Condition, NEVER};
use super::execute::{Destination, Executor, State};
use super::sieve::Ran;
use super::values::{Value, is_unknown};
use crate::compile::ir::{Ending, Op, Statement, Var};
use crate::structure::{Atom, Recurrence, Term};

/// What one turn does.
struct Turn {
    /// The state in which it passes to the next.
    next: Option<State>,
    /// Where it does that, or ends the rule in a way that overrides every move.
    goes_on: Condition,
    /// The states in which it leaves the loop, in the order of their destinations.
    exits: Vec<(Destination, State)>,
}

impl Executor<'_> {
    pub fn run_loop(&mut self, statement: &Statement, mut entry: State) -> Option<State> {
        let span = self.text.span(statement);
        let (number, turn) = (span.start, Value::from(Atom::Turn(span.start)));
        let assigned: BTreeSet<Var> =
            self.text.inside(&span).filter_map(Statement::assigns).collect();
        let mut carried: Vec<(Var, Value)> = assigned
            .iter()
            .filter_map(|var| Some((*var, entry.values.get(var)?.clone())))
            .collect();
        let mut start = entry.clone();
        start
            .values
            .extend(carried.iter().map(|(var, _)| (*var, Atom::Carried(number, *var).into())));
        if let Statement::For(counter, range, _) = statement {
            let [first, stop, step] = range.map(|operand| self.read(operand, &entry));
            let value = self.stepped(&first, &step, &turn, entry.path);
            let inside = self.is_in_range(&value, &stop, &step, entry.path);
            start.path = self.conditions().and(entry.path, inside);
            start.values.insert(*counter, value);
        }

        // A trial turn shows which variables step evenly.
        let (yields, ends) = (self.trace.yields.len(), self.trace.ends.len());
        let (mut steps, older_unknowns) = (Vec::new(), self.unknowns);
        if !carried.is_empty()
            && let Some(next) = self.run_turn(statement, start.clone()).next
        {
            carried.retain(|(var, first)| {
                let Some(step) = self.even_step(number, *var, &next) else { return true };
                start.values.insert(*var, self.stepped(first, &step, &turn, entry.path));
                steps.push((*var, step));
                false
            });
        }
        self.trace.yields.truncate(yields);
        self.trace.ends.truncate(ends);

        let first_path = start.path;
        let Turn { next, goes_on, exits } = self.run_turn(statement, start);
        let trials = next.as_ref().and_then(|next| {
            let (is_made, exits, steps, carried) =
                (first_path, &exits[..], &steps[..], &carried[..]);
            self.trials(statement, Ran { is_made, next, exits, steps, carried, older_unknowns })
        });
        let can_finish = matches!(statement, Statement::For(..));
        let repeats = next.as_ref().map(|next| next.path).filter(|_| !can_finish);
        let carried = next.map_or(Vec::new(), |next| recurrences(number, &carried, &next));
        let may_stop = |atom: &Atom| match *atom {
            Atom::Turn(of) | Atom::Carried(of, _) => of >= number,
            _ => is_unknown(atom),
        };
        // A loop whose test never changes does not return, so the moves after it are never made.
        let is_steady = |path: &Condition| !self.trace.conditions.mentions(*path, &may_stop);
        if let Some(endless) = repeats.filter(is_steady) {
            self.note_end(endless, Ending::Fail);
        }
        let implied = (goes_on == first_path).then_some(goes_on);
        let implied = implied.or_else(|| self.guard_by_turn(number, goes_on, yields));
        let (goes_on, is_implied) = (implied.unwrap_or(goes_on), implied.is_some());
        self.trace.loops.insert(number, Loop { carried, goes_on, is_implied, repeats, trials });

        // Nothing is known of where the loop is left, or of what it has assigned by then.
        for var in assigned {
            entry.values.insert(var, self.unknown().into());
        }
        let mut leaves_for = Vec::from_iter(exits.iter().map(|exit| exit.0));
        leaves_for.dedup();
        for (i, &destination) in leaves_for.iter().enumerate() {
            let is_last = i + 1 == leaves_for.len() && !can_finish;
            let choice = if is_last { Term::from(0) } else { self.unknown() };
            let is_taken = self.conditions().at_least_zero(choice);
            let path = self.conditions().and(entry.path, is_taken);
            self.jump(destination, State { path, values: entry.values.clone() });
            entry.path = self.conditions().without(entry.path, is_taken);
        }
        can_finish.then_some(entry)
    }

    fn run_turn(&mut self, statement: &Statement, start: State) -> Turn {
        let (outer, ends) = (replace(&mut self.jumps, [].into()), self.trace.ends.len());
        self.divisions.remove(&self.text.span(statement).start);
        self.loops.push(self.text.span(statement).start);
        let next = self.run(statement.body(), start);
        self.loops.pop();
        let jumps = replace(&mut self.jumps, outer).into_iter();
        let exits = jumps.flat_map(|(to, states)| states.into_iter().map(move |state| (to, state)));
        let exits = exits.filter(|exit| exit.1.path != NEVER).collect();
        let own =
            self.trace.ends[ends..].iter().filter(|end| end.loops.len() == self.loops.len() + 1);
        let paths =
            Vec::from_iter(own.map(|end| end.path).chain(next.as_ref().map(|next| next.path)));
        let goes_on = paths.into_iter().fold(NEVER, |all, path| self.conditions().or(all, path));
        Turn { next, goes_on, exits }
    }

    fn stepped(&mut self, first: &Value, step: &Value, turn: &Value, path: Condition) -> Value {
        let advance = self.apply(Op::Mul, step, turn, path);
        self.apply(Op::Add, first, &advance, path)
    }

    fn is_in_range(
        &mut self,
        value: &Value,
        stop: &Value,
        step: &Value,
        path: Condition,
    ) -> Condition {
        let excess = self.apply(Op::Sub, value, stop, path);
        let all = self.conditions();
        let rises = all.such_that(step, |all, step| all.at_least_zero(step - &1.into()));
        let is_below = all.such_that(&excess, |all, excess| all.at_least_zero(excess.opposite()));
        let is_above = all.such_that(&excess, |all, excess| all.at_least_zero(excess - &1.into()));
        all.choose(rises, is_below, is_above)
    }

    /// What each turn adds to the variable, if that is always the same.
    fn even_step(&mut self, number: usize, var: Var, next: &State) -> Option<Value> {
        let before = Atom::Carried(number, var).into();
        let step = self.conditions().apply(Op::Sub, next.values.get(&var)?, &before, ALWAYS)?;
        let changes = |atom: &Atom| match *atom {
            Atom::Turn(of) | Atom::Carried(of, _) => of >= number,
            _ => is_unknown(atom),
        };
        let all = self.conditions();
        (!all.value_mentions(&step, &changes)).then_some(())?;
        // The pieces need not cover a loop that stops in its first turn.
        let rest = step.0.iter().fold(ALWAYS, |rest, piece| all.without(rest, piece.0));
        all.value(step.0.iter().cloned().chain([(rest, 0.into())]))
    }

    /// If a loop that has once failed to go on would fail at every later turn too, then a turn is
    /// made just if the one before it goes on. Puts that in the paths of the yields from `first`,
    /// and gives where a turn is made and goes on.
    fn guard_by_turn(
        &mut self,
        number: usize,
        goes_on: Condition,
        first: usize,
    ) -> Option<Condition> {
        let (atom, all) = (Atom::Turn(number), &mut self.trace.conditions);
        let is_irregular =
            |atom: &Atom| is_unknown(atom) || matches!(atom, Atom::Carried(of, _) if *of == number);
        if all.mentions(goes_on, &is_irregular) {
            return None;
        }
        let turn = Term::from(atom.clone());
        let [at_first, after, before] = [0.into(), &turn + &1.into(), &turn - &1.into()]
            .map(|turn| all.substitute(goes_on, &atom, &turn));
        let both = all.and(at_first, after);
        let resumes = all.without(both, goes_on);
        all.renew_patience();
        if all.is_possible(resumes, &[]) {
            return None;
        }
        let (is_first, is_later) = (all.at_least_zero(-&turn), all.and(at_first, before));
        let is_made = all.or(is_first, is_later);
        for made in &mut self.trace.yields[first..] {
            let comes_after_test = all.without(made.path, goes_on) == NEVER;
            made.path = all.and(made.path, if comes_after_test { at_first } else { is_made });
        }
        Some(all.and(goes_on, at_first))
    }
}

/// For those of the variables that follow from turn to turn by a term each.
fn recurrences(number: usize, carried: &[(Var, Value)], next: &State) -> Vec<Recurrence> {
    let recurrence = |(var, first): &(Var, Value)| {
        let (first, next) = (first.as_term()?.clone(), next.values.get(var)?.as_term()?.clone());
        Some(Recurrence { atom: Atom::Carried(number, *var), first, next })
    };
    carried.iter().filter_map(recurrence).collect()
}
