//! Keeping a fork from landing inside work that takes a lock, which the child could never get.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

// Counters, since a lock would itself be copied with its waiters.
static FORKING: AtomicUsize = AtomicUsize::new(0);
static HOLDING: AtomicUsize = AtomicUsize::new(0);

/// While one exists, a fork waits. Its thread must not need the GIL, nor make a second.
pub struct Hold(());

pub fn hold() -> Hold {
    loop {
        HOLDING.fetch_add(1, SeqCst);
        let hold = Hold(());
        if FORKING.load(SeqCst) == 0 {
            return hold;
        }
        drop(hold);
        wait_for_zero(&FORKING);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        HOLDING.fetch_sub(1, SeqCst);
    }
}

fn wait_for_zero(count: &AtomicUsize) {
    while count.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_micros(100));
    }
}

pub fn before() {
    FORKING.fetch_add(1, SeqCst);
    wait_for_zero(&HOLDING);
}

pub fn after_in_parent() {
    // The module may have been imported, by another hook, in the middle of this fork.
    let _ = FORKING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
}

pub fn after_in_child() {
    FORKING.store(0, SeqCst);
    HOLDING.store(0, SeqCst);
}

/// A value made on first use, which a fork finds either whole or absent. Threads that race each
/// make one.
pub struct Lazy<T>(OnceLock<T>);

impl<T> Lazy<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline(always)]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.0.get().unwrap_or_else(|| self.init(make))
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    #[cold]
    fn init(&self, make: impl FnOnce() -> T) -> &T {
        let (value, _hold) = (make(), hold());
        self.0.get_or_init(|| value)
    }
}
