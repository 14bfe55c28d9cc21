//! Game records: tags, then numbered moves. docs/formats.md specifies them.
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
use super::outcome::Statements;
use super::position::parse_position;
use super::readings::Readings;
use super::remarks::{self, Remarks};
use super::sections::{Sections, on_line};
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
    pub resigned: Option<Side>,
}

/// The text of a game, in the oldest format that can hold it.
pub fn write(
    tags: &[(String, String)],
    start: &Position,
    moves: &[Move],
    comments: &Remarks,
    resigned: Option<Side>,
) -> Result<String> {
    let end = moves.iter().try_fold(*start, |position, mv| position.play(mv))?;
    let mut text = String::new();
    let mut names = tags::Names::default();
    // In format 1, such a comment would itself be read as a resignation.
    let seems_resigned = !end.is_over() && resigned_in(comments, moves.len()).is_some();
    let version = if resigned.is_some() || seems_resigned { 2 } else { 1 };
    tags::write(&mut text, "Format", &format!("phutball {version}"))?;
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
    let winner = end.winner().or(resigned.map(|side| !side));
    tags::write(&mut text, "Result", winner.map_or("unfinished", Side::name))?;
    text.push('\n');
    write_moves(&mut text, moves, comments);
    text.extend(resigned.map(|side| match side {
        Side::Red => "Red resigns\n",
        Side::Blue => "Blue resigns\n",
    }));
    check_size(&text)?;
    Ok(text)
}

fn resigned_in(comments: &Remarks, turn: usize) -> Option<Side> {
    remarks::resigned(comments.get(&turn)?)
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
    play_out(Readings::best_of(text, 1).finish()?, rules)
}

pub(super) fn play_out(sections: Sections, rules: Option<Rules>) -> Result<Record> {
    let Sections { tags, tokens, comments, format } = sections;
    let comments = remarks::gather(&comments);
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
    let (mut said, mut is_numbered) = (Statements { format, ..Statements::default() }, false);
    for (line, token) in tokens {
        let follows_number = std::mem::replace(&mut is_numbered, matches!(token, Token::Number(_)));
        match token {
            Token::Number(number) => numbering.check(number, moves.len()).map_err(on_line(line))?,
            Token::Result(winner) => said.winners.extend(winner.map(|winner| (line, winner))),
            Token::Resigns(side) => said.resignations.push((line, side)),
            Token::Move(mv) => {
                // A number, or a program's hand, shows that play went on after such a comment.
                let may_be_new = !follows_number && format.is_none() && !moves.is_empty();
                if !said.winners.is_empty()
                    || !said.resignations.is_empty()
                    || may_be_new && resigned_in(&comments, moves.len()).is_some()
                {
                    refuse!(
                        Notation,
                        "line {line}: {mv} comes after the game's end, and a record holds one game; Game.load_all reads many"
                    );
                }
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
        said.winners.extend(winner.map(|winner| (tag.line, winner)));
    }
    said.in_comment = resigned_in(&comments, moves.len());
    let resigned = said.resigned(&position)?;
    let own = tags.into_iter().filter(|tag| !RESERVED.contains(&tag.name.to_lowercase().as_str()));
    let tags = own.map(|tag| (tag.name, tag.value)).collect();
    Ok(Record { tags, positions, moves, comments, resigned })
}
