//! The work toward one position's proof, which threads share and a checkpoint holds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::book::Book;
use super::plans::Plans;
use crate::rules::Position;
use crate::workers::lock;

/// Freeing this much takes long enough to keep a user waiting.
const SLOW_TO_FREE: usize = 64 << 20;

pub struct Work {
    pub position: Position,
    book: RwLock<Book>,
    pub(super) plans: Mutex<Plans>,
    /// Those of this run, for another thread to read.
    pub nodes: AtomicU64,
    /// Whether it came from a file, so that its steps could be false.
    pub(super) is_resumed: bool,
}

impl Work {
    pub fn new(position: &Position) -> Self {
        Self::of_parts(*position, Book::default(), Plans::default(), false)
    }

    pub(super) fn of_parts(position: Position, book: Book, plans: Plans, is_resumed: bool) -> Self {
        Self { position, book: book.into(), plans: plans.into(), nodes: 0.into(), is_resumed }
    }

    pub(super) fn book(&self) -> RwLockReadGuard<'_, Book> {
        self.book.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn book_mut(&self) -> RwLockWriteGuard<'_, Book> {
        self.book.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its nodes and its steps.
    pub fn counts(&self) -> (u64, usize) {
        (self.nodes.load(Relaxed), self.book().steps().len())
    }

    /// About the most memory that it takes.
    pub fn bytes(&self) -> usize {
        let of_book = self.book().bytes();
        of_book + lock(&self.plans).bytes()
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if self.bytes() > SLOW_TO_FREE {
            let book = std::mem::take(&mut *self.book_mut());
            std::thread::Builder::new().spawn(move || drop(book)).ok();
        }
    }
}
