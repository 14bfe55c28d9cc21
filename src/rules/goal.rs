//! Where goals are scored.

use super::{Bitboard, Point, Rules, Side};

impl Rules {
    /// The goal test: whether a side scores on this row of its own frame.
    #[inline]
    pub fn is_goal_row(self, row: usize) -> bool {
        row >= self.rows()
    }

    /// Whether `side` scores if a turn ends with the ball on `point`.
    #[inline]
    pub fn is_goal_for(self, point: Point, side: Side) -> bool {
        self.is_goal_row(self.progress(point, side))
    }

    /// Whether either side does, in one comparison, since each step of each game asks it often.
    #[inline]
    pub fn is_goal(self, point: Point) -> bool {
        let is_goal = point.row().wrapping_sub(2) >= self.rows() - 2;
        debug_assert_eq!(is_goal, self.scorer(point).is_some());
        is_goal
    }

    /// Who scores if a turn ends with the ball on `point`.
    #[inline]
    pub fn scorer(self, point: Point) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.is_goal_for(point, side))
    }

    /// The points where a hop may come down and score for `side`, those past the corners included.
    pub fn goal(self, side: Side) -> Bitboard {
        let rows = (0..=self.rows() + 1).filter(|&row| self.is_goal_for(Point::new(row, 0), side));
        let with_margins =
            |row| Point::new(row, 0).index() - 1..=Point::new(row, self.cols()).index();
        let points = rows.flat_map(with_margins).map(Point::from_index);
        points.filter(|&point| self.landing(point).is_some()).collect()
    }

    #[inline]
    pub fn is_behind_goal(self, point: Point) -> bool {
        point.row().wrapping_sub(1) >= self.rows()
    }
}
