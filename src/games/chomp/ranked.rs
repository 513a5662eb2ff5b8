//! The bars inside a given one, numbered in lexicographic order of their rows.

use crate::structure::RankedRules;

/// A bar's number is a sum with a term for each row, so a bite's is found from running sums.
pub struct RankedChomp {
    whole: Vec<usize>,
    rows: Vec<usize>,
    /// `before[i][l]` counts the ways to choose rows from `i` on, with row `i` shorter than `l`.
    before: Vec<Vec<usize>>,
    /// For each column, the terms of the rows seen so far when cut to that length.
    cut: Vec<usize>,
}

impl RankedChomp {
    /// `None` if the bars are too many to number.
    pub fn new(whole: Vec<usize>) -> Option<Self> {
        let mut before: Vec<Vec<usize>> = Vec::new();
        for &length in whole.iter().rev() {
            let below =
                |l: usize| before.last().map_or(1, |next| next[(l + 1).min(next.len() - 1)]);
            let mut sums = vec![0usize];
            for l in 0..=length {
                sums.push(sums[l].checked_add(below(l))?);
            }
            before.push(sums);
        }
        before.reverse();
        Some(Self { rows: vec![0; whole.len()], cut: vec![0; whole[0]], whole, before })
    }
}

impl RankedRules for RankedChomp {
    /// The empty bar is no position, so numbers are one less than the sums.
    fn count(&self) -> usize {
        self.before[0][self.whole[0] + 1] - 1
    }

    fn mark_next(&mut self, values: &[u8], seen: &mut [bool; 256]) {
        let Self { whole, rows, before, cut } = self;
        let can_grow = |&i: &usize| rows[i] < whole[i] && (i == 0 || rows[i] < rows[i - 1]);
        let grown = (0..rows.len()).rfind(can_grow).expect("a bar is left");
        rows[grown] += 1;
        rows[grown + 1..].fill(0);
        let mut above: usize =
            rows.iter().zip(&*before).map(|(&length, terms)| terms[length]).sum();
        let (mut below, mut length_below) = (0, 0);
        for (i, (&length, terms)) in rows.iter().zip(&*before).enumerate().take(grown + 1).rev() {
            above -= terms[length];
            cut[length_below..length].fill(below);
            for (column, (cut, term)) in cut[..length].iter_mut().zip(terms).enumerate() {
                *cut += term;
                if (i, column) != (0, 0) {
                    seen[usize::from(values[above + *cut - 1])] = true;
                }
            }
            (below, length_below) = (below + terms[length], length);
        }
    }
}
