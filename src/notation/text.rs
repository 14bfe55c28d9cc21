//! Evening out the ways in which people and their editors write the same thing.

use crate::error::{Result, refuse};

/// The longest text taken for one move, position or rule set. A full 25x25 diagram has 1,500.
pub const MAX_BYTES: usize = 1 << 16;

/// Byte order marks, soft hyphens and the like, which editors leave where nobody sees them.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' | '\u{1a}')
}

/// Lower case, with one kind of dash and of space, and no invisible characters.
pub fn plain(text: &str) -> String {
    let even = |c: char| match c {
        c if is_invisible(c) => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{d7}' => Some('x'),
        '\u{2026}' => Some('.'),
        // Full-width forms, as East Asian keyboards type them.
        '\u{ff01}'..='\u{ff5e}' => {
            char::from_u32(c as u32 - 0xfee0).map(|c| c.to_ascii_lowercase())
        }
        c if c.is_whitespace() => Some(' '),
        c => Some(c.to_ascii_lowercase()),
    };
    text.chars().filter_map(even).collect()
}

/// The lines of `text` with their numbers, whatever ends them.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| {
        line.trim_end_matches('\r').split(['\r', '\u{85}', '\u{2028}', '\u{2029}'])
    });
    (1..).zip(lines)
}

/// The start of `text`, made safe to show in a message.
pub fn quoted(text: &str) -> String {
    let mut chars = text.trim().chars();
    let start: String = chars.by_ref().take(40).collect();
    format!("'{}{}'", start.escape_debug(), if chars.next().is_some() { "..." } else { "" })
}

/// Refuses a text too long to be `what`.
pub fn check_length(text: &str, what: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        refuse!(Notation, "{} bytes are too many for {what}; the limit is {MAX_BYTES}", text.len());
    }
    Ok(())
}

/// Splits off the digits at the start of `text`.
pub fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// As in `-----`.
pub fn is_rule(line: &str) -> bool {
    let line = plain(line).replace(' ', "");
    line.len() >= 3 && line.chars().all(|c| "-=_*~".contains(c))
}
