//! How many rows the evaluator is shown.

/// Batches have one of a few sizes, so that a compiled network is not compiled again and again.
pub struct BatchSizes {
    most: usize,
    keeps_order: bool,
    /// In the batches of the largest size so far: the rows that trees asked for, and the others.
    asked: usize,
    padded: usize,
}

impl BatchSizes {
    /// Every batch has a row for each of `trees`, in their order.
    pub fn one_each(trees: usize) -> Self {
        Self { keeps_order: true, ..Self::up_to(trees) }
    }

    /// A batch has `most` rows, or a 4th, a 16th or a 64th of that, which any tree may use.
    pub fn up_to(most: usize) -> Self {
        Self { most, keeps_order: false, asked: 0, padded: 0 }
    }

    pub(super) fn most(&self) -> usize {
        self.most
    }

    pub(super) fn keeps_order(&self) -> bool {
        self.keeps_order
    }

    /// The least size with a row for each tree. But the largest is kept for as long as its padding
    /// has cost little, so that a long job has one size to its end.
    pub(super) fn for_trees(&self, trees: usize) -> usize {
        let smaller = [64, 16, 4].into_iter().map(|share| self.most.div_ceil(share));
        let is_wasteful = 16 * self.padded >= self.asked;
        smaller.filter(|_| is_wasteful).find(|&rows| rows >= trees).unwrap_or(self.most)
    }

    pub(super) fn count(&mut self, rows: usize, asked: usize) {
        if rows == self.most {
            (self.asked, self.padded) = (self.asked + asked, self.padded + rows - asked);
        }
    }
}
