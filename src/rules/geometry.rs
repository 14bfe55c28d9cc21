//! Sides, points and directions.

use std::fmt;
use std::ops::Not;

/// The names of the columns. As in Go, there is no `i`.
pub const COLUMN_LETTERS: &[u8; 25] = b"abcdefghjklmnopqrstuvwxyz";

/// Red moves first and scores on the last row; Blue scores on row 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Red,
    Blue,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn name(self) -> &'static str {
        match self {
            Self::Red => "red",
            Self::Blue => "blue",
        }
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }
}

/// A point of a 32 by 32 grid that holds any board with a margin all round, so that a step in
/// any direction is one addition and needs no test for the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(u16);

/// What a step in each direction adds to a point.
const STEPS: [i16; 8] = [32, 33, 1, -31, -32, -33, -1, 31];

impl Point {
    /// The length of a table indexed by [`Point::index`].
    pub const COUNT: usize = 1024;

    /// `row` counts as in the notation, with 0 behind Blue's goal; `col` counts from 0.
    pub const fn new(row: usize, col: usize) -> Self {
        Self((row * 32 + col + 1) as u16)
    }

    pub const fn from_index(index: usize) -> Self {
        Self(index as u16)
    }

    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }

    pub const fn row(self) -> usize {
        self.index() / 32
    }

    /// The column; `usize::MAX` in the margin to the left of column 0.
    pub const fn col(self) -> usize {
        (self.index() % 32).wrapping_sub(1)
    }

    /// With left and right exchanged, on a board of `cols` columns.
    pub const fn mirrored(self, cols: usize) -> Self {
        Self::new(self.row(), cols - 1 - self.col())
    }

    #[inline]
    pub fn step(self, dir: Direction) -> Self {
        Self(self.0.wrapping_add_signed(STEPS[dir as usize]))
    }

    /// One step toward `other` if a straight line leads there. Otherwise nearly always this
    /// point, and rarely a neighbour: the price of answering with a single look-up.
    #[inline]
    pub fn toward(self, other: Self) -> Self {
        static BY_DIFFERENCE: [i8; 2048] = {
            let mut table = [0; 2048];
            let mut i = 0;
            while i < 8 * 26 {
                let step = STEPS[i % 8];
                table[(step * (i as i16 / 8 + 1)) as u16 as usize % 2048] = step as i8;
                i += 1;
            }
            table
        };
        let step = BY_DIFFERENCE[usize::from(other.0.wrapping_sub(self.0)) % 2048];
        Self(self.0.wrapping_add_signed(step.into()))
    }

    /// The points beyond this one in a straight line, nearest first and without end.
    pub fn ray(self, dir: Direction) -> impl Iterator<Item = Self> {
        let mut point = self;
        std::iter::repeat_with(move || {
            point = point.step(dir);
            point
        })
    }

    /// Appends its text, several times as fast as formatting does.
    #[inline]
    pub fn write(self, text: &mut Vec<u8>) {
        let (letter, row) = (COLUMN_LETTERS[self.col()], self.row() as u8);
        match row {
            0..10 => text.extend([letter, b'0' + row]),
            _ => text.extend([letter, b'0' + row / 10, b'0' + row % 10]),
        }
    }

    /// The direction of the straight line to `other`, if there is one.
    pub fn direction_to(self, other: Self) -> Option<Direction> {
        let up = other.row() as i32 - self.row() as i32;
        let right = other.col() as i32 - self.col() as i32;
        let straight = up == 0 || right == 0 || up.abs() == right.abs();
        let heading = (up.signum(), right.signum());
        Direction::ALL.into_iter().find(|dir| straight && dir.offset() == heading)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", COLUMN_LETTERS[self.col()] as char, self.row())
    }
}

/// North is toward higher rows, east toward higher letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    N,
    NE,
    E,
    SE,
    S,
    SW,
    W,
    NW,
}

impl Direction {
    pub const ALL: [Self; 8] =
        [Self::N, Self::NE, Self::E, Self::SE, Self::S, Self::SW, Self::W, Self::NW];

    /// The change of row and of column in one step.
    pub const fn offset(self) -> (i32, i32) {
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)][self as usize]
    }

    pub const fn reversed(self) -> Self {
        Self::ALL[(self as usize + 4) % 8]
    }

    /// East for west.
    pub const fn mirrored(self) -> Self {
        Self::ALL[(8 - self as usize) % 8]
    }
}

/// A set of directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Directions(u8);

impl Directions {
    pub const NONE: Self = Self(0);

    /// Bit `i` stands for `Direction::ALL[i]`.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u8 {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, dir: Direction) -> bool {
        self.0 >> dir as u8 & 1 == 1
    }

    pub fn set(&mut self, dir: Direction, member: bool) {
        self.0 = self.0 & !(1 << dir as u8) | u8::from(member) << dir as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Direction> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let dir = Direction::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*dir)
        })
    }
}
