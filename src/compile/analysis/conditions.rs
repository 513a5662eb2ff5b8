//! Boolean combinations of inequalities, as one shared binary decision diagram.

use std::ops::ControlFlow;

use hashbrown::{HashMap, HashSet};

use crate::structure::{Atom, Guard, Op, Term, is_feasible};

const MOST_NODES: usize = 25_000;
/// It bounds the depth of recursion too.
const MOST_TESTS: usize = 1000;
/// Work on feasibility, for one yield and for all: some 10 and 20 ms.
const PATIENCE: [usize; 2] = [300_000, 600_000];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition(u32);

pub const NEVER: Condition = Condition(0);
pub const ALWAYS: Condition = Condition(1);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// Later tests lie nearer the root.
    test: usize,
    no: Condition,
    yes: Condition,
}

#[derive(Clone, Default)]
pub struct Conditions {
    /// Each as a term that is negative where it fails, and its opposite.
    tests: Vec<[Term; 2]>,
    test_numbers: HashMap<Term, usize>,
    nodes: Vec<Node>,
    known_nodes: HashMap<Node, Condition>,
    known_choices: HashMap<[Condition; 3], Condition>,
    /// The work done on feasibility, and how much had been done when this yield was begun.
    checks: usize,
    earlier_checks: usize,
    /// A limit was passed, so nothing that has been found since may be used.
    pub is_spoilt: bool,
}

impl Conditions {
    fn node(&self, condition: Condition) -> Option<Node> {
        Some(self.nodes[(condition.0 as usize).checked_sub(2)?])
    }

