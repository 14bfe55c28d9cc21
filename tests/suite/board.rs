//! The usual rules on 19x15, written again, with a note of every point that is looked at.

use std::ops::{BitAnd, BitOrAssign, Not};

/// `16 * row + column`. Rows 0 and 20 lie behind the goal lines.
pub type Point = usize;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Points([u16; 20]);

impl Points {
    pub fn rows(rows: impl Iterator<Item = usize>) -> Self {
        let mut points = Self::default();
        rows.for_each(|row| points.0[row] = 0x7fff);
        points
    }

    pub fn has(&self, point: Point) -> bool {
        self.0[point / 16] >> (point % 16) & 1 == 1
    }

    pub fn add(&mut self, point: Point) {
        self.0[point / 16] |= 1 << (point % 16);
    }

    pub fn remove(&mut self, point: Point) {
        self.0[point / 16] &= !(1 << (point % 16));
    }

    pub fn is_row_empty(&self, row: usize) -> bool {
        self.0[row] == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Point> {
        (1..20).flat_map(move |row| {
            let rest = |bits: &u16| Some(bits & bits.wrapping_sub(1));
            let left = std::iter::successors(Some(self.0[row]), rest).take_while(|bits| *bits != 0);
            left.map(move |bits| 16 * row + bits.trailing_zeros() as usize)
        })
    }
}

impl BitOrAssign for Points {
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(row, more)| *row |= more);
    }
}

impl BitAnd for Points {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }
}

impl Not for Points {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|row| !row)) & Self::rows(1..20)
    }
}

/// It is turned so that the puzzle's mover, the attacker, scores on row 19.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Board {
    pub men: Points,
    pub ball: Point,
}

const DIRECTIONS: [(isize, isize); 8] =
    [(1, 0), (1, 1), (1, -1), (0, 1), (0, -1), (-1, 0), (-1, 1), (-1, -1)];

impl Board {
    pub fn row(&self) -> usize {
        self.ball / 16
    }

    /// Whether the attacker has won, if a turn that ended here would end the game.
    pub fn result(&self) -> Option<bool> {
        (!(2..19).contains(&self.row())).then(|| self.row() >= 19)
    }

    pub fn free(&self) -> Points {
        !self.with(self.ball).men
    }

    pub fn with(mut self, man: Point) -> Self {
        self.men.add(man);
        self
    }

    /// Each board after one hop, with the points that the hop needs to be as they are.
    pub fn hops(&self, seen: &mut Points) -> impl Iterator<Item = (Self, Points)> {
        DIRECTIONS.into_iter().filter_map(|direction| self.hop(direction, seen))
    }

    fn hop(&self, (up, right): (isize, isize), seen: &mut Points) -> Option<(Self, Points)> {
        let (mut row, mut col) = (self.row() as isize + up, (self.ball % 16) as isize + right);
        let on_board = |row, col| (1..20).contains(&row) && (0..15).contains(&col);
        if !(1..20).contains(&self.row()) || !on_board(row, col) {
            return None;
        }
        seen.add((16 * row + col) as Point);
        if !self.men.has((16 * row + col) as Point) {
            return None;
        }
        let (mut men, mut path) = (self.men, Points::default());
        while on_board(row, col) {
            let point = (16 * row + col) as Point;
            path.add(point);
            if !men.has(point) {
                break;
            }
            men.remove(point);
            (row, col) = (row + up, col + right);
        }
        *seen |= path;
        let is_legal = on_board(row, col) || row == 0 || row == 20;
        is_legal.then(|| (Self { men, ball: (16 * row + col.clamp(0, 14)) as Point }, path))
    }

    /// Offers `take` the end of every jump, with its points, until it takes one.
    pub fn any_jump(
        &self,
        before: Points,
        seen: &mut Points,
        take: &mut impl FnMut(&Self, Points) -> bool,
    ) -> bool {
        DIRECTIONS.into_iter().any(|direction| {
            self.hop(direction, seen).is_some_and(|(after, mut path)| {
                path |= before;
                take(&after, path) || after.any_jump(path, seen, take)
            })
        })
    }

    /// Every outcome of a jump, with the points of one way there.
    pub fn jumps(&self, seen: &mut Points) -> Vec<(Self, Points)> {
        let mut found = Vec::new();
        self.any_jump(Points::default(), seen, &mut |after, path| {
            found.push((*after, path));
            false
        });
        found.sort_by_key(|(after, _)| (after.ball, after.men.0));
        found.dedup_by_key(|(after, _)| *after);
        found
    }
}
