//! Values stored by coordinates, for the questions that need most of a box.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU64};

use std::thread::{self, ThreadId};

use memmap2::MmapMut;

use super::bits_at;
use super::cell::{Cell, IMPOSSIBLE, UNSOLVED, Width};
use crate::budget::{Budget, Meter};
use crate::stop::{Result, Stop};
use crate::structure::Space;
use crate::value::{Kind, WhoWins};
use crate::vector::vectorised;

/// Cells that are read at a time: their codes stay in the fastest cache.
pub(super) const BATCH: usize = 2048;
/// Cells that a thread packs at a time, whose bits fill whole pages.
const PIECE: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Cells(Width),
    /// A bit for each cell, set where the mover loses. Every cell is solved.
    Losses,
    /// Those bits, then as many for the wins. An impossible position has both.
    LossesAndWins,
}

pub struct Dense {
    pub space: Space,
    pub kind: &'static Kind,
    memory: MmapMut,
    /// The same memory, for the threads that share the table to write through.
    address: usize,
    form: Form,
    /// A question on another thread cannot tell whether the table is still being swept.
    maker: ThreadId,
}

/// The code of a cell with these bits.
#[inline(always)]
fn code_of_bits(loses: bool, wins: bool) -> i32 {
    if loses & wins { IMPOSSIBLE } else { i32::from(wins) - i32::from(loses) }
}

impl Dense {
    /// An empty table whose cells hold any value of the kind, charged to the budget.
    pub fn new(space: Space, kind: &'static Kind, budget: &Budget) -> Result<Self> {
        Self::narrow(space, kind, kind.cell_bytes, budget)
    }

    /// One with narrower cells, or as wide. See [`Width`] and [`Dense::widened`].
    pub fn narrow(
        space: Space,
        kind: &'static Kind,
        bytes: usize,
        budget: &Budget,
    ) -> Result<Self> {
        Self::allocate(space, kind, Form::Cells(Width::new(kind, bytes)), budget)
    }

