//! The play that a search expects.

use super::exact::{self, ROOT_NODES};
use super::node::Verdict;
use super::tree::{Stage, Tree};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::rules::{Move, Position};
use crate::workers::Workers;

/// The most actions that are taken from the tree.
const LONGEST: usize = 30;

impl Tree {
    /// The chosen action and then the most visited ones, as whole turns from the root.
    pub(super) fn line(&self) -> Result<Vec<Move>> {
        let mut line = Line { position: self.root, actions: Vec::new(), whole: 0 };
        let (nodes, mut ends_before_win) = (&self.nodes[..], true);
        if let Stage::Won(action) = self.stage {
            line.play(self.root.decode(action));
        } else {
            let likeliest = std::iter::successors(Some(&nodes[self.halving.child(0)]), |node| {
                let children = node.children(nodes).map(|(_, child)| child);
                children.max_by(|a, b| a.visits.cmp(&b.visits).then(a.total.total_cmp(&b.total)))
            });
            for node in likeliest.take(LONGEST) {
                line.play(line.position.decode(node.action));
                ends_before_win = node.verdict != Verdict::Open;
            }
        }
        if ends_before_win
            && let Some(win) = exact::winning_jump(&line.position, ROOT_NODES, &Workers::alone())?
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
        self.root.moves_from(&line.actions[..line.whole])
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
