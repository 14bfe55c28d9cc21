//! The moves that deserve a look, in two groups.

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// A jump for each outcome, and the placements on or next to a point where the ball can be.
    /// All those may do harm, so it ends with the idle placement, which changes no jump.
    /// It is never empty, and has an own goal only if there is nothing else.
    Near,
    /// The other placements, which prepare a later jump or spoil one. They are many, and are worth
    /// ranking only where the idle placement is likely. Under a threat there are none.
    Far,
}

/// Lists the candidates of one position after another.
#[derive(Default)]
pub struct Candidates {
    pub all: Vec<Candidate>,
    /// For each path, a key of the board that it leaves.
    boards: Vec<u64>,
}

impl Candidates {
    /// `landings` are the points where the ball can be. True if it ends with the idle placement.
    #[inline(always)]
    pub fn list(&mut self, survey: &Survey, landings: &Bitboard, group: Group) -> bool {
        self.all.clear();
        let (position, free) = (survey.position(), survey.position().placements());
        let far = if survey.threat().is_none() { free - landings.grown() } else { Bitboard::EMPTY };
        let idle = idle(position, &far);
        match group {
            Group::Near => {
                self.list_jumps(survey);
                match survey.threat() {
                    Some(threat) => self.list_defences(survey, threat, &free),
                    None => self.list_placements(&(free - far)),
                }
                self.all.extend(idle.map(Candidate::place));
                if self.all.is_empty() {
                    self.all.extend(survey.farthest(MOVER).map(Candidate::jump));
                }
            }
            Group::Far => self.list_placements(&(far - idle.into_iter().collect())),
        }
        group == Group::Near && idle.is_some()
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

    /// Every other placement loses at once, and one is listed only to have a move.
    #[inline(always)]
    fn list_defences(&mut self, survey: &Survey, threat: usize, free: &Bitboard) {
        let spoilers: Bitboard = match survey.position().rules().must_continue() {
            true => spoiling_points(&in_order(survey.hops(threat, MOVER))),
            false => survey.trail(threat).map(|path| path.hop.to).collect(),
        };
        self.list_placements(&(spoilers & *free));
        if self.all.is_empty() {
            self.all.extend(idle(survey.position(), free).map(Candidate::place));
        }
    }

    #[inline(always)]
    fn list_placements(&mut self, listed: &Bitboard) {
        // Two rows at a time, and none that is empty, for fewer branches than `Bitboard::iter` has.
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
    }
}

/// The one of `points` that is least likely ever to serve the opponent: on the row nearest to
/// where the mover scores, at the end that is farther from the ball.
#[inline(always)]
fn idle(position: &Position, points: &Bitboard) -> Option<Point> {
    let row = points.occupied_rows().checked_ilog2()? as usize;
    Some(position.far_end(points, row))
}
