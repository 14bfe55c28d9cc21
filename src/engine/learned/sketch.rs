//! A surveyed position, laid out so that its inputs are quick to read.
//!
//! There are three anchors: the ball, and the tips, which are where each side's farthest jump ends.
//! Pieces and moves are placed by their offsets from those, so one network serves every board.

use super::routes::Routes;
use super::survey::{MOVER, OPPONENT, Survey};
use crate::kernels::Kernel;
use crate::kernels::sweep::Ground;
use crate::rules::{Bitboard, Direction, Point};

/// The window around an anchor.
pub const ROWS: usize = 14;
pub const COLS: usize = 9;
pub const CELLS: usize = ROWS * COLS;
/// How many of its rows lie behind the ball, the mover's tip and the opponent's.
pub const BEHIND: [usize; 3] = [7, 5, 8];

/// What the paths make of a point, a bit each.
mod mark {
    /// The mover's farthest jump takes this man or lands here; the opponent's does.
    pub const OF_SIDE: [u8; 2] = [1, 2];
    /// Some hop begins with this man or lands here.
    pub const REACHED: u8 = 4;
    /// A free point on which some hop lands.
    pub const LANDING: u8 = 8;
}

/// The kind of piece for each set of marks. Men are out of reach, in reach, the mover's, the
/// opponent's or both sides'; then landings are in reach, and so on.
const KIND: [u8; 16] = [0, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 7, 8];
pub const KINDS: usize = 9;

/// The empty rows before row 0, so that no window leaves the grid.
const MARGIN: usize = 8;

pub struct Sketch {
    /// For the ball and each tip, the path that ends there, and the point.
    pub ends: [usize; 3],
    pub anchors: [Point; 3],
    /// The ball's point and those on which hops land.
    pub landings: Bitboard,
    /// Those that begin at the landings.
    pub routes: Routes,
    /// Each side's routes from the other's tip, over the men which that jump leaves.
    pub comebacks: Routes,
    /// For each row, its men in the low half and its landings in the high, column 0 in bit 1.
    rows: [u64; 64],
    marks: [u8; Point::COUNT],
    /// For a landing, the direction of a hop that lands there.
    arrivals: [Direction; Point::COUNT],
}

impl Sketch {
    pub fn new() -> Self {
        Self {
            ends: [0; 3],
            anchors: [Point::new(0, 0); 3],
            landings: Bitboard::EMPTY,
            routes: Routes::default(),
            comebacks: Routes::default(),
            rows: [0; 64],
            marks: [0; Point::COUNT],
            arrivals: [Direction::N; Point::COUNT],
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, survey: &Survey, kernel: Kernel) {
        let (men, paths) = (survey.position().men(), survey.paths());
        self.ends = [0, survey.advance(MOVER), survey.advance(OPPONENT)];
        self.anchors = self.ends.map(|end| paths[end].hop.to);
        self.marks.fill(0);
        self.landings = Bitboard::EMPTY;
        for path in paths {
            let (hop, is_free) = (path.hop, !men.contains(path.hop.to));
            self.landings.insert(hop.to);
            self.arrivals[hop.to.index()] = hop.dir;
            self.marks[hop.to.index()] |= mark::REACHED | (mark::LANDING * u8::from(is_free));
            self.marks[hop.from.step(hop.dir).index()] |= mark::REACHED * u8::from(path.hops > 0);
        }
        let mut men_left = [*men; 2];
        for ((&end, bit), left) in self.ends[1..].iter().zip(mark::OF_SIDE).zip(&mut men_left) {
            for path in survey.trail(end) {
                self.arrivals[path.hop.to.index()] = path.hop.dir;
                self.marks[path.hop.to.index()] |= bit;
                for man in path.hop.over() {
                    self.marks[man.index()] |= bit;
                    left.toggle(man);
                }
            }
        }
        let (rules, starts) = (survey.position().rules(), [&self.landings; 2]);
        self.routes.follow(Ground { rules, men: [men; 2], starts }, kernel);
        let starts = [2, 1].map(|anchor| [self.anchors[anchor]].into_iter().collect());
        let men_left = [&men_left[1], &men_left[0]];
        self.comebacks.follow(Ground { rules, men: men_left, starts: starts.each_ref() }, kernel);
        for row in 0..32 {
            self.rows[MARGIN + row] =
                (u64::from(men.row(row)) | u64::from(self.landings.row(row)) << 32) << 1;
        }
    }

    #[inline(always)]
    pub fn kind(&self, point: Point) -> usize {
        KIND[usize::from(self.marks[point.index()]) % 16].into()
    }

    #[inline(always)]
    pub fn arrival(&self, point: Point) -> Direction {
        self.arrivals[point.index()]
    }

    /// The men and the landings on the three by three points around this one, a bit each, by row.
    #[inline(always)]
    pub fn around(&self, point: Point) -> (usize, usize) {
        // Doubling makes room for the column to the left of the margin.
        let three = |row: usize| {
            (self.rows[MARGIN + point.row() + row - 1] << 1 >> (point.index() % 32)) & (7 << 32 | 7)
        };
        let both = three(0) | three(1) << 3 | three(2) << 6;
        (both as usize % 512, (both >> 32) as usize)
    }

    /// Shows `visit` the cell and the kind of each piece in an anchor's window.
    #[inline(always)]
    pub fn visit_window(&self, anchor: usize, mut visit: impl FnMut(usize, usize)) {
        const HALF: usize = ROWS / 2;
        /// For each cell, how far its point's index is from that of the first.
        static DISTANCES: [u16; 128] = {
            let (mut table, mut cell) = ([0; 128], 0);
            while cell < CELLS {
                (table[cell], cell) = ((cell / COLS * 32 + cell % COLS) as u16, cell + 1);
            }
            table
        };
        let at = self.anchors[anchor];
        let corner = at.index() + Point::COUNT - 32 * BEHIND[anchor] - COLS / 2;
        for first in [0, HALF] {
            let mut cells = 0;
            for row in 0..HALF {
                let both = self.rows[MARGIN + at.row() - BEHIND[anchor] + first + row];
                let pieces = u64::from(both as u32) | both >> 32;
                cells |=
                    (pieces << (COLS / 2) >> (at.index() % 32) & ((1 << COLS) - 1)) << (row * COLS);
            }
            while cells != 0 {
                let cell = first * COLS + cells.trailing_zeros() as usize;
                cells &= cells - 1;
                visit(
                    cell,
                    self.kind(Point::from_index(corner + usize::from(DISTANCES[cell % 128]))),
                );
            }
        }
    }
}
