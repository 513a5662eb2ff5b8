//! The Grundy values along a line, as a bitset, with a count of each once cells leave the window.

use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;

use super::{Reader, Unsolved, Window};

const LANES: usize = 8;
/// How many cells ahead a line is fetched into the cache.
const AHEAD: usize = 4;
/// Levels of the index of full words. The last is scanned, at a word for 2²⁴ values.
const LEVELS: usize = 3;

#[derive(Default)]
pub struct Values {
    covered: Window,
    /// Whole vectors of `LANES` words.
    words: Vec<u64>,
    /// Words before this one are full.
    full: usize,
    counts: Option<Box<Counts>>,
}

#[derive(Default)]
struct Counts {
    of_value: Vec<u32>,
    /// A bit for each full word of the level below, since a hole may open far below the next one.
    full: [Vec<u64>; LEVELS],
}

/// The values on lines whose summaries have moved on since.
#[derive(Default)]
pub struct Union {
    words: Vec<u64>,
    stamp: u64,
}

impl Values {
    /// Makes it hold just the values in the window.
    #[inline(always)]
    fn cover(&mut self, window: Window, reader: &mut Reader) -> Result<(), Unsolved> {
        let Window { first, last, step } = self.covered;
        if first != window.first || step != window.step || last > window.last {
            self.slide(window, reader)?;
        }
        while self.covered.last < window.last {
            self.add(self.covered.last + window.step, reader)?;
            self.covered.last += window.step;
        }
        Ok(())
    }

    /// Leaves only cells to add after the last.
    #[inline(always)]
    fn slide(&mut self, window: Window, reader: &mut Reader) -> Result<(), Unsolved> {
        let (Window { first, last, step }, old) = (window, self.covered);
        let leaving = (first - old.first).max(0) + (old.last - last).max(0);
        let is_near = old.meets(window) && leaving <= last - first;
        if !is_near || leaving > 0 && self.counts.is_none() {
            self.clear(is_near, reader);
            self.covered = window.emptied();
        }
        while self.covered.first > first {
            self.add(self.covered.first - step, reader)?;
            self.covered.first -= step;
        }
        while self.covered.first < first {
            self.remove(self.covered.first, reader)?;
            self.covered.first += step;
        }
        while self.covered.last > last {
            self.remove(self.covered.last, reader)?;
            self.covered.last -= step;
        }
        Ok(())
    }

    #[cold]
    fn clear(&mut self, needs_counts: bool, reader: &mut Reader) {
        if let Some(counts) = &mut self.counts {
            let blocks = counts.of_value.chunks_mut(64).zip(&self.words);
            blocks.filter(|(_, word)| **word != 0).for_each(|(block, _)| block.fill(0));
            counts.full.iter_mut().for_each(|level| level.fill(0));
        } else if needs_counts {
            self.counts = Some(Box::default());
            reader.bytes += size_of::<Counts>();
            self.words.clear();
        }
        reader.cells_read += self.words.len() / LANES;
        self.words.fill(0);
        self.full = 0;
    }

