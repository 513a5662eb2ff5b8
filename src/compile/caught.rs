//! Carrying a panic past generated code, which has no tables to unwind by.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[derive(Default)]
pub struct Caught(Option<Box<dyn Any + Send>>);

impl Caught {
    /// For a function that generated code calls. After `None`, that code must return at once.
    #[inline(always)]
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| self.hold(panic)).ok()
    }

    pub fn hold(&mut self, panic: Box<dyn Any + Send>) {
        self.0 = Some(panic);
    }

    /// Goes on with the panic, if there was one, once the generated code has returned.
    #[inline(always)]
    pub fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }
}
