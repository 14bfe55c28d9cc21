//! `phutball._native`: convert the arguments, call the core, map the error.
//!
//! The doc comments of what users see are their docstrings. `python/phutball/_native.pyi` has the
//! types, and `scripts/copy_docstrings.py` copies the docstrings into it.

mod convert;
mod runtime;

mod actor;
mod analysis;
mod arena;
mod batches;
mod callbacks;
mod columns;
mod encoded;
mod envs;
mod listing;
mod network;
mod players;
mod position;
mod positions;
mod proofs;
mod records;
mod review;
mod search;
mod tactics;
mod training;
mod transitions;
mod turns;
mod values;

use pyo3::pymodule;

// Nothing has been tested without the GIL, so a free-threaded Python is told to keep it.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        actor::PyActor,
        analysis::turns_to_end,
        arena::{PyJob, PySetup},
        batches::{PyBatches, PyRows, random_mask},
        callbacks::{Batch, in_parts},
        columns::{PlayedGames, PyFinished, PySource, check_games, list_turns},
        convert::arguments::integer,
        convert::errors::{BudgetError, IllegalMoveError, NotationError},
        convert::indices::chosen_rows,
        envs::PyEnvs,
        listing::PyAfterstates,
        network::PyNetwork,
        players::PyPlayer,
        position::{PyPosition, as_position, perft},
        positions::{PyJumpList, PyPositions},
        proofs::{PyProof, PyProving, forced_win, quickest_wins},
        records::{
            PyRecords, Record, is_position, locate, point_name, read_record, resigned_in,
            write_record,
        },
        review::review_game,
        runtime::gil::thread_count,
        tactics::{defences, make_puzzles, threat, winning_jump, winning_placements},
        training::{PyLearner, PyLessons},
        transitions::Ended,
        turns::{
            actions_in, actions_of, ball_row, is_own_goal, landings, may_stop, moves_from, resolve,
            status, target, with_handicap, with_turn,
        },
        values::{PyMove, PyRules},
    };

    #[pymodule_export]
    const MAX_RECORD_BYTES: usize = crate::notation::record::MAX_BYTES;
    #[pymodule_export]
    const MAX_RECORDS_BYTES: usize = crate::notation::many::MAX_BYTES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        super::runtime::fork::register(module.py())?;
        // Nothing imports `*` from here, and the stub would have to repeat the list.
        module.delattr("__all__")
    }
}
