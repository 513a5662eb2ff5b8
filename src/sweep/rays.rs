//! Dense sweeps for games with a [`Stride`]. A running summary of each ray stands in for its moves, so a cell
//! costs one step, and who wins is found 64 cells at a time.
//!
//! Row `a` holds the positions `(a, b)`. Those with `b < a` mirror earlier rows.

use crate::budget::{Lease, Meter};
use crate::rules::Outcome;
use crate::stop::{Gap, Result};
use crate::store::{Buffer, Grid, Lane, Query, Unpacker, bits_at, fill_runs, set_bits};
use crate::structure::Stride;
use crate::value::{Question, Task, Value};

/// The box of positions to sweep, with `rows <= columns`.
#[derive(Clone, Copy)]
pub struct Rays {
    pub stride: Stride,
    pub rows: usize,
    pub columns: usize,
}

struct Fill<'a, 'm>(Rays, Query<'a>, &'a Grid<'a>, Buffer<'a>, &'a mut Meter<'m>);

impl Task for Fill<'_, '_> {
    type Output = Result<()>;

    fn negamax<V: Value>(self) -> Result<()> {
        self.fill::<V>()
    }

    fn mex<V: Value>(self) -> Result<()> {
        self.fill::<V>()
    }
}

impl Rays {
    pub fn fill(
        self,
        query: Query,
        grid: &Grid,
        mut buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()> {
        if !query.question.is_about_outcome() {
            return query.question.kind.dispatch(Fill(self, query, grid, buffer.reborrow(), meter));
        }
        let lease = &mut Lease::new(meter.budget);
        Losses::sweep(self, query.misere, lease, meter)?.copy(query.question, grid, buffer, meter)
    }

    /// The row and column that hold a position.
    #[inline(always)]
    fn place(&self, coordinates: &[i64]) -> std::result::Result<(usize, usize), Gap> {
        let heap = |i: usize| usize::try_from(coordinates[i]).map_err(|_| Gap::Impossible);
        let (a, b) = (heap(0)?, heap(1)?);
        Ok(if a < self.rows { (a, b) } else { (b, a) })
    }
}

impl Fill<'_, '_> {
    /// A ray's summary is the fold of its cells so far.
    fn fill<V: Value>(self) -> Result<()> {
        let Self(plan @ Rays { stride, rows, columns }, query, grid, buffer, meter) = self;
        let code = |known| V::to_cell(known).expect("play ends, and nothing is hidden");
        let end = code(V::at_end(Outcome::Loss, query.misere)?);
        let mut lease = Lease::new(meter.budget);
        let mut table = lease.room_for(rows * columns)?;
        for _ in 0..columns {
            meter.tick(1)?;
            table.push(end);
        }
        for a in 1..rows {
            let mut rays = vec![V::Fold::default(); stride(a)];
            for first in (0..columns).step_by(rays.len()) {
                meter.tick(rays.len())?;
                for (b, ray) in (first..columns).zip(&mut rays) {
                    let cell = if b < a { table[b * columns + a] } else { code(V::finish(ray)) };
                    V::fold(ray, V::from_cell(cell));
                    table.push(cell);
                }
            }
        }
        let read = |(a, b)| V::answer(query.question.index, V::from_cell(table[a * columns + b]));
        fill_runs(grid, buffer, meter, |run, buffer, _| {
            run.each(|cell, at| {
                buffer.put(cell, plan.place(at).and_then(|at| read(at).ok_or(Gap::Undecided)))
            })
        })
    }
}

/// One bit a position, set where the player to move loses.
struct Losses {
    plan: Rays,
    /// Words in a row, with one to spare for reads across a word boundary.
    width: usize,
    words: Vec<u64>,
}

/// Mirrors a 64 × 64 bit matrix by swapping ever smaller blocks.
fn transpose(block: &mut [u64; 64]) {
    let mut mask = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << size;
        for pair in block.chunks_exact_mut(2 * size) {
            let (upper, lower) = pair.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> size ^ *lower) & mask;
                *upper ^= swapped << size;
                *lower ^= swapped;
            }
        }
    }
}

impl Losses {
    fn sweep(plan: Rays, misere: bool, lease: &mut Lease, meter: &mut Meter) -> Result<Self> {
        let width = plan.columns.div_ceil(64) + 1;
        let mut losses = Self { plan, width, words: lease.vec(plan.rows * width, 0, meter)? };
        let mut on_ray = lease.vec(width, 0, meter)?;
        losses.words[..width].fill(if misere { 0 } else { u64::MAX });
        for a in 0..plan.rows {
            meter.tick(1 + a / 64)?;
            if a % 64 == 0 {
                losses.mirror_band(a / 64);
            }
            if a > 0 {
                losses.solve_row(a, (plan.stride)(a), &mut on_ray);
            }
            // The band's later rows need this one's mirror image before they are solved.
            let diagonal = losses.words[a * width + a / 64];
            for b in a + 1..plan.rows.min(a / 64 * 64 + 64) {
                losses.words[b * width + a / 64] |= (diagonal >> (b % 64) & 1) << (a % 64);
            }
        }
        Ok(losses)
    }

    /// Copies into a band of 64 rows the mirror image of all earlier bands.
    fn mirror_band(&mut self, band: usize) {
        for earlier in 0..band {
            let mut block =
                std::array::from_fn(|i| self.words[(earlier * 64 + i) * self.width + band]);
            transpose(&mut block);
            for (row, word) in (band * 64..self.plan.rows).zip(block) {
                self.words[row * self.width + earlier] = word;
            }
        }
    }

    /// A cell loses when its ray holds no loss yet. Either way the ray holds one from then on, so
    /// only one stride of cells can lose.
    fn solve_row(&mut self, a: usize, stride: usize, on_ray: &mut [u64]) {
        let row = &mut self.words[a * self.width..][..self.width];
        let first_bits = |count: usize| u64::MAX >> (64 - count.min(64));
        on_ray[..=a / 64].copy_from_slice(&row[..=a / 64]);
        for b in (stride..a).step_by(stride.min(64)) {
            set_bits(on_ray, b, bits_at(on_ray, b - stride) & first_bits(stride.min(a - b)));
        }
        let end = self.plan.columns.min(a + stride);
        for b in (a..end).step_by(64) {
            set_bits(row, b, !bits_at(on_ray, b - stride) & first_bits(end - b));
        }
    }

    fn copy(
        &self,
        question: Question,
        grid: &Grid,
        buffer: Buffer,
        meter: &mut Meter,
    ) -> Result<()> {
        let [loss, win] = question.loss_and_win();
        let answer = |bit: u64| if bit & 1 == 1 { loss } else { win };
        let unpacker = Unpacker::new([loss, win]);
        let row = |a: usize| &self.words[a * self.width..][..self.width];
        fill_runs(grid, buffer, meter, |run, buffer, _| match run.lanes[..] {
            [Lane::Steps { start: a, step: 0 }, Lane::Steps { start: b @ 0.., step: 1 }]
                if (0..self.plan.rows as i64).contains(&a) =>
            {
                unpacker.unpack(row(a as usize), b as usize, buffer.bytes(&run.cells));
                Ok(())
            }
            _ => run.each(|cell, at| {
                let read = |(a, b)| i64::from(answer(bits_at(row(a), b)));
                buffer.put(cell, self.plan.place(at).map(read))
            }),
        })
    }
}
