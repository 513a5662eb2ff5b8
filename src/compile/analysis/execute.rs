//! Running a program on symbols, along all its paths at once.

use std::collections::BTreeMap;

use super::conditions::{ALWAYS, Condition, Conditions, NEVER};
use super::sieve::Division;
use super::text::Text;
use super::values::{Value, is_unknown};
use super::{Stop, Trace, Yield};
use crate::compile::ir::{Ending, Label, Op, Operand, Program, Statement, Var};
use crate::structure::{Atom, Term};

/// Statements run and variables copied, after which the rule counts as too large.
const MOST_STEPS: usize = 300_000;

#[derive(Clone)]
pub struct State {
    pub path: Condition,
    /// One that is missing is not known.
    pub values: BTreeMap<Var, Value>,
}

/// Where control can jump: to the end of a block, or with `None` to the end of the rule.
pub type Destination = Option<Label>;

pub struct Executor<'a> {
    pub text: Text<'a>,
    pub trace: Trace,
    program: &'a Program,
    /// The loops that are being run, from the outermost.
    pub loops: Vec<usize>,
    /// The states that are waiting at each destination.
    pub jumps: BTreeMap<Destination, Vec<State>>,
    /// For each loop, the remainders that its own body has taken in this turn.
    pub divisions: BTreeMap<usize, Vec<Division>>,
    is_guard: bool,
    pub unknowns: usize,
    steps: usize,
}

pub fn trace(program: &Program) -> Option<Trace> {
    if program.runtime.is_some() {
        return None;
    }
    let mut executor = Executor {
        text: Text::new(program),
        trace: Trace::default(),
        program,
        loops: Vec::new(),
        jumps: BTreeMap::new(),
        divisions: BTreeMap::new(),
        is_guard: true,
        unknowns: 0,
        steps: 0,
    };
    for code in [&program.guard, &program.body] {
        let values = (0..program.arity).map(|axis| (axis, Atom::Coordinate(axis).into())).collect();
        executor.run(code, State { path: ALWAYS, values });
        executor.is_guard = false;
    }
    Some(executor.trace).filter(|trace| !trace.conditions.is_spoilt)
}

