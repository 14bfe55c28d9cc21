//! What a position is worth to the side to move.

use std::ops::{Add, Neg, Sub};

use crate::rules::Rules;

/// An advantage in hundredths of a row, or a win or a loss in so many turns, both sides' counted.
///
/// A higher score is better: any win is above any advantage, and a quick win above a slow one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(i32);

impl Score {
    /// What a row of advantage is worth.
    pub const ROW: i32 = 100;
    /// A game that has been won. No score is higher.
    pub const WON: Self = Self(30_000);
    /// Every win is above this, and no advantage is.
    pub const MAX_ADVANTAGE: Self = Self::win_in(200);
    /// [`Score::WON`] on the scale of [`Score::to_number`].
    const WON_AS_NUMBER: i32 = 1000;

    pub const fn advantage(hundredths: i32) -> Self {
        Self(hundredths)
    }

    /// A win on the turn numbered `turns` from now: 1 is the move about to be played.
    pub const fn win_in(turns: i32) -> Self {
        Self(Self::WON.0 - turns)
    }

    /// The size of an advantage.
    pub fn hundredths(self) -> i32 {
        self.0
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// For a win or a loss, the turns until the game ends.
    pub fn turns_to_end(self) -> Option<i32> {
        (self.abs() > Self::MAX_ADVANTAGE).then(|| Self::WON - self.abs())
    }

    /// The same result, counted from a position that is `turns` later.
    pub fn counted_from(self, turns: i32) -> Self {
        self.turns_to_end().map_or(self, |_| self + self.0.signum() * turns)
    }

    /// As users see it: rows of advantage, `1000 - n` for a win in `n`, and `n - 1000` for a loss.
    pub fn to_number(self) -> f64 {
        match self.turns_to_end() {
            Some(turns) => f64::from(self.0.signum() * (Self::WON_AS_NUMBER - turns)),
            None => f64::from(self.0) / f64::from(Self::ROW),
        }
    }

    /// From -1 to 1. A lead of a quarter of the board is 0.71, which roughly fits the results of
    /// the classic engine's games. A square root, unlike `tanh`, is the same on every machine.
    pub fn to_value(self, rules: Rules) -> f32 {
        let (lead, quarter) = (self.0 as f32, (Self::ROW as usize * rules.rows()) as f32 / 4.0);
        match self.turns_to_end() {
            Some(_) => lead.signum(),
            None => lead / (lead * lead + quarter * quarter).sqrt(),
        }
    }

    /// The inverse of [`Score::to_number`].
    pub fn from_number(number: f64) -> Self {
        let size = number.abs().min(Self::WON_AS_NUMBER.into());
        let score = match Self((size * f64::from(Self::ROW)).round() as i32) {
            advantage if advantage <= Self::MAX_ADVANTAGE => advantage,
            _ => Self::win_in(Self::WON_AS_NUMBER - size.round() as i32),
        };
        if number < 0.0 { -score } else { score }
    }

    /// In the two bytes that a table has for it.
    pub fn to_bits(self) -> i16 {
        self.0 as i16
    }

    pub fn from_bits(bits: i16) -> Self {
        Self(bits.into())
    }
}

/// The other side's score.
impl Neg for Score {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// Adds hundredths of a row.
impl Add<i32> for Score {
    type Output = Self;

    fn add(self, hundredths: i32) -> Self {
        Self(self.0 + hundredths)
    }
}

/// The difference, in hundredths of a row.
impl Sub for Score {
    type Output = i32;

    fn sub(self, other: Self) -> i32 {
        self.0 - other.0
    }
}

#[cfg(test)]
mod tests {
    use super::Score;

    #[test]
    fn every_score_goes_to_its_number_and_back_in_order() {
        let scores: Vec<Score> = (-30_000..=30_000).map(Score).collect();
        assert!(scores.is_sorted_by(|a, b| a.to_number() < b.to_number()));
        assert!(scores.iter().all(|&score| Score::from_number(score.to_number()) == score));
        assert_eq!(
            (Score::win_in(1).to_number(), (-Score::win_in(2)).to_number()),
            (999.0, -998.0)
        );
    }
}