    #[cold]
    fn make_room(&mut self, word: usize, reader: &mut Reader) {
        let length = (word + 1 + word / 4).next_multiple_of(LANES);
        let bytes_a_word = if self.counts.is_some() { 8 + 4 * 64 } else { 8 };
        reader.bytes += (length - self.words.len()) * bytes_a_word;
        self.words.reserve_exact(length - self.words.len());
        self.words.resize(length, 0);
        if let Some(counts) = &mut self.counts {
            counts.of_value.reserve_exact(64 * length - counts.of_value.len());
            counts.of_value.resize(64 * length, 0);
            for (level, bits) in counts.full.iter_mut().zip((6..).step_by(6)) {
                level.resize((length >> bits) + 1, 0);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, cell: i64, reader: &mut Reader) -> Result<(), Unsolved> {
        let value = value_of(cell, reader)?;
        let word = value / 64;
        if word >= self.words.len() {
            self.make_room(word, reader);
        }
        let bits = self.words[word] | 1 << (value % 64);
        self.words[word] = bits;
        if let Some(counts) = &mut self.counts {
            counts.of_value[value] += 1;
            if bits == u64::MAX && counts.of_value[value] == 1 {
                self.full = counts.fill(word);
            }
        } else if bits == u64::MAX {
            while self.words.get(self.full) == Some(&u64::MAX) {
                self.full += 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn remove(&mut self, cell: i64, reader: &mut Reader) -> Result<(), Unsolved> {
        let value = value_of(cell, reader)?;
        let counts = self.counts.as_mut().expect("a window that slides has counts");
        counts.of_value[value] -= 1;
        if counts.of_value[value] == 0 {
            let mut place = value / 64;
            self.words[place] &= !(1 << (value % 64));
            self.full = self.full.min(place);
            for level in &mut counts.full {
                level[place / 64] &= !(1 << (place % 64));
                place /= 64;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn value_of(cell: i64, reader: &mut Reader) -> Result<usize, Unsolved> {
    usize::try_from(i64::from(reader.code(cell)?) - 1).map_err(|_| Unsolved(cell))
}

impl Counts {
    /// Notes that a word has become full, and gives the first that is not.
    fn fill(&mut self, mut place: usize) -> usize {
        for level in &mut self.full {
            level[place / 64] |= 1 << (place % 64);
            place /= 64;
            if level[place] != u64::MAX {
                break;
            }
        }
        let top = self.full[LEVELS - 1].iter().take_while(|&&bits| bits == u64::MAX).count();
        let below =
            |place: usize, level: &Vec<u64>| 64 * place + level[place].trailing_ones() as usize;
        self.full.iter().rfold(top, below)
    }
}

impl Union {
    /// That of the cell with this stamp, which is empty at first.
    #[inline(always)]
    pub fn of(&mut self, stamp: u64) -> &mut Self {
        if std::mem::replace(&mut self.stamp, stamp) != stamp {
            self.words.clear();
        }
        self
    }

    pub fn add(
        &mut self,
        line: &mut Values,
        window: Window,
        reader: &mut Reader,
    ) -> Result<(), Unsolved> {
        line.cover(window, reader)?;
        if self.words.len() < line.words.len() {
            self.words.resize(line.words.len(), 0);
        }
        self.words.iter_mut().zip(&line.words).for_each(|(all, word)| *all |= word);
        Ok(())
    }
}

/// The least value that is in none of the windows, nor in the union, nor has the stamp in `seen`.
/// Each window comes with a line of its own.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
pub fn mex(
    lines: &mut [Values],
    windows: &[(usize, Window)],
    union: &Union,
    (seen, stamp): (&[u64], u64),
    reader: &mut Reader,
) -> Result<usize, Unsolved> {
    let mut full = 0;
    for &(line, window) in windows {
        lines[line].cover(window, reader)?;
        full = full.max(lines[line].full);
    }
    let (lines, first) = (&*lines, full / LANES);
    let vectors = |&(line, _): &(usize, Window)| lines[line].words.as_chunks().0;
    let is_seen = |value: usize| seen.get(value) == Some(&stamp);
    let least = match (windows, union.words.as_chunks().0) {
        ([one], []) => scan([vectors(one)].into_iter(), first, is_seen),
        ([a, b], []) => scan([vectors(a), vectors(b)].into_iter(), first, is_seen),
        ([a, b, c], []) => scan([vectors(a), vectors(b), vectors(c)].into_iter(), first, is_seen),
        (_, union) => scan(windows.iter().map(vectors).chain([union]), first, is_seen),
    };
    reader.cells_read += least / (64 * LANES) - first;
    if least >= 64 * LANES {
        windows.iter().for_each(|&window| fetch_ahead(lines, window, first, least, reader));
    }
    Ok(least)
}

#[inline(always)]
fn scan<'a>(
    lines: impl Iterator<Item = &'a [[u64; LANES]]> + Clone,
    mut vector: usize,
    is_seen: impl Fn(usize) -> bool,
) -> usize {
    loop {
        let mut all = [0; LANES];
        for line in lines.clone() {
            let words = line.get(vector).unwrap_or(&[0; LANES]);
            all = std::array::from_fn(|lane| all[lane] | words[lane]);
        }
        let mut open = (0..LANES).fold(0, |open, i| open | u32::from(all[i] != u64::MAX) << i);
        while open != 0 {
            let lane = open.trailing_zeros() as usize % LANES;
            let mut bits = all[lane];
            while bits != u64::MAX {
                let value = 64 * (LANES * vector + lane) + bits.trailing_ones() as usize;
                if !is_seen(value) {
                    return value;
                }
                bits |= bits + 1;
            }
            open &= open - 1;
        }
        vector += 1;
    }
}

/// Neighbouring cells tend to have neighbouring lines and like values. Long bitsets lie far apart,
/// so the processor cannot foresee that.
#[inline(always)]
fn fetch_ahead(
    lines: &[Values],
    (line, window): (usize, Window),
    first: usize,
    least: usize,
    reader: &Reader,
) {
    let (Some(later), Some(code)) =
        (lines.get(line + AHEAD), reader.codes.get(window.last as usize + AHEAD))
    else {
        return;
    };
    for word in [code.load(Relaxed) as usize / 64, LANES * first, least / 64] {
        let _address = later.words.as_ptr().wrapping_add(word);
        // SAFETY: a prefetch reads nothing and cannot fault, whatever the address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
        }
    }
}
