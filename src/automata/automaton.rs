//! Deterministic automata with an output at each state, always minimal.

use std::hash::Hash;

use hashbrown::HashMap;

use super::Numeration;
use crate::budget::{Lease, Meter};
use crate::stop::{Result, Stop};

/// The name of one of the numbers that are read.
pub type Track = u32;
/// The output for digits that are no number's.
pub const INVALID: i64 = i64::MIN;
/// States times letters.
const MOST_TRANSITIONS: usize = 1 << 23;
/// What a state takes while it is being found, beside its transitions.
const STATE_BYTES: usize = 96;

/// It starts in state 0, and stays there on leading zeros. A letter has a digit for each track,
/// that of the first track lowest.
#[derive(Debug, Clone, PartialEq)]
pub struct Automaton {
    pub numeration: Numeration,
    /// In rising order.
    pub tracks: Vec<Track>,
    pub next: Vec<u32>,
    pub outputs: Vec<i64>,
}

fn too_large() -> Stop {
    Stop::Declined(format!("an automaton outgrew the limit of {MOST_TRANSITIONS} transitions"))
}

pub(super) fn letters(numeration: Numeration, tracks: usize) -> Result<usize> {
    let count = numeration.radix().checked_pow(tracks as u32);
    count.filter(|&count| count <= MOST_TRANSITIONS / 4).ok_or_else(too_large)
}

impl Automaton {
    /// The automaton whose states are the values that `step` reaches.
    fn explore<S: Hash + Eq + Clone>(
        (numeration, tracks): (Numeration, Vec<Track>),
        start: S,
        mut step: impl FnMut(&S, usize) -> Result<S>,
        output: impl Fn(&S) -> i64,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (letters, mut lease) = (letters(numeration, tracks.len())?, Lease::new(meter.budget));
        let mut numbers = HashMap::<S, u32>::from([(start.clone(), 0)]);
        let (mut states, mut next, mut done) = (vec![start], Vec::new(), 0);
        while let Some(state) = states.get(done).cloned() {
            (states.len() * letters.max(8) <= MOST_TRANSITIONS)
                .then_some(())
                .ok_or_else(too_large)?;
            lease.cover(states.len() * (STATE_BYTES + 12 * letters))?;
            for letter in 0..letters {
                meter.tick(1)?;
                let after = numbers.entry(step(&state, letter)?).or_insert_with_key(|new| {
                    states.push(new.clone());
                    states.len() as u32 - 1
                });
                next.push(*after);
            }
            done += 1;
        }
        Self { numeration, tracks, next, outputs: states.iter().map(output).collect() }
            .minimised(meter)
    }

    /// The same, where `step` need not mind which digits may follow which.
    pub fn of_numbers<S: Hash + Eq + Clone>(
        (numeration, tracks): (Numeration, Vec<Track>),
        start: S,
        mut step: impl FnMut(&S, usize) -> Result<S>,
        output: impl Fn(&S) -> i64,
        meter: &mut Meter,
    ) -> Result<Self> {
        let tracks_where = |letter, test: &dyn Fn(u8) -> bool| {
            numeration
                .digits(letter, tracks.len())
                .fold(0u32, |set, d| set << 1 | u32::from(test(d)))
        };
        let kinds = Vec::from_iter((0..letters(numeration, tracks.len())?).map(|letter| {
            let full = tracks_where(letter, &|digit| numeration.is_full(digit));
            (full, tracks_where(letter, &|digit| digit >= numeration.b))
        }));
        let step = |state: &Option<(S, u32)>, letter: usize| match (state, kinds[letter]) {
            (Some((inner, was_full)), (full, large)) if was_full & large == 0 => {
                Ok(Some((step(inner, letter)?, full)))
            }
            _ => Ok(None),
        };
        let output = |state: &Option<(S, u32)>| match state {
            Some((inner, full)) if *full == 0 || numeration.a < numeration.second() => {
                output(inner)
            }
            _ => INVALID,
        };
        Self::explore((numeration, tracks), Some((start, 0)), step, output, meter)
    }

    pub fn letters(&self) -> usize {
        self.next.len() / self.outputs.len()
    }

    pub fn after(&self, state: u32, letter: usize) -> u32 {
        self.next[state as usize * self.letters() + letter]
    }

