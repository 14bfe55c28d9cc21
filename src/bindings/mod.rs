//! `phutball._native`: convert the arguments, call the core, map the error.
//!
//! The types and the docstrings of everything here are in `python/phutball/_native.pyi`.

mod convert;
mod runtime;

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
mod transitions;
mod values;

use pyo3::prelude::*;

// Nothing has been tested without the GIL, so a free-threaded Python is told to keep it.
#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        analysis::{Analysis, PyScore},
        arena::{PyJob, PySetup},
        batches::{Examples, PyBatches, random_mask},
        callbacks::Batch,
        columns::{CheckedGames, PlayedGames, PyFinished, PySource, check_games, list_turns},
        convert::arguments::integer,
        convert::errors::{BudgetError, IllegalMoveError, NotationError},
        convert::indices::chosen_rows,
        envs::PyEnvs,
        listing::PyAfterstates,
        network::{PyInputs, PyLessons, PyNetwork},
        players::PyPlayer,
        position::{PyPosition, as_position, perft},
        positions::{PyJumpList, PyPositions},
        proofs::{ForcedWin, PyProof, PySolver, forced_win},
        records::{
            PyRecords, Record, is_position, locate, point_name, read_record, resigned_in,
            write_record,
        },
        review::{JudgedTurn, review_game},
        runtime::gil::thread_count,
        search::SearchResult,
        tactics::{Puzzle, defences, make_puzzles, threat, winning_jump, winning_placements},
        transitions::Ended,
        values::{PyMove, PyRules},
    };

    #[pymodule_export]
    const MAX_RECORD_BYTES: usize = crate::notation::record::MAX_BYTES;
    #[pymodule_export]
    const MAX_RECORDS_BYTES: usize = crate::notation::many::MAX_BYTES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
