//! Operations on rows of bits.

use std::ops::Range;

/// Cells of a row or a column. It may be empty in any way.
pub type Span = Range<i64>;

#[inline(always)]
pub fn overlap(a: &Span, b: &Span) -> Span {
    a.start.max(b.start)..a.end.min(b.end)
}

#[inline(always)]
pub fn moved(span: &Span, by: i64) -> Span {
    span.start + by..span.end + by
}

/// The words that hold a span which is not negative.
#[inline(always)]
pub fn words(span: &Span) -> Range<usize> {
    if span.is_empty() { 0..0 } else { span.start as usize / 64..(span.end as usize).div_ceil(64) }
}

/// Which of the 64 cells from `first` on lie in the span.
#[inline(always)]
pub fn mask(span: &Span, first: i64) -> u64 {
    if span.start <= first && first + 64 <= span.end {
        return u64::MAX;
    }
    let from = |cell: i64| u64::MAX.unbounded_shl((cell - first).clamp(0, 64) as u32);
    from(span.start) & !from(span.end)
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = i64> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros().into());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Visits the first cell of a span and those at multiples of the stride from it, as words and bits.
#[inline(always)]
pub fn comb(span: &Span, stride: i64, mut visit: impl FnMut(usize, u64)) {
    let (words, stride) = (words(span), stride as usize);
    if stride >= 64 || words.is_empty() {
        let cells = span.clone().step_by(stride);
        return cells.for_each(|cell| visit(cell as usize / 64, 1 << (cell % 64)));
    }
    let (mut teeth, mut width) = (if stride == 1 { u64::MAX } else { 1 }, stride);
    while stride > 1 && width < 64 {
        (teeth, width) = (teeth | teeth << width, 2 * width);
    }
    let (last, mut phase) = (words.end - 1, span.start as usize % 64);
    for word in words {
        let within = if word == last { mask(span, 64 * word as i64) } else { u64::MAX };
        visit(word, teeth << phase & within);
        // The next tooth lies a stride beyond the highest of this word.
        phase =
            if stride == 1 { 0 } else { stride - 1 - (teeth << phase).leading_zeros() as usize };
    }
}

/// Adds to a span of the row the bits of `source` from the cell `from` on.
#[inline]
pub fn add_bits(row: &mut [u64], span: &Span, source: &[u64], from: i64) {
    let read = |cell: usize| {
        let next = source.get(cell / 64 + 1).copied().unwrap_or(0);
        source[cell / 64] >> (cell % 64) | next << 1 << (63 - cell % 64)
    };
    let (words, skipped) = (words(span), span.start as usize % 64);
    let Some((head, rest)) = row[words.clone()].split_first_mut() else { return };
    *head |= read(from as usize) << skipped & mask(span, 64 * words.start as i64);
    let Some((tail, middle)) = rest.split_last_mut() else { return };
    let from = from as usize + 64 - skipped;
    *tail |= read(from + 64 * middle.len()) & mask(span, 64 * (words.end as i64 - 1));
    let (source, shift) = (&source[from / 64..], from % 64);
    for ((word, low), high) in middle.iter_mut().zip(source).zip(&source[1..]) {
        *word |= low >> shift | high << 1 << (63 - shift);
    }
}

/// The mirror image of 64 words, by swapping ever smaller blocks.
pub fn transposed(word: impl FnMut(usize) -> u64) -> [u64; 64] {
    let mut tile: [u64; 64] = std::array::from_fn(word);
    if tile.iter().fold(0, |odd, word| odd | word ^ (tile[0] & 1).wrapping_neg()) == 0 {
        return tile;
    }
    let mut mask = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << size;
        for pair in tile.chunks_exact_mut(2 * size) {
            let (upper, lower) = pair.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> size ^ *lower) & mask;
                *upper ^= swapped << size;
                *lower ^= swapped;
            }
        }
    }
    tile
}
