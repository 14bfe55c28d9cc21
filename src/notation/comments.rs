//! Taking the comments out of a record's moves.
//!
//! A bracket inside a comment may be text, as in `{poor :(}`, or one of a pair, as in `{a {b} c}`,
//! and only the whole record shows which. So there are several [`Reading`]s to try.

use super::text::{is_invisible, plain};
use crate::error::{Result, refuse};

/// What begins a comment that runs to the end of its line.
pub const LINE_COMMENTS: [&str; 3] = ["#", "//", ";"];

/// The doubts that a comment can raise, each a bit of a [`Reading`].
#[derive(Clone, Copy)]
enum Doubt {
    /// Inside braces, is `{` only text?
    BraceIsText = 1,
    /// Inside parentheses, do braces make a comment?
    BracesInParentheses = 2,
    /// Inside parentheses, does a line comment run to the end of the line?
    LineCommentInParentheses = 4,
    /// Inside parentheses, is the bracket of a face, as in `(oh :()`, only text?
    FaceIsText = 8,
}

/// The doubts that are answered with yes. With none, every bracket pairs with one of its kind.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reading(u8);

impl Reading {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..16).map(Self)
    }

    fn has(self, doubt: Doubt) -> bool {
        self.0 & doubt as u8 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

/// A line without its comments.
pub struct Stripped<'a> {
    /// It is plain, and a space stands where each comment was.
    pub text: String,
    /// The words of each comment as they were typed, with where in `text` it stood.
    pub comments: Vec<(usize, &'a str)>,
    /// The comment that ends the line, with its mark, or nothing.
    pub line_comment: &'a str,
}

/// Reads line after line, since a comment in brackets may span several.
#[derive(Default)]
pub struct Stripper {
    reading: Reading,
    /// The doubts that have come up.
    pub doubts: Reading,
    /// The brackets that are open, the outermost first.
    open: Vec<u8>,
    /// The line of the outermost.
    opened_on: usize,
    /// Whether the comment in braces that is open has named a point.
    names_point: bool,
    /// How many brackets that are no longer open had no partner.
    strays: usize,
}

impl Stripper {
    pub fn new(reading: Reading) -> Self {
        Self { reading, ..Self::default() }
    }

    pub fn in_comment(&self) -> bool {
        !self.open.is_empty()
    }

    /// The line of the comment that is open, and whether only its own `(` is.
    pub fn open_comment(&self) -> Option<(usize, bool)> {
        self.in_comment().then(|| (self.opened_on, self.open == b"("))
    }

    /// Closes what a line opened, because it turned out to be a title.
    pub fn close_all(&mut self) {
        (self.strays, self.names_point) = (self.unpaired(), false);
        self.open.clear();
    }

    /// How many brackets have no partner.
    pub fn unpaired(&self) -> usize {
        self.strays + self.open.len()
    }

    /// Whether braces make a comment wherever they stand, as in chess records.
    pub fn honours_braces(&self) -> bool {
        self.reading.has(Doubt::BracesInParentheses)
    }

    /// Fails if a comment is still open.
    pub fn finish(&self) -> Result<()> {
        if let Some(&bracket) = self.open.first() {
            let closer = if bracket == b'{' { '}' } else { ')' };
            refuse!(Notation, "line {}: this comment has no closing '{closer}'", self.opened_on);
        }
        Ok(())
    }

    /// Strips one line.
    pub fn strip<'a>(&mut self, number: usize, typed: &'a str) -> Stripped<'a> {
        let (line, mut comments, mut words_from) = (plain(typed), Vec::new(), 0);
        let mut text = String::with_capacity(line.len());
        let visible = typed.char_indices().filter(|&(_, c)| !is_invisible(c));
        for ((at, c), (typed_at, typed_c)) in line.char_indices().zip(visible) {
            let was_in_comment = self.in_comment();
            let (before, rest) = line.split_at(at);
            let begins_line_comment =
                c.is_ascii_punctuation() && LINE_COMMENTS.iter().any(|mark| rest.starts_with(mark));
            match (self.open.last().copied(), c) {
                (None, _) if begins_line_comment => {
                    let line_comment = &typed[typed_at..];
                    comments.push((text.len(), without_mark(line_comment)));
                    return Stripped { text, comments, line_comment };
                }
                (None, '{' | '(') => {
                    (self.opened_on, words_from) = (number, typed_at + typed_c.len_utf8());
                    self.open.push(c as u8);
                    text.push(' ');
                }
                (None, _) => {
                    self.strays += usize::from(c == '}' || c == ')' && !ends_in_number(before));
                    text.push(c);
                }
                (Some(b'{'), '}') => {
                    self.open.pop();
                    self.names_point &= self.open.last() == Some(&b'{');
                }
                // After a point it must begin a comment, or a forgotten `}` would hide moves.
                (Some(b'{'), '{') if self.names_point || !self.answer(Doubt::BraceIsText) => {
                    self.open.push(b'{')
                }
                (Some(b'{'), _) => {
                    self.names_point |= c.is_ascii_digit() && before.ends_with(char::is_alphabetic)
                }
                (_, '{') if self.answer(Doubt::BracesInParentheses) => self.open.push(b'{'),
                (_, '(' | ')') if is_face(before, rest) && self.answer(Doubt::FaceIsText) => {}
                (_, '(') => self.open.push(b'('),
                (_, ')') => drop(self.open.pop()),
                _ if begins_line_comment && self.answer(Doubt::LineCommentInParentheses) => break,
                _ => {}
            }
            if was_in_comment && !self.in_comment() {
                comments.push((text.len(), &typed[words_from..typed_at]));
            }
        }
        comments.extend(self.in_comment().then(|| (text.len(), &typed[words_from..])));
        Stripped { text, comments, line_comment: "" }
    }

    fn answer(&mut self, doubt: Doubt) -> bool {
        self.doubts.0 |= doubt as u8;
        self.reading.has(doubt)
    }
}

/// The words of a comment that runs to the end of its line. Its mark may be doubled, as in `##`.
pub fn without_mark(line_comment: &str) -> &str {
    line_comment.trim_start_matches(line_comment.chars().next().as_slice())
}

/// As before the bracket of `12)`.
fn ends_in_number(text: &str) -> bool {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    rest.len() < text.len() && !rest.ends_with(char::is_alphabetic)
}

/// Whether `rest` begins with the mouth of a frown, or of a smile that has its own `)` after it.
fn is_face(before: &str, rest: &str) -> bool {
    ends_in_eyes(before) && (rest.starts_with('(') || rest.starts_with("))"))
}

pub fn ends_in_eyes(text: &str) -> bool {
    text.strip_suffix(['-', '\'']).unwrap_or(text).ends_with([':', ';', '='])
}
