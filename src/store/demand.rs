//! What the questions about one kind of value have asked for and cost, which says when a table
//! larger than the present question would pay.

use crate::structure::Bounds;

#[derive(Clone, Default)]
pub struct Demand {
    /// The box that the kept table was made for, or nothing.
    table: Bounds,
    /// The least box round the recent questions that the table has not answered, and their number.
    missed: Bounds,
    misses: usize,
    /// Nanoseconds spent on such questions.
    pub spent: usize,
    /// The spending at which a larger table is next considered.
    pub due: usize,
    /// Methods that have overrun their estimates for this rule, and by what factor.
    pub overruns: Vec<(&'static str, usize)>,
}

fn hull(one: &Bounds, other: &Bounds) -> Bounds {
    one.iter().zip(other).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).collect()
}

impl Demand {
    pub fn add(&mut self, asked: &Bounds) {
        if self.missed.len() != asked.len() {
            self.restart(asked);
        } else {
            (self.missed, self.misses) = (hull(&self.missed, asked), self.misses + 1);
        }
    }

    /// Forgets where earlier questions lay, since a far one would rule out a table for ever.
    pub fn restart(&mut self, asked: &Bounds) {
        (self.missed, self.misses) = (asked.clone(), 1);
    }

    /// A table has been made for this box. If it holds all that was asked, the account is settled.
    pub fn met_by(&mut self, bounds: &Bounds, nanos: usize) {
        if self.misses == 1 && self.table.is_empty() || hull(&self.wanted(), bounds) == *bounds {
            (self.missed, self.misses, self.spent, self.due) = (Vec::new(), 0, 0, 0);
        } else {
            self.missed = self.wanted();
            self.spent = self.spent.saturating_add(nanos);
        }
        self.table = bounds.clone();
    }

    fn wanted(&self) -> Bounds {
        match self.table.len() == self.missed.len() {
            true => hull(&self.table, &self.missed),
            false => self.missed.clone(),
        }
    }

    /// A box for the table and all that it has missed, with at least `growth` times its cells.
    /// `None` for a first question.
    pub fn wider(&self, growth: f64) -> Option<Bounds> {
        let has_table = self.table.len() == self.missed.len();
        (self.misses > usize::from(!has_table)).then_some(())?;
        let (mut wider, table) =
            (self.wanted(), if has_table { &self.table } else { &self.missed });
        let sides = wider.iter().zip(table).filter(|(wanted, had)| wanted != had).count();
        let share = growth.powf(1.0 / sides.max(1) as f64) - 1.0;
        for ((axis, had), missed) in wider.iter_mut().zip(table).zip(&self.missed) {
            let part = |(low, high): (i64, i64), share| (high.abs_diff(low) as f64 * share) as i64;
            // Scattered questions have yet to reach the edges of their range.
            let margin = part(*missed, (growth - 1.0) / 8.0);
            // Heaps end at 1 or 0, and what a rule does below is seldom meant.
            let floor = [1, 0].into_iter().find(|&floor| floor <= axis.0).unwrap_or(i64::MIN);
            let step = if has_table { part(*had, share) } else { 0 };
            if axis.0 < had.0 || !has_table {
                axis.0 = axis.0.saturating_sub(margin).min(had.0.saturating_sub(step)).max(floor);
            }
            if axis.1 > had.1 || !has_table {
                axis.1 = axis.1.saturating_add(margin).max(had.1.saturating_add(step));
            }
        }
        Some(wider)
    }
}

#[cfg(test)]
mod tests {
    use super::Demand;

    fn after(table: &[(i64, i64)], asked: &[(i64, i64)]) -> Vec<(i64, i64)> {
        let mut demand = Demand::default();
        demand.add(&table.to_vec());
        assert_eq!(demand.wider(2.0), None);
        demand.met_by(&table.to_vec(), 0);
        demand.add(&asked.to_vec());
        demand.wider(2.0).unwrap()
    }

    #[test]
    fn a_table_doubles_on_the_side_that_was_asked_for() {
        assert_eq!(after(&[(0, 100), (0, 50)], &[(101, 101), (7, 7)]), [(0, 200), (0, 50)]);
        assert_eq!(after(&[(-100, 0)], &[(-101, -101)]), [(-200, 0)]);
        assert_eq!(after(&[(0, 100), (0, 100)], &[(101, 101), (101, 101)]), [(0, 141), (0, 141)]);
    }

    #[test]
    fn growth_stops_at_the_floor_and_at_the_ends_of_a_word() {
        assert_eq!(after(&[(50, 200)], &[(49, 49)]), [(1, 200)]);
        assert_eq!(after(&[(0, i64::MAX - 1)], &[(i64::MAX, i64::MAX)]), [(0, i64::MAX)]);
    }
}
