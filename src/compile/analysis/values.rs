//! Values in pieces, and the operations of the IR on them.

use std::sync::Arc;

use super::conditions::{ALWAYS, Condition, Conditions, NEVER};
use crate::structure::{Atom, Op, Term};

const MOST_PIECES: usize = 24;
const LARGEST_TERM: usize = 48;

/// Different terms, each under a condition. On the path that has the value, just one of them holds.
#[derive(Clone, PartialEq)]
pub struct Value(pub Arc<[(Condition, Term)]>);

impl<T: Into<Term>> From<T> for Value {
    fn from(term: T) -> Self {
        Self(Arc::new([(ALWAYS, term.into())]))
    }
}

impl Value {
    pub fn as_term(&self) -> Option<&Term> {
        if let [(_, term)] = &*self.0 { Some(term) } else { None }
    }
}

impl Conditions {
    /// `None` if it would be too large.
    pub fn value(&mut self, all: impl IntoIterator<Item = (Condition, Term)>) -> Option<Value> {
        let mut pieces: Vec<(Condition, Term)> = Vec::new();
        for (condition, term) in all.into_iter().filter(|(condition, _)| *condition != NEVER) {
            match pieces.iter().position(|(_, known)| *known == term) {
                Some(i) => pieces[i].0 = self.or(pieces[i].0, condition),
                None if pieces.len() == MOST_PIECES || term.size() > LARGEST_TERM => return None,
                None => pieces.push((condition, term)),
            }
        }
        if let [(condition, _)] = &mut pieces[..] {
            *condition = ALWAYS;
        }
        Some(Value(pieces.into()))
    }

    pub fn apply(&mut self, op: Op, a: &Value, b: &Value, path: Condition) -> Option<Value> {
        let mut pieces = Vec::new();
        for ((first, a), (second, b)) in a.0.iter().flat_map(|a| b.0.iter().map(move |b| (a, b))) {
            let both = self.and(*first, *second);
            if both != ALWAYS && self.and(both, path) == NEVER {
                continue;
            }
            let (test, yes, no) = match op {
                Op::Le => (self.at_least_zero(b - a), 1.into(), 0.into()),
                Op::Lt => (self.at_least_zero(a - b), 0.into(), 1.into()),
                Op::Eq => (self.is_zero(&(a - b)), 1.into(), 0.into()),
                Op::Ne => (self.is_zero(&(a - b)), 0.into(), 1.into()),
                Op::Min => (self.at_least_zero(b - a), a.clone(), b.clone()),
                Op::Max => (self.at_least_zero(b - a), b.clone(), a.clone()),
                _ => (ALWAYS, Term::apply(op, a, b), Term::default()),
            };
            pieces.extend([(self.and(both, test), yes), (self.without(both, test), no)]);
        }
        self.value(pieces)
    }

    /// Where the value has a property, which `holds` gives for a term.
    pub fn such_that(
        &mut self,
        value: &Value,
        holds: impl Fn(&mut Self, &Term) -> Condition,
    ) -> Condition {
        value.0.iter().fold(NEVER, |found, (condition, term)| {
            let holds = holds(self, term);
            let here = self.and(*condition, holds);
            self.or(found, here)
        })
    }

    pub fn value_mentions(&self, value: &Value, test: &impl Fn(&Atom) -> bool) -> bool {
        value
            .0
            .iter()
            .any(|(condition, term)| term.mentions(test) || self.mentions(*condition, test))
    }
}

pub fn is_unknown(atom: &Atom) -> bool {
    matches!(atom, Atom::Unknown(_))
}
