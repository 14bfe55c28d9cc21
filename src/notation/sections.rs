//! Telling a record's title, tags, comments and moves apart, so that no move is passed over.

use std::cmp::Reverse;

use super::comments::{Reading, Stripper, without_mark};
use super::movetext::{self, Likeness, Token};
use super::tags::{self, Tag};
use super::text::{lines, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::Rules;

/// The version of the record format.
pub const VERSION: u32 = 1;

#[derive(Default)]
pub struct Sections {
    pub tags: Vec<Tag>,
    /// Each with its line.
    pub tokens: Vec<(usize, Token)>,
    /// Each line of each comment, with the number of moves before it.
    pub comments: Vec<(usize, String)>,
    pub has_title_or_marks: bool,
}

impl Sections {
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.tokens.is_empty()
    }
}

pub fn on_line(line: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("line {line}"))
}

/// Lines that could not be read, above any move. They are a title if tags, or moves numbered from
/// the first, come below them.
struct Title {
    /// The first of them, and why it could not be read.
    line: usize,
    error: Error,
    /// Whether what came below has shown them to be a title.
    is_confirmed: bool,
    /// The most that any of them is like moves.
    likeness: Likeness,
    /// Whether one of them begins as a game on the standard board does.
    may_be_game: bool,
}

#[derive(Default)]
pub struct Scanner {
    stripper: Stripper,
    found: Sections,
    /// How many of its tokens are moves.
    moves: usize,
    names: tags::Names,
    title: Option<Title>,
    /// The first mistake, with its line. After it, only brackets are followed.
    error: Option<(usize, Error)>,
    /// The bytes that lie outside comments and tags.
    exposed: usize,
}

impl Scanner {
    /// Scans a record in the reading that pairs its brackets best, and after that hides least. That
    /// one is taken even if it holds a mistake, since an error is better than moves that vanish.
    pub fn best(text: &str, first_line: usize) -> Self {
        let mut best = Self::run(text, first_line, Reading::default(), Reading::default());
        let mut doubts = best.stripper.doubts;
        for reading in Reading::all().skip(1) {
            if reading.is_within(doubts) {
                let other = Self::run(text, first_line, reading, doubts);
                doubts = other.stripper.doubts;
                if other.merit() > best.merit() {
                    best = other;
                }
            }
        }
        best
    }

    /// What was read before any mistake.
    pub fn found(&self) -> &Sections {
        &self.found
    }

    pub fn in_comment(&self) -> bool {
        self.stripper.in_comment()
    }

    /// The line of the first mistake, or of a title that nothing below it has shown to be one.
    pub fn first_unread_line(&self) -> Option<usize> {
        let title = self.title.as_ref().filter(|title| !title.is_confirmed);
        self.error.as_ref().map(|(line, _)| *line).or(title.map(|title| title.line))
    }

    fn run(text: &str, first_line: usize, reading: Reading, doubts: Reading) -> Self {
        let mut scanner = Self { stripper: Stripper::new(reading, doubts), ..Self::default() };
        for (number, (_, line)) in (first_line..).zip(lines(text)) {
            if let Err(error) = scanner.line(number, line) {
                scanner.error.get_or_insert((number, error));
            }
        }
        scanner
    }

    fn merit(&self) -> impl Ord {
        (Reverse(self.stripper.unpaired()), self.stripper.honours_braces(), self.exposed)
    }

    /// As [`Scanner::finish`], in a text of many. There a title could be a whole game, mistyped.
    pub fn finish_among_others(mut self) -> Result<Sections> {
        if let Some(title) = self.title.as_mut().filter(|title| title.may_be_game) {
            title.is_confirmed = false;
        }
        self.finish()
    }

    pub fn finish(self) -> Result<Sections> {
        self.error.map_or_else(|| self.stripper.finish(), |(_, error)| Err(error))?;
        // With no move anywhere else, what seemed a title may be the whole game, mistyped.
        let is_empty = !movetext::has_move(&self.found.tokens);
        match self.title {
            Some(title) if !title.is_confirmed || is_empty && title.likeness > Likeness::None => {
                Err(title.error)
            }
            _ => Ok(self.found),
        }
    }