    /// A table of outcomes whose bits `solve` sets: those of the losses, and if it has gaps, those
    /// of the wins. Rows of the space must be whole words.
    pub fn packed(
        space: Space,
        has_gaps: bool,
        budget: &Budget,
        solve: impl FnOnce(&mut [u64], &mut [u64]) -> Result<()>,
    ) -> Result<Self> {
        let form = if has_gaps { Form::LossesAndWins } else { Form::Losses };
        let mut table = Self::allocate(space, const { &Kind::of::<WhoWins>() }, form, budget)?;
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut table.memory);
        let (losses, wins) = words.split_at_mut(Self::words(&table.space));
        solve(losses, wins)?;
        Ok(table)
    }

    fn allocate(space: Space, kind: &'static Kind, form: Form, budget: &Budget) -> Result<Self> {
        let bytes = match form {
            Form::Cells(width) => space.volume() * width.bytes,
            Form::Losses => 8 * Self::words(&space),
            Form::LossesAndWins => 16 * Self::words(&space),
        };
        budget.charge(bytes)?;
        let mut memory = MmapMut::map_anon(bytes).map_err(|_| Stop::Memory)?;
        #[cfg(target_os = "linux")]
        if bytes >= 4 << 20 {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Self {
            space,
            kind,
            address: memory.as_mut_ptr() as usize,
            memory,
            form,
            maker: thread::current().id(),
        })
    }

    /// For a bit a cell, with one to spare.
    fn words(space: &Space) -> usize {
        space.volume().div_ceil(64) + 1
    }

    pub fn bytes(&self) -> usize {
        self.memory.len()
    }

    /// `None` if the table is packed into bits.
    pub fn width(&self) -> Option<Width> {
        if let Form::Cells(width) = self.form { Some(width) } else { None }
    }

    /// Where the cells of a table that is not packed lie.
    pub fn address(&self) -> usize {
        assert!(self.width().is_some());
        self.address
    }

    /// The codes of a table of outcomes that is not packed.
    pub fn outcomes(&self) -> &[AtomicI8] {
        assert!(self.width().is_some_and(|width| width.bytes == 1));
        self.view()
    }

    /// The codes of a table whose cells have four bytes.
    pub fn wide_codes(&self) -> Option<&[AtomicI32]> {
        self.width().filter(|width| width.bytes == 4).map(|_| self.view())
    }

    pub fn cells_mut<T: Cell>(&mut self) -> &mut [T] {
        assert!(self.width().is_some_and(|width| width.bytes == size_of::<T>()));
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    /// The memory as integers: atomic ones, except for reading in bulk.
    #[inline(always)]
    fn view<T>(&self) -> &[T] {
        // SAFETY: the mapping is aligned to a page and lives as long as `self`; `T` is an integer
        // type, for which all bits are valid. Bulk reads follow the question's own sweep. Another
        // question may be writing, but as for generated code, only whole cells that were unsolved.
        unsafe {
            std::slice::from_raw_parts(self.address as *const T, self.bytes() / size_of::<T>())
        }
    }

    #[inline(always)]
    pub(super) fn code(&self, cell: usize) -> i32 {
        let bit = |plane: usize| {
            self.view::<AtomicU64>()[plane + cell / 64].load(Relaxed) >> (cell % 64) & 1 == 1
        };
        match self.form {
            Form::Losses => 1 - 2 * i32::from(bit(0)),
            Form::LossesAndWins => code_of_bits(bit(0), bit(Self::words(&self.space))),
            Form::Cells(width) => width.code(match width.bytes {
                1 => self.view::<AtomicI8>()[cell].load(Relaxed).into(),
                2 => self.view::<AtomicI16>()[cell].load(Relaxed).into(),
                _ => self.view::<AtomicI32>()[cell].load(Relaxed),
            }),
        }
    }

    /// Whether its codes need more than 32 bits, so that they cannot be read in bulk.
    #[inline(always)]
    pub(super) fn has_words(&self) -> bool {
        self.width().is_some_and(|width| width.bytes == 8)
    }

    /// The code of a cell of any width. That of an impossible position is the least word.
    #[inline(always)]
    pub(super) fn word(&self, cell: usize) -> i64 {
        if self.has_words() {
            return self.view::<AtomicI64>()[cell].load(Relaxed);
        }
        Some(self.code(cell)).filter(|&code| code != IMPOSSIBLE).map_or(i64::MIN, i64::from)
    }

    /// As [`Dense::word`], for a position that is solved.
    #[inline(always)]
    pub(super) fn get(&self, position: &[i64]) -> Option<i64> {
        Some(self.word(self.space.cell(position)?)).filter(|&code| code != i64::from(UNSOLVED))
    }

    /// False if the position is outside the table, or the code too large for its cells.
    #[inline(always)]
    pub(super) fn put(&self, position: &[i64], code: i64) -> bool {
        let Some(cell) = self.space.cell(position) else { return false };
        if self.has_words() {
            self.view::<AtomicI64>()[cell].store(code, Relaxed);
            return true;
        }
        code.try_into().is_ok_and(|code| self.set(cell, code))
    }

    #[inline(always)]
    fn set(&self, cell: usize, code: i32) -> bool {
        let mark = |plane: usize| {
            self.view::<AtomicU64>()[plane + cell / 64].fetch_or(1 << (cell % 64), Relaxed);
        };
        match self.form {
            Form::Losses => {}
            Form::LossesAndWins => {
                (code < 0).then(|| mark(0));
                (code != -1).then(|| mark(Self::words(&self.space)));
            }
            Form::Cells(width) => match (width.cell(code), width.bytes) {
                (None, _) => return false,
                (Some(held), 1) => self.view::<AtomicI8>()[cell].store(held as i8, Relaxed),
                (Some(held), 2) => self.view::<AtomicI16>()[cell].store(held as i16, Relaxed),
                (Some(held), _) => self.view::<AtomicI32>()[cell].store(held, Relaxed),
            },
        }
        true
    }

    /// The bits of the losses, if the table is packed and these cells are all wins and losses.
    pub(super) fn losses(&self, cells: Range<usize>) -> Option<&[u64]> {
        self.width().is_none().then_some(())?;
        let (losses, wins) = self.view::<u64>().split_at(Self::words(&self.space));
        let is_decided = |cell: usize| {
            (bits_at(losses, cell) ^ bits_at(wins, cell)).trailing_ones() as usize
                >= (cells.end - cell).min(64)
        };
        (wins.is_empty() || cells.clone().step_by(64).all(is_decided)).then_some(losses)
    }

    /// The codes of the cells `first`, `first + step`, …
    pub(super) fn read(&self, first: usize, step: isize, codes: &mut [i32]) {
        match self.form {
            _ if step == -1 => {
                self.read(first + 1 - codes.len(), 1, codes);
                vectorised(
                    #[inline(always)]
                    || codes.reverse(),
                );
            }
            Form::Cells(width) => match width.bytes {
                1 => read_cells::<i8>(self.view(), width, first, step, codes),
                2 => read_cells::<i16>(self.view(), width, first, step, codes),
                _ => read_cells::<i32>(self.view(), width, first, step, codes),
            },
            _ => {
                let (losses, wins) = self.view::<u64>().split_at(Self::words(&self.space));
                read_bits(losses, wins, first, step, codes);
            }
        }
    }

    /// Copies the values of a table that lies inside this one, where they fit its cells.
    pub fn take_over(&self, old: &Self, meter: &mut Meter) -> Result<()> {
        let bounds = old.space.bounds();
        let (rows, length) = self.space.rows(&bounds);
        let (inner, direction) = self.space.inner_axis();
        let step = (old.space.axes()[inner].stride * direction) as isize;
        for row in rows {
            let [to, from] = [self, old].map(|table| table.space.cell(&row).expect("it is inside"));
            self.take_line(to..to + length, old, (from, step), meter)?;
        }
        Ok(())
    }

    fn take_line(
        &self,
        cells: Range<usize>,
        old: &Self,
        (from, step): (usize, isize),
        meter: &mut Meter,
    ) -> Result<()> {
        let mut codes = vec![UNSOLVED; cells.len().min(BATCH)];
        for done in (0..cells.len()).step_by(BATCH) {
            let codes = &mut codes[..BATCH.min(cells.len() - done)];
            old.read(from.wrapping_add_signed(done as isize * step), step, codes);
            for (cell, &code) in (cells.start + done..).zip(&*codes) {
                (code != UNSOLVED).then(|| self.set(cell, code));
            }
            meter.tick(1 + codes.len() / 16)?;
        }
        Ok(())
    }

    /// The table in cells twice as wide, with the values of the first `solved`. `None` if no cells
    /// are wider.
    pub fn widened(&self, solved: usize, meter: &mut Meter) -> Result<Option<Self>> {
        let Some(width) = self.width().filter(|width| width.bytes < self.kind.cell_bytes) else {
            return Ok(None);
        };
        let wider = Self::narrow(self.space.clone(), self.kind, 2 * width.bytes, meter.budget)?;
        let copied = wider.take_line(0..solved, self, (0, 1), meter);
        copied.inspect_err(|_| meter.budget.refund(wider.bytes()))?;
        Ok(Some(wider))
    }

    /// A large table of outcomes in two bits a cell, if it has bytes and the budget has room.
    /// This one's memory goes back to the system, whoever still holds it: it may read as unsolved.
    pub(super) fn moved_into_bits(&self, meter: &mut Meter) -> Result<Option<Self>> {
        let has_bytes = self.kind.is::<WhoWins>() && self.width().is_some();
        if !has_bytes || self.bytes() < PIECE || self.maker != thread::current().id() {
            return Ok(None);
        }
        let (space, form) = (self.space.clone(), Form::LossesAndWins);
        let Ok(mut table) = Self::allocate(space, self.kind, form, meter.budget) else {
            return Ok(None);
        };
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut table.memory);
        let (losses, wins) = words.split_at_mut(Self::words(&self.space));
        let planes = losses.chunks_mut(PIECE / 64).zip(wins.chunks_mut(PIECE / 64));
        let pieces = Mutex::new(self.view::<i8>().chunks(PIECE).zip(planes));
        let take = || pieces.lock().expect("taking a piece does not panic").next();
        meter.on_all_threads(&|meter| {
            while let Some((cells, (losses, wins))) = take() {
                pack(cells, losses, wins);
                meter.tick(cells.len() / 256)?;
            }
            Ok(())
        })?;
        // SAFETY: the sweep is over, and each cell stays as it is or becomes `UNSOLVED`.
        #[cfg(unix)]
        let _ = unsafe { self.memory.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        meter.budget.refund(self.bytes());
        Ok(Some(table))
    }
}

