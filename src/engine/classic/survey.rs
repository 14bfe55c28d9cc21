//! The engine's judgement of one position: who can jump how far, what that is worth, and which
//! moves deserve a look.
//!
//! Men belong to nobody, so one walk over the jumps serves both sides.

use crate::engine::Score;
use crate::rules::{Bitboard, Direction, Hop, Key, Move, Point, Position, Rules, Walk};

/// How many jumps of a position are looked at, except at the root of a search.
pub const MAX_JUMPS: usize = 48;

/// The terms of a score, in hundredths of a row. They were tuned by matches, like the priorities.
mod weight {
    /// Each row that the mover's best jump gains, and that the opponent's does.
    pub const GAIN: i32 = 92;
    pub const LOSS: i32 = -63;
    /// Each hop of the opponent's best jump: one placement cannot spoil them all.
    pub const HOP_AGAINST: i32 = -56;
    /// Each man in the four rows beyond where a side's best jump ends.
    pub const MAN_AHEAD: i32 = 12;
    pub const TURN: i32 = 173;
}

/// How early each kind of move is tried.
mod priority {
    pub const LENGTHEN: i32 = 160;
    pub const JUMP: i32 = 103;
    pub const SPOIL: i32 = 95;
    pub const BLOCK: i32 = 50;
    pub const SIDEWAYS: i32 = 18;
    pub const AHEAD_OF_BALL: i32 = -28;
    pub const AROUND_BALL: i32 = -52;
    pub const OTHER: i32 = -100;
    pub const WAIT: i32 = -1000;
    /// For each row that a jump gains, and for each that it falls short of the best.
    pub const ROW_GAINED: i32 = 31;
    pub const ROW_SHORT: i32 = -36;
}

/// A move worth trying.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Names it among the moves of its position: a placement's point, or a jump's number.
    pub id: u16,
    /// Higher for moves that are more often best.
    pub priority: i32,
    /// What it does to the position's short key.
    pub change: u64,
    /// A jump's hops, as a range of [`Survey::hops`].
    hops: (u32, u32),
}

impl Candidate {
    const FIRST_JUMP: u16 = Point::COUNT as u16;

    fn place(point: Point, priority: i32) -> Self {
        Self {
            id: point.index() as u16,
            priority,
            change: Key::of_placement(point).short(),
            hops: (0, 0),
        }
    }

    pub fn placement(&self) -> Option<Point> {
        (self.id < Self::FIRST_JUMP).then(|| Point::from_index(self.id.into()))
    }
}

/// The jump that goes farthest for one side.
#[derive(Default)]
struct Reach {
    /// The row where it ends, counted from that side's own line. With no jump, the ball's row.
    row: i32,
    hops: Vec<Hop>,
}

impl Reach {
    fn scores(&self, rules: Rules) -> bool {
        rules.is_goal_row(self.row as usize)
    }
}

/// Reused from one position to the next, so that looking allocates nothing.
pub struct Survey {
    position: Position,
    walk: Walk,
    /// The mover's, then the opponent's.
    reach: [Reach; 2],
    complete: bool,
    /// The ball's point, and those that some jump lands on.
    landings: Bitboard,
    hops: Vec<Hop>,
    pub candidates: Vec<Candidate>,
}

