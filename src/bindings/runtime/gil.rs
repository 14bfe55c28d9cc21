//! Long calls: without the GIL, and open to Ctrl-C.

use pyo3::prelude::*;

use crate::bindings::convert::arguments::Int;
use crate::workers::Workers;

/// Does `work` with the GIL released.
pub fn without_gil<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Workers) -> crate::Result<T> + Send,
) -> PyResult<T> {
    without_gil_ticking(py, threads, |_| Ok(()), work)
}

/// As [`without_gil`], and calls `tick` whenever it looks for Ctrl-C.
pub fn without_gil_ticking<T: Send>(
    py: Python,
    threads: usize,
    tick: impl Fn(Python) -> PyResult<()> + Sync,
    work: impl FnOnce(&Workers) -> crate::Result<T> + Send,
) -> PyResult<T> {
    let poll = || Ok(Python::attach(|py| py.check_signals().and_then(|()| tick(py)))?);
    Ok(py.detach(|| work(&Workers::new(threads, &poll)))?)
}

#[pyfunction]
pub fn thread_count(threads: Option<Int>) -> PyResult<usize> {
    match threads {
        Some(threads) => threads.within("threads", 1..=1024),
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from).min(1024)),
    }
}

/// As [`thread_count`], but it does not ask the system about its cores for one task's worth.
pub fn threads_for(items: usize, per_task: usize, threads: Option<Int>) -> PyResult<usize> {
    if threads.is_none() && items <= per_task { Ok(1) } else { thread_count(threads) }
}
