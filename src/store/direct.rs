//! A byte for each of the one-word keys that differ only in a few bits, such as small masks.
//!
//! It takes over from a hash table that would be larger, and is quicker to read.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use memmap2::MmapMut;

/// A table is copied with no look at Ctrl-C, which limits its size.
const MOST_BITS: u32 = 28;
/// A cell is 0 until it is solved, then its value's code plus one, or this if that is too large.
pub const HASHED: u8 = u8::MAX;

pub fn cell_for(code: u64) -> u8 {
    (code + 1).min(HASHED.into()) as u8
}

/// The keys that equal `fixed` outside the `varying` bits.
#[derive(Clone, Copy)]
pub struct Cube {
    fixed: u64,
    varying: u64,
}

impl Cube {
    pub fn of(key: u64) -> Self {
        Self { fixed: key, varying: 0 }
    }

    /// The least cube that holds both.
    pub fn join(self, other: Self) -> Self {
        let varying = self.varying | other.varying | (self.fixed ^ other.fixed);
        Self { fixed: self.fixed & !varying, varying }
    }

    /// The number of its keys, unless they are too many for a table.
    pub fn volume(self) -> Option<usize> {
        Some(self.varying.count_ones()).filter(|&bits| bits <= MOST_BITS).map(|bits| 1 << bits)
    }
}

pub struct Direct {
    pub cube: Cube,
    /// Each run of varying bits, and how far down it moves to meet the one before.
    runs: Box<[(u64, u32)]>,
    memory: MmapMut,
    /// The same memory, for threads to write through.
    address: usize,
    /// A larger table has taken over. This one is still right, but lacks later entries.
    pub retired: AtomicBool,
}

impl Direct {
    pub fn new(cube: Cube) -> Option<Self> {
        let mut memory = MmapMut::map_anon(cube.volume()?).ok()?;
        #[cfg(target_os = "linux")]
        if memory.len() >= 4 << 20 {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        let (mut runs, mut left) = (Vec::new(), cube.varying);
        while left != 0 {
            let run = left & !left.wrapping_add(1 << left.trailing_zeros());
            runs.push((run, left.trailing_zeros() - (cube.varying ^ left).count_ones()));
            left ^= run;
        }
        let address = memory.as_mut_ptr() as usize;
        Some(Self { cube, runs: runs.into(), memory, address, retired: false.into() })
    }

    #[inline(always)]
    pub fn cells(&self) -> &[AtomicU8] {
        // SAFETY: the mapping lives as long as `self`, and is only ever reached through atomics.
        unsafe { std::slice::from_raw_parts(self.address as *const AtomicU8, self.memory.len()) }
    }

    #[inline(always)]
    pub fn cell(&self, key: u64) -> Option<&AtomicU8> {
        (key & !self.cube.varying == self.cube.fixed).then(|| {
            let index = self.runs.iter().fold(0, |index, (run, down)| index | (key & run) >> down);
            &self.cells()[index as usize]
        })
    }

    /// About how many cells are solved.
    pub fn filled(&self) -> usize {
        // A prime, so that the sample favours no value of any bit.
        const STRIDE: usize = 61;
        STRIDE * self.cells().iter().step_by(STRIDE).filter(|cell| cell.load(Relaxed) != 0).count()
    }

    /// Takes over the entries of a table whose cube lies in its own.
    pub fn copy_from(&self, old: &Self) {
        let (Cube { fixed, varying }, mut bits) = (old.cube, 0);
        for code in old.cells().iter().map(|cell| cell.load(Relaxed)) {
            if code != 0 {
                self.cell(fixed | bits).expect("its cube is larger").store(code, Relaxed);
            }
            bits = bits.wrapping_sub(varying) & varying;
        }
    }
}
