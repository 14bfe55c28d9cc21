//! Trees that are not in use, kept so that the next search need not fault in fresh memory.

use std::cell::RefCell;

use super::tree::Tree;

/// The most that a thread keeps: enough for 1,024 trees of 128 simulations on the standard board.
const MAX_BYTES: usize = 48 << 20;

thread_local! {
    /// The trees, and the memory that they hold.
    static SPARE: RefCell<(Vec<Tree>, usize)> = const { RefCell::new((Vec::new(), 0)) };
}

pub fn take() -> Tree {
    SPARE.with_borrow_mut(|(trees, bytes)| {
        trees.pop().inspect(|tree| *bytes -= tree.bytes()).unwrap_or_default()
    })
}

pub fn keep(tree: Tree) {
    SPARE.with_borrow_mut(|(trees, bytes)| {
        if *bytes + tree.bytes() <= MAX_BYTES {
            *bytes += tree.bytes();
            trees.push(tree);
        }
    });
}
