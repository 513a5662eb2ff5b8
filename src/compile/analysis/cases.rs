//! From the paths of a trace to families: as few and as plain as the region allows.

use num_integer::Integer;

use super::conditions::{ALWAYS, Condition, Conditions};
use super::text::Text;
use super::values::{Value, is_unknown};
use super::{Analysis, Stop, Trace, Yield};
use crate::structure::{Atom, Bounds, Counter, End, Ending, Families, Family, Guard, Op, Term};

/// Families of one yield.
const MOST_CASES: usize = 128;
/// A turn that is tested modulo this or less is split by its residue.
const LARGEST_MODULUS: i64 = 12;

/// The trace, for the positions in a region.
pub struct Region {
    pub trace: Trace,
    limits: Guard,
    /// All that is known of `valid`. Guards may say anything where it fails.
    possible: Condition,
    /// The same without the ends at certain residues, which would break up every family. Other
    /// ends stay in the guards, since they may show where play stops.
    in_play: Condition,
}

impl Analysis {
    /// They hold for the positions within `bounds`, where the ends of a word stand for no limit.
    pub fn families(&self, bounds: &Bounds) -> Families {
        let yields = Text::new(&self.program).yields();
        let mut found = Families { tables: self.program.tables.clone(), ..Families::default() };
        if let Some(mut region) = self.region(bounds) {
            let possible = region.guards(region.possible, ALWAYS).filter(|all| all.len() <= 8);
            found.possible = possible.unwrap_or_else(|| vec![Guard::new()]);
            for stop in region.trace.ends.clone() {
                region.trace.conditions.renew_patience();
                found.ends.extend(region.ends(&stop));
            }
            for made in region.trace.yields.clone() {
                region.trace.conditions.renew_patience();
                let origin = yields.binary_search(&made.statement).expect("it is a move");
                match region.families(origin, &made) {
                    Some(families) => found.moves.extend(families),
                    None => found.opaque.push(origin),
                }
            }
            if !region.trace.conditions.is_spoilt {
                return found;
            }
        }
        let ends = vec![End { guard: None, how: Ending::Fail }];
        Families {
            opaque: (0..yields.len()).collect(),
            ends,
            possible: vec![Guard::new()],
            ..Families::default()
        }
    }

    /// The number of each yield among all the statements. A loop goes by its number there too.
    pub fn places(&self) -> Vec<usize> {
        Text::new(&self.program).yields()
    }

    /// For each `while` loop: its number, and the cases in which another turn follows.
    pub fn repetitions(&self, bounds: &Bounds) -> Option<Vec<(usize, Vec<Guard>)>> {
        let Region { mut trace, limits, .. } = self.region(bounds)?;
        let mut found = Vec::new();
        for (&number, own) in &trace.loops {
            if let Some(repeats) = own.repeats {
                trace.conditions.renew_patience();
                found.push((number, trace.conditions.cases(repeats, &limits, MOST_CASES)?));
            }
        }
        found.sort();
        (!trace.conditions.is_spoilt).then_some(found)
    }

    pub(super) fn region(&self, bounds: &Bounds) -> Option<Region> {
        let (mut trace, mut limits) = (self.trace.clone()?, Vec::new());
        for (axis, &(low, high)) in bounds.iter().enumerate() {
            let coordinate = Term::from(Atom::Coordinate(axis));
            limits.extend((low > i64::MIN).then(|| &coordinate - &low.into()));
            limits.extend((high < i64::MAX).then(|| &Term::from(high) - &coordinate));
        }
        let (all, mut possible) = (&mut trace.conditions, ALWAYS);
        for stop in trace.ends.iter().filter(|stop| stop.how == Ending::Impossible) {
            if is_of_position(all, stop) {
                possible = all.without(possible, stop.path);
            }
        }
        let (mut in_play, is_residue) = (possible, |a: &Atom| matches!(a, Atom::Apply(Op::Mod, _)));
        let is_stated =
            |stop: &&Stop| matches!(stop.how, Ending::Stated(_)) && is_of_position(all, stop);
        let stated = Vec::from_iter(trace.ends.iter().filter(is_stated).map(|stop| stop.path));
        // A residue may choose the result and yet not say where play ends.
        let goes_on = stated.iter().fold(possible, |left, &path| all.without(left, path));
        for path in stated {
            if all.mentions(goes_on, &is_residue) && all.mentions(path, &is_residue) {
                in_play = all.without(in_play, path);
            }
        }
        Some(Region { trace, limits, possible, in_play })
    }
}

