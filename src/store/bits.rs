//! Rows of bits. Each row has a word to spare after it, for reads across a word boundary.

/// The 64 bits from `bit` on.
#[inline(always)]
pub fn bits_at(row: &[u64], bit: usize) -> u64 {
    ((u128::from(row[bit / 64 + 1]) << 64 | u128::from(row[bit / 64])) >> (bit % 64)) as u64
}

#[inline(always)]
pub fn set_bits(row: &mut [u64], bit: usize, bits: u64) {
    let both = u128::from(bits) << (bit % 64);
    row[bit / 64] |= both as u64;
    row[bit / 64 + 1] |= (both >> 64) as u64;
}

/// Turns bits that are set for losses into answers, eight at a time.
pub struct Unpacker([[i8; 8]; 256]);

impl Unpacker {
    pub fn new([loss, win]: [i8; 2]) -> Self {
        use std::array::from_fn;
        Self(from_fn(|byte| from_fn(|bit| if byte >> bit & 1 == 1 { loss } else { win })))
    }

    pub fn unpack(&self, row: &[u64], first: usize, answers: &mut [i8]) {
        let word =
            |i: usize| bits_at(row, first + 64 * i).to_le_bytes().map(|byte| self.0[byte as usize]);
        let (whole, rest) = answers.as_chunks_mut::<64>();
        for (i, cells) in whole.iter_mut().enumerate() {
            cells.copy_from_slice(word(i).as_flattened());
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&word(whole.len()).as_flattened()[..rest.len()]);
        }
    }
}
