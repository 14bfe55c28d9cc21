//! What there is to learn about one position.

use crate::rules::Position;

#[derive(Clone, Copy)]
pub struct Lesson {
    /// A game that is not over.
    pub position: Position,
    /// From -1 to 1, for the side to move.
    pub value: f32,
    /// If the best move is known, what it does to the short key, here and in the mirror image.
    changes: Option<[u64; 2]>,
}

impl Lesson {
    /// `after` is the position after the best move.
    pub fn new(position: &Position, value: f32, after: Option<&Position>) -> Self {
        let change = |before: &Position, after: &Position| (before.key() ^ after.key()).short();
        let changes = after.map(|after| {
            [change(position, after), change(&position.mirrored(), &after.mirrored())]
        });
        Self { position: *position, value, changes }
    }

    #[inline(always)]
    pub fn mirrored(&self) -> Self {
        let changes = self.changes.map(|[own, other]| [other, own]);
        Self { position: self.position.mirrored(), changes, ..*self }
    }

    /// What the best move does to the short key.
    pub fn change(&self) -> Option<u64> {
        self.changes.map(|[own, _]| own)
    }
}
