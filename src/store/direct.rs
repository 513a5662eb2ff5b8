//! A cell for each of the one-word keys that differ only in a few bits, such as small masks.
//!
//! It takes over from a hash table that would be larger, and is quicker to read. Bits that seem to
//! follow from the others, as a running total does from a mask, are a tag in the cell and not part
//! of its index. A key that finds another's tag there, or whose value is too large, is hashed.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use memmap2::MmapMut;

/// A table is copied with no look at Ctrl-C, which limits its size.
const MOST_BYTES: usize = 1 << 29;
/// Below its tag a cell holds 0 until it is solved, then its value's code plus one, or `HASHED`.
const CODE_BITS: u32 = 7;
const HASHED: u16 = (1 << CODE_BITS) - 1;
const TAG_BITS: u32 = u16::BITS - CODE_BITS;

pub fn fits(code: u64) -> bool {
    code + 1 < HASHED.into()
}

/// The keys that equal `fixed` outside the `varying` bits, of which some make the `tag`.
#[derive(Clone, Copy)]
pub struct Cube {
    fixed: u64,
    varying: u64,
    tag: u64,
}

impl Cube {
    /// One of at most `bytes` that holds `old` and these keys, which it tells apart with no tag.
    pub fn around(keys: &[u64], old: Option<Self>, bytes: usize) -> Option<Self> {
        let (first, known) = old.map_or((*keys.first()?, 0), |old| (old.fixed, old.varying));
        let varying = keys.iter().fold(known, |bits, key| bits | (key ^ first));
        let lowest =
            |count| (0..count).fold(varying, |bits, _| bits & bits.wrapping_sub(1)) ^ varying;
        let highest = |count| varying ^ lowest(varying.count_ones().saturating_sub(count));
        let tags = (1..=TAG_BITS).rev().flat_map(|count| [highest(count), lowest(count)]);
        let is_injective = |cube: &Self| {
            let mut indices = Vec::from_iter(keys.iter().map(|key| key & !cube.tag));
            indices.sort_unstable();
            indices.windows(2).all(|pair| pair[0] != pair[1])
        };
        let cubes =
            [0].into_iter().chain(tags).map(|tag| Self { fixed: first & !varying, varying, tag });
        cubes.filter(|cube| cube.bytes() <= bytes.min(MOST_BYTES)).find(is_injective)
    }

    fn index_bits(self) -> u32 {
        (self.varying ^ self.tag).count_ones()
    }

    pub fn bytes(self) -> usize {
        size_of::<u16>().saturating_mul(2usize.saturating_pow(self.index_bits()))
    }
}

pub struct Direct {
    pub cube: Cube,
    /// Each run of varying bits, and the rotation that packs it: the index low, the tag at bit 32.
    runs: Box<[(u64, u32)]>,
    memory: MmapMut,
    /// The same memory, for threads to write through.
    address: usize,
    /// A larger table has taken over. This one is still right, but lacks later entries.
    pub retired: AtomicBool,
}

/// A key's cell, and its tag as the cell holds it.
#[derive(Clone, Copy)]
pub struct Place<'a>(pub &'a AtomicU16, u16);

impl Place<'_> {
    /// The key's code, if it is solved. The outer `None` refers to the hash table.
    #[inline(always)]
    pub fn get(self) -> Option<Option<u64>> {
        match self.0.load(Relaxed) {
            0 => Some(None),
            cell => (cell ^ self.1 < HASHED).then(|| Some(u64::from(cell & HASHED) - 1)),
        }
    }

    /// Stores what `update` makes of the key's code. False if that is for the hash table.
    #[inline(always)]
    pub fn put(self, update: impl FnOnce(Option<u64>) -> u64) -> bool {
        let Some(code) = self.get().map(update) else { return false };
        // If another thread writes meanwhile, what is lost is only solved again.
        self.0.store(self.1 | if fits(code) { code as u16 + 1 } else { HASHED }, Relaxed);
        fits(code)
    }
}

impl Direct {
    pub fn new(cube: Cube) -> Option<Self> {
        let mut memory = MmapMut::map_anon(cube.bytes()).ok()?;
        #[cfg(target_os = "linux")]
        if memory.len() >= 2 << 20 {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        let mut runs = Vec::new();
        for (mut left, mut packed) in [(cube.varying ^ cube.tag, 0), (cube.tag, 32)] {
            while left != 0 {
                let run = left & !left.wrapping_add(1 << left.trailing_zeros());
                runs.push((run, (64 + left.trailing_zeros() - packed) % 64));
                (left, packed) = (left ^ run, packed + run.count_ones());
            }
        }
        let address = memory.as_mut_ptr() as usize;
        Some(Self { cube, runs: runs.into(), memory, address, retired: false.into() })
    }

    #[inline(always)]
    fn cells(&self) -> &[AtomicU16] {
        // SAFETY: the mapping is aligned, lives as long as `self`, and is only reached as atomics.
        unsafe { std::slice::from_raw_parts(self.address as *const _, self.memory.len() / 2) }
    }

    #[inline(always)]
    pub fn place(&self, key: u64) -> Option<Place<'_>> {
        (key & !self.cube.varying == self.cube.fixed).then(|| {
            let bits =
                self.runs.iter().fold(0, |bits, &(run, by)| bits | (key & run).rotate_right(by));
            Place(&self.cells()[bits as u32 as usize], ((bits >> 32) as u16) << CODE_BITS)
        })
    }

    /// About how many cells are solved.
    pub fn filled(&self) -> usize {
        // A prime, so that the sample favours no value of any bit.
        const STRIDE: usize = 61;
        STRIDE * self.cells().iter().step_by(STRIDE).filter(|cell| cell.load(Relaxed) != 0).count()
    }

    /// Takes over the entries of a table whose cube lies in its own, but for any that now collide.
    pub fn copy_from(&self, old: &Self) {
        for (index, cell) in old.cells().iter().map(|cell| cell.load(Relaxed)).enumerate() {
            if !matches!(cell & HASHED, 0 | HASHED) {
                let bits = index as u64 | u64::from(cell >> CODE_BITS) << 32;
                let unpack = |key, &(run, by): &(u64, u32)| key | bits.rotate_left(by) & run;
                let place = self.place(old.runs.iter().fold(old.cube.fixed, unpack));
                place.expect("its cube is larger").put(|_| u64::from(cell & HASHED) - 1);
            }
        }
    }
}
