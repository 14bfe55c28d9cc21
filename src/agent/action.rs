//! Turns cut into actions of a fixed size.

use crate::error::{Result, refuse};
use crate::random::{self, Rng};
use crate::rules::{Direction, Hop, Move, Point, Position, Rules, Side};

/// A placement for each point, row by row, then eight hops, then stop.
pub type Action = u16;

/// How many actions come after the placements.
const HOPS_AND_STOP: usize = 9;

/// What an action does, on the board as it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardAction {
    Place(Point),
    Hop(Direction),
    Stop,
}

impl BoardAction {
    /// The action that begins a jump of these hops. No hops is a stop.
    #[inline]
    pub fn first_of(hops: &[Hop]) -> Self {
        hops.first().map_or(Self::Stop, |hop| Self::Hop(hop.dir))
    }
}

impl Rules {
    pub const fn num_actions(self) -> usize {
        self.area() + HOPS_AND_STOP
    }

    pub const fn stop_action(self) -> Action {
        self.area() as Action + 8
    }

    /// Takes a number from outside as an action of this board.
    pub fn action(self, number: impl Into<i128>) -> Result<Action> {
        let number = number.into();
        if !(0..self.num_actions() as i128).contains(&number) {
            refuse!(Invalid, "action {number} is outside 0 to {}", self.stop_action());
        }
        Ok(number as Action)
    }

    /// The action that does the same with left and right exchanged.
    pub fn mirror_action(self, action: Action) -> Action {
        let mirrored = match self.decode_for_red(action) {
            BoardAction::Place(point) => self.placement(point.row(), self.cols() - 1 - point.col()),
            BoardAction::Hop(dir) => self.area() + dir.mirrored() as usize,
            BoardAction::Stop => action.into(),
        };
        mirrored as Action
    }

    #[inline]
    pub(super) fn placement(self, row: usize, col: usize) -> usize {
        (row - 1) * self.cols() + col
    }

    #[inline]
    fn decode(self, action: Action, side: Side) -> BoardAction {
        match self.decode_for_red(action) {
            BoardAction::Place(point) => BoardAction::Place(self.seen_by(point, side)),
            BoardAction::Hop(dir) => BoardAction::Hop(dir.seen_by(side)),
            BoardAction::Stop => BoardAction::Stop,
        }
    }

    /// What an action means for Red.
    #[inline]
    pub(super) fn decode_for_red(self, action: Action) -> BoardAction {
        // A multiplication in place of a division; exact for every action of every board.
        const RECIPROCALS: [usize; 32] = {
            let mut table = [0; 32];
            let mut cols = 1;
            while cols < 32 {
                table[cols] = (1 << 16) / cols + 1;
                cols += 1;
            }
            table
        };
        let action = usize::from(action);
        if action < self.area() {
            let row = (action * RECIPROCALS[self.cols() % 32]) >> 16;
            return BoardAction::Place(Point::new(row + 1, action - row * self.cols()));
        }
        Direction::ALL
            .get(action - self.area())
            .map_or(BoardAction::Stop, |&dir| BoardAction::Hop(dir))
    }
}

/// What each action means for each side, looked up in half the time that working it out takes.
#[derive(Clone)]
pub struct ActionTable(Box<[[BoardAction; 1024]; 2]>);

impl ActionTable {
    pub fn new(rules: Rules) -> Self {
        let table = |side| std::array::from_fn(|action| rules.decode(action as Action, side));
        Self(Box::new(Side::BOTH.map(table)))
    }

    #[inline]
    pub fn get(&self, action: Action, side: Side) -> BoardAction {
        self.0[side as usize][usize::from(action) % 1024]
    }
}

impl Position {
    #[inline]
    pub fn decode(&self, action: Action) -> BoardAction {
        self.rules().decode(action, self.turn())
    }

    #[inline]
    pub fn encode(&self, decoded: BoardAction) -> Action {
        let rules = self.rules();
        let action = match decoded {
            BoardAction::Place(point) => {
                rules.placement(rules.progress(point, self.turn()), point.col())
            }
            BoardAction::Hop(dir) => rules.area() + dir.seen_by(self.turn()) as usize,
            BoardAction::Stop => rules.stop_action().into(),
        };
        action as Action
    }

