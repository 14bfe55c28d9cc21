//! A position drawn in text.
//!
//! ```text
//!    a b c
//!  3 . o .
//!  2 . @ .
//!  1 . . .
//!    a b c
//! 3x3: blue to move
//! ```

use std::fmt;

use super::moves::NO_COLUMN_I;
use super::rules::scan_rules;
use super::text::{digits, lines, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::{COLUMN_LETTERS, Point, Position, Rules, Side, Status};

const BALL: char = '@';
const MAN: char = 'o';
const FREE: char = '.';
/// Fills a row behind a goal line, which is drawn only when the ball is there.
const BEHIND: char = '-';

/// Shows a position with the last row on top.
pub struct Diagram<'a>(pub &'a Position);

impl fmt::Display for Diagram<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (position, rules, ball) = (self.0, self.0.rules(), self.0.ball());
        let letters: String =
            COLUMN_LETTERS[..rules.cols()].iter().flat_map(|&c| [' ', c as char]).collect();
        writeln!(f, "  {letters}")?;
        for row in (ball.row().min(1)..=ball.row().max(rules.rows())).rev() {
            write!(f, "{row:2}")?;
            for point in (0..rules.cols()).map(|col| Point::new(row, col)) {
                let symbol = match point {
                    _ if point == ball => BALL,
                    _ if position.men().contains(point) => MAN,
                    _ if rules.contains(point) => FREE,
                    _ => BEHIND,
                };
                write!(f, " {symbol}")?;
            }
            writeln!(f)?;
        }
        write!(f, "  {letters}\n{rules}: {}", position.status())?;
        if position.is_over() {
            write!(f, ", {} moved last", (!position.turn()).name())?;
        }
        Ok(())
    }
}

/// One drawn row.
struct Row {
    line: usize,
    label: Option<usize>,
    cells: Vec<char>,
}

/// What a line holds, without indentation, e-mail quoting, comments or code fences.
fn content(line: &str) -> String {
    let line = plain(line);
    let line = line.split(['#', '`']).next().unwrap_or("");
    line.trim_start_matches([' ', '>']).trim_end().to_owned()
}

fn scan_row(line: usize, text: &str) -> Option<Row> {
    let (label, cells) = digits(text);
    let cells = cells.trim_end_matches(|c: char| c.is_ascii_digit());
    let cells: Vec<char> = cells.chars().filter(|&c| c != ' ').collect();
    let drawn = !cells.is_empty() && cells.iter().all(|c| [BALL, MAN, FREE, BEHIND].contains(c));
    drawn.then(|| Row { line, label: label.parse().ok(), cells })
}

/// Whether `text` is meant as a diagram, rightly drawn or not.
pub fn is_diagram(text: &str) -> bool {
    lines(text).filter_map(|(number, line)| scan_row(number, &content(line))).nth(1).is_some()
}

/// What the line under the board says.
#[derive(Default)]
struct Footer {
    rules: Option<Rules>,
    turn: Option<Side>,
    winner: Option<Side>,
    jumping: bool,
}

impl Footer {
    fn scan(text: &str) -> Result<Option<Self>> {
        let (rules, rest) =
            scan_rules(text)?.map_or((None, text), |(rules, rest)| (Some(rules), rest));
        let mut status = Self { rules, ..Self::default() };
        let rest = rest.replace(Status::BY_OWN_GOAL, "");
        let words: Vec<&str> =
            rest.split([' ', ':', ',', '.']).filter(|word| !word.is_empty()).collect();
        for phrase in words.chunks(3) {
            match (phrase[0].parse::<Side>(), &phrase[1..]) {
                (Ok(side), ["to", "move" | "play"]) => status.turn = Some(side),
                (Ok(side), ["is", "jumping"]) => (status.turn, status.jumping) = (Some(side), true),
                (Ok(side), ["has", "won"]) => status.winner = Some(side),
                (Ok(side), ["moved", "last"]) => status.turn = Some(!side),
                _ => return Ok(None),
            }
        }
        Ok(Some(status))
    }
}