    fn line(&mut self, number: usize, line: &str) -> Result<()> {
        if !self.stripper.in_comment()
            && let Some((tags, comment)) = tags::scan(number, line).map_err(on_line(number))?
        {
            let words = (!comment.is_empty()).then(|| (self.moves, without_mark(comment).into()));
            self.found.comments.extend(words);
            tags.into_iter().try_for_each(|tag| self.add_tag(tag)).map_err(on_line(number))?;
            return movetext::check_semicolon(comment).map_err(on_line(number));
        }
        let stripped = self.stripper.strip(number, line);
        let (text, before) = (&stripped.text, self.found.tokens.len());
        self.exposed += text.bytes().filter(|&byte| byte != b' ').count();
        let scanned = match self.error {
            None => movetext::scan(number, text, &mut self.found.tokens).map_err(on_line(number)),
            Some(_) => Ok(Vec::new()),
        };
        let starts = match scanned {
            Err(error) if before == 0 && !self.has_numbered_move() => {
                self.stripper.close_all();
                self.add_title(number, error, text);
                return tags::check_title(text).map_err(on_line(number));
            }
            scanned => scanned?,
        };
        self.found.has_title_or_marks |= text.contains(['!', '?', '$']);
        for &(at, words) in &stripped.comments {
            let turn = self.moves + starts.partition_point(|&start| start < at);
            self.found.comments.push((turn, words.into()));
        }
        self.moves += starts.len();
        if self.found.tokens.len() > before {
            movetext::check_semicolon(stripped.line_comment).map_err(on_line(number))?;
            if before == 0 {
                return self.settle_title();
            }
        }
        Ok(())
    }

    fn add_tag(&mut self, tag: Tag) -> Result<()> {
        if tag.name.eq_ignore_ascii_case("format") {
            check_version(&tag.value)?;
        }
        if !self.found.tokens.is_empty() && !tag.name.eq_ignore_ascii_case("result") {
            refuse!(
                Notation,
                "tags belong above the moves, and a record holds one game; Game.load_all reads many"
            );
        }
        self.names.add(&tag.name)?;
        self.found.tags.push(tag);
        if let Some(title) = &mut self.title {
            title.is_confirmed = true;
        }
        Ok(())
    }

    fn has_numbered_move(&self) -> bool {
        matches!(self.found.tokens[..], [(_, Token::Number(_)), (_, Token::Move(_)), ..])
    }

    fn add_title(&mut self, line: usize, error: Error, text: &str) {
        let likeness = Likeness::of(text);
        let is_on_board = |(_, token): &(usize, Token)| match token {
            Token::Move(mv) => mv.points().iter().all(|&point| Rules::STANDARD.contains(point)),
            _ => true,
        };
        let may_be_game =
            likeness == Likeness::BeginsLikeMoves && self.found.tokens.iter().all(is_on_board);
        let mut title = Title { line, error, is_confirmed: false, likeness, may_be_game };
        match self.title.take() {
            Some(earlier) if !earlier.is_confirmed => {
                let may_be_game = may_be_game || earlier.may_be_game;
                title = Title { likeness: likeness.max(earlier.likeness), may_be_game, ..earlier };
            }
            Some(earlier) => {
                title.may_be_game |= earlier.may_be_game;
                title.likeness = title.likeness.max(earlier.likeness.min(Likeness::MentionsMove))
            }
            None => {}
        }
        self.title = Some(title);
        self.found.tokens.clear();
        self.found.has_title_or_marks = true;
    }

    /// The first tokens have been read, which shows whether the lines above were a title.
    fn settle_title(&mut self) -> Result<()> {
        let from_first = matches!(self.found.tokens[0], (_, Token::Number(1)));
        let Some(title) = self.title.take() else { return Ok(()) };
        let allowed = match (title.is_confirmed, from_first) {
            (true, true) => Likeness::BeginsLikeMoves,
            (true, false) => Likeness::BeginsWithMove,
            (false, true) => Likeness::MentionsMove,
            (false, false) => return Err(title.error),
        };
        if title.likeness > allowed {
            return Err(title.error);
        }
        self.title = Some(Title { is_confirmed: true, ..title });
        Ok(())
    }
}

fn check_version(format: &str) -> Result<()> {
    match plain(format).trim().strip_prefix("phutball").map(|version| version.trim().parse::<u32>())
    {
        Some(Ok(1..=VERSION)) => Ok(()),
        Some(Ok(newer @ 1..)) => refuse!(
            Notation,
            "this record has format {newer}, and this release reads up to {VERSION}; upgrade phutball"
        ),
        _ => refuse!(Notation, "the format should be 'phutball {VERSION}', not {}", quoted(format)),
    }
}
