//! Functions that give many tuples, all at once: `zip(*rows)` and those of `itertools`.

use smallvec::{SmallVec, smallvec};

use super::heap::{Heap, Span};
use super::word::*;

type Places = SmallVec<[usize; 8]>;

#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    Combinations,
    WithReplacement,
    Permutations,
}

impl Heap {
    fn spans(&mut self, iterables: Word) -> Option<SmallVec<[Span; 8]>> {
        self.in_order(iterables)?.range().map(|at| self.in_order(self.words[at])).collect()
    }

    /// Appends the tuple of the items at these addresses.
    fn push_tuple(&mut self, list: Word, places: impl Iterator<Item = usize>) -> Option<()> {
        let items: SmallVec<[Word; 16]> = places.map(|at| self.words[at]).collect();
        let tuple = self.sequence_of(Kind::Tuple, &items)?;
        self.append(list, tuple)
    }

    pub fn zipped(&mut self, iterables: Word) -> Option<Word> {
        let (rows, list) = (self.spans(iterables)?, self.new_list(&[])?);
        for column in 0..rows.iter().map(|row| row.len).min().unwrap_or(0) {
            self.push_tuple(list, rows.iter().map(|row| row.start + column))?;
        }
        Some(list)
    }

    pub fn product(&mut self, iterables: Word) -> Option<Word> {
        let (rows, list) = (self.spans(iterables)?, self.new_list(&[])?);
        let mut chosen: Places = smallvec![0; rows.len()];
        while rows.iter().all(|row| row.len > 0) {
            self.push_tuple(list, rows.iter().zip(&chosen).map(|(row, i)| row.start + i))?;
            let Some(last) = (0..rows.len()).rfind(|&i| chosen[i] + 1 < rows[i].len) else { break };
            chosen[last] += 1;
            chosen[last + 1..].fill(0);
        }
        Some(list)
    }

    pub fn selections(&mut self, iterable: Word, size: Word, how: Selection) -> Option<Word> {
        let (pool, list) = (self.in_order(iterable)?, self.new_list(&[])?);
        let size = match size {
            NONE if how == Selection::Permutations => pool.len,
            _ => usize::try_from(as_int(size)?).ok().filter(|&size| size <= 1000)?,
        };
        if size <= pool.len || how == Selection::WithReplacement {
            self.select(list, (pool, size, how), &mut Places::new())?;
        }
        Some(list)
    }

    fn select(
        &mut self,
        list: Word,
        what: (Span, usize, Selection),
        chosen: &mut Places,
    ) -> Option<()> {
        let (pool, size, how) = what;
        if chosen.len() == size {
            return self.push_tuple(list, chosen.iter().map(|i| pool.start + i));
        }
        let last = chosen.last().copied();
        let candidates = match how {
            Selection::Combinations => {
                last.map_or(0, |i| i + 1)..pool.len + 1 - (size - chosen.len())
            }
            Selection::WithReplacement => last.unwrap_or(0)..pool.len,
            Selection::Permutations => 0..pool.len,
        };
        for candidate in candidates {
            if how != Selection::Permutations || !chosen.contains(&candidate) {
                chosen.push(candidate);
                self.select(list, what, chosen)?;
                chosen.pop();
            }
        }
        Some(())
    }
}
