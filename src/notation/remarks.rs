//! The words of a game's comments, gathered by turn and written back.
//!
//! Each line of a comment is written by itself: in braces, or after `#` if it holds a brace. Every
//! release reads both forms alike, whatever brackets are in the words.

use std::collections::BTreeMap;

use super::movetext;
use super::tags::{is_unsafe, scan_code_point, trimmed};
use super::text::{is_invisible, plain};
use crate::rules::Side;

/// Each under the number of moves that come before it.
pub type Remarks = BTreeMap<usize, String>;

/// Joins the lines that follow the same move.
pub fn gather(lines: &[(usize, String)]) -> Remarks {
    let joined = lines.chunk_by(|a, b| a.0 == b.0).map(|own| {
        let words: Vec<&str> = own.iter().map(|(_, line)| trimmed(line)).collect();
        (own[0].0, unescaped(words.join("\n").trim_matches('\n')))
    });
    joined.filter(|(_, remark)| !remark.is_empty()).collect()
}

/// The side that a line of a comment says has resigned. Format 1 has no other way to say so.
pub fn resigned(remark: &str) -> Option<Side> {
    remark.split('\n').find_map(|line| movetext::resignation(&plain(line))?)
}

fn unescaped(text: &str) -> String {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, after) = scan_code_point(after).unwrap_or(('\\', after));
        result.push_str(before);
        result.push(c);
        rest = after;
    }
    result + rest
}

/// Adds a comment, and ends the line.
pub fn write(text: &mut String, remark: &str) {
    for line in escaped(remark).split('\n') {
        let has_brace = plain(line).contains(['{', '}']);
        text.extend(if has_brace { ["# ", line, "\n"] } else { ["{", line, "}\n"] });
    }
}

/// Spells out what reading would drop or change, and what could steer a terminal.
fn escaped(remark: &str) -> String {
    let mut result = String::with_capacity(remark.len());
    for (at, c) in remark.char_indices() {
        let (before, after) = (&remark[..at], &remark[at + c.len_utf8()..]);
        let is_outermost = before.is_empty() || after.is_empty();
        let ends_line = is_outermost || before.ends_with('\n') || after.starts_with('\n');
        let needs_escape = match c {
            '\n' => is_outermost,
            '\\' => after.starts_with("u{"),
            _ => is_unsafe(c) || ends_line && (c.is_whitespace() || is_invisible(c)),
        };
        if needs_escape { result.extend(c.escape_unicode()) } else { result.push(c) }
    }
    result
}