fn pack(cells: &[i8], losses: &mut [u64], wins: &mut [u64]) {
    let (whole, rest) = cells.as_chunks::<64>();
    let last = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0));
    for (cells, (losses, wins)) in whole.iter().chain([&last]).zip(losses.iter_mut().zip(wins)) {
        // A product gathers the top bits of eight bytes. Only wins and losses are odd.
        let bits = |top: fn(u64) -> u64| {
            u64::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 8]>(*cells).map(|eight| {
                let tops = top(u64::from_le_bytes(eight)) & 0x8080_8080_8080_8080;
                (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
            }))
        };
        (*losses, *wins) = (bits(|eight| eight), bits(|eight| eight ^ eight << 7));
    }
}

fn read_cells<T: Cell>(cells: &[T], width: Width, first: usize, step: isize, codes: &mut [i32]) {
    if step != 1 {
        for (i, code) in codes.iter_mut().enumerate() {
            *code = cells[first.wrapping_add_signed(i as isize * step)].into();
        }
    }
    vectorised(
        #[inline(always)]
        move || {
            if step == 1 {
                let cells = &cells[first..first + codes.len()];
                codes
                    .iter_mut()
                    .zip(cells)
                    .for_each(|(code, &cell)| *code = width.code(cell.into()));
            } else {
                codes.iter_mut().for_each(|code| *code = width.code(*code));
            }
        },
    );
}

/// With no `wins`, every cell that is not lost is won.
fn read_bits(losses: &[u64], wins: &[u64], first: usize, step: isize, codes: &mut [i32]) {
    vectorised(
        #[inline(always)]
        move || {
            if step != 1 {
                for (i, code) in codes.iter_mut().enumerate() {
                    let cell = first.wrapping_add_signed(i as isize * step);
                    let lost = losses[cell / 64];
                    let won = wins.get(cell / 64).map_or(!lost, |&won| won);
                    *code = code_of_bits(lost >> (cell % 64) & 1 == 1, won >> (cell % 64) & 1 == 1);
                }
                return;
            }
            for (cell, codes) in (first..).step_by(32).zip(codes.chunks_mut(32)) {
                let lost = bits_at(losses, cell) as u32;
                let won = if wins.is_empty() { !lost } else { bits_at(wins, cell) as u32 };
                let all: [i32; 32] =
                    std::array::from_fn(|i| code_of_bits(lost & 1 << i != 0, won & 1 << i != 0));
                match codes.first_chunk_mut() {
                    Some(whole) => *whole = all,
                    None => codes.copy_from_slice(&all[..codes.len()]),
                }
            }
        },
    );
}
