//! Sets of points.

use std::ops::{BitAnd, BitOr, Sub};

use super::{Direction, Directions, Point};

/// One word for each row of [`Point`]'s grid.
///
/// A word per row makes Blue's frame free (read the rows backwards) and lets play and encoding
/// touch only the rows that a board has, with no code compiled per board size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bitboard([u32; 32]);

impl Bitboard {
    pub const EMPTY: Self = Self([0; 32]);

    /// The set whose row `r` has the columns in `columns(r)`, column 0 in the lowest bit.
    #[inline(always)]
    pub fn from_rows(columns: impl Fn(usize) -> u32) -> Self {
        Self::from_words(|row| columns(row) << 1)
    }

    /// A plain loop, because `array::from_fn` is not always inlined, and then not vectorised.
    #[inline(always)]
    fn from_words(word: impl Fn(usize) -> u32) -> Self {
        let mut words = [0; 32];
        for (row, slot) in words.iter_mut().enumerate() {
            *slot = word(row);
        }
        Self(words)
    }

    /// The columns of one row, column 0 in the lowest bit.
    #[inline]
    pub fn row(&self, row: usize) -> u32 {
        self.0[row % 32] >> 1
    }

    /// One row as it is stored, column 0 in bit 1.
    #[inline]
    pub fn word(&self, row: usize) -> u32 {
        self.0[row % 32]
    }

    /// Four rows as they are stored.
    #[inline]
    pub fn words(&self, first_row: usize) -> [u32; 4] {
        *self.0[first_row..].first_chunk().expect("the grid has a margin of six rows")
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.0[point.row()] >> (point.index() % 32) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, point: Point) {
        self.0[point.row()] |= 1 << (point.index() % 32);
    }

    /// Adds a point of the board and its eight neighbours.
    #[inline]
    pub fn insert_around(&mut self, point: Point) {
        for row in [point.row() + 31, point.row(), point.row() + 1] {
            self.0[row % 32] |= 7 << (point.col() % 32);
        }
    }

    #[inline]
    pub fn toggle(&mut self, point: Point) {
        self.0[point.row()] ^= 1 << (point.index() % 32);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// A bit for each row that has a member.
    #[inline]
    pub fn occupied_rows(&self) -> u32 {
        (0..32).fold(0, |rows, row| rows | if self.0[row] != 0 { 1 << row } else { 0 })
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The members by row, then by column.
    pub fn iter(&self) -> impl Iterator<Item = Point> + use<> {
        let (mut words, mut row) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(row)? == 0 {
                row += 1;
            }
            let bit = words[row].trailing_zeros() as usize;
            words[row] &= words[row] - 1;
            Some(Point::from_index(row * 32 + bit))
        })
    }

    /// The directions in which the point next to `point` is a member.
    #[inline]
    pub fn around(&self, point: Point) -> Directions {
        static FROM_WINDOW: [u8; 512] = {
            let mut table = [0; 512];
            let mut i = 0;
            while i < 512 * 8 {
                let (window, dir) = (i / 8, i % 8);
                let (up, right) = Direction::ALL[dir].offset();
                table[window] |= ((window >> (4 + 3 * up + right) & 1) << dir) as u8;
                i += 1;
            }
            table
        };
        let three = |row: usize| (self.0[row % 32] >> (point.col() % 32) & 7) as usize;
        let row = point.row();
        let window = three(row + 31) | three(row) << 3 | three(row + 1) << 6;
        Directions::from_bits(FROM_WINDOW[window])
    }

    /// Rows 0 to `last` in reverse order. It has no members beyond them.
    #[inline]
    pub fn upside_down(&self, last: usize) -> Self {
        let mut reversed = [0; 64];
        reversed.iter_mut().zip(self.0.iter().rev()).for_each(|(slot, &word)| *slot = word);
        Self(*reversed[31 - last % 32..].first_chunk().expect("half of it is padding"))
    }

    /// The first `cols` columns in reverse order. It has no members beyond them.
    #[inline(always)]
    pub fn mirrored(&self, cols: usize) -> Self {
        Self::from_rows(|row| self.row(row).reverse_bits() >> (32 - cols))
    }

    /// Every member moved one step.
    #[inline(always)]
    pub fn shifted(&self, dir: Direction) -> Self {
        let (up, right) = dir.offset();
        let (from, to) = (usize::from(up < 0), usize::from(up > 0));
        let mut moved = Self::EMPTY;
        for (slot, word) in moved.0[to..].iter_mut().zip(&self.0[from..]) {
            *slot = if right < 0 { word >> 1 } else { word << right };
        }
        moved
    }

    /// The members and their neighbours.
    #[inline(always)]
    pub fn grown(&self) -> Self {
        let wide = *self | self.shifted(Direction::E) | self.shifted(Direction::W);
        wide | wide.shifted(Direction::N) | wide.shifted(Direction::S)
    }
}

macro_rules! set_operator {
    ($operator:ident, $method:ident, $combine:expr) => {
        impl $operator for Bitboard {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let combine: fn(u32, u32) -> u32 = $combine;
                Self::from_words(|row| combine(self.0[row], other.0[row]))
            }
        }
    };
}
set_operator!(BitAnd, bitand, |a, b| a & b);
set_operator!(BitOr, bitor, |a, b| a | b);
set_operator!(Sub, sub, |a, b| a & !b);

impl FromIterator<Point> for Bitboard {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut set = Self::EMPTY;
        points.into_iter().for_each(|point| set.insert(point));
        set
    }
}
