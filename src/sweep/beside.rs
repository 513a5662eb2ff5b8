//! What a rule does besides the moves that a method has taken over.

use crate::budget::Meter;
use crate::stop::Result;
use crate::structure::Ending;

pub trait Beside {
    /// Visits each move, as the coordinates of its parts in a row. Any ending but `Done` overrides
    /// the moves.
    fn each_move(
        &self,
        position: &[i64],
        visit: &mut dyn FnMut(&[i64]),
        meter: &mut Meter,
    ) -> Result<Ending>;
}
