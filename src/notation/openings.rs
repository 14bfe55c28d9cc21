//! The lines at which one record may end and the next begin.

use rustc_hash::FxHashSet;

use super::comments::Stripper;
use super::movetext::{self, Token};
use super::sections::Sections;
use super::tags;
use super::text::plain;
use crate::rules::{Move, Rules};

/// As in `-----`.
pub fn is_rule(line: &str) -> bool {
    let line = plain(line).replace(' ', "");
    line.len() >= 3 && line.chars().all(|c| "-=_*~".contains(c))
}

/// A line that may be the first of a game.
pub enum Opening {
    /// The tags' names, in lower case.
    Tags(Vec<String>),
    /// Moves numbered from 1. With an ellipsis, that may be the first reply of the game above.
    FirstMove {
        has_ellipsis: bool,
    },
    /// Moves, below a result or what may be a goal.
    AfterEnd,
    Rule,
}

impl Opening {
    /// Each with its offset, judged by its own line and by a little of those above.
    pub fn all_in(text: &str) -> impl Iterator<Item = (usize, Self)> {
        let (mut offset, mut names, mut tokens) = (0, FxHashSet::default(), Vec::new());
        let (mut has_moves, mut may_have_ended) = (false, false);
        text.split_inclusive('\n').filter_map(move |line| {
            let at = offset;
            offset += line.len();
            if is_rule(line) {
                return Some((at, Self::Rule));
            } else if let Some(found) = tags::scan(0, line).transpose() {
                let tags = found.map_or(Vec::new(), |(tags, _)| tags);
                let own: Vec<String> = tags.iter().map(|tag| tag.name.to_lowercase()).collect();
                let repeats = own.iter().any(|name| names.contains(name));
                names.extend(own.iter().cloned());
                return (has_moves || repeats).then_some((at, Self::Tags(own)));
            }
            tokens.clear();
            let moves = Stripper::default().strip(0, line).text;
            let is_read = movetext::scan(0, &moves, &mut tokens).is_ok();
            let opening = match &tokens[..] {
                [(_, Token::Number(1)), (_, Token::Move(_)), ..] if has_moves => {
                    Some(Self::FirstMove { has_ellipsis: has_ellipsis(line) })
                }
                [(_, Token::Move(_)), ..] if may_have_ended && is_read => Some(Self::AfterEnd),
                _ => None,
            };
            if let Some((_, last)) = tokens.last() {
                (has_moves, may_have_ended) = (true, may_end_game(last));
            }
            opening.map(|opening| (at, opening))
        })
    }

    /// Whether it cannot be a part of the record that was `found` above it.
    pub fn can_follow(&self, found: &Sections) -> bool {
        let has = |name: &str| found.tags.iter().any(|tag| tag.name.to_lowercase() == name);
        let moves =
            found.tokens.iter().filter(|(_, token)| matches!(token, Token::Move(_))).count();
        match self {
            // A result may stand below its moves.
            Self::Tags(names) => {
                names.iter().any(|name| has(name))
                    || !found.tokens.is_empty() && names[..] != ["result"]
            }
            Self::FirstMove { has_ellipsis } => {
                moves > usize::from(*has_ellipsis)
                    || matches!(found.tokens.last(), Some((_, Token::Result(_))))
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

/// Only the standard board counts: moves right below have no tags to name another.
fn may_end_game(token: &Token) -> bool {
    match token {
        Token::Move(Move::Jump(points)) => {
            points.last().is_some_and(|&end| Rules::STANDARD.is_goal(end))
        }
        other => matches!(other, Token::Result(_)),
    }
}
