//! The lines at which one record may end and the next begin.

use rustc_hash::FxHashSet;

use super::comments::Stripper;
use super::movetext::{self, Token};
use super::position::parse_position;
use super::remarks;
use super::sections::Sections;
use super::tags::{self, Tag};
use super::text::is_rule;
use crate::rules::{Move, Rules};

/// A line that may be the first of a game.
pub enum Opening {
    /// The tags' names, in lower case.
    Tags(Vec<String>),
    /// Moves numbered from 1. With an ellipsis, that may be the first reply of the game above.
    FirstMove {
        has_ellipsis: bool,
    },
    /// Moves, below a result, a resignation or what may be a goal.
    AfterEnd,
    Rule,
}

impl Opening {
    /// Each with its offset, judged by its own line and by a little of those above.
    pub fn all_in(text: &str) -> impl Iterator<Item = (usize, Self)> {
        let (mut offset, mut names, mut tokens) = (0, FxHashSet::default(), Vec::new());
        let (mut has_moves, mut may_have_ended, mut board) = (false, false, Rules::STANDARD);
        text.split_inclusive('\n').filter_map(move |line| {
            let at = offset;
            offset += line.len();
            if is_rule(line) {
                return Some((at, Self::Rule));
            } else if let Some(found) = tags::scan(0, line).transpose() {
                let tags = found.map_or(Vec::new(), |(tags, _)| tags);
                if !has_moves {
                    board = tags.iter().fold(board, board_after);
                }
                let own: Vec<String> = tags.iter().map(|tag| tag.name.to_lowercase()).collect();
                let repeats = own.iter().any(|name| names.contains(name));
                names.extend(own.iter().cloned());
                return (has_moves || repeats).then_some((at, Self::Tags(own)));
            }
            tokens.clear();
            let stripped = Stripper::default().strip(0, line);
            let is_read = movetext::scan(0, &stripped.text, &mut tokens).is_ok();
            let opening = match &tokens[..] {
                [(_, Token::Number(1)), (_, Token::Move(_)), ..] if has_moves => {
                    Some(Self::FirstMove { has_ellipsis: has_ellipsis(line) })
                }
                [(_, Token::Move(_)), ..] if may_have_ended && is_read => Some(Self::AfterEnd),
                _ => None,
            };
            if let Some((_, last)) = tokens.last() {
                (has_moves, may_have_ended) = (true, may_end_game(last, board));
            }
            let mut comments = stripped.comments.iter();
            may_have_ended |=
                has_moves && comments.any(|(_, own)| remarks::resigned(own).is_some());
            opening.map(|opening| (at, opening))
        })
    }

    /// Whether it cannot be a part of the record that was `found` above it.
    pub fn can_follow(&self, found: &Sections) -> bool {
        let has = |name: &str| found.tags.iter().any(|tag| tag.name.to_lowercase() == name);
        let mut moves = found.tokens.iter().filter(|(_, token)| matches!(token, Token::Move(_)));
        match self {
            // A result may stand below its moves.
            Self::Tags(names) => {
                names.iter().any(|name| has(name))
                    || !found.tokens.is_empty() && names[..] != ["result"]
            }
            Self::FirstMove { has_ellipsis } => {
                moves.nth(usize::from(*has_ellipsis)).is_some() || found.states_its_end()
            }
            Self::AfterEnd | Self::Rule => !found.tokens.is_empty(),
        }
    }
}

/// Whether one follows the number 1 that begins the line.
fn has_ellipsis(line: &str) -> bool {
    let after = line.trim_start().trim_start_matches('1').replace(' ', "");
    after.starts_with("..") || after.trim_start_matches('.').starts_with('…')
}

/// The board of a game that has this tag too.
fn board_after(board: Rules, tag: &Tag) -> Rules {
    let named = match tag.name.to_lowercase().as_str() {
        "rules" => tag.value.parse().ok(),
        "start" if board == Rules::STANDARD => {
            parse_position(&tag.value, None).ok().map(|start| start.rules())
        }
        _ => None,
    };
    named.unwrap_or(board)
}

/// A goal must be one on the standard board too: moves right below have no tags to name another.
fn may_end_game(token: &Token, board: Rules) -> bool {
    match token {
        Token::Move(Move::Jump(points)) => {
            points.last().is_some_and(|&end| Rules::STANDARD.is_goal(end) && board.is_goal(end))
        }
        other => other.is_ending(),
    }
}
