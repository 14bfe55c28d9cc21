//! What must be done before the process forks.

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::workers;

#[pyfunction]
fn wait_for_helpers(py: Python) {
    py.detach(workers::wait_for_helpers);
}

pub fn register(py: Python) -> PyResult<()> {
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [("before", wrap_pyfunction!(wait_for_helpers, py)?)].into_py_dict(py)?;
        register.call((), Some(&hooks))?;
    }
    Ok(())
}
