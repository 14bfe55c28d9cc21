//! What the network is told of a position and of a move: which of many inputs are on.
//!
//! **This is part of the network format**, as are the sketch, the routes and the survey's choice of
//! paths. Stored networks rely on the meaning of every number, so new groups go at the end.

use super::candidates::Candidate;
use super::routes::{LEVELS, ROLES};
use super::sketch::{BEHIND, CELLS, COLS, KINDS, ROWS, Sketch};
use super::survey::{MOVER, OPPONENT, Survey};
use crate::rules::{Direction, Point, Side};

/// Declares where each group of inputs begins, from the sizes of the groups.
macro_rules! groups {
    ($total:ident = $at:expr;) => { pub const $total: usize = $at; };
    ($total:ident = $at:expr; $(#[$doc:meta])* $name:ident: $size:expr, $($rest:tt)*) => {
        $(#[$doc])* const $name: usize = $at;
        groups! { $total = $name + $size; $($rest)* }
    };
}

groups! {
    POSITION_INPUTS = 0;
    /// Must-continue, a walk cut short, and the number of paths. One is always on, as a bias.
    GENERAL: 2 * 2 * 8,
    /// For each anchor, kind of piece and cell.
    PIECE: 3 * KINDS * CELLS,
    /// For each anchor, its rows from each goal, and its columns from the sidelines.
    GOAL: 3 * 2 * 26,
    SIDELINE: 3 * 6 * 6,
    /// For each anchor, the men next to it once the ball is there.
    ONWARD: 3 * 256,
    /// For each side's farthest jump, its rows gained or lost and its drift; and its hops.
    REACH: 2 * REACHES,
    HOP_COUNT: 2 * 12,
    /// For each hop of those: its direction, its length, the choice that it had, and its place.
    HOP: 2 * 8 * 3 * 3 * 3,
    /// For each side's first three placements, the rows that it adds to a route, and those left.
    GAIN: 2 * 3 * 10 * 11,
    /// About how many placements each side is from its goal.
    RACE: 9 * 9,
    /// For each side, the rows that it gains with none, on how many points, and with one more.
    FIRST: 2 * 8 * 8 * 4,
    /// For each side's routes of one and two placements, their landings in their last three rows.
    BREADTH: 2 * 2 * 5 * 6 * 6,
    /// For each side's comeback, the rows that it gains with no placement, and with two in turn.
    COMEBACK: 2 * 6 * 7 * 6,
    /// For each level of that, its rows short of the side's routes.
    SETBACK: 2 * LEVELS * 20,
    /// For its routes of one and two placements, their landings in their last two rows.
    COMEBACK_BREADTH: 2 * 2 * 4 * 5,
    /// For each side and each band of rows beyond its routes of one placement, the men in a cone
    /// ahead of its tip, and the others.
    BAND: 2 * 3 * 6 * 4,
}
const REACHES: usize = 1 + 20 * 9;

groups! {
    MOVE_INPUTS = 0;
    /// For placements and for jumps, each anchor and cell.
    OFFSET: 2 * 3 * CELLS,
    /// The men around a placement, and whether it is on a landing. The landings around it.
    MEN: 512,
    LANDINGS: 512,
    /// The men around the next point in the line in which it would be jumped.
    BEYOND: 512,
    /// With a threat or none: its kind, that line's direction, and the kind of the point before it.
    ROLE: 2 * 5 * 8 * KINDS,
    /// The men around a jump's end; its hops and the rows that it falls short; with a threat or
    /// none, the kind of its end and its last direction; its rows from where the mover scores.
    END_MEN: 256,
    LENGTH: 8 * 12,
    END_ROLE: 2 * KINDS * 8,
    END_ROW: 26,
    /// For each side, the role in its routes of a placement, and of a jump's end.
    ROUTE: 2 * ROLES,
    END_ROUTE: 2 * ROLES + 2,
    /// What the idle placement has instead.
    IDLE: 2,
}

/// How many inputs of a move are on.
pub const PER_MOVE: usize = 9;
/// More than a position can have on.
pub const MOST_ON: usize = 512;
/// The most hops of a jump that are described, from its end.
const MOST_HOPS: usize = 12;
/// The point itself, in [`Sketch::around`].
const CENTRE: usize = 1 << 4;

/// Numbers the combinations of some values. Each comes with how many it can take, and one that is
/// too high counts as the last of those.
#[inline(always)]
fn combined<const N: usize>(digits: [(usize, usize); N]) -> usize {
    digits.iter().fold(0, |number, &(digit, base)| number * base + digit.min(base - 1))
}

/// Lists the inputs of a position in `on`.
#[inline(always)]
pub fn of_position<'a>(survey: &Survey, sketch: &Sketch, on: &'a mut [u16; MOST_ON]) -> &'a [u16] {
    let (rules, ball, paths) = (survey.position().rules(), sketch.anchors[0], survey.paths());
    let mut count = 0;
    let mut add = |input: usize| {
        on[count % MOST_ON] = input as u16;
        count += 1;
    };
    let (option, is_complete) = (rules.must_continue().into(), survey.is_complete().into());
    add(GENERAL + combined([(option, 2), (is_complete, 2), (paths.len().ilog2() as usize, 8)]));
    for (anchor, (point, end)) in sketch.anchors.into_iter().zip(sketch.ends).enumerate() {
        for side in [MOVER, OPPONENT] {
            let rows = rules.rows().saturating_sub(rules.progress(point, side));
            add(GOAL + combined([(anchor, 3), (side as usize, 2), (rows, 26)]));
        }
        add(SIDELINE
            + combined([(anchor, 3), (point.col(), 6), (rules.cols() - 1 - point.col(), 6)]));
        add(ONWARD + anchor * 256 + usize::from(paths[end].onward.bits()));
        sketch
            .visit_window(anchor, |cell, kind| add(PIECE + (anchor * KINDS + kind) * CELLS + cell));
    }
    for side in [MOVER, OPPONENT] {
        let (own, end) = (side as usize, sketch.ends[1 + side as usize]);
        let reach = survey.farthest(side).map_or(0, |path| {
            let to = paths[path].hop.to;
            let gain = (rules.progress(to, side) + 5).saturating_sub(rules.progress(ball, side));
            1 + combined([(gain, 20), ((to.col() + 4).saturating_sub(ball.col()), 9)])
        });
        add(REACH + own * REACHES + reach);
        add(HOP_COUNT + combined([(own, 2), (paths[end].hops.into(), 12)]));
        for (from_end, path) in survey.trail(end).take(MOST_HOPS).enumerate() {
            let choice = paths[usize::from(path.parent)].onward.bits().count_ones() as usize;
            let place = if from_end == 0 { 0 } else { 1 + usize::from(path.hops == 1) };
            let (dir, more_men) = (path.hop.dir as usize, usize::from(path.hop.len) - 1);
            add(HOP
                + combined([
                    (own, 2),
                    (dir, 8),
                    (more_men, 3),
                    (choice.saturating_sub(1), 3),
                    (place, 3),
                ]));
        }
    }
    of_routes(survey, sketch, &mut add);
    for side in [MOVER, OPPONENT] {
        of_comeback(survey, sketch, side, &mut add);
        of_bands(survey, sketch, side, &mut add);
    }
    &on[..count]
}

