//! Laws that repeat along a term, perhaps rising by a constant each time round. A long period does
//! not show in a sample, so these are fitted to the table itself, from its largest cells down.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::expr::{Expr, Op};
use super::sample::Table;

const MAX_PERIOD: i64 = 2000;
const MAX_CELLS: usize = 20_000;
const MAX_SIDE: i64 = 12;
const MAX_ROWS: usize = 8;

/// The value at each residue, less `rise` for each whole period before it.
fn fit(rows: &[(i64, i64)], period: i64, rise: i64) -> Option<Vec<i64>> {
    let mut entries = vec![None; period as usize];
    // The smaller half may hold exceptions, but can still fill a gap.
    for (i, &(index, value)) in rows.iter().enumerate() {
        let value = value.checked_sub(rise.checked_mul(index.div_euclid(period))?)?;
        if *entries[index.rem_euclid(period) as usize].get_or_insert(value) != value
            && i < rows.len() / 2
        {
            return None;
        }
    }
    entries.into_iter().collect()
}

fn written(table: &Table, index: &Arc<Expr>, entries: &[i64], rise: i64) -> Arc<Expr> {
    let period = entries.len() as i64;
    if table.is_truth && period > 1 {
        let rarer = i64::from(2 * entries.iter().sum::<i64>() < period);
        let residues = (0..period).filter(|&residue| entries[residue as usize] == rarer);
        return Expr::new(Op::Residue, &[index], &[vec![period], residues.collect()].concat())
            .negated_if(rarer == 0);
    }
    let lookup = match entries {
        [only] => Expr::constant(*only),
        _ if entries.iter().copied().eq(0..period) => Expr::with_constant(Op::Mod, index, period),
        _ => Expr::new(Op::Lookup, &[index], entries),
    };
    let rounds =
        if period == 1 { index.clone() } else { Expr::with_constant(Op::Div, index, period) };
    let line = if rise == 1 { rounds } else { Expr::with_constant(Op::Mul, &rounds, rise) };
    match rise {
        0 => lookup,
        _ if entries.iter().all(|&entry| entry == 0) => line,
        _ => Expr::new(Op::Add, &[&line, &lookup], &[]),
    }
}

/// The law with the least of these periods that fits. Each residue must be met at least twice.
fn along(
    table: &Table,
    index: &Arc<Expr>,
    periods: impl Iterator<Item = i64>,
) -> Option<Arc<Expr>> {
    among(table, (0..table.fitted.min(MAX_CELLS)).rev(), index, periods)
}

/// The same on some of the cells, the largest first.
fn among(
    table: &Table,
    cells: impl Iterator<Item = usize>,
    index: &Arc<Expr>,
    periods: impl Iterator<Item = i64>,
) -> Option<Arc<Expr>> {
    let rows: Vec<_> = cells
        .map(|cell| Some((index.at(table.position(cell))?, table.values[cell])))
        .collect::<Option<_>>()?;
    let &(top, top_value) = rows.first()?;
    periods.take_while(|&period| 2 * period as usize <= rows.len()).find_map(|period| {
        let before = rows
            .iter()
            .take(4 * MAX_PERIOD as usize)
            .find(|row| top.checked_sub(period) == Some(row.0));
        let rise = before
            .filter(|_| !table.is_truth)
            .map_or(Some(0), |row| top_value.checked_sub(row.1))?;
        Some(written(table, index, &fit(&rows, period, rise)?, rise))
    })
}

pub fn laws<'a>(table: &Table, terms: impl Iterator<Item = &'a Arc<Expr>>) -> Vec<Arc<Expr>> {
    let longest =
        |term: &Expr| if table.axes == 1 && term.op == Op::Coordinate { MAX_PERIOD } else { 64 };
    terms.filter_map(|term| along(table, term, 1..=longest(term))).collect()
}

/// Laws that repeat along both axes of a plane.
pub fn tilings(table: &Table) -> Vec<Arc<Expr>> {
    let sides = (2..=MAX_SIDE)
        .flat_map(|a| (2..=MAX_SIDE).map(move |b| (a, b)))
        .filter(|_| table.axes == 2);
    let tiling = |(a, b): (i64, i64)| {
        let row = Expr::with_constant(Op::Mul, &Expr::coordinate(0), b);
        let index = Expr::new(
            Op::Add,
            &[&row, &Expr::with_constant(Op::Mod, &Expr::coordinate(1), b)],
            &[],
        );
        along(table, &index, std::iter::once(a * b))
    };
    sides.filter_map(tiling).collect()
}

/// Laws of a plane with few rows, each of which has a period of its own.
pub fn by_rows(table: &Table) -> Vec<Arc<Expr>> {
    let law = |across: usize| {
        let row_of = |cell| table.position(cell)[across];
        let rows = BTreeSet::from_iter((0..table.values.len()).map(row_of));
        (rows.len() <= MAX_ROWS).then_some(())?;
        rows.into_iter().rev().try_fold(None, |later: Option<Arc<Expr>>, row| {
            let cells = (0..table.fitted.min(MAX_CELLS)).rev().filter(|&cell| row_of(cell) == row);
            let own = among(table, cells, &Expr::coordinate(1 - across), 1..=MAX_PERIOD)?;
            let is_here = Expr::with_constant(Op::Equal, &Expr::coordinate(across), row);
            let choice = |later| Expr::new(Op::If, &[&is_here, &own, &later], &[]);
            Some(Some(later.map_or(own.clone(), choice)))
        })?
    };
    (0..2).filter(|_| table.axes == 2).filter_map(law).collect()
}
