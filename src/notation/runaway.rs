//! Comments whose closing bracket was forgotten, and which a stray one ends much later.

use super::comments::{Stripper, ends_in_eyes};
use super::movetext::{self, Token};
use super::tags;

/// What the lines of a comment, after its first, would be if they were no comment.
#[derive(Default)]
pub struct Hidden {
    has_tags: bool,
    has_moves: bool,
    /// Tags, and moves below them.
    has_game: bool,
}

impl Hidden {
    /// Takes the comment's words on another line. If they are its last, says whether it seems to
    /// have run away. `in_parentheses` means that a `)` would end it.
    pub fn has_run_away(&mut self, words: &str, is_last: bool, in_parentheses: bool) -> bool {
        let (alone, mut tokens) = (Stripper::default().strip(0, words), Vec::new());
        let is_read = movetext::scan(0, &alone.text, &mut tokens).is_ok();
        let is_moves = is_read && movetext::has_move(&tokens);
        self.has_game |= self.has_tags && is_moves;
        self.has_moves |= is_moves;
        self.has_tags |= matches!(tags::scan(0, words), Ok(Some(_)));
        if !is_last {
            return false;
        }
        let Self { has_tags, has_moves, has_game } = std::mem::take(self);
        // The bracket may belong to a line comment or a smile, or to a number such as `2)`.
        let is_stray = !alone.line_comment.is_empty() || ends_in_eyes(words);
        let is_numbers = is_read && matches!(tokens[..], [(_, Token::Number(_))]);
        has_game || in_parentheses && (is_numbers || is_stray && (has_tags || has_moves))
    }
}
