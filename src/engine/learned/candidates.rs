//! The moves that deserve a look.

use super::survey::{MOVER, OPPONENT, Survey};
use crate::rules::{Bitboard, Hop, Key, Move, Point, Position};
use crate::tactics::spoiling_points;

/// Names a move among those of its position: a placement's point in the mover's frame, or
/// a path of its [`Survey`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Candidate(pub u16);

impl Candidate {
    const FIRST_JUMP: usize = Point::COUNT;

    pub fn place(point: Point) -> Self {
        Self(point.index() as u16)
    }

    pub fn jump(path: usize) -> Self {
        Self((Self::FIRST_JUMP + path) as u16)
    }

    /// The point of a placement, or else the index of the path.
    #[inline]
    pub fn point(self) -> Result<Point, usize> {
        let id = usize::from(self.0);
        if id < Self::FIRST_JUMP { Ok(Point::from_index(id)) } else { Err(id - Self::FIRST_JUMP) }
    }

    /// The move in `position`. Only a jump asks for the survey.
    pub fn to_move<'a>(self, position: &Position, survey: impl FnOnce() -> &'a Survey) -> Move {
        match self.point() {
            Ok(point) => Move::Place(position.rules().seen_by(point, position.turn())),
            Err(path) => Move::from_hops(&in_order(survey().hops(path, position.turn()))),
        }
    }

    /// Plays it in `position`, and returns what that does to the key.
    #[inline]
    pub fn play<'a>(self, position: &mut Position, survey: impl FnOnce() -> &'a Survey) -> Key {
        let (rules, mover) = (position.rules(), position.turn());
        match self.point() {
            Ok(point) => {
                let point = rules.seen_by(point, mover);
                position.place_unchecked(point);
                Key::of_placement(point)
            }
            Err(path) => {
                let (survey, mut men) = (survey(), *position.men());
                let mut change = Key::of_jump(position, &[]);
                for hop in survey.hops(path, mover) {
                    hop.over().for_each(|man| men.toggle(man));
                    change = change ^ Key::of_hop(hop);
                }
                let ball = rules.seen_by(survey.paths()[path].hop.to, mover);
                *position = Position::new_unchecked(rules, ball, men, !mover);
                change
            }
        }
    }
}

fn in_order(last_first: impl Iterator<Item = Hop>) -> Vec<Hop> {
    let mut hops: Vec<Hop> = last_first.collect();
    hops.reverse();
    hops
}

/// Lists the candidates of one position after another.
#[derive(Default)]
pub struct Candidates {
    /// Never none, and an own goal only if there is nothing else.
    pub all: Vec<Candidate>,
    /// For each path, a key of the board that it leaves.
    boards: Vec<u64>,
}

impl Candidates {
    /// Lists a jump for each outcome, and the placements that touch one of `landings`.
    #[inline(always)]
    pub fn list(&mut self, survey: &Survey, landings: &Bitboard) {
        self.all.clear();
        self.list_jumps(survey);
        if survey.position().may_place() {
            self.list_placements(survey, landings);
        }
        if self.all.is_empty() {
            self.all.extend(survey.farthest(MOVER).map(Candidate::jump));
        }
    }

    #[inline(always)]
    fn list_jumps(&mut self, survey: &Survey) {
        let rules = survey.position().rules();
        self.boards.clear();
        for (index, path) in survey.paths().iter().enumerate() {
            let before = self.boards.get(usize::from(path.parent)).copied().unwrap_or_default();
            let board = before ^ Key::of_hop(path.hop).short();
            let is_sound = path.is_whole && !rules.is_goal_for(path.hop.to, OPPONENT);
            if is_sound && !self.boards.contains(&board) {
                self.all.push(Candidate::jump(index));
            }
            self.boards.push(board);
        }
    }

    #[inline(always)]
    fn list_placements(&mut self, survey: &Survey, landings: &Bitboard) {
        let (position, free) = (survey.position(), survey.position().placements());
        let (near, others) = match survey.threat() {
            // Every other placement loses at once, and is listed only to have a move.
            Some(threat) => {
                let near = match position.rules().must_continue() {
                    true => spoiling_points(&in_order(survey.hops(threat, MOVER))),
                    false => survey.trail(threat).map(|path| path.hop.to).collect(),
                };
                let is_bare = self.all.is_empty() && (near & free).is_empty();
                (near, if is_bare { free } else { Bitboard::EMPTY })
            }
            // Everything near the ball may do harm, so one move that changes no jump is listed.
            None => {
                let near = landings.grown();
                (near, free - near)
            }
        };
        // Two rows at a time, and none that is empty, for fewer branches than `Bitboard::iter` has.
        let listed = near & free;
        let mut rows = listed.occupied_rows();
        while rows != 0 {
            let row = rows.trailing_zeros() as usize;
            rows &= !(3 << row);
            let mut points = u64::from(listed.row(row)) | u64::from(listed.row(row + 1)) << 32;
            while points != 0 {
                self.all.push(Candidate::place(Point::new(row, points.trailing_zeros() as usize)));
                points &= points - 1;
            }
        }
        self.all.extend(idle(position, &others).map(Candidate::place));
    }
}

/// The one of `points` that is least likely ever to serve the opponent: on the row nearest to
/// where the mover scores, at the end that is farther from the ball.
#[inline(always)]
fn idle(position: &Position, points: &Bitboard) -> Option<Point> {
    let row = points.occupied_rows().checked_ilog2()? as usize;
    Some(position.far_end(points, row))
}
