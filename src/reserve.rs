//! An allocator that keeps some memory back, so that running out is an error and not an abort.
//!
//! Large allocations are fallible. The small ones are too many for that: when one fails, the
//! reserve is freed to serve it, and the work stops at its next look at the budget.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use crate::stop::{Result, Stop};

/// Never touched, so it costs address space only. Above 32 MiB, glibc hands it back to the system.
const BLOCK: Layout = Layout::new::<[u8; 33 << 20]>();

static RESERVE: AtomicPtr<u8> = AtomicPtr::new(null_mut());

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

struct WithReserve;

/// Fails if the reserve is spent and cannot be had again.
#[inline]
pub fn ensure() -> Result<()> {
    if RESERVE.load(Relaxed).is_null() {
        // SAFETY: the layout's size is not zero.
        let block = unsafe { System.alloc(BLOCK) };
        if block.is_null() {
            return Err(Stop::Memory);
        }
        replace(block);
    }
    Ok(())
}

#[cold]
fn replace(block: *mut u8) {
    let old = RESERVE.swap(block, AcqRel);
    if !old.is_null() {
        // SAFETY: it was allocated with this layout, and the swap made this thread its one owner.
        unsafe { System.dealloc(old, BLOCK) }
    }
}

#[inline(always)]
fn with_retry(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if !block.is_null() || size > BLOCK.size() {
        return block;
    }
    replace(null_mut());
    allocate()
}

// SAFETY: every block comes from `System` and goes back to it, with the caller's own arguments.
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        with_retry(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        with_retry(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and a failure leaves the block as it was.
        with_retry(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
