//! How a game stands, and the words for it.

use std::fmt;

use super::Side;

/// Whose turn it is, or who has won and how. Every diagram, picture and message takes its words
/// from here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    ToMove(Side),
    Jumping(Side),
    Goal { winner: Side },
    OwnGoal { winner: Side },
    Resignation { winner: Side },
}

impl Status {
    /// What follows "has won" if the loser scored the goal.
    pub const BY_OWN_GOAL: &str = " by an own goal";
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (winner, how) = match *self {
            Self::ToMove(side) => return write!(f, "{} to move", side.name()),
            Self::Jumping(side) => return write!(f, "{} is jumping", side.name()),
            Self::Goal { winner } => (winner, ""),
            Self::OwnGoal { winner } => (winner, Self::BY_OWN_GOAL),
            Self::Resignation { winner } => (winner, " by resignation"),
        };
        write!(f, "{} has won{how}", winner.name())
    }
}
