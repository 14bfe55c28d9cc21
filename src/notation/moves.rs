//! Reading points and moves.

use std::str::FromStr;

use super::text::{check_length, digits, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::{COLUMN_LETTERS, Move, Point, Rules};

pub const NO_COLUMN_I: &str = "there is no column i: as in Go, the letters skip it, so h is followed by j. \
    If this comes from a program that uses i, move each letter from i onward up by one";

const EXAMPLES: &str = "write a placement as h11 and a jump as h10-h12-k14";

/// Reads the point at the start of plain `text`, if it has the shape of one, and gives the rest.
pub fn scan_point(text: &str) -> Result<Option<(Point, &str)>> {
    let Some(letter) = text.bytes().next().filter(u8::is_ascii_lowercase) else {
        return Ok(None);
    };
    let (number, rest) = digits(text[1..].trim_start());
    if number.is_empty() {
        return Ok(None);
    }
    let written = || quoted(&text[..text.len() - rest.len()]);
    let Some(col) = COLUMN_LETTERS.iter().position(|&known| known == letter) else {
        refuse!(Notation, "cannot read {}: {NO_COLUMN_I}", written());
    };
    match number.parse() {
        Ok(row) if row <= Rules::MAX_SIDE + 1 => Ok(Some((Point::new(row, col), rest))),
        _ => refuse!(Notation, "cannot read {}: no board has that many rows", written()),
    }
}

/// Reads the move at the start of plain `text`, and gives the rest.
pub fn scan_move(text: &str) -> Result<(Move, &str)> {
    let unreadable = || {
        let word = text.split(' ').next().unwrap_or(text);
        Error::Notation(format!("cannot read {} as a move: {EXAMPLES}", quoted(word)))
    };
    let (mv, rest) = if let Some(rest) = text.strip_prefix("stop") {
        (Move::Stop, rest)
    } else {
        let marked = text.strip_prefix('*').or_else(|| text.strip_prefix("jump"));
        let (first, mut rest) =
            scan_point(marked.map_or(text, str::trim_start))?.ok_or_else(unreadable)?;
        let mut points = vec![first];
        loop {
            let after_dash = rest.trim_start().strip_prefix('-');
            let next = after_dash.map_or(rest, |rest| rest.trim_start_matches(['-', '>', ' ']));
            match (scan_point(next)?, after_dash) {
                (Some((point, after)), _) => {
                    points.push(point);
                    rest = after;
                }
                (None, Some(_)) => {
                    let written = quoted(&text[..text.len() - next.len()]);
                    refuse!(Notation, "cannot read {written}: a point must follow the dash");
                }
                (None, None) => break,
            }
        }
        (
            if marked.is_none() && points.len() == 1 {
                Move::Place(first)
            } else {
                Move::Jump(points)
            },
            rest,
        )
    };
    if rest.starts_with(|c: char| c.is_alphanumeric() || c == '*') {
        return Err(unreadable());
    }
    Ok((mv, rest))
}

impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_length(text, "a point")?;
        match scan_point(plain(text).trim())? {
            Some((point, "")) => Ok(point),
            _ => refuse!(
                Notation,
                "cannot read {} as a point: write a column and a row, as in h10",
                quoted(text)
            ),
        }
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_length(text, "a move")?;
        match scan_move(plain(text).trim())? {
            (mv, "") => Ok(mv),
            _ => refuse!(Notation, "cannot read {} as one move: {EXAMPLES}", quoted(text)),
        }
    }
}
