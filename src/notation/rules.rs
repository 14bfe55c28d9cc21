//! Rules as text: `9x7,must-continue`.

use std::str::FromStr;

use super::text::{check_length, digits, plain, quoted};
use crate::error::{Error, Result, refuse};
use crate::rules::Rules;

/// Reads the rules at the start of plain `text`, if it begins with a size, and gives the rest.
pub fn scan_rules(text: &str) -> Result<Option<(Rules, &str)>> {
    let (rows, rest) = digits(text);
    let (cols, rest) = digits(rest.trim_start().strip_prefix('x').unwrap_or("").trim_start());
    let (Ok(rows), Ok(cols)) = (rows.parse(), cols.parse()) else {
        return Ok(None);
    };
    let option = (rest.trim_start_matches([' ', ',']).strip_prefix("must"))
        .and_then(|rest| rest.trim_start_matches(['-', '_', ' ']).strip_prefix("continue"));
    let rules =
        Rules::new(rows, cols, option.is_some()).map_err(|why| Error::Notation(why.to_string()))?;
    Ok(Some((rules, option.unwrap_or(rest))))
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_length(text, "rules")?;
        match scan_rules(plain(text).trim())? {
            Some((rules, "")) => Ok(rules),
            _ => refuse!(
                Notation,
                "cannot read {} as rules: write rows, then columns, as in 19x15 or 9x7,must-continue",
                quoted(text)
            ),
        }
    }
}
