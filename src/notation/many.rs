//! Texts that hold many records. docs/formats.md says where one ends and the next begins.
//!
//! A line that looks like the opening of a game may lie in a comment, which only the whole record
//! shows. So each such line is a guess, which is tested by reading the text above it.

use super::movetext::{self, Likeness};
use super::openings::Opening;
use super::readings::Readings;
use super::record::{self, Record};
use super::sections::Sections;
use super::text::{is_rule, lines, plain};
use crate::error::{Error, Result, refuse};

/// The longest text: about 100,000 games, which take 2 GB as Python's objects.
pub const MAX_BYTES: usize = 64 << 20;

/// The records of a text, one after another.
pub struct Records {
    /// Every line ends in `\n`.
    text: String,
    /// Where the next record begins, as an offset and as a line.
    offset: usize,
    line: usize,
    count: usize,
}

impl Records {
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            refuse!(
                Notation,
                "a text of many records may have {MAX_BYTES} bytes, and this one has {}",
                text.len()
            );
        }
        Ok(Self {
            text: lines(text).flat_map(|(_, line)| [line, "\n"]).collect(),
            offset: 0,
            line: 1,
            count: 0,
        })
    }

    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn pass(&mut self, bytes: usize) {
        self.line += self.rest()[..bytes].matches('\n').count();
        self.offset += bytes;
    }

    /// The next record and its length, unless only comments are left.
    fn read(&self) -> Result<Option<(Record, usize)>> {
        let (rest, mut effort, mut unclosed) = (self.rest(), 0, None);
        let within_reach =
            (0..=rest.len().min(record::MAX_BYTES)).rev().find_map(|end| rest.get(..end));
        let mut above = Readings::new(rest, self.line);
        for (at, opening) in Opening::all_in(within_reach.unwrap_or_default()) {
            let scanner = above.best(at);
            let unread = scanner.first_unread_line();
            if let (None, Some(error)) = (unread, scanner.unclosed()) {
                unclosed.get_or_insert(error);
                continue;
            } else if !opening.can_follow(scanner.found()) {
                continue;
            }
            // A guess that fails from here on costs a reading of all above it.
            effort += at;
            if effort > 4 * record::MAX_BYTES {
                break;
            }
            let scanner = above.take_best(at);
            if let Some(line) = unread {
                let Err(error) = scanner.finish() else { continue };
                return self.before_title(&rest[..at], line, error).map(Some);
            }
            let (record, has_ended) = played_out(scanner.finish_among_others()?)?;
            match opening {
                Opening::Rule => return Ok(Some((record, at))),
                Opening::AfterEnd if !has_ended => {}
                _ => return Ok(self.before_heading(&rest[..at], &record).or(Some((record, at)))),
            }
        }
        record::check_size(rest).map_err(|too_long| unclosed.unwrap_or(too_long))?;
        let last = above.take_best(rest.len()).finish_among_others()?;
        (!last.is_empty()).then(|| Ok((record::play_out(last, None)?, rest.len()))).transpose()
    }

    /// The `whole` record in `text`, less comments that a blank line parts from its moves. Those
    /// are the heading of the next game.
    fn before_heading(&self, text: &str, whole: &Record) -> Option<(Record, usize)> {
        whole.comments.get(&whole.moves.len()).filter(|_| !whole.moves.is_empty())?;
        let is_blank = |line: &&str| plain(line).trim().is_empty();
        let last = text.split_inclusive('\n').rev().skip_while(is_blank).find(is_blank)?;
        let (above, heading) = text.split_at(last.as_ptr().addr() - text.as_ptr().addr());
        Readings::best_of(heading, 1).finish().ok().filter(Sections::is_empty)?;
        let sections = Readings::best_of(above, self.line).finish_among_others().ok()?;
        let record = record::play_out(sections, None).ok()?;
        (record.moves == whole.moves && record.resigned == whole.resigned)
            .then_some((record, above.len()))
    }

    /// The record in `text` above `line`, if what cannot be read there is the next game's title.
    fn before_title(&self, text: &str, line: usize, error: Error) -> Result<(Record, usize)> {
        let len = text.split_inclusive('\n').take(line - self.line).map(str::len).sum();
        let (above, title) = text.split_at(len);
        let Some(sections) = Readings::best_of(above, self.line)
            .finish_among_others()
            .ok()
            .filter(|found| !found.is_empty())
        else {
            return Err(error);
        };
        let (record, has_ended) = played_out(sections)?;
        // In a game that goes on, it may be mistyped moves, which must not be passed over.
        let is_apart = above.lines().next_back().is_some_and(|line| plain(line).trim().is_empty());
        let allowed = if is_apart { Likeness::MentionsMove } else { Likeness::None };
        let is_title = |line: &str| Likeness::of(line) <= allowed && !movetext::may_go_on(line);
        if has_ended || title.lines().all(|line| is_title(&plain(line))) {
            Ok((record, len))
        } else {
            Err(error)
        }
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        let is_gap = |line: &&str| is_rule(line) || plain(line).trim().is_empty();
        self.pass(self.rest().split_inclusive('\n').take_while(is_gap).map(str::len).sum());
        self.count += 1;
        let found =
            self.read().map_err(|why| why.at(format_args!("game {}", self.count))).transpose()?;
        self.pass(found.as_ref().map_or(self.rest().len(), |(_, len)| *len));
        Some(found.map(|(record, _)| record))
    }
}

/// The record, and whether a goal, a resignation or a result after its moves shows that it has no more.
fn played_out(sections: Sections) -> Result<(Record, bool)> {
    let is_stated = sections.states_its_end();
    let record = record::play_out(sections, None)?;
    let is_goal = record.positions.last().is_some_and(|end| end.is_over());
    let has_ended = is_stated || is_goal || record.resigned.is_some();
    Ok((record, has_ended))
}
