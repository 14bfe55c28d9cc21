//! A state of the game, and the three things that change one.

use super::{Bitboard, Direction, Directions, Hop, Point, Rules, Side, Status};
use crate::error::{Result, refuse};

/// Where everything stands and who is to act. It is valid from the moment it is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)] // The small fields first, so that they share cache lines with the rows in use.
pub struct Position {
    ball: Point,
    rules: Rules,
    turn: Side,
    jumping: bool,
    /// The legal hops, kept up to date because every mask needs them.
    hops: Directions,
    men: Bitboard,
}

impl Position {
    /// The empty board with the ball in the centre and Red to move.
    pub fn start(rules: Rules) -> Self {
        Self::new_unchecked(rules, rules.centre(), Bitboard::EMPTY, Side::Red)
    }

    /// A position between turns.
    pub fn new(rules: Rules, ball: Point, men: &[Point], turn: Side) -> Result<Self> {
        if ball.col() >= rules.cols() || ball.row() > rules.rows() + 1 {
            refuse!(Invalid, "the ball on {ball} is {}", rules.off_board());
        }
        let mut set = Bitboard::EMPTY;
        for &man in men {
            if !rules.contains(man) {
                refuse!(Invalid, "the man on {man} is {}", rules.off_board());
            } else if man == ball {
                refuse!(Invalid, "a man and the ball cannot both stand on {man}");
            } else if set.contains(man) {
                refuse!(Invalid, "the man on {man} is listed twice");
            }
            set.insert(man);
        }
        Ok(Self::new_unchecked(rules, ball, set, turn))
    }

    /// As [`Position::new`], for pieces known to fit the board and each other.
    pub fn new_unchecked(rules: Rules, ball: Point, men: Bitboard, turn: Side) -> Self {
        Self::with_hops(rules, ball, men, turn, rules.hop_directions(&men, ball))
    }

    /// As [`Position::new_unchecked`], where the ball's hops among these men are known.
    #[inline(always)]
    pub(super) fn with_hops(
        rules: Rules,
        ball: Point,
        men: Bitboard,
        turn: Side,
        hops: Directions,
    ) -> Self {
        let hops = if rules.is_goal(ball) { Directions::NONE } else { hops };
        Self { ball, rules, turn, jumping: false, hops, men }
    }

    /// A position again, from what its getters gave.
    #[inline(always)]
    pub fn from_parts_unchecked(
        rules: Rules,
        ball: Point,
        men: Bitboard,
        turn: Side,
        jumping: bool,
        hops: Directions,
    ) -> Self {
        Self { ball, rules, turn, jumping, hops, men }
    }

