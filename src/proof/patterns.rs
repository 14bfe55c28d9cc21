//! An index of patterns, each of which is a ball and the men in some zone.

use crate::rules::{Bitboard, Point, Position};

/// A trie: the first edge is a pattern's ball, and each other is one of its men. A search follows
/// only the edges whose men the position has, and those are few.
pub struct Patterns {
    /// The first are the roots, one for each point.
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    edges: Vec<(Point, u32)>,
    patterns: Vec<u32>,
}

impl Default for Patterns {
    fn default() -> Self {
        Self { nodes: vec![Node::default(); Point::COUNT] }
    }
}

impl Patterns {
    /// About the most memory that it takes, with the room that its lists keep spare.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * (size_of::<Node>() + 64)
    }

    pub fn insert(&mut self, index: usize, ball: Point, men: &Bitboard) {
        let mut node = ball.index();
        for man in men.iter() {
            let (new, edges) = (self.nodes.len(), &mut self.nodes[node].edges);
            node = edges.iter().find(|edge| edge.0 == man).map_or(new, |edge| edge.1 as usize);
            if node == new {
                edges.push((man, new as u32));
                self.nodes.push(Node::default());
            }
        }
        self.nodes[node].patterns.push(index as u32);
    }

    /// Shows `visit` each pattern whose ball and men the position has. It may have more in the zone.
    pub fn visit(&self, position: &Position, mut visit: impl FnMut(usize)) {
        self.visit_from(position.ball().index(), position.men(), &mut visit);
    }

    fn visit_from(&self, node: usize, men: &Bitboard, visit: &mut impl FnMut(usize)) {
        let Node { edges, patterns } = &self.nodes[node];
        patterns.iter().for_each(|&index| visit(index as usize));
        for &(man, next) in edges {
            if men.contains(man) {
                self.visit_from(next as usize, men, visit);
            }
        }
    }
}
