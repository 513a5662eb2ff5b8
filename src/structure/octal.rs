//! Recognising a rule on one heap that takes and splits as an octal game does, from some heap on.

use std::collections::BTreeMap;

use super::{Atom, Families, Family, Guard, HeapRules, Term, is_feasible, offsets, threshold};
use crate::budget::{Lease, Meter};
use crate::stop::Result;

/// What is proved holds for the heaps up to this one.
pub const LARGEST_HEAP: i64 = i64::MAX / 2;
/// Heaps that may follow other rules, which are solved one by one.
const MOST_IRREGULAR: i64 = 1 << 13;
const MOST_TAKES: usize = 1 << 17;
/// For the moves that split: the amounts taken, and the least size of a side.
const MOST_SPLIT_TAKES: usize = 256;
const LARGEST_SIDE: i64 = 256;

/// The rules that the heaps follow from the given one on. `families` are those of 0 to
/// `LARGEST_HEAP`. The first values are left for the caller to find.
pub fn octal(families: &Families, meter: &mut Meter) -> Result<Option<(HeapRules, usize)>> {
    let mut found = Found { rules: HeapRules::default(), from: 1 };
    let fades = |guard: &Guard| threshold(guard, 0, 0, MOST_IRREGULAR);
    let ends = families.ends.iter().map(|end| fades(end.guard.as_ref()?));
    let (Some(ends), true) = (ends.collect::<Option<Vec<_>>>(), families.is_whole()) else {
        return Ok(None);
    };
    found.from = ends.into_iter().fold(1, i64::max);
    let (mut takes, mut splits) = (Vec::new(), BTreeMap::new());
    let (all, lease) = (vec![(0, LARGEST_HEAP)], &mut Lease::new(meter.budget));
    for family in &families.moves {
        meter.tick(256)?;
        if let Some(heap) = fades(&family.guard) {
            found.from = found.from.max(heap);
        } else if let Some(listed) = offsets(families, family, &all, MOST_TAKES, lease, meter)? {
            takes.extend(listed.iter().map(|offset| (offset.by[0], offset.within[0])));
        } else if add_sides(family, &mut splits).is_none() {
            return Ok(None);
        }
    }
    takes.sort_unstable();
    let is_octal = takes.chunk_by(|a, b| a.0 == b.0).all(|same| found.add_take(same).is_some())
        && splits.iter().all(|(&take, sides)| found.add_split(take, sides).is_some());
    found.rules.leave_one.sort_unstable();
    found.rules.leave_one.dedup();
    Ok((is_octal && found.from <= MOST_IRREGULAR).then_some((found.rules, found.from as usize)))
}

/// The sizes of the two heaps that a split leaves.
fn sides() -> [Term; 2] {
    [1, 2].map(|spare| Atom::Coordinate(spare).into())
}

fn equal(a: &Term, b: &Term) -> Guard {
    vec![a - b, b - a]
}

/// Notes, for each amount that the family takes, the pairs of sides that it leaves, both ways round.
fn add_sides(family: &Family, splits: &mut BTreeMap<i64, Vec<Guard>>) -> Option<()> {
    let parts = match &family.parts[..] {
        [only] => [Term::default(), only[0].clone()],
        [left, right] => [left[0].clone(), right[0].clone()],
        _ => return None,
    };
    let is_plain = family.counters.iter().all(|each| each.is_implied && each.carried.is_empty());
    let turns = Vec::from_iter(family.counters.iter().map(|counter| Atom::Turn(counter.number)));
    is_plain.then(|| add_sides_by_turn(&family.guard, &parts, &turns, splits))?
}

fn add_sides_by_turn(
    guard: &Guard,
    parts: &[Term; 2],
    turns: &[Atom],
    splits: &mut BTreeMap<i64, Vec<Guard>>,
) -> Option<()> {
    let heap = Atom::Coordinate(0);
    let take = &(&Term::from(heap.clone()) - &parts[0]) - &parts[1];
    let replaced = |term: &Term, atom: &Atom, value: &Term| {
        term.substitute(&|other| (other == atom).then(|| value.clone()))
    };
    if let Some(turn) = turns.iter().find(|&turn| take.mentions(&|atom| atom == turn)) {
        let others = Vec::from_iter(turns.iter().filter(|&other| other != turn).cloned());
        if let Some(only) = pinned(guard, turn) {
            let fixed = |term| replaced(term, turn, &only);
            let guard = guard.iter().map(fixed).chain([only.clone()]).collect();
            return add_sides_by_turn(&guard, &parts.each_ref().map(fixed), &others, splits);
        }
        let reaches = |count: i64| {
            is_feasible(guard.iter().chain([&(&Term::from(turn.clone()) - &count.into())]))
        };
        (!reaches(MOST_SPLIT_TAKES as i64)).then_some(())?;
        return (0..).take_while(|&count| reaches(count)).try_for_each(|count| {
            let fixed = |term| replaced(term, turn, &count.into());
            let (guard, parts) = (guard.iter().map(fixed).collect(), parts.each_ref().map(fixed));
            add_sides_by_turn(&guard, &parts, &others, splits)
        });
    }
    let take = take.as_constant().filter(|take| (0..MOST_IRREGULAR).contains(take))?;
    let [a, b] = sides();
    for side in [&a, &b] {
        let mut guard = guard.clone();
        match turns {
            [] => guard.extend(equal(side, &parts[0])),
            [turn] => {
                let (slope, rest) = parts[0].linear_in(turn)?;
                slope.as_constant().filter(|slope| matches!(slope, 1 | -1))?;
                let count = &slope * &(side - &rest);
                guard = guard.iter().map(|term| replaced(term, turn, &count)).collect();
                guard.push(count);
            }
            _ => return None,
        }
        let whole = &(&a + &b) + &take.into();
        let cases = splits.entry(take).or_default();
        cases.push(guard.iter().map(|term| replaced(term, &heap, &whole)).collect());
        (cases.len() <= 32).then_some(())?;
    }
    (splits.len() <= MOST_SPLIT_TAKES).then_some(())
}

