//! The planes that show where jumps lead, which a network is poor at finding out for itself.
//!
//! Men belong to nobody, so one walk over the mover's jumps serves for both sides.

use super::Frame;
use crate::rules::{Hop, Point, Position, Side, Walk};

/// In order: the landings of all jumps; for the mover and then for the other side, the men that
/// its farthest jumps remove and the points where they end; all ones if the walk was cut short.
pub(super) const PLANES: usize = 6;

/// The most paths that are walked. Whether there are more does not depend on the order of the
/// walk, so the last plane of a mirrored position is always the same.
const MAX_PATHS: usize = 256;

/// A path, by its last hop.
struct Path {
    hop: Hop,
    hops: u16,
    /// For each side, how far up its own frame the jump ends, all goals alike. None where the
    /// jump must go on.
    reach: [Option<u8>; 2],
}

/// Writes the planes of one position after another, and keeps its memory between them.
#[derive(Default)]
pub(super) struct JumpPlanes {
    walk: Option<Walk>,
    /// In the order of the walk, so that each comes after the paths that it extends.
    paths: Vec<Path>,
}

impl JumpPlanes {
    /// Fills `planes`, which is `(PLANES, rows, cols)`.
    pub(super) fn write(&mut self, position: &Position, frame: Frame, planes: &mut [u8]) {
        planes.fill(0);
        if position.hops().is_empty() {
            return;
        }
        let (rules, mover) = (position.rules(), position.turn());
        let complete = self.list_paths(position);
        planes[(PLANES - 1) * rules.area()..][..if complete { 0 } else { rules.area() }].fill(1);
        let roll = frame.roll(position);
        let mut mark = |plane: usize, point: Point| {
            planes[plane * rules.area() + roll.cell(rules.drawn_row(point, mover), point.col())] =
                1;
        };
        self.paths.iter().for_each(|path| mark(0, path.hop.to));
        for (side, men, ends) in [(mover, 1, 2), (!mover, 3, 4)] {
            let reach = |path: &Path| path.reach[side as usize];
            let Some(farthest) = self.paths.iter().filter_map(reach).max() else { continue };
            // Going backward, the next path that is shorter than a marked one is its beginning.
            let mut marked_hops = 0;
            for path in self.paths.iter().rev() {
                let is_farthest = reach(path) == Some(farthest);
                if is_farthest {
                    mark(ends, path.hop.to);
                }
                if is_farthest || path.hops < marked_hops {
                    path.hop.over().for_each(|man| mark(men, man));
                    marked_hops = path.hops;
                }
            }
        }
    }

    /// False if there are more paths than it lists.
    fn list_paths(&mut self, position: &Position) -> bool {
        let (rules, walk) =
            (position.rules(), self.walk.get_or_insert_with(|| Walk::new(position)));
        walk.restart(position);
        self.paths.clear();
        while walk.advance() {
            if self.paths.len() == MAX_PATHS {
                return false;
            }
            let (hops, is_whole) = (walk.path(), walk.may_stop());
            let reach = |side| rules.progress(walk.ball(), side).min(rules.rows()) as u8;
            self.paths.push(Path {
                hop: hops[hops.len() - 1],
                hops: hops.len() as u16,
                reach: Side::BOTH.map(|side| is_whole.then(|| reach(side))),
            });
        }
        true
    }
}