impl Executor<'_> {
    pub fn conditions(&mut self) -> &mut Conditions {
        &mut self.trace.conditions
    }

    pub fn unknown(&mut self) -> Term {
        self.unknowns += 1;
        Atom::Unknown(self.unknowns).into()
    }

    /// The state in which the code runs off its end, if it can.
    pub fn run(&mut self, code: &[Statement], state: State) -> Option<State> {
        code.iter().try_fold(state, |state, statement| {
            self.steps += 1;
            self.trace.conditions.is_spoilt |= self.steps > MOST_STEPS;
            let goes_on = state.path != NEVER && !self.trace.conditions.is_spoilt;
            goes_on.then(|| self.statement(statement, state))?
        })
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> Option<State> {
        let span = self.text.span(statement);
        self.capture(statement, &mut state);
        match statement {
            &Statement::Set(var, op, a, b) => {
                let [a, b] = [a, b].map(|operand| self.read(operand, &state));
                self.note_refusal(op, &a, &b, state.path);
                let value = self.apply(op, &a, &b, state.path);
                if let (Op::Mod, Some(&own)) = (op, self.loops.last()) {
                    let (statement, remainder) = (span.start, value.clone());
                    let division = Division { statement, number: a, divisor: b, remainder };
                    self.divisions.entry(own).or_default().push(division);
                }
                state.values.insert(var, value);
                Some(state)
            }
            Statement::If(test, body) => {
                let test = self.read(*test, &state);
                let fails = self.conditions().such_that(&test, Conditions::is_zero);
                let path = self.conditions().without(state.path, fails);
                self.steps += state.values.len() / 8;
                let taken = self.run(body, State { path, values: state.values.clone() });
                state.path = self.conditions().and(state.path, fails);
                self.merge(taken.into_iter().chain([state]).collect(), span.end)
            }
            Statement::Block(label, body) => {
                let last = self.run(body, state);
                let mut states = self.jumps.remove(&Some(*label)).unwrap_or_default();
                states.extend(last);
                self.merge(states, span.end)
            }
            Statement::Call(..) => unreachable!("a program with a runtime is not traced"),
            Statement::Exit(label) => self.jump(Some(*label), state),
            Statement::End(Ending::Done) => self.jump(None, state),
            &Statement::End(how) => {
                self.note_end(state.path, how);
                None
            }
            Statement::Loop(_) | Statement::For(..) => self.run_loop(statement, state),
            Statement::Move(to) | Statement::Marked(to, ..) => {
                self.note_yield(span.start, std::slice::from_ref(to), state)
            }
            // No end holds a score, so to the analysis it is one that only native code can tell.
            Statement::Payoff(_) => {
                self.note_end(state.path, Ending::Fail);
                None
            }
            Statement::Split(parts) => self.note_yield(span.start, parts, state),
        }
    }

    pub fn jump(&mut self, to: Destination, state: State) -> Option<State> {
        self.jumps.entry(to).or_default().push(state);
        None
    }

    pub fn read(&mut self, operand: Operand, state: &State) -> Value {
        match operand {
            Operand::Const(value) => value.into(),
            Operand::Var(var) => {
                state.values.get(&var).cloned().unwrap_or_else(|| self.unknown().into())
            }
        }
    }

    pub fn apply(&mut self, op: Op, a: &Value, b: &Value, path: Condition) -> Value {
        self.conditions().apply(op, a, b, path).unwrap_or_else(|| self.unknown().into())
    }

    fn note_yield(&mut self, statement: usize, to: &[Vec<Operand>], state: State) -> Option<State> {
        let mut part = |part: &Vec<Operand>| part.iter().map(|&at| self.read(at, &state)).collect();
        let parts = to.iter().map(&mut part).collect();
        let is_split = matches!(self.text.statements[statement], Statement::Split(_));
        let (loops, path) = (self.loops.clone(), state.path);
        self.trace.yields.push(Yield { statement, loops, path, parts, is_split });
        Some(state)
    }

    /// Notes where Python would raise. The path goes on, as an end overrides all that follows it.
    fn note_refusal(&mut self, op: Op, a: &Value, b: &Value, path: Condition) {
        let negative = |all: &mut Conditions, term: &Term| all.at_least_zero(term.opposite());
        let refused = match op {
            Op::FloorDiv | Op::Mod => self.conditions().such_that(b, Conditions::is_zero),
            Op::Shl | Op::Shr => self.conditions().such_that(b, negative),
            Op::Isqrt => self.conditions().such_that(a, negative),
            _ => return,
        };
        let path = self.conditions().and(path, refused);
        self.note_end(path, Ending::Fail);
    }

    pub fn note_end(&mut self, path: Condition, how: Ending) {
        let (loops, is_in_guard) = (self.loops.clone(), self.is_guard);
        self.trace.ends.extend((path != NEVER).then_some(Stop { loops, path, how, is_in_guard }));
    }

    /// Outside loops, gives a name to what the statement needs and the analysis has lost: native
    /// code can work it out, once for each position.
    fn capture(&mut self, statement: &Statement, state: &mut State) {
        if !self.loops.is_empty() || self.is_guard {
            return;
        }
        let span = self.text.span(statement);
        let (operands, needs_path) = match statement {
            _ if statement.is_move() => (statement.operands(), true),
            Statement::Loop(_) | Statement::For(..) => {
                (self.text.inside(&span).flat_map(Statement::operands).collect(), true)
            }
            _ => (Vec::new(), false),
        };
        for operand in operands {
            let Operand::Var(var) = operand else { continue };
            let is_lost = |value| self.trace.conditions.value_mentions(value, &is_unknown);
            if state.values.get(&var).is_some_and(is_lost) {
                state.values.insert(var, self.computed(span.start, operand).into());
            }
        }
        if needs_path && self.trace.conditions.mentions(state.path, &is_unknown) {
            let flag = self.computed(span.start, Operand::Const(1));
            state.path = self.conditions().at_least_zero(&flag - &1.into());
        }
    }

    fn computed(&mut self, before: usize, operand: Operand) -> Term {
        let var = self.program.variables + self.trace.captures.len();
        self.trace.captures.push((before, var, operand));
        Atom::Computed(var).into()
    }

    /// One state for paths that meet before the statement `next`.
    fn merge(&mut self, mut states: Vec<State>, next: usize) -> Option<State> {
        states.retain(|state| state.path != NEVER);
        if states.len() <= 1 {
            return states.pop();
        }
        let mut merged = State { path: NEVER, values: BTreeMap::new() };
        for state in &states {
            merged.path = self.conditions().or(merged.path, state.path);
            self.steps += state.values.len() / 8;
            for (&var, value) in &state.values {
                if merged.values.contains_key(&var) {
                    continue;
                }
                let held = || states.iter().map(|state| state.values.get(&var));
                if held().all(|other| other == Some(value)) {
                    merged.values.insert(var, value.clone());
                } else if held().all(|other| other.is_some()) || self.text.is_read_from(var, next) {
                    merged.values.insert(var, self.in_pieces(var, &states));
                }
            }
        }
        Some(merged)
    }

    fn in_pieces(&mut self, var: Var, states: &[State]) -> Value {
        let mut pieces = Vec::new();
        for state in states {
            for (condition, term) in self.read(Operand::Var(var), state).0.iter() {
                pieces.push((self.conditions().and(*condition, state.path), term.clone()));
            }
        }
        self.conditions().value(pieces).unwrap_or_else(|| self.unknown().into())
    }
}
