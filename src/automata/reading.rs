//! Running an automaton on numbers, and finding numbers that it accepts.

use num_bigint::BigUint;

use super::Automaton;
use super::automaton::in_order;
use crate::budget::Meter;
use crate::stop::Result;

impl Automaton {
    pub fn output_at(&self, numbers: &[BigUint]) -> i64 {
        let word = self.numeration.word(numbers);
        self.outputs[word.into_iter().fold(0, |state, letter| self.after(state, letter)) as usize]
    }

    /// Numbers with as few digits as can be, at which the output is 1.
    pub fn example(&self) -> Option<Vec<BigUint>> {
        // States are numbered in the order of their first words, so the first way in is the least.
        let (mut state, mut word) = (self.outputs.iter().position(|&output| output == 1)?, vec![]);
        while state > 0 {
            let way_in = self.next.iter().position(|&to| to as usize == state)?;
            word.push(way_in % self.letters());
            state = way_in / self.letters();
        }
        let (numeration, count) = (self.numeration, self.tracks.len());
        let number = |track| {
            let digit = |&letter: &usize| numeration.digits(letter, count).nth(track);
            numeration.value(&Vec::from_iter(word.iter().rev().filter_map(digit)))
        };
        Some((0..count).map(number).collect())
    }

    /// For each row of numbers on the other tracks: the least numbers on the last track that give
    /// 1, up to `most` of them. No row may have infinitely many.
    pub fn solutions<'a>(
        &self,
        rows: impl Iterator<Item = &'a [BigUint]>,
        most: usize,
        meter: &mut Meter,
    ) -> Result<Vec<Vec<BigUint>>> {
        let (radix, live) = (self.numeration.radix(), self.live());
        let worth = self.letters() / radix;
        let after = |state, letter, digit: usize| self.after(state, letter + digit * worth);
        let reached = |states: &[u32], letter: usize, least: usize| {
            let all = states.iter().flat_map(|&s| (least..radix).map(move |d| after(s, letter, d)));
            in_order(all.filter(|&to| live[to as usize]).collect())
        };
        // The digits by which a solution can be longer than its row.
        let (mut longer, mut ahead) = (0, reached(&[0], 0, 1));
        while !ahead.is_empty() && longer < self.outputs.len() {
            (longer, ahead) = (longer + 1, reached(&ahead, 0, 0));
        }
        let mut solve = |row: &[BigUint]| {
            let word = [vec![0; longer], self.numeration.word(row)].concat();
            let mut sets = vec![vec![0]];
            for &letter in &word {
                meter.tick(4)?;
                sets.push(reached(&sets[sets.len() - 1], letter, 0));
            }
            sets[word.len()].retain(|&state| self.outputs[state as usize] == 1);
            for (place, &letter) in word.iter().enumerate().rev() {
                let (earlier, later) = sets.split_at_mut(place + 1);
                let leads_on = |state, digit| later[0].contains(&after(state, letter, digit));
                earlier[place].retain(|&state| (0..radix).any(|digit| leads_on(state, digit)));
            }
            let (mut found, mut digits) = (Vec::new(), Vec::new());
            let mut pending = Vec::from_iter(sets[0].iter().map(|&state| (0, state, 0)));
            while let Some((place, state, digit)) = pending.pop().filter(|_| found.len() < most) {
                meter.tick(1)?;
                digits.truncate(place);
                digits.push(digit);
                let Some(&letter) = word.get(place) else {
                    found.push(self.numeration.value(&digits));
                    continue;
                };
                let ways = (0..radix).rev().map(|d| (place + 1, after(state, letter, d), d as u8));
                pending.extend(ways.filter(|way| sets[place + 1].contains(&way.1)));
            }
            Ok(found)
        };
        rows.map(&mut solve).collect()
    }
}
