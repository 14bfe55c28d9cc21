//! Who wins, by trying every move, with no zones and no network.

use std::collections::HashMap;
use std::sync::LazyLock;

use phutball::rules::{Move, Position, Rules, Side, Visit};

pub fn successors(position: &Position) -> Vec<(Move, Position)> {
    let mut found = Vec::new();
    let visit = position.visit_successors(|next| {
        found.push((next.to_move(), next.position()));
        Ok(Visit::Continue)
    });
    visit.unwrap();
    found
}

/// Whether `side` wins within `turns` of its own.
pub fn wins(position: &Position, side: Side, turns: u8) -> bool {
    let next = || successors(position).into_iter().map(|(_, next)| next);
    match position.winner() {
        Some(winner) => winner == side,
        None if position.turn() != side => next().all(|next| wins(&next, side, turns)),
        None => turns > 0 && next().any(|next| wins(&next, side, turns - 1)),
    }
}

/// The winner, and the fewest turns of their own that they need. None if that is not known yet.
pub type Outcome = Option<(Side, u16)>;

/// Every position of a board, solved backward from the ends of its games.
pub struct Table {
    pub rules: Rules,
    pub outcomes: HashMap<Position, (Side, u16)>,
}

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let sizes = [(4, 3), (6, 2), (11, 1)];
    let rules =
        sizes.map(|(rows, cols)| [false, true].map(|on| Rules::new(rows, cols, on).unwrap()));
    rules.into_iter().flatten().map(Table::new).collect()
});

impl Table {
    fn new(rules: Rules) -> Self {
        let mut table = Self { rules, outcomes: HashMap::new() };
        let positions = every_position(rules).into_iter();
        let mut open: Vec<_> = positions.map(|position| (position, after(&position))).collect();
        // Each pass finds the games that last one move longer.
        while !open.is_empty() {
            let found: Vec<_> = (open.iter())
                .filter_map(|(position, next)| Some((*position, table.best(position, next)?)))
                .collect();
            assert!(!found.is_empty(), "boards this small have no draws");
            table.outcomes.extend(found);
            open.retain(|(position, _)| !table.outcomes.contains_key(position));
        }
        table
    }

    pub fn outcome(&self, position: &Position) -> Outcome {
        match position.winner() {
            Some(winner) => Some((winner, 0)),
            None if position.is_jumping() => self.best(position, &after(position)),
            None => self.outcomes.get(position).copied(),
        }
    }

    fn best(&self, position: &Position, next: &[Position]) -> Outcome {
        let (mover, outcomes) = (position.turn(), next.iter().map(|next| self.outcome(next)));
        let won = outcomes.clone().flatten().filter(|&(winner, _)| winner == mover);
        match won.map(|(_, turns)| turns).min() {
            Some(turns) => Some((mover, turns + 1)),
            None => outcomes.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|won| won.1),
        }
    }
}

fn after(position: &Position) -> Vec<Position> {
    successors(position).into_iter().map(|(_, next)| next).collect()
}

fn every_position(rules: Rules) -> Vec<Position> {
    let mut all = Vec::new();
    for ball in rules.points().iter() {
        let others: Vec<_> = rules.points().iter().filter(|&point| point != ball).collect();
        for bits in 0..1 << others.len() {
            let men =
                (0..others.len()).filter(|at| bits >> at & 1 == 1).map(|at| others[at]).collect();
            all.extend(Side::BOTH.map(|turn| Position::new_unchecked(rules, ball, men, turn)));
        }
    }
    all.retain(|position| !position.is_over());
    all
}