#[inline(always)]
fn of_routes(survey: &Survey, sketch: &Sketch, mut add: impl FnMut(usize)) {
    let (rules, routes, mut race) = (survey.position().rules(), &sketch.routes, [(0, 9); 2]);
    for side in [MOVER, OPPONENT] {
        let (own, reach) = (side as usize, routes.reach(side as usize));
        let left = reach.map(|row| rules.rows() - row);
        for level in 1..LEVELS {
            let gain = reach[level] - reach[level - 1];
            add(GAIN + combined([(own, 2), (level - 1, 3), (gain, 10), (left[level], 11)]));
        }
        let gain = reach[0].saturating_sub(rules.progress(sketch.anchors[0], side));
        let others = routes.breadth(own, 0, 0).saturating_sub(1);
        add(FIRST + combined([(own, 2), (gain, 8), (reach[1] - reach[0], 8), (others, 4)]));
        for level in [1, 2] {
            let breadth = |short| routes.breadth(own, level, short);
            let others = breadth(0).saturating_sub(1);
            add(BREADTH
                + combined([
                    (own, 2),
                    (level - 1, 2),
                    (others, 5),
                    (breadth(1), 6),
                    (breadth(2), 6),
                ]));
        }
        // Over empty ground, a placement gains two rows.
        race[own].0 =
            left.iter().filter(|&&rows| rows > 0).count() + left[LEVELS - 1].saturating_sub(1) / 2;
    }
    add(RACE + combined(race));
}

