//! What a search thought, in a few bytes that are spelled out only if someone asks.

use super::exact::{self, ROOT_NODES};
use super::halving::CONSIDERED;
use super::node::{ROOT, Verdict};
use super::tree::{Stage, Tree};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::rules::{Move, Position};
use crate::workers::Workers;

/// The most actions of a line.
const LINE: usize = 30;

#[derive(Clone, Default)]
pub struct Summary {
    tried: [Tried; CONSIDERED],
    line: [Action; LINE],
    line_len: u8,
    /// Whether the mover at the line's end is known to have a winning jump.
    ends_before_win: bool,
}

/// An action of the root, and its value for the side to move.
#[derive(Clone, Copy, Default)]
pub struct Tried {
    pub action: Action,
    pub visits: u32,
    pub value: f32,
}

impl Summary {
    pub(super) fn of(tree: &Tree) -> Self {
        let (mut summary, nodes) = (Self::default(), &tree.nodes[..]);
        if let Stage::Won(action) = tree.stage {
            summary.tried[0] =
                Tried { action, visits: tree.settings.simulations as u32, value: 1.0 };
            (summary.line[0], summary.line_len, summary.ends_before_win) = (action, 1, true);
            return summary;
        }
        for (tried, (_, child)) in summary.tried.iter_mut().zip(nodes[ROOT].children(nodes)) {
            *tried = Tried { action: child.action, visits: child.visits, value: child.mean() };
        }
        let line = std::iter::successors(Some(&nodes[tree.halving.child(0)]), |node| {
            let children = node.children(nodes).map(|(_, child)| child);
            children.max_by(|a, b| a.visits.cmp(&b.visits).then(a.total.total_cmp(&b.total)))
        });
        for (action, node) in summary.line.iter_mut().zip(line) {
            (*action, summary.line_len) = (node.action, summary.line_len + 1);
            summary.ends_before_win = node.verdict != Verdict::Open;
        }
        summary
    }

    /// The actions of the root that had visits.
    pub fn tried(&self) -> impl Iterator<Item = &Tried> {
        self.tried.iter().filter(|tried| tried.visits > 0)
    }

    /// The chosen action and then the most visited ones, as whole turns from `root`.
    pub fn line(&self, root: &Position, workers: &Workers) -> Result<Vec<Move>> {
        let mut line = Line { position: *root, actions: Vec::new(), whole: 0 };
        for &action in &self.line[..self.line_len.into()] {
            line.play(line.position.decode(action));
        }
        if self.ends_before_win
            && let Some(win) = exact::winning_jump(&line.position, ROOT_NODES, workers)?
        {
            win.iter().for_each(|hop| line.play(BoardAction::Hop(hop.dir)));
            if line.position.is_jumping() {
                line.play(BoardAction::Stop);
            }
        }
        // A jump that the search left unfinished is dropped, unless it is all that there is.
        while line.whole == 0 {
            let now = line.position;
            let must_hop = !now.may_stop() || now.rules().is_goal_for(now.ball(), !now.turn());
            let hop = now.hops().pop_forward(now.turn()).filter(|_| must_hop);
            line.play(hop.map_or(BoardAction::Stop, BoardAction::Hop));
        }
        root.moves_from(&line.actions[..line.whole])
    }
}

struct Line {
    position: Position,
    actions: Vec<Action>,
    /// How many of the actions make whole turns.
    whole: usize,
}

impl Line {
    fn play(&mut self, decoded: BoardAction) {
        self.actions.push(self.position.encode(decoded));
        self.position.apply_unchecked(decoded);
        if !self.position.is_jumping() {
            self.whole = self.actions.len();
        }
    }
}