    fn make(&mut self, node: Node) -> Condition {
        if node.no == node.yes {
            return node.no;
        }
        *self.known_nodes.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Condition(self.nodes.len() as u32 + 1)
        })
    }

    pub fn choose(&mut self, test: Condition, yes: Condition, no: Condition) -> Condition {
        self.is_spoilt |=
            self.known_choices.len() > 4 * MOST_NODES || self.nodes.len() > MOST_NODES;
        let all = [test, yes, no];
        match all {
            [ALWAYS, ..] => return yes,
            [_, ALWAYS, NEVER] => return test,
            _ if test == NEVER || yes == no || self.is_spoilt => return no,
            _ => {}
        }
        if let Some(&known) = self.known_choices.get(&all) {
            return known;
        }
        let nodes = all.map(|condition| self.node(condition));
        let top = nodes.iter().flatten().map(|node| node.test).max().expect("the test has one");
        let [no, yes] = [false, true].map(|holds| {
            let [test, yes, no] = std::array::from_fn(|i| match nodes[i] {
                Some(node) if node.test == top => [node.no, node.yes][usize::from(holds)],
                _ => all[i],
            });
            self.choose(test, yes, no)
        });
        let chosen = self.make(Node { test: top, no, yes });
        self.known_choices.insert(all, chosen);
        chosen
    }

    pub fn and(&mut self, a: Condition, b: Condition) -> Condition {
        self.choose(a, b, NEVER)
    }

    pub fn or(&mut self, a: Condition, b: Condition) -> Condition {
        self.choose(a, ALWAYS, b)
    }

    pub fn without(&mut self, a: Condition, b: Condition) -> Condition {
        self.choose(b, NEVER, a)
    }

    pub fn all(&mut self, guard: &[Term]) -> Condition {
        guard.iter().fold(ALWAYS, |all, term| {
            let holds = self.at_least_zero(term.clone());
            self.and(all, holds)
        })
    }

    pub fn is_zero(&mut self, term: &Term) -> Condition {
        self.all(&[term.clone(), -term])
    }

    pub fn at_least_zero(&mut self, term: Term) -> Condition {
        let term = term.reduced();
        let Some(&(_, lead)) = term.monomials().first() else {
            return if term.constant >= 0 { ALWAYS } else { NEVER };
        };
        let (term, no, yes) = match lead > 0 {
            true => (term, NEVER, ALWAYS),
            false => (term.opposite(), ALWAYS, NEVER),
        };
        let holds = self.multiplied_out(&term).unwrap_or_else(|| self.test(term));
        self.choose(holds, yes, no)
    }

    fn test(&mut self, term: Term) -> Condition {
        self.is_spoilt |= self.tests.len() >= MOST_TESTS;
        let test = *self.test_numbers.entry(term).or_insert_with_key(|term| {
            self.tests.push([term.opposite(), term.clone()]);
            self.tests.len() - 1
        });
        self.make(Node { test, no: NEVER, yes: ALWAYS })
    }

    /// Makes `k <= n // m` into `k * m <= n`, and `k <= isqrt(n)` into `k * k <= n`.
    fn multiplied_out(&mut self, term: &Term) -> Option<Condition> {
        let (op, [a, b], sign, rest) = term.atoms().find_map(|atom| {
            let Atom::Apply(op @ (Op::FloorDiv | Op::Isqrt), inner) = atom else { return None };
            let (slope, rest) = term.linear_in(atom)?;
            let is_simpler = *op == Op::FloorDiv && inner[1].as_constant().is_some()
                || rest.varies() && !inner.iter().any(Term::varies);
            let sign = slope.as_constant().filter(|slope| matches!(slope, 1 | -1) && is_simpler)?;
            Some((*op, &**inner, sign, rest))
        })?;
        // The term says that the operation's result is at least this, or with a minus that it is not.
        let least = if sign > 0 { -&rest } else { &rest + &1.into() };
        let excess = a - &(&least * if op == Op::Isqrt { &least } else { b });
        (excess.size() < 64).then_some(())?;
        let (is_large, is_small) = (self.at_least_zero(excess.clone()), -&excess);
        let reaches = if op == Op::Isqrt {
            let is_trivial = self.at_least_zero(-&least);
            self.or(is_trivial, is_large)
        } else {
            let (is_positive, is_small) = (self.all(&[b - &1.into()]), self.all(&[is_small]));
            self.choose(is_positive, is_large, is_small)
        };
        Some(if sign > 0 { reaches } else { self.without(ALWAYS, reaches) })
    }

    /// The terms that it depends on.
    pub fn terms(&self, condition: Condition) -> impl Iterator<Item = &Term> {
        let (mut pending, mut seen) = (vec![condition], HashSet::new());
        std::iter::from_fn(move || {
            let node = std::iter::from_fn(|| pending.pop())
                .find_map(|next| self.node(next).filter(|_| seen.insert(next)))?;
            pending.extend([node.no, node.yes]);
            Some(&self.tests[node.test][1])
        })
    }

    pub fn mentions(&self, condition: Condition, test: &impl Fn(&Atom) -> bool) -> bool {
        self.terms(condition).any(|term| term.mentions(test))
    }

    pub fn substitute(&mut self, condition: Condition, atom: &Atom, value: &Term) -> Condition {
        let value = |other: &Atom| (other == atom).then(|| value.clone());
        self.substituted(condition, &value, &mut HashMap::new())
    }

    fn substituted(
        &mut self,
        condition: Condition,
        value: &impl Fn(&Atom) -> Option<Term>,
        done: &mut HashMap<Condition, Condition>,
    ) -> Condition {
        let Some(node) = self.node(condition) else { return condition };
        if !done.contains_key(&condition) {
            let [yes, no] = [node.yes, node.no].map(|next| self.substituted(next, value, done));
            let test = self.at_least_zero(self.tests[node.test][1].substitute(value));
            done.insert(condition, self.choose(test, yes, no));
        }
        done[&condition]
    }

    pub fn renew_patience(&mut self) {
        self.earlier_checks = self.checks;
    }

    /// False only if it holds nowhere that the guard does.
    pub fn is_possible(&mut self, condition: Condition, given: &[Term]) -> bool {
        self.paths(condition, given, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// One guard under which it holds, if there may be any. `None` if it gives up.
    pub fn first_case(&mut self, condition: Condition, given: &[Term]) -> Option<Option<Guard>> {
        let mut case = None;
        let flow = self.paths(condition, given, &mut |path| {
            case = Some(path[given.len()..].iter().copied().cloned().collect());
            ControlFlow::Break(())
        });
        (flow.is_continue() || case.is_some()).then_some(case)
    }

    /// Disjoint guards that make it up where `given` holds, unless they are more than `most`.
    pub fn cases(
        &mut self,
        condition: Condition,
        given: &[Term],
        most: usize,
    ) -> Option<Vec<Guard>> {
        let mut cases = Vec::new();
        let flow = self.paths(condition, given, &mut |path| {
            cases.push(path[given.len()..].iter().copied().cloned().collect());
            if cases.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        flow.is_continue().then_some(cases)
    }

    /// Visits the ways to satisfy it that may be feasible. Out of patience, it breaks off.
    fn paths(
        &mut self,
        condition: Condition,
        given: &[Term],
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        let mut checks = self.checks;
        let flow = self.descend(condition, &mut given.iter().collect(), &mut checks, visit);
        self.checks = checks;
        flow
    }

    fn descend<'a>(
        &'a self,
        condition: Condition,
        path: &mut Vec<&'a Term>,
        checks: &mut usize,
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        let node = self.node(condition);
        let is_fork = node.is_some_and(|node| node.no != NEVER && node.yes != NEVER);
        if is_fork || condition == ALWAYS {
            *checks += path.len() * path.iter().map(|term| term.size()).sum::<usize>() / 2 + 8;
            if *checks > PATIENCE[1].min(self.earlier_checks + PATIENCE[0]) {
                return ControlFlow::Break(());
            } else if !is_feasible(path.iter().copied()) {
                return ControlFlow::Continue(());
            }
        }
        let Some(node) = node else {
            return if condition == ALWAYS { visit(path) } else { ControlFlow::Continue(()) };
        };
        for (next, term) in [node.no, node.yes].into_iter().zip(&self.tests[node.test]) {
            path.push(term);
            self.descend(next, path, checks, visit)?;
            path.pop();
        }
        ControlFlow::Continue(())
    }
}

type Visit<'v> = dyn FnMut(&[&Term]) -> ControlFlow<()> + 'v;
