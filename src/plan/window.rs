//! A dense table over the box that a question asks about, which is quicker to read than a hash.

use crate::budget::Meter;
use crate::stop::Result;
use crate::store::{Dense, Query};
use crate::structure::{Bounds, Space, volume};

/// Gives the memos a table over `bounds`, unless it is too large or would lose solved values.
/// What lies outside the table is hashed as usual.
pub fn open(
    Query { question, memos, .. }: Query,
    bounds: &Bounds,
    meter: &mut Meter,
) -> Result<()> {
    let affordable = meter.budget.bytes_left() / 8 / question.kind.cell_bytes;
    // Cells of a whole word would save little.
    if question.kind.cell_bytes == 8 || volume(bounds).is_none_or(|cells| cells > affordable) {
        return Ok(());
    }
    let (space, old) = (Space::rising(bounds, 1), memos.dense(question.kind));
    // Doubling at least, so that ever larger questions do not copy the table each time.
    let is_outgrown =
        |old: &Dense| space.covers(&old.space.bounds()) && space.volume() >= 2 * old.space.volume();
    if old.as_deref().is_none_or(is_outgrown) {
        let table = Dense::new(space, question.kind, meter.budget)?;
        if let Some(old) = old {
            table.take_over(&old, meter)?;
        }
        memos.keep(table);
    }
    Ok(())
}
