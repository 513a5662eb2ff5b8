//! A batch of heaps at once, on the guess that none of them is rare.
//!
//! The guess needs only the splits that leave a rare heap. It is then checked: every rare value
//! below a guessed one must be that of some move. The checks are independent, so all threads
//! share them. The first heap that fails ends the batch.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::classes::RARE;
use super::lanes::{LANES, Split, Window, mark};
use super::sequence::{Sequence, has_split};
use crate::budget::Meter;
use crate::stop::Result;

/// With more places than this to tell apart, the plain loop is as quick.
const MAX_WINDOWS: usize = 32;
const MAX_BATCH: usize = 1 << 17;
/// Splits marked between counts of what is missing, and the most marked for all heaps together.
const ROUND: usize = 64;
const MAX_MARKED: usize = 8192;
/// Missing values that are few enough to be searched for one by one.
const STRAGGLERS: u32 = 6;

/// Adds up to `count` heaps. False if the next one is left to the caller.
pub fn extend(sequence: &mut Sequence, count: usize, meter: &mut Meter) -> Result<bool> {
    let first = sequence.values.len();
    let windows = sequence.classes.places_up_to(sequence.greatest).div_ceil(32);
    let count = count.min(MAX_BATCH) / LANES * LANES;
    if windows > MAX_WINDOWS || count == 0 {
        return Ok(false);
    }
    let greatest = sequence.greatest;
    let checked =
        guess(sequence, count, windows, meter).and_then(|()| check(sequence, first, meter));
    let end = *checked.as_ref().unwrap_or(&first);
    sequence.values.truncate(end);
    sequence.codes.truncate(end);
    sequence.greatest = sequence.values[first..].iter().copied().fold(greatest, u32::max);
    Ok(checked? == first + count)
}

/// Appends for each heap the least common value that no move has.
fn guess(sequence: &mut Sequence, count: usize, windows: usize, meter: &mut Meter) -> Result<()> {
    let Sequence { rules, classes, values, codes, rare, .. } = sequence;
    let first = values.len();
    let split = |&take: &usize| rare.iter().map(move |&side| (take, side));
    let splits = rules
        .leave_two
        .iter()
        .flat_map(split)
        .map(|(take, side)| Split { back: take as u32 + side, code: codes[side as usize].into() });
    // A near split's other side is in the same block of heaps.
    let (near, far): (Vec<_>, Vec<_>) = splits.partition(|split| (split.back as usize) < LANES);
    let mut seen = [[0; LANES]; MAX_WINDOWS + 1];
    for block in (first..first + count).step_by(LANES) {
        meter.tick(1 + far.len() / 8)?;
        seen[..=windows].fill([0; LANES]);
        mark(codes, block, &far, RARE.into(), &mut seen[..windows]);
        for (lane, heap) in (block..block + LANES).enumerate() {
            // All that is not a common place within the windows goes to a spare one.
            let mut add = |place: usize| seen[(place / 32).min(windows)][lane] |= 1 << (place % 32);
            for split in &near {
                add((u32::from(codes[heap - split.back as usize] ^ RARE) ^ split.code) as usize);
            }
            for value in rules.unsplit(heap, values) {
                add(classes.code(heap, value).into());
            }
            let Some(window) = (0..windows).find(|&window| seen[window][lane] != u32::MAX) else {
                return Ok(());
            };
            let place = 32 * window + seen[window][lane].trailing_ones() as usize;
            values.push(classes.value(heap, place, true));
            codes.push(place as u16);
        }
    }
    Ok(())
}

/// The first guessed heap that is not confirmed.
fn check(sequence: &Sequence, first: usize, meter: &mut Meter) -> Result<usize> {
    let Sequence { rules, codes, .. } = sequence;
    let end = first + (codes.len() - first) / LANES * LANES;
    let sides = ((first - rules.reach() - 1) / 2 - rules.too_small).min(MAX_MARKED) / ROUND * ROUND;
    let split = |side: usize| {
        rules
            .leave_two
            .iter()
            .map(move |take| Split { back: (take + side) as u32, code: codes[side].into() })
    };
    let splits: Vec<_> = (rules.too_small + 1..=rules.too_small + sides).flat_map(split).collect();
    let (next, failed) = (AtomicUsize::new(first), AtomicUsize::new(end));
    let work = |meter: &mut Meter| {
        const PIECE: usize = 16 * LANES;
        loop {
            let piece = next.fetch_add(PIECE, Relaxed);
            for block in (piece..piece + PIECE).step_by(LANES) {
                if block >= failed.load(Relaxed) {
                    return Ok(());
                }
                if let Some(heap) = check_block(sequence, block, &splits, meter)? {
                    failed.fetch_min(heap, Relaxed);
                }
            }
        }
    };
    if end - first >= 2048 { meter.on_all_threads(&work) } else { work(meter) }?;
    Ok(failed.into_inner())
}

/// The first heap of the block that lacks a move to some rare value below its own.
fn check_block(
    sequence: &Sequence,
    block: usize,
    splits: &[Split],
    meter: &mut Meter,
) -> Result<Option<usize>> {
    let Sequence { rules, classes, values, codes, .. } = sequence;
    let needs: [usize; LANES] =
        std::array::from_fn(|lane| classes.rare_below(values[block + lane]));
    let mut seen = [[0; LANES]; MAX_WINDOWS];
    let seen = &mut seen[..needs.iter().max().expect("there are lanes").div_ceil(32)];
    for (window, seen) in seen.iter_mut().enumerate() {
        *seen = needs.map(|count| u32::MAX.unbounded_shl(count.saturating_sub(32 * window) as u32));
    }
    let missing = |window: &Window| window.iter().map(|bits| bits.count_zeros()).sum::<u32>();
    let round = ROUND * rules.leave_two.len();
    for (window, seen) in seen.iter_mut().enumerate() {
        // All sixteen heaps together, for as long as that beats a search for each missing value.
        let mut marked = 0;
        while marked < splits.len() && missing(seen) > STRAGGLERS {
            mark(
                codes,
                block,
                &splits[marked..marked + round],
                32 * window as u32,
                std::slice::from_mut(seen),
            );
            marked += round;
        }
        meter.tick(1 + marked / 16)?;
        for (lane, bits) in seen.iter_mut().enumerate() {
            let (heap, mut unknown) = (block + lane, !*bits);
            while unknown != 0 {
                let place = (32 * window as u32 + unknown.trailing_zeros()) as u16;
                let skipped = rules.too_small + marked / rules.leave_two.len();
                let is_found = has_split(rules, codes, heap, skipped, place, meter)?
                    || rules
                        .unsplit(heap, values)
                        .any(|value| classes.code(heap, value) == place | RARE);
                if !is_found {
                    break;
                }
                *bits |= unknown & unknown.wrapping_neg();
                unknown &= unknown - 1;
            }
        }
    }
    Ok((0..LANES)
        .find(|&lane| seen.iter().any(|window| window[lane] != u32::MAX))
        .map(|lane| block + lane))
}