    /// The same pieces, with the mover in the middle of a jump.
    pub fn in_mid_jump(mut self) -> Result<Self> {
        self.jumping = true;
        self.find_hops();
        if self.hops.is_empty() {
            refuse!(Invalid, "a jump cannot be under way on {}: no hop is possible", self.ball);
        }
        Ok(self)
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn ball(&self) -> Point {
        self.ball
    }

    pub fn men(&self) -> &Bitboard {
        &self.men
    }

    pub fn turn(&self) -> Side {
        self.turn
    }

    pub fn is_jumping(&self) -> bool {
        self.jumping
    }

    /// The directions of the legal hops.
    pub fn hops(&self) -> Directions {
        self.hops
    }

    /// The hop toward `dir`, if it is legal.
    pub fn hop(&self, dir: Direction) -> Option<Hop> {
        self.hops.contains(dir).then(|| self.rules.hop(&self.men, self.ball, dir))?
    }

    #[inline]
    pub fn winner(&self) -> Option<Side> {
        if self.jumping { None } else { self.rules.scorer(self.ball) }
    }

    /// As arrays and datasets hold it: 0 for Red, 1 for Blue, and -1 for none.
    pub fn winner_code(&self) -> i8 {
        self.winner().map_or(-1, |side| side as i8)
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        !self.jumping & self.rules.is_goal(self.ball)
    }

    /// Whether the mover may place a man, given a free point.
    #[inline]
    pub fn may_place(&self) -> bool {
        !self.jumping & !self.is_over()
    }

    /// Whether the mover may end a jump where the ball is.
    #[inline]
    pub fn may_stop(&self) -> bool {
        self.jumping & !self.rules.must_continue()
    }

    /// Whether `point` is on the board and holds nothing.
    #[inline]
    pub fn is_free(&self, point: Point) -> bool {
        self.rules.contains(point) && !self.men.contains(point) && point != self.ball
    }

    /// The points where the mover may place a man.
    pub fn placements(&self) -> Bitboard {
        if !self.may_place() {
            return Bitboard::EMPTY;
        }
        let mut free = self.rules.points() - self.men;
        free.toggle(self.ball);
        free
    }

    /// Adds a man on a free point and leaves the turn as it is.
    #[inline(always)]
    pub fn add_man_unchecked(&mut self, point: Point) {
        // A man changes a hop only if the ball, or a man, is next to it on a line to the ball.
        let inner = point.toward(self.ball);
        let touches = self.men.contains(inner) | (inner == self.ball);
        self.men.insert(point);
        if touches {
            self.review_hop_toward(point);
        }
    }

    #[inline(never)]
    fn review_hop_toward(&mut self, point: Point) {
        if let Some(dir) = self.ball.direction_to(point) {
            self.hops.set(dir, self.rules.hop(&self.men, self.ball, dir).is_some());
        }
    }

    /// Plays a legal placement.
    #[inline(always)]
    pub fn place_unchecked(&mut self, point: Point) {
        self.add_man_unchecked(point);
        self.turn = !self.turn;
    }

    /// Plays the hop toward `dir`, which is legal.
    #[inline(never)] // Rare beside placements, whose loop should stay small.
    pub fn hop_toward_unchecked(&mut self, dir: Direction) {
        self.hop_unchecked(self.hop(dir).expect("the hop is legal"));
    }

    /// Plays a legal hop. The turn ends if no other can follow.
    pub fn hop_unchecked(&mut self, hop: Hop) {
        hop.over().for_each(|man| self.men.toggle(man));
        self.ball = hop.to;
        self.jumping = true;
        self.find_hops();
        if self.hops.is_empty() {
            self.end_turn_unchecked();
        }
    }

    /// Hands the turn over: a stop in mid-jump, and otherwise a pass, which only searches make.
    pub fn end_turn_unchecked(&mut self) {
        self.jumping = false;
        self.turn = !self.turn;
        if self.is_over() {
            self.hops = Directions::NONE;
        }
    }

    /// The same pieces with `side` to act, and so in that side's frame.
    pub fn with_turn(&self, side: Side) -> Self {
        Self { turn: side, ..*self }
    }

    /// The same position with the ball `rows` nearer to where `side` scores, or farther if negative.
    pub fn with_handicap(&self, side: Side, rows: i64) -> Result<Self> {
        let (rules, now) = (self.rules, self.rules.progress(self.ball, side) as i64);
        let in_play = (1..=rules.rows()).filter(|&row| !rules.is_goal(Point::new(row, 0)));
        let shifts: Vec<i64> = in_play.map(|row| row as i64 - now).collect();
        if !shifts.contains(&rows) {
            let (least, most) = (shifts[0], shifts[shifts.len() - 1]);
            refuse!(Invalid, "handicap must be from {least} to {most}, not {rows}");
        }
        let ball = rules.seen_by(Point::new((now + rows) as usize, self.ball.col()), side);
        Self::new(rules, ball, &self.men.iter().collect::<Vec<_>>(), self.turn)
    }

    /// Of `points` on `row`, which must have some, that nearest to the sideline farther from the ball.
    #[inline(always)]
    pub fn far_end(&self, points: &Bitboard, row: usize) -> Point {
        let (first, last) = (points.row(row).trailing_zeros(), points.row(row).ilog2());
        let col = if 2 * self.ball.col() < self.rules.cols() { last } else { first };
        Point::new(row, col as usize)
    }

    /// The position with left and right exchanged.
    #[inline(always)]
    pub fn mirrored(&self) -> Self {
        let cols = self.rules.cols();
        // Bit `i` goes to bit `8 - i`, as in `Direction::mirrored`.
        let hops = Directions::from_bits(self.hops.bits().reverse_bits().rotate_left(1));
        Self { men: self.men.mirrored(cols), ball: self.ball.mirrored(cols), hops, ..*self }
    }

    /// The position in the mover's frame, and so with Red to move.
    #[inline]
    pub fn seen_by_mover(&self) -> Self {
        if self.turn == Side::Red {
            return *self;
        }
        Self {
            men: self.men.upside_down(self.rules.rows() + 1),
            ball: self.rules.seen_by(self.ball, Side::Blue),
            hops: self.hops.seen_by(Side::Blue),
            turn: Side::Red,
            ..*self
        }
    }

    /// Fails, naming the winner, if the game is over.
    pub fn require_ongoing(&self) -> Result<()> {
        if self.is_over() {
            refuse!(IllegalMove, "the game is over: {}", self.status());
        }
        Ok(())
    }

    pub fn status(&self) -> Status {
        match self.winner() {
            Some(winner) if winner == self.turn => Status::OwnGoal { winner },
            Some(winner) => Status::Goal { winner },
            None if self.is_jumping() => Status::Jumping(self.turn),
            None => Status::ToMove(self.turn),
        }
    }

    /// Fails if `rules` are given and are not this position's.
    pub fn require_rules(&self, rules: Option<Rules>) -> Result<()> {
        match rules.filter(|&rules| rules != self.rules) {
            Some(rules) => {
                refuse!(Invalid, "the position is for {}, but the rules are {rules}", self.rules)
            }
            None => Ok(()),
        }
    }

    fn find_hops(&mut self) {
        self.hops = self.rules.hop_directions(&self.men, self.ball);
    }
}
