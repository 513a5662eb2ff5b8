//! Families as a list of plain moves, with short loops written out.

use crate::structure::{Atom, Counter, Families, Family, Guard, Op, Term, is_feasible};

/// Beyond this, summaries of lines cost less than reading each move.
const MOST_MOVES: usize = 96;
const MOST_TURNS: i64 = 40;

#[derive(PartialEq)]
pub struct Plain {
    pub guard: Guard,
    pub to: Vec<Term>,
}

/// The moves of the positions that meet `within`. `None` unless they are few, and none splits.
pub fn unroll(families: &Families, within: &Guard) -> Option<Vec<Plain>> {
    let mut unroller = Unroller { tables: &families.tables, within, moves: Vec::new(), turns: 0 };
    for family in &families.moves {
        let is_long = |counter: &Counter| {
            let late = &Term::from(Atom::Turn(counter.number)) - &MOST_TURNS.into();
            let mut known = family.guard.iter().chain(within).chain([&late]);
            counter.is_implied
                && known.all(|term| term.monomials().iter().all(|(atoms, _)| atoms.len() == 1))
                && counter.carried.is_empty()
                && is_feasible(family.guard.iter().chain(within).chain([&late]))
        };
        (!family.is_split && !family.counters.iter().any(is_long)).then_some(())?;
        unroller.loops(family, &family.counters, &[], Vec::new())?;
    }
    Some(unroller.moves)
}

struct Unroller<'a> {
    tables: &'a [Vec<i64>],
    within: &'a Guard,
    moves: Vec<Plain>,
    turns: usize,
}

impl Unroller<'_> {
    fn at(&self, term: &Term, values: &[(Atom, Term)]) -> Term {
        let value = |atom: &Atom| Some(values.iter().rfind(|known| known.0 == *atom)?.1.clone());
        term.substitute(&value).substitute(&|atom| {
            let Atom::Apply(op @ Op::Load(_), inner) = atom else { return None };
            Some(op.apply(inner[0].as_constant()?, 0, self.tables).unwrap_or(0).into())
        })
    }

    /// `given` and the guard together, if they can hold.
    fn both(&self, given: &Guard, guard: &Guard, values: &[(Atom, Term)]) -> Option<Guard> {
        let mut all = given.clone();
        all.extend(guard.iter().map(|term| self.at(term, values)));
        all.retain(|term| term.as_constant().is_none_or(|value| value < 0));
        is_feasible(all.iter().chain(self.within)).then_some(all)
    }

    /// `reached` holds where the outer loops make the turns in `values`.
    fn loops(
        &mut self,
        family: &Family,
        counters: &[Counter],
        values: &[(Atom, Term)],
        mut reached: Guard,
    ) -> Option<()> {
        let Some((counter, inner)) = counters.split_first() else {
            let to = family.parts[0].iter().map(|term| self.at(term, values)).collect();
            let found = self.both(&reached, &family.guard, values).map(|guard| Plain { guard, to });
            self.moves.extend(found.filter(|found| !self.moves.contains(found)));
            return (self.moves.len() <= MOST_MOVES).then_some(());
        };
        let carried = counter.carried.iter().map(|c| (c.atom.clone(), self.at(&c.first, values)));
        let mut carried = Vec::from_iter(carried);
        for turn in 0..=MOST_TURNS {
            self.turns += 1;
            let is_modest = carried.iter().all(|(_, term)| term.size() < 16);
            (self.turns < 8 * MOST_MOVES && is_modest).then_some(())?;
            let now = [values, &carried, &[(Atom::Turn(counter.number), turn.into())]].concat();
            self.loops(family, inner, &now, reached.clone())?;
            let ways = counter.goes_on.iter().filter_map(|way| self.both(&reached, way, &now));
            match &Vec::from_iter(ways)[..] {
                [] => return Some(()),
                _ if counter.is_implied => {}
                [only] => reached = only.clone(),
                _ => return None,
            }
            let next = counter.carried.iter().map(|c| (c.atom.clone(), self.at(&c.next, &now)));
            carried = next.collect();
        }
        None
    }
}
