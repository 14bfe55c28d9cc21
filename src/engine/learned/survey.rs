//! One bounded walk over a position's jumps, which the network's inputs and the moves both come from.
//!
//! Men belong to nobody, so the walk serves both sides. It is made in the mover's frame.

use crate::rules::{Bitboard, Direction, Directions, Hop, Position, Rules, Side};

/// The sides as they are in the mover's frame.
pub const MOVER: Side = Side::Red;
pub const OPPONENT: Side = Side::Blue;

/// A path, by its last hop.
#[derive(Clone, Copy)]
pub struct Path {
    pub hop: Hop,
    /// The index of the path that it extends.
    pub parent: u16,
    pub hops: u16,
    /// Where men stand next to its end, once its own have gone.
    pub onward: Directions,
    /// Whether a turn may end here.
    pub is_whole: bool,
}

/// Reused from one position to the next, so that looking allocates nothing.
pub struct Survey {
    /// In the mover's frame.
    position: Position,
    /// The first has no hops. Each other comes after the one that it extends.
    paths: Vec<Path>,
    /// For each side, the best whole path: by [`rank`] in the high bits, and its index.
    best: [u32; 2],
    is_complete: bool,
    /// The walk ends when there are this many paths.
    limit: usize,
    /// The walk also ends at a win of this side.
    seeker: Option<Side>,
    /// The men that the walk has not taken.
    men: Bitboard,
}

/// Orders paths: the farthest first, all goals alike; then that with the fewest hops; then the
/// earliest. It is never 0.
#[inline(always)]
fn rank(rules: Rules, side: Side, path: &Path, index: usize) -> u32 {
    let row = rules.progress(path.hop.to, side).min(rules.rows()) as u32;
    (row + 1) << 24 | (!u32::from(path.hops) & 0x3ff) << 14 | !index as u32 & 0x3fff
}

impl Survey {
    /// How many paths are walked for each side, except at the root of a search.
    pub const PATHS: usize = 48;

    pub fn new() -> Self {
        Self {
            position: Position::start(Rules::STANDARD),
            paths: Vec::new(),
            best: [0; 2],
            is_complete: true,
            limit: 0,
            seeker: None,
            men: Bitboard::EMPTY,
        }
    }

    /// Looks at a game that is not over, and stops early if the mover can win.
    #[inline]
    pub fn look(&mut self, position: &Position) {
        self.look_at_most(position, Self::PATHS, Some(MOVER));
    }

    /// Looks at up to about `paths` paths for each side, whoever can win.
    pub fn look_widely(&mut self, position: &Position, paths: usize) {
        self.look_at_most(position, paths, None);
    }

    #[inline]
    fn look_at_most(&mut self, position: &Position, paths: usize, seeker: Option<Side>) {
        (self.position, self.best) = (position.seen_by_mover(), [0; 2]);
        let position = &self.position;
        let (ball, onward, is_whole) = (position.ball(), position.hops(), position.may_stop());
        self.men = *position.men();
        (self.limit, self.seeker) = (paths, seeker);
        self.paths.clear();
        let hop = Hop { from: ball, to: ball, dir: Direction::N, len: 0 };
        self.add(Path { hop, parent: 0, hops: 0, onward, is_whole });
        self.is_complete = self.extend(0, MOVER);
        if !self.is_complete && self.limit > 0 {
            // A walk that is cut short has seen little but the jumps that go its own way.
            self.limit = self.paths.len() + paths;
            self.extend(0, OPPONENT);
        }
    }