fn is_of_position(all: &Conditions, stop: &Stop) -> bool {
    let is_other = |atom: &Atom| !matches!(atom, Atom::Coordinate(_) | Atom::Apply(..));
    stop.loops.is_empty() && !all.mentions(stop.path, &is_other)
}

impl Region {
    pub fn may_reach(&mut self, stop: &Stop) -> bool {
        let (within, all) = (self.domain_of(stop), &mut self.trace.conditions);
        let path = all.and(stop.path, within);
        all.is_possible(path, &self.limits) || all.is_spoilt
    }

    fn domain_of(&self, stop: &Stop) -> Condition {
        if stop.is_in_guard { ALWAYS } else { self.possible }
    }

    fn ends(&mut self, stop: &Stop) -> Vec<End> {
        let guards = match is_of_position(&self.trace.conditions, stop) {
            true => self.guards(stop.path, self.domain_of(stop)),
            false => (!self.may_reach(stop)).then(Vec::new),
        };
        let guards = guards.map_or(vec![None], |guards| guards.into_iter().map(Some).collect());
        guards.into_iter().map(|guard| End { guard, how: stop.how }).collect()
    }

    /// Guards that between them hold just where the condition does, among the positions `within`.
    /// Each is widened as far as it can be, and one that the others cover is left out.
    fn guards(&mut self, condition: Condition, within: Condition) -> Option<Vec<Guard>> {
        let (all, limits) = (&mut self.trace.conditions, &self.limits);
        let (mut left, outside) = (all.and(condition, within), all.without(within, condition));
        let mut guards: Vec<(Guard, Condition)> = Vec::new();
        while let Some(mut guard) = all.first_case(left, limits)? {
            // A term is dropped more readily if it is long, or says nothing of the turns.
            guard.sort_by_key(|term| (!term.varies(), term.size()));
            for i in (0..guard.len()).rev() {
                guard[i] = guard[i].opposite();
                let gained = all.all(&guard);
                let wrong = all.and(gained, outside);
                match all.is_possible(wrong, limits) {
                    true => guard[i] = guard[i].opposite(),
                    false => _ = guard.remove(i),
                }
            }
            let (holds, before) = (all.all(&guard), left);
            left = all.without(left, holds);
            guards.push((guard, holds));
            (guards.len() <= MOST_CASES && left != before).then_some(())?;
        }
        for i in (0..guards.len().saturating_sub(1)).rev() {
            let (own, others) = (guards[i].1, guards.iter().enumerate().filter(|&(j, _)| j != i));
            let own =
                others.fold(all.and(own, within), |own, (_, other)| all.without(own, other.1));
            if !all.is_possible(own, limits) {
                guards.remove(i);
            }
        }
        Some(guards.into_iter().map(|(guard, _)| guard).collect())
    }

    fn families(&mut self, origin: usize, made: &Yield) -> Option<Vec<Family>> {
        let (mut targets, mut families) = (Vec::new(), Vec::new());
        self.targets(&made.parts.concat(), made.path, &mut Vec::new(), &mut targets)?;
        for (path, target) in targets {
            for (path, target, turns) in self.by_residue(made, path, target) {
                let arity = made.parts.first().map_or(1, Vec::len);
                let parts = Vec::from_iter(target.chunks(arity).map(<[Term]>::to_vec));
                for guard in self.guards(path, self.in_play)? {
                    let (parts, is_split) = (parts.clone(), made.is_split);
                    let mut family = Family { origin, counters: vec![], guard, parts, is_split };
                    self.add_counters(&mut family, &turns)?;
                    families.push(family);
                }
                (families.len() <= MOST_CASES).then_some(())?;
            }
        }
        Some(families)
    }