#[inline(always)]
fn of_comeback(survey: &Survey, sketch: &Sketch, side: Side, mut add: impl FnMut(usize)) {
    let (rules, own) = (survey.position().rules(), side as usize);
    let (reach, unharmed) = (sketch.comebacks.reach(own), sketch.routes.reach(own));
    let start = rules.progress(sketch.anchors[2 - own], side);
    let gains = [reach[0].saturating_sub(start), reach[1] - reach[0], reach[2] - reach[1]];
    add(COMEBACK + combined([(own, 2), (gains[0], 6), (gains[1], 7), (gains[2], 6)]));
    for level in 0..LEVELS {
        let short = (unharmed[level] + 1).saturating_sub(reach[level]);
        add(SETBACK + combined([(own, 2), (level, LEVELS), (short, 20)]));
    }
    for level in [1, 2] {
        let breadth = |short| sketch.comebacks.breadth(own, level, short);
        let others = breadth(0).saturating_sub(1);
        add(COMEBACK_BREADTH + combined([(own, 2), (level - 1, 2), (others, 4), (breadth(1), 5)]));
    }
}

#[inline(always)]
fn of_bands(survey: &Survey, sketch: &Sketch, side: Side, mut add: impl FnMut(usize)) {
    const DEPTH: usize = 3;
    let (position, own) = (survey.position(), side as usize);
    let (last, col) = (position.rules().rows(), sketch.anchors[1 + own].col());
    let firsts = (sketch.routes.reach(own)[1] + 1..last + 1).step_by(DEPTH);
    for (band, first) in firsts.take(3).enumerate() {
        let (radius, mut within, mut all) = (2 + band, 0, 0);
        let cone = (((2_u64 << (2 * radius)) - 1) << col >> radius) as u32;
        for row in first..first + DEPTH {
            let row = if side == MOVER { row } else { (last + 1).saturating_sub(row) };
            let men = position.men().row(row);
            within += (men & cone).count_ones() as usize;
            all += men.count_ones() as usize;
        }
        add(BAND + combined([(own, 2), (band, 3), (within, 6), ((all - within).div_ceil(2), 4)]));
    }
}

/// Fills `inputs` with those of some moves, of which the last may be the idle placement.
/// The sketch's routes must have been traced.
#[inline(always)]
pub fn of_moves(
    survey: &Survey,
    sketch: &Sketch,
    moves: &[Candidate],
    has_idle: bool,
    inputs: &mut Vec<[u16; PER_MOVE]>,
) {
    let (offsets, is_threatened) = (Offsets::new(sketch), usize::from(survey.threat().is_some()));
    inputs.resize(moves.len(), [0; PER_MOVE]);
    for (inputs, candidate) in inputs.iter_mut().zip(moves) {
        let (point, own, route) = match candidate.point() {
            Ok(point) => (point, of_placement(sketch, point, is_threatened), ROUTE),
            Err(path) => (
                survey.paths()[path].hop.to,
                of_jump(survey, sketch, path, is_threatened),
                END_ROUTE,
            ),
        };
        inputs[..3].copy_from_slice(&offsets.of(point, candidate.point().is_err().into()));
        let [mover, opponent] = sketch.routes.roles(point);
        let roles = [route + mover, route + ROLES + opponent];
        for (input, own) in inputs[3..].iter_mut().zip(own.into_iter().chain(roles)) {
            *input = own as u16;
        }
    }
    if let Some([.., mover, opponent]) = inputs.last_mut().filter(|_| has_idle) {
        (*mover, *opponent) = (IDLE as u16, IDLE as u16 + 1);
    }
}