    /// Walks on from a path, with `side`'s forward hops first. False if it ended early.
    fn extend(&mut self, parent: usize, side: Side) -> bool {
        let (rules, Path { hop: last, hops, onward: mut untried, .. }) =
            (self.position.rules(), self.paths[parent]);
        while let Some(dir) = untried.pop_forward(side) {
            let Some(hop) = rules.hop(&self.men, last.to, dir) else { continue };
            // Under must-continue it goes on until it has one whole jump, which the men bound.
            if self.paths.len() >= self.limit && self.best[0] != 0 {
                return false;
            }
            hop.over().for_each(|man| self.men.toggle(man));
            let (onward, is_whole) =
                (rules.adjacent_men(&self.men, hop.to), rules.may_stop(&self.men, hop.to));
            let index =
                self.add(Path { hop, parent: parent as u16, hops: hops + 1, onward, is_whole });
            let goes_on = onward.is_empty() || self.extend(index, side);
            hop.over().for_each(|man| self.men.toggle(man));
            if !goes_on {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn add(&mut self, path: Path) -> usize {
        let (rules, index) = (self.position.rules(), self.paths.len());
        self.paths.push(path);
        if path.is_whole {
            for side in Side::BOTH {
                let best = &mut self.best[side as usize];
                *best = rank(rules, side, &path, index).max(*best);
            }
            if rules.is_goal(path.hop.to) && rules.scorer(path.hop.to) == self.seeker {
                self.limit = 0;
            }
        }
        index
    }

    /// Tells the survey of a whole jump that lay beyond those that it saw, in the same frame.
    pub fn include(&mut self, hops: &[Hop]) {
        let (rules, mut men, mut parent) = (self.position.rules(), *self.position.men(), 0);
        for (hops, &hop) in (1..).zip(hops) {
            hop.over().for_each(|man| men.toggle(man));
            let (onward, is_whole) =
                (rules.adjacent_men(&men, hop.to), rules.may_stop(&men, hop.to));
            parent = self.add(Path { hop, parent, hops, onward, is_whole }) as u16;
        }
    }

    /// The position in the mover's frame.
    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// Tells apart most positions whose jumps land differently.
    #[inline]
    pub fn key(&self) -> u16 {
        let add = |key: u64, path: &Path| {
            (key.rotate_left(11) ^ path.hop.to.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        (self.paths.iter().fold(0, add) >> 48) as u16
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The index of the whole path that ends farthest up `side`'s frame, even if it loses ground.
    #[inline]
    pub fn farthest(&self, side: Side) -> Option<usize> {
        let best = self.best[side as usize];
        (best != 0).then_some(!best as usize & 0x3fff)
    }

    /// That path if it gains ground, and otherwise the one with no hops.
    #[inline]
    pub fn advance(&self, side: Side) -> usize {
        let row = |index: usize| self.position.rules().progress(self.paths[index].hop.to, side);
        self.farthest(side).filter(|&index| row(index) > row(0)).unwrap_or(0)
    }

    /// The mover's winning path, if one was seen.
    #[inline]
    pub fn win(&self) -> Option<usize> {
        self.goal(MOVER)
    }

    /// The opponent's, were it their turn.
    #[inline]
    pub fn threat(&self) -> Option<usize> {
        self.goal(OPPONENT).filter(|_| self.position.may_place())
    }

    #[inline]
    fn goal(&self, side: Side) -> Option<usize> {
        let scores =
            |&index: &usize| self.position.rules().is_goal_for(self.paths[index].hop.to, side);
        self.farthest(side).filter(scores)
    }

    /// A path and those that it extends, the longest first, down to one hop.
    #[inline]
    pub fn trail(&self, index: usize) -> impl Iterator<Item = &Path> {
        let parent = |path: &&Path| Some(&self.paths[usize::from(path.parent)]);
        std::iter::successors(Some(&self.paths[index]), parent).take_while(|path| path.hops > 0)
    }

    /// A path's hops on the board, where `mover` is to move, the last first.
    #[inline]
    pub fn hops(&self, index: usize, mover: Side) -> impl Iterator<Item = Hop> {
        let seen = move |point| self.position.rules().seen_by(point, mover);
        self.trail(index).map(move |&Path { hop, .. }| Hop {
            from: seen(hop.from),
            to: seen(hop.to),
            dir: hop.dir.seen_by(mover),
            len: hop.len,
        })
    }
}