pub fn parse(text: &str, default_rules: Option<Rules>) -> Result<Position> {
    let (mut rows, mut status, mut title) = (Vec::new(), None, None);
    let mut skipped = Vec::new();
    for (number, whole) in lines(text) {
        let line = content(whole);
        if line.is_empty() {
            skipped.push((number, whole));
        }
        let letters = line.replace(' ', "");
        if COLUMN_LETTERS.starts_with(letters.as_bytes()) {
            continue;
        } else if letters.starts_with("abcdefghi") {
            refuse!(Notation, "line {number}: {NO_COLUMN_I}");
        } else if let Some(row) = scan_row(number, &line) {
            rows.push(row);
        } else if let Some(found) = Footer::scan(&line)? {
            if status.replace(found).is_some() {
                refuse!(Notation, "line {number}: the diagram says twice whose turn it is");
            }
        } else if rows.is_empty() && title.is_none() && !line.contains(BALL) {
            title = Some(unreadable(number, &line));
            skipped.push((number, whole));
        } else {
            return Err(unreadable(number, &line));
        }
    }
    // Without a status line, what looks like a title may be a mistyped top row or status.
    if let (Some(error), None) = (title, &status) {
        return Err(error);
    }
    // Unless the size is stated, nothing else would show that a row was taken for a comment.
    let (status, cols) =
        (status.unwrap_or_default(), rows.first().map_or(0, |row| row.cells.len()));
    if status.rules.is_none()
        && let Some(&(number, line)) = skipped.iter().find(|(_, line)| is_like_row(line, cols))
    {
        return Err(unreadable(number, line));
    }
    assemble(&rows, status, default_rules)
}

/// Whether a line has about a row's width, and is drawn mostly with a row's symbols.
fn is_like_row(line: &str, cols: usize) -> bool {
    let line = plain(line);
    let cells = || line.chars().filter(|&c| !c.is_ascii_digit() && !" >`".contains(c));
    let drawn = cells().filter(|c| [BALL, MAN, FREE].contains(c)).count();
    cells().count().abs_diff(cols) <= 1 && 2 * drawn > cells().count()
}

fn unreadable(number: usize, line: &str) -> Error {
    Error::Notation(format!(
        "line {number}: cannot read {}: a row holds '{FREE}' for a free point, '{MAN}' for a man and \
         '{BALL}' for the ball, and the last line is like '19x15: red to move'",
        quoted(line)
    ))
}

fn assemble(rows: &[Row], status: Footer, default_rules: Option<Rules>) -> Result<Position> {
    let lowest = rows
        .last()
        .map_or(1, |row| usize::from(!row.cells.contains(&BEHIND) && row.label != Some(0)));
    let cols = rows.first().map_or(0, |row| row.cells.len());
    let top = (rows.len() + lowest).saturating_sub(1);
    let height = match (status.rules, rows.first()) {
        // On one column, a row behind the line holds nothing but the ball.
        (Some(rules), Some(row)) if row.cells == [BALL] && top == rules.rows() + 1 => top - 1,
        (_, Some(row)) if row.cells.contains(&BEHIND) => top.saturating_sub(1),
        _ => top,
    };
    for (row, number) in rows.iter().rev().zip(lowest..) {
        if let Some(label) = row.label.filter(|&label| label != number) {
            refuse!(Notation, "line {}: row {label} stands where row {number} belongs", row.line);
        } else if row.cells.len() != cols {
            refuse!(
                Notation,
                "line {}: the row has {} points, but the top row has {cols}",
                row.line,
                row.cells.len()
            );
        }
    }
    let rules =
        status.rules.or(default_rules).unwrap_or(Rules::STANDARD).with_size(height, cols)?;
    if let Some(stated) = status.rules.filter(|&stated| stated != rules) {
        refuse!(
            Notation,
            "the diagram says {stated}, but {height} rows of {cols} points are drawn"
        );
    }
    let find = |symbol: char| -> Vec<Point> {
        let cells = rows.iter().rev().zip(lowest..).flat_map(|(row, number)| {
            row.cells.iter().enumerate().map(move |(col, &cell)| (Point::new(number, col), cell))
        });
        cells.filter(|&(_, cell)| cell == symbol).map(|(point, _)| point).collect()
    };
    let [ball] = find(BALL)[..] else {
        refuse!(
            Notation,
            "a diagram has one ball, drawn as '{BALL}'; this one has {}",
            find(BALL).len()
        );
    };
    let mut position = Position::new(rules, ball, &find(MAN), status.turn.unwrap_or(Side::Red))?;
    if status.jumping {
        position = position.in_mid_jump()?;
    }
    if let Some(stated) = status.winner.filter(|&side| Some(side) != position.winner()) {
        refuse!(
            Notation,
            "the diagram says that {} has won, but the ball is on {ball}",
            stated.name()
        );
    }
    Ok(position)
}
