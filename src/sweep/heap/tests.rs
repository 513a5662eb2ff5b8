//! Sequences and periods against the definition.

use super::*;
use crate::budget::{Budget, Meter};
use crate::structure::HeapRules;

fn octal(digits: &[usize]) -> HeapRules {
    let with = |bit: usize| (0..digits.len()).filter(|&take| digits[take] & bit != 0).collect();
    HeapRules {
        leave_none: with(1),
        leave_one: with(2),
        leave_two: with(4),
        ..HeapRules::default()
    }
}

fn by_definition(rules: &HeapRules, length: usize) -> Vec<u32> {
    let (mut values, mut seen) = (Vec::<u32>::new(), vec![usize::MAX; 1 << 16]);
    for heap in 0..length {
        let mut reach = |value: u32| seen[value as usize] = heap;
        rules.leave_none.iter().filter(|&&take| take == heap).for_each(|_| reach(0));
        rules
            .leave_one
            .iter()
            .filter(|&&take| take < heap)
            .for_each(|take| reach(values[heap - take]));
        for rest in rules.leave_two.iter().filter_map(|&take| heap.checked_sub(take)) {
            let sides =
                (1 + rules.too_small..=rest / 2).filter(|side| !rules.unequal || 2 * side != rest);
            sides.for_each(|side| reach(values[side] ^ values[rest - side]));
        }
        values.push(seen.iter().position(|&mark| mark != heap).unwrap() as u32);
    }
    values
}

fn agrees(rules: HeapRules, length: usize, name: &str) {
    let budget = Budget::new(1 << 30, 2);
    let (meter, expected) = (&mut Meter::new(&budget, None), by_definition(&rules, length));
    let mut sequence = Sequence::new(rules);
    sequence.extend(length, true, u64::MAX, meter).unwrap();
    if let Some(period) = sequence.period() {
        assert!((0..length).all(|heap| expected[period.fold(heap)] == expected[heap]), "{name}");
    }
    sequence.extend(length, false, u64::MAX, meter).unwrap();
    assert!(sequence.values() == expected, "{name}");
}

#[test]
fn every_three_digit_octal_game_agrees() {
    for code in 0..1024 {
        agrees(
            octal(&[code / 512 * 4, code / 64 % 8, code / 8 % 8, code % 8]),
            1500,
            &format!("{code:o}"),
        );
    }
}

#[test]
fn sides_of_a_least_size_agree() {
    for code in 0..256 {
        let digits = [code / 128 * 4, code / 16 % 8, code / 2 % 8, code % 2 * 4];
        let rules = HeapRules { too_small: [1, 2, 40][code % 3], ..octal(&digits) };
        agrees(rules, 3000, &format!("{digits:?}"));
    }
}

#[test]
fn long_sparse_sequences_agree() {
    for digits in
        [&[0, 6][..], &[0, 1, 6], &[0, 3, 5, 4], &[0, 3, 7, 6], &[0, 1, 2, 7], &[0, 0, 0, 7]]
    {
        agrees(octal(digits), 40_000, &format!("{digits:?}"));
    }
    agrees(
        HeapRules { leave_two: vec![0], unequal: true, ..HeapRules::default() },
        60_000,
        "Grundy",
    );
}
