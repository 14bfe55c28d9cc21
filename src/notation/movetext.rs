//! The moves of a record, among numbers and punctuation.

use super::comments::Stripper;
use super::moves::scan_move;
use super::text::{digits, plain};
use crate::error::{Result, refuse};
use crate::rules::{Move, Side};

const SEPARATORS: [char; 6] = [' ', ',', '.', '!', '?', '|'];

#[derive(Debug)]
pub enum Token {
    Number(u64),
    Move(Move),
    /// The winner, or None for an unfinished game.
    Result(Option<Side>),
    /// Who gives up, if the words say.
    Resigns(Option<Side>),
}

impl Token {
    /// Whether it says how the game ended.
    pub fn is_ending(&self) -> bool {
        matches!(self, Self::Result(_) | Self::Resigns(_))
    }
}

/// Reads plain words such as `blue resigns.`, or `resigns` alone.
pub fn resignation(text: &str) -> Option<Option<Side>> {
    let text = text.trim_matches(['.', '!', ' ']);
    let (side, verb) = match text.split_once(' ') {
        Some((name, verb)) => (Some(Side::BOTH.into_iter().find(|own| own.name() == name)?), verb),
        None => (None, text),
    };
    matches!(verb.trim_start(), "resigns" | "resigned" | "resign").then_some(side)
}

/// Reads the last words of a line: a result, a resignation, or one of each.
fn ending(text: &str) -> Option<Vec<Token>> {
    let one = |words: &str| {
        let words = words.trim_matches([' ', ',']);
        let stated = result(words).filter(|_| !matches!(words, "red" | "blue"));
        stated.map(Token::Result).or_else(|| resignation(words).map(Token::Resigns))
    };
    // An ending is short, so a long rest need not be looked at.
    if text.len() > 32 {
        return None;
    }
    let mut halves = text.match_indices(' ').map(|(at, _)| text.split_at(at));
    let two = || halves.find_map(|(first, second)| Some(vec![one(first)?, one(second)?]));
    one(text).map(|token| vec![token]).or_else(two)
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

/// Adds the tokens of one plain line that has no comments, and returns where each move begins. On
/// an error, those before it have been added.
pub fn scan(line: usize, text: &str, tokens: &mut Vec<(usize, Token)>) -> Result<Vec<usize>> {
    let text = text.trim_end();
    let (mut rest, mut starts) = (text, Vec::new());
    loop {
        rest = rest.trim_start_matches(SEPARATORS);
        if rest.is_empty() {
            return Ok(starts);
        } else if let Some(after) = skip_mark(rest) {
            rest = after;
            continue;
        }
        if let Some(last) = ending(rest) {
            tokens.extend(last.into_iter().map(|token| (line, token)));
            return Ok(starts);
        }
        let (number, after) = digits(rest);
        let (token, after) = match number.parse() {
            Ok(number) if after.is_empty() || after.starts_with([' ', '.', ')', ':', ',']) => {
                (Token::Number(number), after.trim_start_matches([')', ':']))
            }
            _ => scan_move(rest).map(|(mv, after)| (Token::Move(mv), after))?,
        };
        starts.extend(matches!(token, Token::Move(_)).then_some(text.len() - rest.len()));
        tokens.push((line, token));
        rest = after;
    }
}

pub fn has_move(tokens: &[(usize, Token)]) -> bool {
    tokens.iter().any(|(_, token)| matches!(token, Token::Move(_)))
}

/// The marks, such as `!?` and `$1`, in a line that [`scan`] has read, with where each begins.
pub fn marks(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut end) = (Vec::new(), 0);
    while let Some(at) = text[end..].find(['!', '?', '$']).map(|more| end + more) {
        let after = match text[at..].strip_prefix('$') {
            Some(after) => digits(after).1,
            None => text[at..].trim_start_matches(['!', '?']),
        };
        end = text.len() - after.len();
        // After a word, as in `red wins!`, it is only punctuation.
        if !text[..at].ends_with(char::is_alphabetic) {
            found.push((at, &text[at..end]));
        }
    }
    found
}

/// Skips a mark such as `$1`, or a code fence with the name of its language.
fn skip_mark(text: &str) -> Option<&str> {
    if let Some(after) = text.strip_prefix("```") {
        let after = after.trim_start_matches(['`', ' ']);
        let is_language = !after.contains(' ') && !is_like_point(after);
        return Some(if is_language && after.starts_with(char::is_alphabetic) {
            ""
        } else {
            after
        });
    }
    let (number, after) = digits(text.strip_prefix('$')?);
    (!number.is_empty()).then_some(after)
}

/// Whether a word begins as a point does, rightly typed or not.
fn is_like_point(word: &str) -> bool {
    matches!(word.trim_start_matches('*').as_bytes(), [b'a'..=b'z', b'0'..=b'9', ..])
}

/// As [`is_like_point`], but it may have a letter too many.
fn is_near_point(word: &str) -> bool {
    is_like_point(word) || word.get(1..).is_some_and(is_like_point)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| SEPARATORS.contains(&c) || "):".contains(c)).filter(|word| !word.is_empty())
}

/// Whether a line that cannot be read begins as a game's next moves would, as in `12. hh11`.
pub fn may_go_on(text: &str) -> bool {
    let (number, rest) = digits(text.trim_start());
    !number.is_empty() && rest.starts_with(['.', ')', ':'])
        || words(rest).next().is_some_and(is_near_point)
}

/// How much a line that cannot be read is like moves, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    None,
    /// As in `The h11 opening`.
    MentionsMove,
    /// As in `H2 championship`.
    BeginsWithMove,
    /// As in `h11 g9 oops` and `1. hh11`.
    BeginsLikeMoves,
}

impl Likeness {
    pub fn of(text: &str) -> Self {
        let words = || words(text);
        match words().take(2).collect::<Vec<_>>()[..] {
            ["1", second] if is_near_point(second) => Self::BeginsLikeMoves,
            [first, second] if is_like_point(first) && is_like_point(second) => {
                Self::BeginsLikeMoves
            }
            _ if scan_move(text.trim_start_matches(SEPARATORS)).is_ok() => Self::BeginsWithMove,
            _ if words().any(is_like_point) => Self::MentionsMove,
            _ => Self::None,
        }
    }
}

/// A semicolon begins a comment, but some people put one between moves. Where what follows it, up
/// to any next one, reads as moves, either could be meant.
pub fn check_semicolon(comment: &str) -> Result<()> {
    let comment = plain(comment);
    let after = comment.trim_start_matches([';', ' ']);
    let (next, mut tokens) = (Stripper::default().strip(0, after).text, Vec::new());
    if comment.starts_with(';') && scan(0, &next, &mut tokens).is_ok() && has_move(&tokens) {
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
