//! A board as numbers: a cell for each point, by row and then by column.

use super::{Bitboard, Point, Position, Rules, Side};
use crate::error::{Result, refuse};

const FREE: i8 = 0;
const MAN: i8 = 1;
const BALL: i8 = 2;

impl Position {
    /// The position between turns that has these cells, of which there is one for each point.
    pub fn from_cells<T: Copy + Into<i64>>(rules: Rules, cells: &[T], turn: Side) -> Result<Self> {
        let (mut men, mut ball, mut balls) = (Bitboard::EMPTY, rules.centre(), 0);
        for (row, cells) in (1..).zip(cells.chunks(rules.cols())) {
            for (col, &cell) in cells.iter().enumerate() {
                let (point, cell) = (Point::new(row, col), cell.into());
                match i8::try_from(cell) {
                    Ok(FREE) => {}
                    Ok(MAN) => men.insert(point),
                    Ok(BALL) => (ball, balls) = (point, balls + 1),
                    _ => refuse!(
                        Invalid,
                        "board holds {cell} on {point}; use 0 for free, 1 for a man and 2 for the ball"
                    ),
                }
            }
        }
        if balls != 1 {
            refuse!(Invalid, "board must hold one ball (2), not {balls}");
        }
        Ok(Self::new_unchecked(rules, ball, men, turn))
    }

    /// Fills a cell for each point. A ball behind a goal line is shown on that line.
    pub fn write_cells(&self, cells: &mut [i8]) {
        let rules = self.rules();
        let at =
            |point: Point| (point.row().clamp(1, rules.rows()) - 1) * rules.cols() + point.col();
        cells.fill(FREE);
        self.men().iter().for_each(|man| cells[at(man)] = MAN);
        cells[at(self.ball())] = BALL;
    }
}
