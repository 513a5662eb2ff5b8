//! The inner loops, over sixteen heaps or pairs at a time. The widest vector instructions that the
//! processor has are chosen when they run.

use multiversion::multiversion;

pub const LANES: usize = 16;

/// For each of sixteen consecutive heaps, which of 32 consecutive places have been seen.
pub type Window = [u32; LANES];

/// One way of splitting each of the heaps: one side is `back` less than the heap, and the other
/// is the same for all, with this code.
#[derive(Clone, Copy)]
pub struct Split {
    pub back: u32,
    pub code: u32,
}

/// The codes of the splits' one side, for the sixteen heaps from `first` on.
#[inline(always)]
fn side(codes: &[u16], first: usize, split: Split) -> &[u16; LANES] {
    codes[first - split.back as usize..].first_chunk().expect("the heaps are known")
}

fn mark_plainly(codes: &[u16], first: usize, splits: &[Split], base: u32, windows: &mut [Window]) {
    for &split in splits {
        for (lane, &code) in side(codes, first, split).iter().enumerate() {
            let place = (u32::from(code) ^ split.code).wrapping_sub(base);
            if let Some(window) = windows.get_mut(place as usize / 32) {
                window[lane] |= 1 << (place % 32);
            }
        }
    }
}

/// Written out by hand, since the compiler vectorises these loops in some builds and not in others.
/// A shift by 32 or more gives zero, which drops the sums that belong to other windows.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::array::from_fn;

    use bytemuck::cast;

    use super::{Split, Window, side};

    #[target_feature(enable = "avx512f")]
    pub fn mark_512<const N: usize>(
        codes: &[u16],
        first: usize,
        splits: &[Split],
        base: u32,
        windows: &mut [Window],
    ) {
        let mut seen: [__m512i; N] = from_fn(|i| cast(windows[i]));
        let bases: [_; N] = from_fn(|i| _mm512_set1_epi32((base + 32 * i as u32) as i32));
        for &split in splits {
            let sides = _mm512_cvtepu16_epi32(cast(*side(codes, first, split)));
            let sums = _mm512_xor_si512(sides, _mm512_set1_epi32(split.code as i32));
            for i in 0..N {
                let bits =
                    _mm512_sllv_epi32(_mm512_set1_epi32(1), _mm512_xor_si512(sums, bases[i]));
                seen[i] = _mm512_or_si512(seen[i], bits);
            }
        }
        windows.copy_from_slice(&seen.map(cast));
    }

    #[target_feature(enable = "avx2")]
    pub fn mark_256<const N: usize>(
        codes: &[u16],
        first: usize,
        splits: &[Split],
        base: u32,
        windows: &mut [Window],
    ) {
        let mut seen: [[__m256i; 2]; N] = from_fn(|i| cast(windows[i]));
        let bases: [_; N] = from_fn(|i| _mm256_set1_epi32((base + 32 * i as u32) as i32));
        for &split in splits {
            let halves: [__m128i; 2] = cast(*side(codes, first, split));
            for half in 0..2 {
                let sides = _mm256_cvtepu16_epi32(halves[half]);
                let sums = _mm256_xor_si256(sides, _mm256_set1_epi32(split.code as i32));
                for i in 0..N {
                    let bits =
                        _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_xor_si256(sums, bases[i]));
                    seen[i][half] = _mm256_or_si256(seen[i][half], bits);
                }
            }
        }
        windows.copy_from_slice(&seen.map(cast));
    }
}

type Marker = unsafe fn(&[u16], usize, &[Split], u32, &mut [Window]);

/// The ways that this processor has to mark one to four windows, the quickest first.
fn markers(windows: usize) -> impl Iterator<Item = Marker> {
    #[cfg(target_arch = "x86_64")]
    let vectors = {
        use x86::{mark_256, mark_512};
        let wide: [Marker; 4] = [mark_512::<1>, mark_512::<2>, mark_512::<3>, mark_512::<4>];
        let narrow: [Marker; 4] = [mark_256::<1>, mark_256::<2>, mark_256::<3>, mark_256::<4>];
        let has = [is_x86_feature_detected!("avx512f"), is_x86_feature_detected!("avx2")];
        [has[0].then_some(wide[windows - 1]), has[1].then_some(narrow[windows - 1])]
    };
    #[cfg(not(target_arch = "x86_64"))]
    let vectors = [None; 0].map(|none: Option<Marker>| none.filter(|_| windows > 0));
    vectors.into_iter().flatten().chain([mark_plainly as Marker])
}

/// Marks, for the heaps from `first` on, the sums of these splits, counted from the code `base`.
pub fn mark(codes: &[u16], first: usize, splits: &[Split], base: u32, windows: &mut [Window]) {
    for (group, windows) in windows.chunks_mut(4).enumerate() {
        let marker = markers(windows.len()).next().expect("the plain one is always there");
        // SAFETY: `markers` gives only functions whose instructions the processor has.
        unsafe { marker(codes, first, splits, base + 128 * group as u32, windows) }
    }
}

/// Looks for `rising[i] ^ falling[len − 1 − i] == wanted`. Also gives the number of pairs read.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn find_sum(rising: &[u16], falling: &[u16], wanted: u16) -> (bool, usize) {
    const CHUNK: usize = 128;
    let ((whole, rest), (others, ends)) =
        (rising.as_chunks::<CHUNK>(), falling.as_rchunks::<CHUNK>());
    for (read, (up, down)) in whole.iter().zip(ends.iter().rev()).enumerate() {
        let mut least = u16::MAX;
        for i in 0..CHUNK {
            least = least.min(up[i] ^ down[CHUNK - 1 - i] ^ wanted);
        }
        if least == 0 {
            return (true, CHUNK * (read + 1));
        }
    }
    (rest.iter().zip(others.iter().rev()).any(|(a, b)| a ^ b == wanted), rising.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::hash;

    #[test]
    fn every_marker_agrees_with_the_plain_one() {
        let codes: Vec<u16> = (0..500).map(|i| hash(&[i]) as u16 & 0x80FF).collect();
        let splits: Vec<_> =
            (16..90).map(|back| Split { back, code: codes[back as usize].into() }).collect();
        for (count, base) in [(1, 64), (2, 0), (3, 0x8000), (4, 0x8080)] {
            let mut expected = vec![[0; LANES]; count];
            mark_plainly(&codes, 400, &splits, base, &mut expected);
            for marker in markers(count) {
                let mut windows = vec![[0; LANES]; count];
                // SAFETY: as in `mark`.
                unsafe { marker(&codes, 400, &splits, base, &mut windows) };
                assert_eq!(windows, expected);
            }
        }
    }
}