    #[inline]
    pub fn allows(&self, decoded: BoardAction) -> bool {
        match decoded {
            BoardAction::Place(point) => {
                self.may_place() & !self.men().contains(point) & (point != self.ball())
            }
            BoardAction::Hop(dir) => self.hops().contains(dir),
            BoardAction::Stop => self.may_stop(),
        }
    }

    /// Does something that [`Position::allows`].
    #[inline(always)]
    pub fn apply_unchecked(&mut self, decoded: BoardAction) {
        match decoded {
            BoardAction::Place(point) => self.place_unchecked(point),
            BoardAction::Hop(dir) => self.hop_toward_unchecked(dir),
            BoardAction::Stop => self.end_turn_unchecked(),
        }
    }

    /// What an action of this board means, or why it is illegal.
    #[inline(always)]
    pub fn check_action(&self, action: Action) -> Result<BoardAction> {
        self.check_decoded(action, self.decode(action))
    }

    /// Refuses what `action` was `decoded` to, unless it is legal.
    #[inline(always)]
    pub(super) fn check_decoded(
        &self,
        action: Action,
        decoded: BoardAction,
    ) -> Result<BoardAction> {
        if !self.allows(decoded) {
            self.explain(decoded)
                .map_err(|why| why.at(format_args!("action {action} is illegal")))?;
        }
        Ok(decoded)
    }

    #[cold]
    fn explain(&self, decoded: BoardAction) -> Result<()> {
        self.require_ongoing()?;
        match decoded {
            BoardAction::Place(point) => self.check_placement(point),
            BoardAction::Stop => self.check_stop(),
            BoardAction::Hop(dir) => {
                let blocked = self.men().contains(self.ball().step(dir));
                let why = if blocked {
                    "the line of men reaches the sideline"
                } else {
                    "no man is next to the ball"
                };
                refuse!(
                    IllegalMove,
                    "cannot hop {:?} from {}: {why}",
                    dir.seen_by(self.turn()),
                    self.ball()
                )
            }
        }
    }

    /// The position after one action of this board.
    pub fn step(&self, action: Action) -> Result<Self> {
        let mut after = *self;
        after.apply_unchecked(self.check_action(action)?);
        Ok(after)
    }

    /// A uniform draw from the legal actions, in a game that is not over.
    #[inline]
    pub fn random_action(&self, rng: &mut Rng) -> Action {
        debug_assert!(!self.is_over());
        // Drawing until one is legal is faster than counting them. Some action always is:
        // a board with no free point has a hop straight ahead.
        let first = if self.is_jumping() { self.rules().area() } else { 0 };
        loop {
            let action = (first + random::index(rng, self.rules().num_actions() - first)) as Action;
            if self.allows(self.decode(action)) {
                return action;
            }
        }
    }

    /// The actions that make a move.
    pub fn actions(&self, mv: &Move) -> Result<Vec<Action>> {
        let (mut actions, mut during) = (Vec::new(), *self);
        self.follow(mv, |hop| {
            actions.push(self.encode(BoardAction::Hop(hop.dir)));
            during.hop_unchecked(hop);
        })?;
        if let Move::Place(point) = mv {
            actions.push(self.encode(BoardAction::Place(*point)));
        } else if during.is_jumping() {
            actions.push(self.rules().stop_action());
        }
        Ok(actions)
    }

    /// The moves that a list of actions makes. It must end where a turn ends.
    pub fn moves_from(&self, actions: &[Action]) -> Result<Vec<Move>> {
        let (mut position, mut moves, mut hops) = (*self, Vec::new(), Vec::<Hop>::new());
        for &action in actions {
            let decoded = position.check_action(self.rules().action(action)?)?;
            if let BoardAction::Hop(dir) = decoded {
                hops.extend(position.hop(dir));
            }
            position.apply_unchecked(decoded);
            if let BoardAction::Place(point) = decoded {
                moves.push(Move::Place(point));
            } else if !position.is_jumping() {
                moves.push(Move::from_hops(&hops));
                hops.clear();
            }
        }
        if !hops.is_empty() {
            refuse!(IllegalMove, "the actions end in the middle of a jump");
        }
        Ok(moves)
    }
}
