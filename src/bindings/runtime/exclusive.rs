//! Environments that one call at a time may use, though calls release the GIL and run users' code.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::workers::lock;

/// The call under way may itself be waiting for this thread, so no wait is longer.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Exclusive<T> {
    value: Mutex<T>,
    /// The thread that took the lock last.
    holder: Mutex<Option<ThreadId>>,
    /// New calls yield to these, or a loop of steps would never let another thread in.
    waiting: AtomicUsize,
}

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: Mutex::new(None), waiting: AtomicUsize::new(0) }
    }

    /// Waits for another thread's call to end, and refuses a call from inside this thread's own.
    pub fn lock(&self, py: Python) -> PyResult<MutexGuard<'_, T>> {
        if self.waiting.load(Relaxed) == 0
            && let Some(guard) = self.try_lock()
        {
            return Ok(guard);
        }
        self.waiting.fetch_add(1, Relaxed);
        let guard = self.wait(py);
        self.waiting.fetch_sub(1, Relaxed);
        guard
    }

    fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        let guard = match self.value.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        *lock(&self.holder) = Some(thread::current().id());
        Some(guard)
    }

    #[cold]
    fn wait(&self, py: Python) -> PyResult<MutexGuard<'_, T>> {
        let began = Instant::now();
        loop {
            py.detach(|| thread::sleep(Duration::from_micros(100)));
            py.check_signals()?;
            if let Some(guard) = self.try_lock() {
                return Ok(guard);
            } else if *lock(&self.holder) == Some(thread::current().id()) {
                return Err(PyRuntimeError::new_err(
                    "an environment cannot be used from inside its own step or reset. An opponent \
                     finds its games in the batch that it is given, as batch.positions, \
                     batch.observations and batch.action_masks",
                ));
            } else if began.elapsed() > LONGEST_WAIT {
                return Err(PyRuntimeError::new_err(format!(
                    "another thread has been in a step or a reset of this environment for \
                     {LONGEST_WAIT:?}; use the environment between its steps"
                )));
            }
        }
    }
}
