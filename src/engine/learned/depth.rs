//! How a search spends its depth, and where it stops.
//!
//! The less likely the network thinks a move, the more depth it costs, and a move that costs much
//! more than is left is not tried (after Tsuruoka et al., 2002). The numbers were tuned together,
//! by games between random changes to all of them (Spall, 1992).

use super::network::PARTS_OF_A_BIT;

/// Depth is counted in these parts of a turn.
pub const TURN: i32 = 64;
/// What each iteration adds. Small steps keep the table's moves fresh, and cost little, since the
/// judge remembers the positions of the last one.
pub const STEP: i32 = 32;

/// The depth that a certain move costs, and what its bits of surprise and their square add.
const LEAST_COST: i32 = 16;
const COST_OF_A_BIT: i32 = 25;
const COST_OF_A_SQUARE: i32 = 1;
/// A move is tried if it costs no more than this beyond the depth that is left: a near one, a far
/// one, and one of the root.
pub const OVERDRAFT: i32 = 72;
pub const FAR_OVERDRAFT: i32 = 44;
pub const ROOT_OVERDRAFT: i32 = 42;
/// The far moves are ranked only if one that is so surprising among them would be tried.
pub const LEAST_FAR_SURPRISE: i32 = 24;
/// A move that has been the best keeps so many sixteenths of its surprise; and at the root, no more
/// than this.
pub const KEPT_SURPRISE: i32 = 6;
pub const MOST_ROOT_SURPRISE: i32 = 36;
/// A threat is answered until the depth is this far below 0.
pub const THREAT_DEPTH: i32 = 24;
/// With this much depth left, a loss is believed only after every placement has been tried.
pub const THOROUGH_DEPTH: i32 = 320;
/// With this much depth left, a move is worth leaving to the thread that has begun it.
pub const SHARED_DEPTH: i32 = 128;

const FUTILITY_MARGIN: i32 = 32;
const FUTILITY_PER_TURN: i32 = 44;

#[inline]
pub fn cost(surprise: i32) -> i32 {
    let per_bit = COST_OF_A_BIT * PARTS_OF_A_BIT + COST_OF_A_SQUARE * surprise;
    LEAST_COST + surprise * per_bit / (PARTS_OF_A_BIT * PARTS_OF_A_BIT)
}

/// Reverse futility pruning: a position is not searched if it leads by this many hundredths.
#[inline]
pub fn futility_margin(depth: i32) -> i32 {
    FUTILITY_MARGIN + FUTILITY_PER_TURN * depth / TURN
}
