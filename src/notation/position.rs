//! Positions on one line: `19x15 red ball k6 men j7 h8`.

use std::fmt;
use std::str::FromStr;

use super::diagram;
use super::moves::scan_point;
use super::rules::scan_rules;
use super::text::{MAX_BYTES, check_length, lines, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::{Position, Rules, Side};

const SEPARATORS: [char; 5] = [' ', ',', ':', ';', '='];

impl FromStr for Side {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = plain(text);
        let side = Side::BOTH.into_iter().find(|side| side.name() == name.trim());
        side.ok_or_else(|| {
            Error::Notation(format!("a side is 'red' or 'blue', not {}", quoted(text)))
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let jumping = if self.is_jumping() { " jumping" } else { "" };
        write!(f, "{} {}{jumping} ball {}", self.rules(), self.turn().name(), self.ball())?;
        if !self.men().is_empty() {
            f.write_str(" men")?;
        }
        self.men().iter().try_for_each(|man| write!(f, " {man}"))
    }
}

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_position(text, None)
    }
}

/// Reads a position from its line or its diagram. `rules` apply if the text names none, and
/// must agree with it if it does.
pub fn parse_position(text: &str, rules: Option<Rules>) -> Result<Position> {
    check_length(text, "a position")?;
    let read = if diagram::is_diagram(text) {
        diagram::parse(text, rules)
    } else {
        parse_line(text, rules)
    };
    let position = read.map_err(|error| Error::Notation(error.to_string()))?;
    position.require_rules(rules)?;
    Ok(position)
}

/// Whether a file holds a position rather than a record. A lone point is a move.
pub fn looks_like_position(text: &str) -> bool {
    if text.len() > MAX_BYTES {
        return false;
    }
    let plain = plain(text);
    let mut words = plain.split(SEPARATORS).filter(|word| !word.is_empty());
    let one_line = lines(text).filter(|(_, line)| !line.trim().is_empty()).count() == 1;
    diagram::is_diagram(text)
        || one_line
            && !plain.contains(['[', '#', '{', '('])
            && words.any(|word| ["ball", "men"].contains(&word))
}

fn parse_line(text: &str, default_rules: Option<Rules>) -> Result<Position> {
    const EXAMPLE: &str =
        "write it as in '19x15 red ball k6 men j7 h8', where every part is optional";
    fn once<T>(slot: &mut Option<T>, value: T, what: &str) -> Result<()> {
        if slot.replace(value).is_some() {
            refuse!(Notation, "the position has more than one {what}: {EXAMPLE}");
        }
        Ok(())
    }

    let (mut rules, mut turn, mut ball, mut men) = (None, None, None, Vec::new());
    let (mut jumping, mut listing_men) = (false, false);
    let line = plain(text);
    let mut rest = line.trim_start_matches(SEPARATORS);
    if rest.is_empty() {
        refuse!(Notation, "the position is empty: {EXAMPLE}");
    }
    while !rest.is_empty() {
        if let Some((found, after)) = scan_rules(rest)? {
            once(&mut rules, found, "board size")?;
            rest = after;
        } else if let Some((point, after)) = scan_point(rest)? {
            if listing_men {
                men.push(point);
            } else {
                once(&mut ball, point, "ball")?;
            }
            rest = after;
        } else {
            let (word, after) = rest.split_once(SEPARATORS).unwrap_or((rest, ""));
            match word {
                "red" | "blue" => once(&mut turn, word.parse()?, "side to move")?,
                "jumping" => jumping = true,
                "ball" | "men" => listing_men = word == "men",
                _ => refuse!(Notation, "cannot read {} in a position: {EXAMPLE}", quoted(word)),
            }
            rest = after;
        }
        rest = rest.trim_start_matches(SEPARATORS);
    }
    let rules = rules.or(default_rules).unwrap_or(Rules::STANDARD);
    let position =
        Position::new(rules, ball.unwrap_or(rules.centre()), &men, turn.unwrap_or(Side::Red))?;
    if jumping { position.in_mid_jump() } else { Ok(position) }
}