    /// Each possible choice of a piece for every coordinate.
    fn targets(
        &mut self,
        values: &[Value],
        path: Condition,
        chosen: &mut Vec<Term>,
        found: &mut Vec<(Condition, Vec<Term>)>,
    ) -> Option<()> {
        let Some(value) = values.get(chosen.len()) else {
            found.push((path, chosen.clone()));
            return (found.len() <= MOST_CASES).then_some(());
        };
        for (condition, term) in value.0.iter() {
            let all = &mut self.trace.conditions;
            let path = all.and(path, *condition);
            let possible = all.and(path, self.possible);
            if *condition == ALWAYS || all.is_possible(possible, &self.limits) {
                chosen.push(term.clone());
                self.targets(values, path, chosen, found)?;
                chosen.pop();
            }
        }
        Some(())
    }

    /// Makes `for k in …: if k % 3 == 1` a loop over every third turn. Also gives, for each loop,
    /// its turn in terms of the new one.
    fn by_residue(&mut self, made: &Yield, path: Condition, target: Vec<Term>) -> Vec<Residue> {
        let mut cases = vec![(path, target, Vec::new())];
        for &number in &made.loops {
            let (atom, all) = (Atom::Turn(number), &mut self.trace.conditions);
            let own = &self.trace.loops[&number];
            let mut split = Vec::new();
            for (path, target, turns) in cases {
                let moduli = all.terms(path).chain(&target).flat_map(Term::atoms);
                let modulus = moduli
                    .filter_map(|other| modulus_of(other, &atom))
                    .fold(1, |a, b| if a > LARGEST_MODULUS { a } else { a.lcm(&b) });
                let is_regular = own.is_implied && own.carried.is_empty() && made.loops.len() == 1;
                let modulus = if is_regular && modulus <= LARGEST_MODULUS { modulus } else { 1 };
                for residue in 0..modulus {
                    let turn = &(&Term::from(atom.clone()) * &modulus.into()) + &residue.into();
                    let value = |other: &Atom| (*other == atom).then(|| turn.clone());
                    let target = target.iter().map(|term| term.substitute(&value)).collect();
                    let path = if modulus > 1 { all.substitute(path, &atom, &turn) } else { path };
                    split.push((path, target, [&turns[..], &[(number, turn)]].concat()));
                }
            }
            cases = split;
        }
        cases
    }

    /// `None` if the family rests on something that was not followed.
    fn add_counters(&mut self, family: &mut Family, turns: &[(usize, Term)]) -> Option<()> {
        for (number, turn) in turns {
            let (own, all) = (&self.trace.loops[number], &mut self.trace.conditions);
            let goes_on = all.substitute(own.goes_on, &Atom::Turn(*number), turn);
            let (number, is_implied) = (*number, own.is_implied);
            let goes_on = all.and(goes_on, self.possible);
            let goes_on = all.cases(goes_on, &self.limits, MOST_CASES)?;
            let (turn, carried) = (turn.clone(), Vec::new());
            family.counters.push(Counter { number, turn, carried, goes_on, is_implied });
        }
        // A recurrence may call for others.
        loop {
            let mut wanted = family.counters.iter().enumerate().flat_map(|(depth, counter)| {
                let all = self.trace.loops[&counter.number].carried.iter();
                all.filter(|known| !counter.carried.contains(known))
                    .map(move |known| (depth, known))
            });
            let next = wanted.find(|(_, known)| family.mentions(&|atom| *atom == known.atom));
            let Some((depth, known)) = next else { break };
            family.counters[depth].carried.push(known.clone());
        }
        let is_lost = |atom: &Atom| match atom {
            Atom::Turn(number) => family.counters.iter().all(|counter| counter.number != *number),
            Atom::Carried(..) => !family
                .counters
                .iter()
                .any(|counter| counter.carried.iter().any(|known| known.atom == *atom)),
            _ => is_unknown(atom),
        };
        (!family.mentions(&is_lost)).then_some(())
    }
}

type Residue = (Condition, Vec<Term>, Vec<(usize, Term)>);

/// The constant by which the atom divides something that steps evenly with the turn.
fn modulus_of(atom: &Atom, turn: &Atom) -> Option<i64> {
    let Atom::Apply(Op::Mod | Op::FloorDiv, inner) = atom else { return None };
    inner[0].linear_in(turn)?.0.as_constant().filter(|&slope| slope != 0)?;
    inner[1].as_constant().filter(|modulus| (2..=LARGEST_MODULUS).contains(modulus))
}