    /// By Moore's method. It takes a round for each digit that tells two states apart.
    fn minimised(mut self, meter: &mut Meter) -> Result<Self> {
        fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<u32>, usize) {
            let mut numbers = HashMap::new();
            let mut number = |key| {
                let count = numbers.len() as u32;
                *numbers.entry(key).or_insert(count)
            };
            (keys.map(&mut number).collect(), numbers.len())
        }
        let letters = self.letters();
        let (mut classes, mut count) = numbered(self.outputs.iter());
        let rows = loop {
            meter.tick(self.next.len() / 8)?;
            let rows = Vec::from_iter(self.next.iter().map(|&to| classes[to as usize]));
            let (finer, more) = numbered(classes.iter().zip(rows.chunks(letters)));
            if more == count {
                break rows;
            }
            (classes, count) = (finer, more);
        };
        let outputs = std::mem::take(&mut self.outputs);
        self.next = Vec::with_capacity(count * letters);
        for (state, &class) in classes.iter().enumerate() {
            if class as usize == self.outputs.len() {
                self.outputs.push(outputs[state]);
                self.next.extend(&rows[state * letters..][..letters]);
            }
        }
        Ok(self)
    }

    /// For each letter over the tracks `all`, its own letter, if its tracks have these names.
    fn letters_within(&self, all: &[Track], names: &[Track]) -> Result<Vec<usize>> {
        let radix = self.numeration.radix();
        letters(self.numeration, all.len())?;
        Ok(all.iter().fold(vec![0], |lower, track| {
            let places = (0..).zip(names).filter(|&(_, name)| name == track);
            let worth: usize = places.map(|(place, _)| radix.pow(place)).sum();
            (0..radix).flat_map(|d| lower.iter().map(move |rest| d * worth + rest)).collect()
        }))
    }

    /// It reads the tracks of both, and its output is a function of theirs.
    pub fn combined(
        &self,
        other: &Self,
        function: impl Fn(i64, i64) -> i64,
        meter: &mut Meter,
    ) -> Result<Self> {
        let all = in_order([&self.tracks[..], &other.tracks].concat());
        let ours = self.letters_within(&all, &self.tracks)?;
        let theirs = other.letters_within(&all, &other.tracks)?;
        let rows = (self.letters(), other.letters());
        let step = |&(a, b): &(u32, u32), letter: usize| {
            let a = self.next[a as usize * rows.0 + ours[letter]];
            Ok((a, other.next[b as usize * rows.1 + theirs[letter]]))
        };
        let output =
            |&(a, b): &(u32, u32)| match (self.outputs[a as usize], other.outputs[b as usize]) {
                (INVALID, _) | (_, INVALID) => INVALID,
                (a, b) => function(a, b),
            };
        Self::explore((self.numeration, all), (0, 0), step, output, meter)
    }

    pub fn mapped(&self, function: impl Fn(i64) -> i64, meter: &mut Meter) -> Result<Self> {
        let outputs = self.outputs.iter().map(|&x| if x == INVALID { x } else { function(x) });
        Self { outputs: outputs.collect(), ..self.clone() }.minimised(meter)
    }

    /// Tracks that get one name read one number.
    pub fn renamed(&self, names: &[Track], meter: &mut Meter) -> Result<Self> {
        let all = in_order(names.to_vec());
        let own = self.letters_within(&all, names)?;
        let step = |&state: &u32, letter: usize| Ok(self.after(state, own[letter]));
        Self::explore((self.numeration, all), 0, step, |&state| self.outputs[state as usize], meter)
    }

    /// Whether the output 1 can be reached from each state.
    pub(super) fn live(&self) -> Vec<bool> {
        let mut live = Vec::from_iter(self.outputs.iter().map(|&output| output == 1));
        loop {
            let mut has_grown = false;
            for (state, row) in self.next.chunks(self.letters()).enumerate().rev() {
                if !live[state] && row.iter().any(|&to| live[to as usize]) {
                    (live[state], has_grown) = (true, true);
                }
            }
            if !has_grown {
                return live;
            }
        }
    }

    /// Gives 1 where some number on the track would give 1, and else 0.
    pub fn projected(&self, track: Track, meter: &mut Meter) -> Result<Self> {
        let others = Vec::from_iter(self.tracks.iter().copied().filter(|&other| other != track));
        let kept = self.letters_within(&others, &self.tracks)?;
        let hidden = self.letters_within(&[track], &self.tracks)?;
        let (live, letters, budget) = (self.live(), self.letters(), meter.budget);
        let is_sure = Vec::from_iter(self.next.chunks(letters).enumerate().map(|(state, row)| {
            self.outputs[state] == 1 && row.iter().all(|&to| to as usize == state)
        }));
        let after = |states: &[u32], letter: usize| {
            let rows = states.iter().map(|&state| &self.next[state as usize * letters..]);
            let reached = rows.flat_map(|row| hidden.iter().map(|digit| row[kept[letter] + digit]));
            let reached = in_order(reached.filter(|&to| live[to as usize]).collect());
            reached.iter().find(|&&to| is_sure[to as usize]).map_or(reached.clone(), |&to| vec![to])
        };
        // The hidden number may be longer than the others.
        let mut start = vec![0];
        while let wider = after(&start, 0)
            && wider != start
        {
            start = wider;
        }
        // Sets are numbered, so that their bytes and the work on them can be counted.
        let sets = std::cell::RefCell::new(vec![start.clone()]);
        let (mut numbers, mut lease) = (HashMap::<_, _>::from([(start, 0)]), Lease::new(budget));
        let mut work = 0;
        let step = |&set: &usize, letter: usize| {
            let sets = &mut *sets.borrow_mut();
            work += sets[set].len() * hidden.len();
            (work <= 8 * MOST_TRANSITIONS).then_some(()).ok_or_else(too_large)?;
            let reached = after(&sets[set], letter);
            if !numbers.contains_key(&reached) {
                lease.add(STATE_BYTES + 8 * reached.len())?;
                numbers.insert(reached.clone(), sets.len());
                sets.push(reached.clone());
            }
            Ok(numbers[&reached])
        };
        let accepts = |&set: &usize| {
            sets.borrow()[set].iter().any(|&state| self.outputs[state as usize] == 1).into()
        };
        Self::of_numbers((self.numeration, others), 0, step, accepts, meter)
    }
}

pub(super) fn in_order(mut items: Vec<u32>) -> Vec<u32> {
    items.sort_unstable();
    items.dedup();
    items
}