impl Survey {
    pub fn new(position: &Position) -> Self {
        Self {
            position: *position,
            walk: Walk::new(position),
            reach: Default::default(),
            complete: true,
            landings: Bitboard::EMPTY,
            hops: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Looks at up to `max_jumps` jumps of a game that is not over.
    #[inline]
    pub fn look(&mut self, position: &Position, max_jumps: usize) {
        self.position = *position;
        let (rules, mover) = (position.rules(), position.turn());
        let rows = |ball| [mover, !mover].map(|side| rules.progress(ball, side) as i32);
        let stays = position.may_place() || position.may_stop();
        for (reach, row) in self.reach.iter_mut().zip(rows(position.ball())) {
            reach.row = if stays { row } else { 0 };
            reach.hops.clear();
        }
        self.walk.restart(position);
        let mut seen = 0;
        while seen < max_jumps && !self.reach[0].scores(rules) && self.walk.advance() {
            if !self.walk.may_stop() {
                continue;
            }
            seen += 1;
            for (reach, row) in self.reach.iter_mut().zip(rows(self.walk.ball())) {
                if row > reach.row {
                    reach.row = row;
                    self.walk.path().clone_into(&mut reach.hops);
                }
            }
        }
        self.complete = seen < max_jumps;
    }

    /// Whether [`Survey::look`] saw every jump that it needed to.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The mover's winning jump, if one was seen.
    pub fn win(&self) -> Option<&[Hop]> {
        self.reach[0].scores(self.position.rules()).then_some(&self.reach[0].hops)
    }

    /// Whether the opponent was seen to have a winning jump, were it their turn.
    pub fn is_threatened(&self) -> bool {
        self.position.may_place() && self.reach[1].scores(self.position.rules())
    }

    /// Tells the survey of a threat that lay beyond the jumps that it saw.
    pub fn note_threat(&mut self, hops: Vec<Hop>) {
        self.reach[1] = Reach { row: self.position.rules().rows() as i32, hops };
    }

    /// What the position is worth to the mover, short of a win.
    #[inline]
    pub fn score(&self) -> Score {
        let (rules, mover) = (self.position.rules(), self.position.turn());
        let (rows, ball) = (rules.rows() as i32, self.progress(self.position.ball()));
        let [mine, theirs] = &self.reach;
        let men_ahead = |reach: &Reach, side| -> i32 {
            let row = |far: i32| rules.row_seen_by((reach.row + far).min(rows + 1) as usize, side);
            let two_rows = |far| {
                u64::from(self.position.men().row(row(far))) << 32
                    | u64::from(self.position.men().row(row(far + 1)))
            };
            (two_rows(1).count_ones() + two_rows(3).count_ones()) as i32
        };
        let hundredths = Score::ROW * (2 * ball - rows - 1) / 2
            + weight::GAIN * (mine.row - ball)
            + weight::LOSS * (theirs.row - rules.progress(self.position.ball(), !mover) as i32)
            + weight::HOP_AGAINST * theirs.hops.len() as i32
            + weight::MAN_AHEAD * (men_ahead(mine, mover) - men_ahead(theirs, !mover))
            + weight::TURN;
        Score::advantage(hundredths)
    }

    /// Lists the candidates: never none, and an own goal only if there is nothing else.
    /// `wide` adds every placement that touches any jump.
    pub fn list(&mut self, max_jumps: usize, wide: bool) {
        self.candidates.clear();
        self.hops.clear();
        self.list_jumps(max_jumps);
        if self.position.may_place() {
            self.list_placements(wide);
        }
        if self.candidates.is_empty() {
            self.walk.restart(&self.position);
            while !(self.position.may_stop() || self.walk.advance() && self.walk.may_stop()) {}
            self.add_jump(0);
        }
    }

    /// A listed jump's hops. A placement and a stop have none.
    pub fn hops(&self, candidate: &Candidate) -> &[Hop] {
        &self.hops[candidate.hops.0 as usize..candidate.hops.1 as usize]
    }

    pub fn to_move(&self, candidate: &Candidate) -> Move {
        candidate.placement().map_or_else(|| Move::from_hops(self.hops(candidate)), Move::Place)
    }

    /// The position after a listed move.
    #[inline]
    pub fn after(&self, candidate: &Candidate) -> Position {
        let position = &self.position;
        if let Some(point) = candidate.placement() {
            let mut after = *position;
            after.place_unchecked(point);
            return after;
        }
        let (hops, mut men) = (self.hops(candidate), *position.men());
        hops.iter().flat_map(|hop| hop.over()).for_each(|man| men.toggle(man));
        let ball = hops.last().map_or(position.ball(), |hop| hop.to);
        Position::new_unchecked(position.rules(), ball, men, !position.turn())
    }

    fn progress(&self, point: Point) -> i32 {
        self.position.rules().progress(point, self.position.turn()) as i32
    }

    fn is_own_goal(&self, point: Point) -> bool {
        self.position.rules().is_goal_for(point, !self.position.turn())
    }

    fn list_jumps(&mut self, max_jumps: usize) {
        let ball = self.progress(self.position.ball());
        self.landings = Bitboard::from_iter([self.position.ball()]);
        self.walk.restart(&self.position);
        if self.position.may_stop() && !self.is_own_goal(self.position.ball()) {
            self.add_jump(self.jump_priority(ball));
        }
        let mut seen = 0;
        while seen < max_jumps && self.walk.advance() {
            self.landings.insert(self.walk.ball());
            if self.walk.may_stop() {
                seen += 1;
                if !self.is_own_goal(self.walk.ball()) {
                    self.add_jump(self.jump_priority(self.progress(self.walk.ball())));
                }
            }
        }
    }

    fn jump_priority(&self, row: i32) -> i32 {
        let (gained, short) = (row - self.progress(self.position.ball()), self.reach[0].row - row);
        priority::JUMP + priority::ROW_GAINED * gained + priority::ROW_SHORT * short
    }

    /// Adds the jump that the walk stands on, unless another has the same outcome.
    fn add_jump(&mut self, priority: i32) {
        let change = Key::of_jump(&self.position, self.walk.path()).short();
        if self.candidates.iter().all(|other| other.change != change) {
            let first = self.hops.len() as u32;
            self.hops.extend_from_slice(self.walk.path());
            let id = Candidate::FIRST_JUMP + self.candidates.len() as u16;
            self.candidates.push(Candidate {
                id,
                priority,
                change,
                hops: (first, self.hops.len() as u32),
            });
        }
    }

    fn list_placements(&mut self, wide: bool) {
        let (position, threatened) = (&self.position, self.is_threatened());
        let (ball, men, mut free) = (position.ball(), position.men(), position.placements());
        let candidates = &mut self.candidates;
        let mut add = |point: Point, priority: i32| {
            if free.contains(point) {
                free.toggle(point);
                candidates.push(Candidate::place(point, priority));
            }
        };
        // Where a man would begin or lengthen a hop from `from`.
        let end =
            |from: Point, dir| from.ray(dir).find(|&point| !men.contains(point)).unwrap_or(from);
        let tip = |reach: &Reach| reach.hops.last().map_or(ball, |hop| hop.to);
        let ([mine, theirs], forward) = (&self.reach, Direction::forward(position.turn()));

        if threatened {
            // Only a man on one of its landing points changes a jump, or one that forces it on.
            theirs.hops.iter().for_each(|hop| add(hop.to, priority::BLOCK));
            if position.rules().must_continue() {
                Direction::ALL
                    .into_iter()
                    .for_each(|dir| add(tip(theirs).step(dir), priority::OTHER));
            }
        } else {
            forward.into_iter().for_each(|dir| add(end(tip(mine), dir), priority::LENGTHEN));
            theirs.hops.iter().for_each(|hop| add(hop.to, priority::SPOIL));
            forward.into_iter().for_each(|dir| add(end(ball, dir), priority::AHEAD_OF_BALL));
            [Direction::E, Direction::W]
                .into_iter()
                .for_each(|dir| add(end(tip(mine), dir), priority::SIDEWAYS));
            Direction::ALL.into_iter().for_each(|dir| add(end(ball, dir), priority::AROUND_BALL));
            if wide {
                for landing in self.landings.iter().filter(|&at| position.rules().contains(at)) {
                    add(landing, priority::OTHER);
                    Direction::ALL
                        .into_iter()
                        .for_each(|dir| add(landing.step(dir), priority::OTHER));
                }
            }
        }
        // Everything near the ball may do harm, so a move that changes no jump is tried last.
        let is_idle = |point: &Point| {
            self.landings.around(*point).is_empty() && !self.landings.contains(*point)
        };
        let idle = if threatened { None } else { free.iter().find(is_idle) };
        let last_resort = || free.iter().next().filter(|_| candidates.is_empty());
        if let Some(point) = idle.or_else(last_resort) {
            candidates.push(Candidate::place(point, priority::WAIT));
        }
    }
}
