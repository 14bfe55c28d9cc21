//! A record's tags: `[Name "value"]`.

use rustc_hash::FxHashSet;

use super::comments::LINE_COMMENTS;
use super::position::parse_position;
use super::text::{is_invisible, quoted};
use crate::error::{Error, Result, refuse};

/// Tags that may also be typed as `Name: value`. Any other such line could be a title, or moves.
const TYPED: [&str; 9] =
    ["rules", "start", "result", "red", "blue", "date", "event", "site", "round"];
const OPENING_QUOTES: [char; 4] = ['"', '\u{201c}', '\u{201d}', '\u{201e}'];

pub struct Tag {
    pub line: usize,
    pub name: String,
    pub value: String,
}

/// The names used so far. Case does not tell two apart.
#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn add(&mut self, name: &str) -> Result<()> {
        if !self.0.insert(name.to_lowercase()) {
            refuse!(Notation, "the tag {} is given twice", quoted(name));
        }
        Ok(())
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name.trim() == name
        && name.chars().all(|c| c.is_alphanumeric() || " _-.".contains(c))
}

pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// Whether it could end a line or steer a terminal.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Adds a tag's line.
pub fn write(text: &mut String, name: &str, value: &str) -> Result<()> {
    if !is_name(name) {
        refuse!(Invalid, "a tag's name is letters, digits, spaces and '_-.', not {}", quoted(name));
    }
    text.extend(["[", name, " \""]);
    for c in value.chars() {
        match c {
            '"' | '\\' | '\n' => text.extend(c.escape_default()),
            _ if is_unsafe(c) || is_invisible(c) => text.extend(c.escape_unicode()),
            _ => text.push(c),
        }
    }
    text.push_str("\"]\n");
    Ok(())
}

/// The tags on a line and the comment after them, or None if it is another kind of line.
pub fn scan(line: usize, text: &str) -> Result<Option<(Vec<Tag>, &str)>> {
    let mut rest = trimmed(text);
    if !rest.starts_with('[') {
        let typed = rest.split_once(':').map(|(name, value)| (trimmed(name), trimmed(value)));
        let known =
            typed.filter(|(name, _)| TYPED.iter().any(|known| known.eq_ignore_ascii_case(name)));
        return Ok(known.map(|(name, value)| {
            (vec![Tag { line, name: name.into(), value: value.into() }], "")
        }));
    }
    let mut tags = Vec::new();
    while !rest.is_empty() && !LINE_COMMENTS.iter().any(|comment| rest.starts_with(comment)) {
        let (name, value, after) =
            rest.strip_prefix('[').and_then(scan_one).ok_or_else(|| unreadable(rest))?;
        tags.push(Tag { line, name: name.replace(char::is_whitespace, " "), value });
        rest = trimmed(after);
    }
    Ok(Some((tags, rest)))
}

/// Refuses a plain line that is no tag, but comes close to giving the rules or the start. To pass
/// it over as a title would be to read another game.
pub fn check_title(line: &str) -> Result<()> {
    let is_near_tag = |part: &str| {
        let part = part.trim_start_matches(|c: char| !c.is_alphanumeric());
        ["rules", "start"].iter().filter_map(|name| part.strip_prefix(name)).any(|rest| {
            let value = rest.trim_matches([' ', '=', ':', '*', '\'', ']']);
            value.starts_with(OPENING_QUOTES)
                || !value.is_empty() && parse_position(value, None).is_ok()
        })
    };
    if line.split('[').any(is_near_tag) { Err(unreadable(line.trim())) } else { Ok(()) }
}

fn unreadable(text: &str) -> Error {
    Error::Notation(format!("cannot read {} as a tag: write it as [Name \"value\"]", quoted(text)))
}

/// Reads what follows a tag's `[`: its name, its value, and the rest of the line.
fn scan_one(text: &str) -> Option<(&str, String, &str)> {
    let (name, tail) = text.split_at(text.find(|c| c == ']' || OPENING_QUOTES.contains(&c))?);
    let (name, value, rest) = if let Some(rest) = tail.strip_prefix(']') {
        let (name, value) = trimmed(name).split_once(char::is_whitespace)?;
        (name, trimmed(value).to_owned(), rest)
    } else {
        let (value, rest) = scan_quoted(tail)?;
        (trimmed(name), value, rest)
    };
    let name = name.trim_end_matches([':', '=']).trim_end();
    is_name(&name.replace(char::is_whitespace, " ")).then_some((name, value, rest))
}

/// Reads a quoted value up to the closing quote that has `]` after it.
fn scan_quoted(text: &str) -> Option<(String, &str)> {
    let (mut chars, mut value) = (text.chars(), String::new());
    // Word processors curl quotes. A value that opens with a straight one may hold curled ones.
    let closers = if chars.next()? == '"' { &OPENING_QUOTES[..1] } else { &OPENING_QUOTES[..] };
    loop {
        let c = chars.next()?;
        let rest = chars.as_str();
        if closers.contains(&c)
            && let Some(rest) = rest.trim_start().strip_prefix(']')
        {
            return Some((value, rest));
        }
        let (c, rest) = if c == '\\' { scan_escape(rest).unwrap_or((c, rest)) } else { (c, rest) };
        value.push(c);
        chars = rest.chars();
    }
}

/// Reads what follows a backslash, if it is an escape.
fn scan_escape(text: &str) -> Option<(char, &str)> {
    match text.as_bytes() {
        [b'n', ..] => Some(('\n', &text[1..])),
        [c @ (b'"' | b'\\'), ..] => Some((char::from(*c), &text[1..])),
        _ => scan_code_point(text),
    }
}

/// Reads the `u{1b}` of an escape.
pub fn scan_code_point(text: &str) -> Option<(char, &str)> {
    let digits = text.strip_prefix("u{")?;
    let len = digits.bytes().take(7).position(|byte| byte == b'}')?;
    Some((char::from_u32(u32::from_str_radix(&digits[..len], 16).ok()?)?, &digits[len + 1..]))
}
