//! What the network makes of the positions of one thread's search.

use bytemuck::Zeroable;

use super::candidates::{Candidate, Group};
use super::file::Network;
use super::network::Weights;
use super::notes::{KEPT, Note, Notes};
use super::reader::{self, Ranked, Reader};
use super::survey::Survey;
use crate::engine::Score;
use crate::kernels::Kernel;
use crate::random::mix;
use crate::rules::{Key, Move, Position};

/// A position at a glance.
pub struct Glance {
    /// A win in one if the mover was seen to have one.
    pub score: Score,
    pub is_threatened: bool,
    /// The key of its survey.
    pub jumps: u16,
}

/// One group of a position's moves.
struct Listing {
    note: Note,
    /// All of them, or none if those in the note have been enough.
    ranked: Vec<Ranked>,
    is_sorted: bool,
}

/// The position at one ply of the line that is being searched.
struct Frame {
    survey: Survey,
    is_surveyed: bool,
    near: Listing,
    far: Listing,
}

impl Frame {
    #[inline]
    fn listing(&mut self, group: Group) -> &mut Listing {
        if group == Group::Near { &mut self.near } else { &mut self.far }
    }
}

/// One thread's memory, kept between searches. No two share a cache line.
#[repr(align(128))]
pub struct Memory {
    frames: Vec<Frame>,
    reader: Reader,
}

impl Memory {
    pub fn new(plies: usize) -> Self {
        let listing = || Listing { note: Note::zeroed(), ranked: Vec::new(), is_sorted: false };
        let frame = |_| Frame {
            survey: Survey::new(),
            is_surveyed: false,
            near: listing(),
            far: listing(),
        };
        Self { frames: (0..plies).map(frame).collect(), reader: Reader::new() }
    }
}

/// Answers about the position at each ply, which [`Judge::glance`] introduces.
pub struct Judge<'a> {
    weights: &'a Weights,
    kernel: Kernel,
    /// Keys know nothing of the rules, the network or the owner of the notes.
    salt: u64,
    memory: &'a mut Memory,
    /// The key of the position that the reader last looked at.
    seen: Option<u64>,
}

impl<'a> Judge<'a> {
    pub fn new(
        network: &'a Network,
        root: &Position,
        kernel: Kernel,
        owner: u64,
        memory: &'a mut Memory,
    ) -> Self {
        let rules = root.rules();
        let board =
            (rules.rows() << 16 | rules.cols() << 8 | usize::from(rules.must_continue())) as u64;
        Self {
            weights: &network.weights,
            kernel,
            salt: mix(network.salt ^ board ^ owner),
            memory,
            seen: None,
        }
    }

    /// The score and the ranked moves of a position that has been surveyed in some other way.
    pub fn read(&mut self, survey: &Survey) -> (Score, Vec<Ranked>) {
        self.seen = None;
        self.memory.reader.read(self.weights, survey, self.kernel)
    }

    /// Says that the position at `ply` is a new one.
    #[inline]
    pub fn glance(&mut self, notes: &Notes, position: &Position, key: Key, ply: usize) -> Glance {
        let (key, Memory { frames, reader }) = (key.short() ^ self.salt, &mut *self.memory);
        let frame = &mut frames[ply];
        frame.near.ranked.clear();
        if let Some(note) = notes.get(key) {
            (frame.near.note, frame.is_surveyed) = (note, false);
        } else {
            frame.is_surveyed = true;
            frame.survey.look(position);
            let score = if frame.survey.win().is_some() {
                Score::win_in(1)
            } else {
                self.seen = Some(key);
                reader.score(self.weights, &frame.survey, self.kernel)
            };
            let is_threatened = frame.survey.threat().is_some().into();
            let (score, jumps) = (score.to_bits(), frame.survey.key());
            frame.near.note = Note { key, score, jumps, is_threatened, ..Note::zeroed() };
            notes.put(frame.near.note);
        }
        let Note { score, jumps, is_threatened, .. } = frame.near.note;
        Glance { score: Score::from_bits(score), is_threatened: is_threatened != 0, jumps }
    }

    /// Has the cache fetch what a glance will need.
    #[inline]
    pub fn expect(&self, notes: &Notes, key: Key) {
        notes.expect(key.short() ^ self.salt);
    }

    /// Once the near moves are ranked, the surprise that any far move adds its own to.
    #[inline]
    pub fn idle_surprise(&self, ply: usize) -> i32 {
        self.memory.frames[ply].near.note.idle_surprise.into()
    }

    /// The move in place `index` of a group, if there are so many.
    #[inline]
    pub fn ranked(
        &mut self,
        notes: &Notes,
        position: &Position,
        ply: usize,
        group: Group,
        index: usize,
    ) -> Option<Ranked> {
        let frame = &mut self.memory.frames[ply];
        if group == Group::Far && index == 0 {
            let key = mix(frame.near.note.key);
            frame.far.note = notes.get(key).unwrap_or(Note { key, ..Note::zeroed() });
            frame.far.ranked.clear();
        }
        let Listing { note, ranked, .. } = frame.listing(group);
        let count = usize::from(note.count);
        if count == 0 || (KEPT..count).contains(&index) && ranked.is_empty() {
            self.rank(notes, position, ply, group);
        }
        let Listing { note, ranked, is_sorted } = self.memory.frames[ply].listing(group);
        if index >= usize::from(note.count) {
            return None;
        } else if index < KEPT {
            let (candidate, surprise) = (note.candidates[index], note.surprises[index]);
            return Some(Ranked::new(Candidate(candidate), surprise.into()));
        } else if !std::mem::replace(is_sorted, true) {
            ranked.sort_unstable();
        }
        Some(ranked[index])
    }

    fn rank(&mut self, notes: &Notes, position: &Position, ply: usize, group: Group) {
        self.survey(position, ply);
        let Memory { frames, reader } = &mut *self.memory;
        let Frame { survey, near, far, .. } = &mut frames[ply];
        if self.seen.replace(near.note.key) != Some(near.note.key) {
            reader.look(self.weights, survey, self.kernel);
        }
        let Listing { note, ranked, is_sorted } = if group == Group::Near { near } else { far };
        let idle = reader.rank(self.weights, survey, group, self.kernel, ranked);
        note.idle_surprise = idle.unwrap_or(Ranked::MOST_SURPRISE) as u8;
        (note.count, *is_sorted) = (ranked.len() as u16, false);
        let first: [Ranked; KEPT] = self.kernel.run(
            #[inline(always)]
            || reader::likeliest(ranked),
        );
        note.candidates = first.map(|ranked| ranked.candidate().0);
        note.surprises = first.map(|ranked| ranked.surprise() as u8);
        notes.put(*note);
    }

    #[inline]
    pub fn survey(&mut self, position: &Position, ply: usize) -> &Survey {
        let frame = &mut self.memory.frames[ply];
        if !std::mem::replace(&mut frame.is_surveyed, true) {
            frame.survey.look(position);
        }
        &frame.survey
    }

    /// The win that a glance saw.
    pub fn win(&mut self, position: &Position, ply: usize) -> Option<Move> {
        let survey = self.survey(position, ply);
        survey.win().map(|path| Candidate::jump(path).to_move(position, || survey))
    }
}
