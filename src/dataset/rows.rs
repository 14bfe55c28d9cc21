//! Stored games replayed into rows that can be read in any order.
//!
//! A row lies in one piece, which on the standard board is a cache line and then its policy:
//! a [`Label`], the men, the policy's weights, and its actions.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use memmap2::MmapMut;

use super::stored::{Step, Stored};
use super::{Pick, Source};
use crate::agent::Action;
use crate::error::Result;
use crate::kernels::{Kernel, prefetch};
use crate::memory;
use crate::rules::{Bitboard, Directions, Point, Position, Rules, Side};
use crate::workers::Workers;

/// All that a row holds beside its men and its policy.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Label {
    /// The game's index in the caller's dataset.
    pub game: i64,
    pub search_value: f32,
    pub turns_left: u32,
    pub action: Action,
    ball: u16,
    hops: u8,
    /// Bit 0 is set if Blue is to move, and bit 1 in mid-jump.
    state: u8,
    pub value: i8,
    pub policy_size: u8,
}

const ENTRY_BYTES: usize = size_of::<f32>() + size_of::<Action>();

pub struct Rows {
    bytes: MmapMut,
    /// How many of the bytes have been written.
    len: usize,
    /// Where each row begins.
    pub(super) starts: Vec<u32>,
    mean_bytes: usize,
}

impl Rows {
    /// A row for each action of the games that are wanted.
    pub fn of(rules: Rules, source: &Source, workers: &Workers) -> Result<Self> {
        const WHAT: &str = "a shard's games";
        let (games, picks) = (&source.games, || source.picks.iter().map(|pick| pick.row));
        let count: usize = picks().filter_map(|row| games.actions.get(row)).map(<[_]>::len).sum();
        let entries = picks().filter_map(|row| games.policy_actions.get(row)).map(<[_]>::len);
        let bytes =
            count * (size_of::<Label>() + men_bytes(rules)) + entries.sum::<usize>() * ENTRY_BYTES;
        u32::try_from(bytes).map_err(|_| memory::lacking(WHAT))?;
        let mut rows = Self {
            bytes: memory::mapped(bytes + SLACK, WHAT)?,
            len: 0,
            starts: Vec::new(),
            mean_bytes: bytes / count.max(1),
        };
        memory::reserve(&mut rows.starts, count, WHAT)?;
        for &pick in &source.picks {
            workers.check()?;
            Kernel::Fastest.run(
                #[inline(always)]
                || source.read(rules, pick, |game| rows.add(rules, game, pick)),
            )?;
        }
        Ok(rows)
    }

    #[inline(always)]
    fn add(&mut self, rules: Rules, game: &Stored, pick: Pick) -> Result<()> {
        let (mut weights, mut actions) = (game.policy_weights, game.policy_actions);
        game.verify(|Step { index, turns, before, .. }| {
            let has_won = game.winner == before.turn() as i8;
            let label = Label {
                game: pick.index,
                search_value: game.search_value(index),
                turns_left: game.turns.wrapping_sub(turns), // The replay fails if `turns` is wrong.
                action: game.actions[index],
                ball: before.ball().index() as u16,
                hops: before.hops().bits(),
                state: before.turn() as u8 | u8::from(before.is_jumping()) << 1,
                value: i8::from(game.winner >= 0) * (2 * i8::from(has_won) - 1),
                policy_size: game.policy_size(index),
            };
            self.starts.push(self.len as u32);
            self.push(bytes_of(&label));
            // More than is kept, since a copy of a constant length is quicker.
            let (end, row) = (self.len + men_bytes(rules), |at| before.men().row(at + 1));
            if is_narrow(rules) {
                let rows: [u16; MOST_ROWS] = std::array::from_fn(|at| row(at) as u16);
                self.push(bytes_of(&rows));
            } else {
                self.push(bytes_of::<[u32; MOST_ROWS]>(&std::array::from_fn(row)));
            }
            self.len = end;
            if label.policy_size > 0 {
                let size = ..usize::from(label.policy_size);
                let fits = "the sizes add up to the entries";
                self.push(cast_slice(weights.split_off(size).expect(fits)));
                self.push(cast_slice(actions.split_off(size).expect(fits)));
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, start: u32) {
        let row = &self.bytes[start as usize..];
        prefetch(&row[..self.mean_bytes.min(row.len())]);
    }

    /// The row that begins at `start`, with its policy for [`entries`].
    #[inline(always)]
    pub(super) fn get(&self, rules: Rules, start: u32) -> (Position, Label, &[u8]) {
        let (label, rest) = self.bytes[start as usize..].split_at(size_of::<Label>());
        let label: Label = pod_read_unaligned(label);
        let mut rows = [0; 32];
        if is_narrow(rules) {
            let narrow: [u16; MOST_ROWS] = pod_read_unaligned(&rest[..2 * MOST_ROWS]);
            rows[1..].iter_mut().zip(narrow).for_each(|(row, narrow)| *row = narrow.into());
        } else {
            bytemuck::cast_slice_mut(&mut rows[1..=MOST_ROWS]).copy_from_slice(&rest[..SLACK]);
        }
        let last = rules.rows() as u32;
        let position = Position::from_parts_unchecked(
            rules,
            Point::from_index(label.ball.into()),
            Bitboard::from_rows(|row| rows[row] & u32::from(row as u32 <= last).wrapping_neg()),
            Side::BOTH[usize::from(label.state & 1)],
            label.state & 2 != 0,
            Directions::from_bits(label.hops),
        );
        let policy = &rest[men_bytes(rules)..][..usize::from(label.policy_size) * ENTRY_BYTES];
        (position, label, policy)
    }
}

/// The actions and the weights of a row's policy.
#[inline(always)]
pub(super) fn entries(policy: &[u8]) -> impl Iterator<Item = (Action, f32)> {
    let (weights, actions) = policy.split_at(policy.len() / ENTRY_BYTES * size_of::<f32>());
    let actions = actions.as_chunks().0.iter().map(|&bytes| Action::from_ne_bytes(bytes));
    actions.zip(weights.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)))
}

const MOST_ROWS: usize = Rules::LARGEST.rows();
/// What lies after the last row, so that its men can be read as those of the largest board.
const SLACK: usize = 4 * MOST_ROWS;

fn is_narrow(rules: Rules) -> bool {
    rules.cols() <= 16
}

fn men_bytes(rules: Rules) -> usize {
    rules.rows() * if is_narrow(rules) { 2 } else { 4 }
}
