//! A guard on the memory that suspended generators hold, which cannot be counted from outside.

use std::cell::Cell;
use std::rc::Rc;

use crate::stop::{Result, Stop};

/// Compares the growth of the process with the budget, each time the search is deeper than before.
pub struct ResidentGuard {
    allowed: usize,
    /// One reference for each suspended generator.
    frames: Rc<()>,
    next_look: Cell<usize>,
    first_seen: Cell<Option<usize>>,
}

const STRIDE: usize = 16;

/// Known on Linux only; elsewhere the solver's estimates stand alone.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<usize>().ok()? * 1024)
}

impl ResidentGuard {
    pub fn new(allowed: usize) -> Self {
        Self { allowed, frames: Rc::new(()), next_look: STRIDE.into(), first_seen: None.into() }
    }

    /// A token for the new generator to hold.
    #[inline]
    pub fn admit(&self) -> Result<Rc<()>> {
        let depth = Rc::strong_count(&self.frames);
        if depth >= self.next_look.get() {
            self.next_look.set(depth + STRIDE.max(depth / 32));
            let now = resident_bytes().unwrap_or(0);
            let first = self.first_seen.get().unwrap_or(now);
            self.first_seen.set(Some(first));
            if now.saturating_sub(first) > self.allowed {
                return Err(Stop::Memory);
            }
        }
        Ok(self.frames.clone())
    }
}
