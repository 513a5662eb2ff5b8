//! A compiled rule as an octal game.

use super::ir::Ending;
use super::rules::Compiled;
use super::{Analysis, Verified};
use crate::budget::Meter;
use crate::rules::Outcome;
use crate::stop::Result;
use crate::structure::{HeapRules, LARGEST_HEAP, octal};
use crate::sweep::beside::Beside;
use crate::value::{Grundy, Mex, Value};

/// Its rules and its least possible heap, if it is proved to be one up to `LARGEST_HEAP`.
pub fn heap_rules(program: &Verified, meter: &mut Meter) -> Result<Option<(HeapRules, usize)>> {
    if program.arity != 1 || program.is_marked() {
        return Ok(None);
    }
    let families = Analysis::new(program).families(&vec![(0, LARGEST_HEAP)]);
    let Some((mut rules, regular)) = octal(&families, meter)? else { return Ok(None) };
    let (compiled, mut floor) = (Compiled::<2>::new(program.clone()), 0);
    for heap in 0..regular {
        let (mut moves, mut is_known) = (Mex::default(), true);
        let mut count = |parts: &[i64]| {
            let known = floor as i64..heap as i64;
            is_known &= parts.iter().all(|part| known.contains(part));
            if is_known {
                let sum = parts.iter().fold(0, |sum, &part| sum ^ rules.first[part as usize]);
                Grundy::fold(&mut moves, Grundy::decode(sum.into()));
            }
        };
        let value = match compiled.each_move(&[heap as i64], &mut count, meter)? {
            Ending::Done if is_known => Grundy::finish(&mut moves).exact().expect("all are exact"),
            Ending::Stated(Outcome::Loss) => 0,
            Ending::Impossible if heap == floor => {
                floor += 1;
                0
            }
            _ => return Ok(None),
        };
        rules.first.push(value);
    }
    Ok(Some((rules, floor)))
}