/// The one turn at which the guard can hold, if it has an equation for that.
fn pinned(guard: &Guard, turn: &Atom) -> Option<Term> {
    guard.iter().filter(|term| guard.contains(&-*term)).find_map(|term| {
        let (slope, rest) = term.linear_in(turn)?;
        (slope.as_constant() == Some(-1)).then_some(rest)
    })
}

/// True only if one of the cases holds at each point of the region. It gives up when out of patience.
fn covers(cases: &[Guard], region: &Guard, patience: &mut usize) -> bool {
    *patience = patience.saturating_sub(1);
    let Some(first) = cases.iter().position(|case| is_feasible(region.iter().chain(case))) else {
        return !is_feasible(region);
    };
    let case = &cases[first];
    *patience > 0
        && (0..case.len()).all(|i| {
            let missed = [region, &case[..i], &[case[i].opposite()]].concat();
            !is_feasible(&missed) || covers(&cases[first + 1..], &missed, patience)
        })
}

/// What the moves that take one amount may leave.
struct Leaves {
    one: bool,
    /// The least size of a side, and whether the sides must differ.
    two: Option<(i64, bool)>,
}

/// What they leave when `rest` or more remains, if that is always the same.
fn leaves(cases: &[Guard], rest: i64) -> Option<Leaves> {
    let [a, b] = sides();
    let region = |more: &[Term]| [&[&b - &a, &(&a + &b) - &rest.into()], more].concat();
    let meets =
        |more: &[Term]| cases.iter().any(|case| is_feasible(region(more).iter().chain(case)));
    let all_or_none = |more: &[Term]| match meets(more) {
        true => covers(cases, &region(more), &mut 500).then_some(true),
        false => Some(false),
    };
    (!meets(&[a.opposite()])).then_some(())?;
    let one = all_or_none(&equal(&a, &0.into()))?;
    if !meets(&[&a - &1.into()]) {
        return Some(Leaves { one, two: None });
    }
    let least = (1..=LARGEST_SIDE).find(|&side| meets(&equal(&a, &side.into())))?;
    let is_large = &a - &least.into();
    all_or_none(&[is_large.clone(), (&a - &b).opposite()])?.then_some(())?;
    Some(Leaves { one, two: Some((least, !all_or_none(&[is_large, &a - &b])?)) })
}

struct Found {
    rules: HeapRules,
    from: i64,
}

impl Found {
    /// Given one amount, with the runs of heaps that it may be taken from, in order.
    fn add_take(&mut self, runs: &[(i64, (i64, i64))]) -> Option<()> {
        let (take, (mut first, mut last)) = runs[0];
        (1..=first).contains(&take).then_some(())?;
        for &(_, (low, high)) in runs {
            first = if low > last + 1 { low } else { first };
            last = last.max(high);
        }
        if last < LARGEST_HEAP {
            self.from = self.from.max(last + 1);
            return Some(());
        }
        self.from = self.from.max(if first > take + 1 { first } else { 0 });
        self.rules.leave_none.extend((first == take).then_some(take as usize));
        self.rules.leave_one.push(take as usize);
        Some(())
    }

    fn add_split(&mut self, take: i64, cases: &[Guard]) -> Option<()> {
        let mut rests = (0..=MOST_IRREGULAR.ilog2()).map(|bit| 1 << bit);
        let (rest, Leaves { one, two }) =
            rests.find_map(|rest| Some((rest, leaves(cases, rest)?)))?;
        self.from = self.from.max(take + rest);
        (take > 0 || !one).then_some(())?;
        let rules = &mut self.rules;
        rules.leave_one.extend(one.then_some(take as usize));
        if let Some((least, unequal)) = two {
            let kind = (least as usize - 1, unequal);
            (rules.leave_two.is_empty() || kind == (rules.too_small, rules.unequal))
                .then_some(())?;
            (rules.too_small, rules.unequal) = kind;
            rules.leave_two.push(take as usize);
        }
        Some(())
    }
}
