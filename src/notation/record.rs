//! Game records: tags, then numbered moves. docs/records.md specifies them.
//!
//! ```text
//! [Format "phutball 1"]
//! [Rules "19x15"]
//! [Red "Ada"]
//! [Result "unfinished"]
//!
//! 1. h11 g9
//! 2. h10-h12 {too early?}
//! ```

use super::movetext::{self, Token};
use super::position::parse_position;
use super::remarks::{self, Remarks};
use super::sections::{Scanner, Sections, VERSION, on_line};
use super::tags;
use super::text::{plain, quoted};
use crate::error::{Result, refuse};
use crate::rules::{Move, Position, Rules, Side};

/// The largest record: about half a million moves, where a long game has a few hundred.
pub const MAX_BYTES: usize = 4 << 20;
/// The tags that are written from the game itself.
const RESERVED: [&str; 4] = ["format", "rules", "start", "result"];

pub struct Record {
    /// The user's tags, in order.
    pub tags: Vec<(String, String)>,
    /// The start, and the position after each move.
    pub positions: Vec<Position>,
    pub moves: Vec<Move>,
    pub comments: Remarks,
    /// Whether the text has a title, or marks such as `!`, which a game does not keep.
    pub has_title_or_marks: bool,
}

/// The text of a game.
pub fn write(
    tags: &[(String, String)],
    start: &Position,
    moves: &[Move],
    comments: &Remarks,
) -> Result<String> {
    let end = moves.iter().try_fold(*start, |position, mv| position.play(mv))?;
    let mut text = String::new();
    let mut names = tags::Names::default();
    tags::write(&mut text, "Format", &format!("phutball {VERSION}"))?;
    tags::write(&mut text, "Rules", &start.rules().to_string())?;
    if *start != Position::start(start.rules()) {
        tags::write(&mut text, "Start", &start.to_string())?;
    }
    for (name, value) in tags {
        if RESERVED.contains(&name.to_lowercase().as_str()) {
            refuse!(
                Invalid,
                "the tag {} is written from the game itself; choose another name",
                quoted(name)
            );
        }
        names.add(name)?;
        tags::write(&mut text, name, value)?;
    }
    tags::write(&mut text, "Result", end.winner().map_or("unfinished", Side::name))?;
    text.push('\n');
    write_moves(&mut text, moves, comments);
    check_size(&text)?;
    Ok(text)
}

/// Two moves to a line, which a comment ends.
fn write_moves(text: &mut String, moves: &[Move], comments: &Remarks) {
    let comment = |turn| comments.get(&turn).filter(|comment| !comment.is_empty());
    if let Some(comment) = comment(0) {
        remarks::write(text, comment);
    }
    for (turn, mv) in (1_usize..).zip(moves) {
        let is_reply = turn % 2 == 0;
        if text.ends_with('\n') {
            text.extend([
                turn.div_ceil(2).to_string().as_str(),
                if is_reply { "..." } else { "." },
            ]);
        }
        text.extend([" ", &mv.to_string()]);
        if let Some(comment) = comment(turn) {
            text.push(' ');
            remarks::write(text, comment);
        } else if is_reply || turn == moves.len() {
            text.push('\n');
        }
    }
}

pub(super) fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        refuse!(Notation, "a record may have {MAX_BYTES} bytes, and this one has {}", text.len());
    }
    Ok(())
}

/// Reads a record. `rules` apply if it names none, and must agree with it if it does.
pub fn parse(text: &str, rules: Option<Rules>) -> Result<Record> {
    check_size(text)?;
    replay(Scanner::best(text, 1).finish()?, rules)
}

pub(super) fn replay(sections: Sections, rules: Option<Rules>) -> Result<Record> {
    let Sections { tags, tokens, comments, has_title_or_marks } = sections;
    let find = |name: &str| tags.iter().find(|tag| tag.name.eq_ignore_ascii_case(name));
    let stated = find("rules")
        .map(|tag| tag.value.parse::<Rules>().map_err(on_line(tag.line)))
        .transpose()?;
    let start = match find("start") {
        Some(tag) => parse_position(&tag.value, stated.or(rules)).map_err(on_line(tag.line))?,
        None => Position::start(stated.or(rules).unwrap_or(Rules::STANDARD)),
    };
    start.require_rules(rules)?;

    let (mut positions, mut moves, mut position) = (vec![start], Vec::new(), start);
    let mut numbering = movetext::Numbering::new(start.turn(), find("start").is_some());
    let mut results = Vec::new();
    for (line, token) in tokens {
        match token {
            Token::Number(number) => numbering.check(number, moves.len()).map_err(on_line(line))?,
            Token::Result(winner) => results.push((line, winner)),
            Token::Move(mv) => {
                let (full, after) = position
                    .resolve(&mv)
                    .map_err(|why| why.at(format_args!("line {line}, turn {}", moves.len() + 1)))?;
                position = after;
                moves.push(full);
                positions.push(after);
            }
        }
    }
    if let Some(tag) = find("result") {
        let Some(winner) = movetext::result(plain(&tag.value).trim()) else {
            refuse!(
                Notation,
                "line {}: a result is red, blue or unfinished, not {}",
                tag.line,
                quoted(&tag.value)
            );
        };
        results.push((tag.line, winner));
    }
    // Moves added by hand to a saved game may finish it, so only a stated winner binds.
    for (line, winner) in results.into_iter().filter_map(|(line, winner)| Some((line, winner?))) {
        match position.winner() {
            Some(actual) if actual == winner => {}
            Some(actual) => refuse!(
                Notation,
                "line {line}: the result says that {} won, but {} did",
                winner.name(),
                actual.name()
            ),
            None => refuse!(
                Notation,
                "line {line}: the result says that {} won, but the moves end with no goal. Is the record cut off? Note a resignation in a comment",
                winner.name()
            ),
        }
    }
    let own = tags.into_iter().filter(|tag| !RESERVED.contains(&tag.name.to_lowercase().as_str()));
    let tags = own.map(|tag| (tag.name, tag.value)).collect();
    Ok(Record { tags, positions, moves, comments: remarks::gather(&comments), has_title_or_marks })
}
