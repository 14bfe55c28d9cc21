//! The work toward a proof as a file of [bytes](super::bytes): a signature, the version, the
//! position, the list of steps, the round, the list of plans, and the CRC-32 of all that.
//!
//! A plan is the 16 bytes of its position's key, its level, the 8 bytes of the nodes that it has
//! spent, whether it is given up, its move, and the list of the moves that were refuted. Plans only
//! steer the search. The steps could be false, so the solver checks a proof that may rest on them.

use super::book::Book;
use super::bytes::{Reader, Writer};
use super::plans::{Plan, Plans, Task};
use super::step::Step;
use super::work::Work;
use crate::error::{Result, refuse};
use crate::memory;
use crate::rules::{Key, Position, Rules};
use crate::workers::lock;

const SIGNATURE: &[u8; 16] = b"phutball proving";
const VERSION: u32 = 1;
/// No search comes near so many turns, levels or rounds, and counting on from it cannot overflow.
const MOST: usize = 1 << 15;

impl Work {
    /// It may be called while threads are at work.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Writer(SIGNATURE.to_vec());
        memory::require(self.bytes(), "the checkpoint")?;
        file.numbers([VERSION]);
        file.position(&self.position);
        {
            // A step with no move ends a proof, and would mislead a search for the other side's.
            let book = self.book();
            let count = book.steps().iter().take_while(|step| step.mv.is_some()).count();
            file.list(book.steps()[..count].iter(), Writer::step);
        }
        let Plans { all, round } = &*lock(&self.plans);
        file.numbers([*round]);
        file.list(all.iter(), |file, (task, plan)| {
            file.0.extend(task.key.to_bytes());
            file.numbers([plan.level]);
            file.0.extend(plan.spent.to_le_bytes());
            file.numbers([plan.is_given_up.into()]);
            file.mv(plan.mv.as_ref());
            file.list(plan.refuted.iter().map(Some), Writer::mv);
        });
        file.numbers([crc32fast::hash(&file.0)]);
        Ok(file.0)
    }

    /// The work on `position` that a file holds. An error is worded to follow the name of the file.
    pub fn read(file: &[u8], position: &Position) -> Result<Self> {
        if !(file.starts_with(SIGNATURE) || SIGNATURE.starts_with(file)) {
            refuse!(Invalid, "is not the checkpoint of a proof");
        }
        let (body, checksum) = file.split_at(file.len().saturating_sub(4));
        let mut file = Reader(body.get(SIGNATURE.len()..).unwrap_or_default());
        let version = file.number();
        if let Some(version) = version.filter(|&version| version > VERSION) {
            refuse!(
                Invalid,
                "is a checkpoint of version {version}, and this phutball reads up to {VERSION}; upgrade to read it"
            );
        } else if version != Some(VERSION) || checksum != crc32fast::hash(body).to_le_bytes() {
            refuse!(Invalid, "is damaged or cut short: its checksum does not match");
        }
        let own = file.position();
        if let Some(own) = own.filter(|own| own != position) {
            refuse!(Invalid, "is the checkpoint of another position, {own}");
        }
        memory::require(3 * body.len(), "the checkpoint")?;
        let Some((steps, plans)) = own.and_then(|own| parts(file, own.rules())) else {
            refuse!(Invalid, "is damaged: it holds what no search has written");
        };
        Ok(Self::of_parts(*position, Book::new(steps), plans, true))
    }
}

fn parts(mut file: Reader, rules: Rules) -> Option<(Vec<Step>, Plans)> {
    let steps: Vec<Step> = file.list(|file| file.step(rules))?;
    let round = file.below(MOST)? as u32;
    let all = file.list(|file| {
        let task = Task { key: Key::from_bytes(file.bytes()?), turns: None };
        let level = file.below(MOST)? as u32;
        let spent = u64::from_le_bytes(file.bytes()?).min(u64::MAX / 2);
        let (is_given_up, mv) = (file.below(2)? == 1, file.mv(rules)?);
        Some((
            task,
            Plan { mv, level, spent, is_given_up, refuted: file.list(|file| file.mv(rules)?)? },
        ))
    })?;
    let is_sound = |(index, step): (usize, &Step)| {
        let leads_back = step.answers.iter().all(|answer| answer.step() < index);
        leads_back && step.mv.is_some() && usize::from(step.turns) < MOST
    };
    (file.0.is_empty() && steps.iter().enumerate().all(is_sound))
        .then_some((steps, Plans { all, round }))
}
