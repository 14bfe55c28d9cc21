//! Whole turns, and why one is illegal.

use std::fmt;

use super::{Hop, Point, Position};
use crate::error::{Error, Result, refuse};

/// A turn, or the rest of one that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Place(Point),
    /// The ball's point, which people may leave out, and every landing point.
    Jump(Vec<Point>),
    /// In mid-jump: end the turn where the ball is.
    Stop,
}

impl Move {
    /// The jump made of `hops`; with none, a stop.
    pub fn from_hops(hops: &[Hop]) -> Self {
        match hops.first() {
            Some(first) => {
                Self::Jump([first.from].into_iter().chain(hops.iter().map(|hop| hop.to)).collect())
            }
            None => Self::Stop,
        }
    }

    pub fn points(&self) -> &[Point] {
        match self {
            Self::Place(point) => std::slice::from_ref(point),
            Self::Jump(points) => points,
            Self::Stop => &[],
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.points()) {
            (Self::Place(point), _) => write!(f, "{point}"),
            (_, []) => f.write_str("stop"),
            (_, [only]) => write!(f, "*{only}"),
            (_, [first, rest @ ..]) => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|point| write!(f, "-{point}"))
            }
        }
    }
}

impl Position {
    /// The position after a whole turn.
    pub fn play(&self, mv: &Move) -> Result<Self> {
        self.follow(mv, |_| {})
    }

    /// Plays a whole turn, and also gives the move in full, with the ball's point.
    pub fn resolve(&self, mv: &Move) -> Result<(Move, Self)> {
        let mut hops = Vec::new();
        let after = self.follow(mv, |hop| hops.push(hop))?;
        Ok((if hops.is_empty() { mv.clone() } else { Move::from_hops(&hops) }, after))
    }

    /// Plays a whole turn, showing each of its hops to `visit`.
    pub fn follow(&self, mv: &Move, visit: impl FnMut(Hop)) -> Result<Self> {
        self.require_ongoing().map_err(|error| error.at(format_args!("cannot play {mv}")))?;
        let mut after = *self;
        match mv {
            Move::Place(point) => {
                self.check_placement(*point)?;
                after.place_unchecked(*point);
            }
            Move::Stop => {
                self.check_stop()?;
                after.end_turn_unchecked();
            }
            Move::Jump(points) => {
                after
                    .jump(points, visit)
                    .map_err(|why| Error::IllegalMove(format!("cannot jump {mv}: {why}")))?;
            }
        }
        Ok(after)
    }

    /// Says why a man cannot go on `point`, in a game that is not over.
    pub fn check_placement(&self, point: Point) -> Result<()> {
        let why = if self.is_jumping() {
            "a jump is under way".into()
        } else if !self.rules().contains(point) {
            format!("it is {}", self.rules().off_board())
        } else if point == self.ball() {
            "the ball is there".into()
        } else if self.men().contains(point) {
            "a man is there already".into()
        } else {
            return Ok(());
        };
        refuse!(IllegalMove, "cannot place a man on {point}: {why}")
    }

    /// Says why the mover cannot stop.
    pub fn check_stop(&self) -> Result<()> {
        if !self.is_jumping() {
            refuse!(IllegalMove, "cannot stop: no jump is under way, and there is no pass");
        } else if !self.may_stop() {
            refuse!(IllegalMove, "cannot stop: {}", self.why_go_on());
        }
        Ok(())
    }

    fn jump(
        &mut self,
        points: &[Point],
        mut visit: impl FnMut(Hop),
    ) -> std::result::Result<(), String> {
        let before = *self;
        let landings = points.strip_prefix(&[self.ball()]).unwrap_or(points);
        if landings.is_empty() {
            return Err(format!("the ball is on {} already; name where it lands", self.ball()));
        }
        for (done, &to) in landings.iter().enumerate() {
            let from = self.ball();
            let Some(hop) = self.rules().hops(self.men(), from).find(|hop| hop.to == to) else {
                let named_ball = done > 0 || landings.len() < points.len();
                let hint =
                    if named_ball { String::new() } else { format!(" (the ball is on {from})") };
                let why = self.why_no_hop(to, &before);
                return Err(format!("hop {} from {from} to {to} fails: {why}{hint}", done + 1));
            };
            self.hop_unchecked(hop);
            visit(hop);
        }
        if self.is_jumping() {
            if !self.may_stop() {
                return Err(self.why_go_on());
            }
            self.end_turn_unchecked();
        }
        Ok(())
    }

    fn why_go_on(&self) -> String {
        format!(
            "under must-continue the jump goes on while a hop is possible, and from {} one is",
            self.ball()
        )
    }

    fn why_no_hop(&self, to: Point, before: &Self) -> String {
        let (rules, from) = (self.rules(), self.ball());
        if rules.is_behind_goal(from) {
            return "the turn ended when the ball crossed the goal line".into();
        } else if to.col() >= rules.cols() || to.row() > rules.rows() + 1 {
            return format!("{to} is {}", rules.off_board());
        } else if to == from {
            return "the ball is there already".into();
        }
        let Some(dir) = from.direction_to(to) else {
            return "the two points are not on one line".into();
        };
        match from.ray(dir).take_while(|&point| point != to).find(|&point| self.is_free(point)) {
            Some(gap) if before.men().contains(gap) => format!("the man on {gap} has gone"),
            Some(gap) => format!("there is no man on {gap}"),
            None if self.men().contains(to) => format!("a man stands on {to}"),
            None => "there is no man in between".into(),
        }
    }
}
