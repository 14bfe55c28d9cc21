//! The moves of a record, among numbers, comments and punctuation.

use super::moves::scan_move;
use super::text::digits;
use crate::error::{Result, refuse};
use crate::rules::{Move, Side};

const SEPARATORS: [char; 6] = [' ', ',', '.', '!', '?', '|'];

#[derive(Debug)]
pub enum Token {
    Number(u64),
    Move(Move),
    /// The winner, or None for an unfinished game.
    Result(Option<Side>),
}

/// Reads a result, as a tag's value or at the end of the moves.
pub fn result(text: &str) -> Option<Option<Side>> {
    match text.trim_end_matches(['.', '!', ' ']) {
        "red" | "red wins" | "red won" | "1-0" => Some(Some(Side::Red)),
        "blue" | "blue wins" | "blue won" | "0-1" => Some(Some(Side::Blue)),
        "unfinished" | "*" | "?" => Some(None),
        _ => None,
    }
}

/// Reads line after line, since a comment in brackets may span several.
#[derive(Default)]
pub struct Scanner {
    comment: Option<Comment>,
}

struct Comment {
    line: usize,
    brackets: [char; 2],
    depth: usize,
}

impl Scanner {
    pub fn in_comment(&self) -> bool {
        self.comment.is_some()
    }

    /// Adds the tokens of one plain line. On an error, those before it have been added.
    pub fn scan(
        &mut self,
        line: usize,
        text: &str,
        tokens: &mut Vec<(usize, Token)>,
    ) -> Result<()> {
        let (mut rest, before) = (text.trim_end(), tokens.len());
        loop {
            rest = self.skip_comment(rest).trim_start_matches(SEPARATORS);
            if rest.is_empty() || ["#", "//", "```"].iter().any(|mark| rest.starts_with(mark)) {
                return Ok(());
            } else if let Some(after) = rest.strip_prefix(';') {
                return if tokens.len() > before { check_semicolon(after) } else { Ok(()) };
            } else if let Some(&brackets) =
                [['{', '}'], ['(', ')']].iter().find(|pair| rest.starts_with(pair[0]))
            {
                self.comment = Some(Comment { line, brackets, depth: 0 });
                continue;
            }
            // A result is short, so a long rest need not be looked at.
            let last_words =
                Some(rest).filter(|rest| rest.len() < 16 && !matches!(*rest, "red" | "blue"));
            if let Some(winner) = last_words.and_then(result) {
                tokens.push((line, Token::Result(winner)));
                return Ok(());
            }
            let (number, after) = digits(rest);
            let (token, after) = match number.parse() {
                Ok(number) if after.is_empty() || after.starts_with([' ', '.', ')', ':', ',']) => {
                    (Token::Number(number), after.trim_start_matches([')', ':']))
                }
                _ => scan_move(rest).map(|(mv, after)| (Token::Move(mv), after))?,
            };
            tokens.push((line, token));
            rest = after;
        }
    }

    pub fn finish(&self) -> Result<()> {
        match &self.comment {
            Some(Comment { line, brackets, .. }) => {
                refuse!(Notation, "line {line}: this comment has no closing '{}'", brackets[1])
            }
            None => Ok(()),
        }
    }

    fn skip_comment<'a>(&mut self, text: &'a str) -> &'a str {
        let Some(comment) = &mut self.comment else { return text };
        for (at, bracket) in text.match_indices(comment.brackets) {
            comment.depth = if bracket.starts_with(comment.brackets[0]) {
                comment.depth + 1
            } else {
                comment.depth - 1
            };
            if comment.depth == 0 {
                self.comment = None;
                return &text[at + 1..];
            }
        }
        ""
    }
}

/// A semicolon begins a comment, but some people put one between moves. Where all that follows
/// reads as moves, either could be meant.
fn check_semicolon(after: &str) -> Result<()> {
    let mut tokens = Vec::new();
    let only_moves = Scanner::default().scan(0, &after.replace(';', " "), &mut tokens).is_ok();
    if only_moves && tokens.iter().any(|(_, token)| matches!(token, Token::Move(_))) {
        refuse!(
            Notation,
            "the moves after ';' could be a comment; part moves with commas, or begin a comment with '#'"
        );
    }
    Ok(())
}

/// Checks that the numbers count turns, or pairs of turns, so that a lost line shows.
pub struct Numbering {
    /// For each way of counting that still fits: the turns to a number, and those that the
    /// first number lacks.
    ways: Vec<(u64, u64)>,
    /// The first move's number. A game from a set position may begin at any.
    first: Option<u64>,
}

impl Numbering {
    pub fn new(first_mover: Side, has_start: bool) -> Self {
        let mut ways = vec![(1, 0), (2, 0)];
        ways.extend((first_mover == Side::Blue).then_some((2, 1)));
        Self { ways, first: (!has_start).then_some(1) }
    }

    /// Checks a number that stands after `turns` moves.
    pub fn check(&mut self, number: u64, turns: usize) -> Result<()> {
        let first = *self.first.get_or_insert(if turns == 0 { number } else { 1 });
        let expected = |&(per_number, lacking): &(u64, u64)| {
            first.saturating_add((turns as u64 + lacking) / per_number)
        };
        if !self.ways.iter().any(|way| expected(way) == number) {
            let mut fitting: Vec<String> =
                self.ways.iter().map(|way| expected(way).to_string()).collect();
            fitting.dedup();
            refuse!(
                Notation,
                "the move number is {number}, but after {turns} turns it should be {}; is a move missing?",
                fitting.join(" or ")
            );
        }
        self.ways.retain(|way| expected(way) == number);
        Ok(())
    }
}
