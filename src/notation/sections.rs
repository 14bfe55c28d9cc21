//! Telling a record's title, tags, comments and moves apart, so that no move is passed over.

use std::cmp::Reverse;

use super::comments::{Reading, Stripper, without_mark};
use super::movetext::{self, Likeness, Token};
use super::runaway::Hidden;
use super::tags::{self, Tag};
use super::text::{is_rule, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::Rules;

/// The newest version of the record format.
const VERSION: u32 = 2;

#[derive(Default)]
pub struct Sections {
    pub tags: Vec<Tag>,
    /// Each with its line.
    pub tokens: Vec<(usize, Token)>,
    /// Each line of a title or a comment, and each mark, with the number of moves before it.
    pub comments: Vec<(usize, String)>,
    /// The version that its `Format` tag states.
    pub format: Option<u32>,
}

impl Sections {
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.tokens.is_empty()
    }

    /// Whether a result or a resignation stands after its moves.
    pub fn states_its_end(&self) -> bool {
        self.tokens.last().is_some_and(|(_, token)| token.is_ending())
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
    hidden: Hidden,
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
    pub fn new(reading: Reading) -> Self {
        Self { stripper: Stripper::new(reading), ..Self::default() }
    }

    pub fn add_line(&mut self, number: usize, line: &str) {
        if let Err(error) = self.line(number, line) {
            self.error.get_or_insert((number, error));
        }
    }

    pub fn doubts(&self) -> Reading {
        self.stripper.doubts
    }

    /// What was read before any mistake.
    pub fn found(&self) -> &Sections {
        &self.found
    }

    /// The error of a comment that is still open.
    pub fn unclosed(&self) -> Option<Error> {
        self.stripper.finish().err()
    }

    /// The line of the first mistake, or of a title that nothing below it has shown to be one.
    pub fn first_unread_line(&self) -> Option<usize> {
        let title = self.title.as_ref().filter(|title| !title.is_confirmed);
        self.error.as_ref().map(|(line, _)| *line).or(title.map(|title| title.line))
    }

    pub fn merit(&self) -> impl Ord {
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
        let open = self.stripper.open_comment();
        let stripped = self.stripper.strip(number, line);
        let (text, before) = (&stripped.text, self.found.tokens.len());
        self.exposed += text.bytes().filter(|&byte| byte != b' ').count();
        if let (Some((opened_on, in_parentheses)), Some((_, words))) =
            (open, stripped.comments.first())
        {
            let is_last = self.stripper.open_comment().is_none_or(|(on, _)| on != opened_on);
            if self.hidden.has_run_away(words, is_last, in_parentheses) {
                refuse!(
                    Notation,
                    "line {opened_on}: this comment seems to have no closing bracket, and would hide all down to line {number}. Close it, or begin each of its lines with '#'"
                );
            }
        }
        let scanned = match self.error {
            None => movetext::scan(number, text, &mut self.found.tokens).map_err(on_line(number)),
            Some(_) => Ok(Vec::new()),
        };
        let starts = match scanned {
            Err(error) if before == 0 && !self.has_numbered_move() => {
                self.stripper.close_all();
                self.add_title(number, error, text);
                self.found.comments.extend((!is_rule(line)).then(|| (0, line.into())));
                return tags::check_title(text).map_err(on_line(number));
            }
            scanned => scanned?,
        };
        let mut notes = [movetext::marks(text), stripped.comments].concat();
        notes.sort_by_key(|&(at, _)| at);
        for (at, words) in notes {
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
            self.found.format = Some(version(&tag.value)?);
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

fn version(format: &str) -> Result<u32> {
    match plain(format).trim().strip_prefix("phutball").map(|version| version.trim().parse::<u32>())
    {
        Some(Ok(known @ 1..=VERSION)) => Ok(known),
        Some(Ok(newer @ 1..)) => refuse!(
            Notation,
            "this record has format {newer}, and this release reads up to {VERSION}; upgrade phutball"
        ),
        _ => refuse!(Notation, "the format should be such as 'phutball 1', not {}", quoted(format)),
    }
}
