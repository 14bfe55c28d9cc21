//! `phutball._native`: convert the arguments, call the core, map the error.
//!
//! The types and the docstrings of everything here are in `python/phutball/_native.pyi`.

mod analysis;
mod arena;
mod arguments;
mod arrays;
mod batches;
mod blocks;
mod callbacks;
mod columns;
mod encoded;
mod envs;
mod errors;
mod exclusive;
mod gil;
mod indices;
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
    use super::analysis::{Analysis, PyScore};
    #[pymodule_export]
    use super::arena::{PyJob, PySetup};
    #[pymodule_export]
    use super::arguments::integer;
    #[pymodule_export]
    use super::batches::{Examples, PyBatches, random_mask};
    #[pymodule_export]
    use super::callbacks::Batch;
    #[pymodule_export]
    use super::columns::{
        CheckedGames, PlayedGames, PyEntries, PyFinished, check_games, list_turns,
    };
    #[pymodule_export]
    use super::envs::PyEnvs;
    #[pymodule_export]
    use super::errors::{BudgetError, IllegalMoveError, NotationError};
    #[pymodule_export]
    use super::gil::thread_count;
    #[pymodule_export]
    use super::indices::chosen_rows;
    #[pymodule_export]
    use super::listing::{PyAfterstates, perft};
    #[pymodule_export]
    use super::network::{PyInputs, PyLessons, PyNetwork};
    #[pymodule_export]
    use super::players::PyPlayer;
    #[pymodule_export]
    use super::position::{PyPosition, as_position};
    #[pymodule_export]
    use super::positions::{PyJumpList, PyPositions};
    #[pymodule_export]
    use super::proofs::{ForcedWin, PyProof, PySolver, forced_win};
    #[pymodule_export]
    use super::records::{
        PyRecords, Record, is_position, locate, point_name, read_record, resigned_in, write_record,
    };
    #[pymodule_export]
    use super::review::{JudgedTurn, review_game};
    #[pymodule_export]
    use super::search::SearchResult;
    #[pymodule_export]
    use super::tactics::{
        Puzzle, defences, make_puzzles, threat, winning_jump, winning_placements,
    };
    #[pymodule_export]
    use super::transitions::Ended;
    #[pymodule_export]
    use super::values::{PyMove, PyRules, unpickle};

    #[pymodule_export]
    const MAX_RECORD_BYTES: usize = crate::notation::record::MAX_BYTES;
    #[pymodule_export]
    const MAX_RECORDS_BYTES: usize = crate::notation::many::MAX_BYTES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
