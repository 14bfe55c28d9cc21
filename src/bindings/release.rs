//! Long calls: without the GIL, and open to Ctrl-C.

use pyo3::prelude::*;

use super::arguments::Int;
use crate::crew::Crew;

/// Does `work` with the GIL released.
pub fn released<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Crew) -> crate::Result<T> + Send,
) -> PyResult<T> {
    released_with(py, threads, |_| Ok(()), work)
}

/// As [`released`], and calls `tick` whenever it looks for Ctrl-C.
pub fn released_with<T: Send>(
    py: Python,
    threads: usize,
    tick: impl Fn(Python) -> PyResult<()> + Sync,
    work: impl FnOnce(&Crew) -> crate::Result<T> + Send,
) -> PyResult<T> {
    let poll = || Ok(Python::attach(|py| py.check_signals().and_then(|()| tick(py)))?);
    Ok(py.detach(|| work(&Crew::new(threads, &poll)))?)
}

#[pyfunction]
pub fn thread_count(threads: Option<Int>) -> PyResult<usize> {
    match threads {
        Some(threads) => threads.within("threads", 1..=1024),
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from).min(1024)),
    }
}