#[inline(always)]
fn of_placement(sketch: &Sketch, point: Point, is_threatened: usize) -> [usize; 4] {
    /// For the landings around a point, the most forward direction in which one leads to it.
    static LINES: [Direction; 512] = {
        use Direction::{E, N, NE, NW, S, SE, SW, W};
        let (mut table, mut i) = ([N; 512], 0);
        while i < 512 * 8 {
            let dir = [SW, SE, S, W, E, NW, NE, N][i % 8];
            let (up, right) = dir.offset();
            if (i / 8) >> (4 - 3 * up - right) & 1 == 1 {
                table[i / 8] = dir;
            }
            i += 1;
        }
        table
    };
    let (men, landings) = sketch.around(point);
    let dir = std::hint::select_unpredictable(
        landings & CENTRE != 0,
        sketch.arrival(point),
        LINES[landings % 512],
    );
    let (kind, before) =
        (sketch.kind(point).saturating_sub(4), sketch.kind(point.step(dir.reversed())));
    [
        MEN + (men | landings & CENTRE),
        LANDINGS + landings,
        BEYOND + sketch.around(point.step(dir)).0,
        ROLE + ((is_threatened * 5 + kind) * 8 + dir as usize) * KINDS + before,
    ]
}

#[inline(always)]
fn of_jump(survey: &Survey, sketch: &Sketch, path: usize, is_threatened: usize) -> [usize; 4] {
    let (path, rows) = (&survey.paths()[path], survey.position().rules().rows());
    let (to, tip) = (path.hop.to, sketch.anchors[1]);
    [
        END_MEN + usize::from(path.onward.bits()),
        LENGTH + combined([(path.hops.into(), 8), (tip.row().saturating_sub(to.row()), 12)]),
        END_ROLE
            + combined([(is_threatened, 2), (sketch.kind(to), KINDS), (path.hop.dir as usize, 8)]),
        END_ROW + rows.saturating_sub(to.row()),
    ]
}

/// The nearest cell to a point in each anchor's window, as a term for its row and one for its column.
struct Offsets {
    rows: [&'static [u16; 32]; 3],
    cols: [&'static [u16; 32]; 3],
}

impl Offsets {
    #[inline(always)]
    fn new(sketch: &Sketch) -> Self {
        /// Index 32 is a window's first row or column.
        const fn terms(count: usize, step: usize) -> [u16; 80] {
            let (mut table, mut i) = ([((count - 1) * step) as u16; 80], 0);
            while i < 32 + count {
                (table[i], i) = ((i.saturating_sub(32) * step) as u16, i + 1);
            }
            table
        }
        static BY_ROW: [u16; 80] = terms(ROWS, COLS);
        static BY_COL: [u16; 80] = terms(COLS, 1);
        let from = |table: &'static [u16; 80], first: usize| {
            table[first..].first_chunk().expect("it is long enough")
        };
        Self {
            rows: [0, 1, 2]
                .map(|anchor| from(&BY_ROW, 32 + BEHIND[anchor] - sketch.anchors[anchor].row())),
            cols: sketch.anchors.map(|anchor| from(&BY_COL, 32 + COLS / 2 - anchor.index() % 32)),
        }
    }

    #[inline(always)]
    fn of(&self, point: Point, is_jump: usize) -> [u16; 3] {
        let input = |anchor: usize| {
            let first = (OFFSET + (is_jump * 3 + anchor) * CELLS) as u16;
            first + self.rows[anchor][point.row()] + self.cols[anchor][point.index() % 32]
        };
        [input(0), input(1), input(2)]
    }
}
