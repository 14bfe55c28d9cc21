//! Choosing among the ways to read a record's brackets.

use std::collections::BTreeMap;

use super::comments::Reading;
use super::sections::Scanner;
use super::text::lines;

/// Scans of one text, in each reading that its doubts allow. They go on from where they stopped, so
/// that trying line after line as a record's end takes linear time.
pub struct Readings<'a> {
    text: &'a str,
    first_line: usize,
    scans: BTreeMap<Reading, Scan>,
    doubts: Reading,
}

struct Scan {
    scanner: Scanner,
    /// Where it goes on, as an offset and as a line.
    offset: usize,
    line: usize,
}

impl<'a> Readings<'a> {
    pub fn new(text: &'a str, first_line: usize) -> Self {
        Self { text, first_line, scans: BTreeMap::new(), doubts: Reading::default() }
    }

    /// As [`Readings::best`], for a whole text.
    pub fn best_of(text: &str, first_line: usize) -> Scanner {
        Readings::new(text, first_line).take_best(text.len())
    }

    /// The text up to `end`, in the reading that pairs its brackets best, and after that hides
    /// least. That one is taken even if it holds a mistake, since an error is better than moves
    /// that vanish. `end` is that of a line, and never less than before.
    pub fn best(&mut self, end: usize) -> &Scanner {
        let reading = self.scan_to(end);
        &self.scans[&reading].scanner
    }

    pub fn take_best(&mut self, end: usize) -> Scanner {
        let reading = self.scan_to(end);
        self.scans.remove(&reading).expect("it has been scanned").scanner
    }

    fn scan_to(&mut self, end: usize) -> Reading {
        let mut known = None;
        // One reading can raise a doubt that another passed over.
        while known.replace(self.doubts) != Some(self.doubts) {
            for reading in
                Reading::all().filter(|reading| reading.is_within(known.unwrap_or_default()))
            {
                let fresh =
                    || Scan { scanner: Scanner::new(reading), offset: 0, line: self.first_line };
                let scan = self.scans.entry(reading).or_insert_with(fresh);
                scan.add(&self.text[scan.offset..end]);
                self.doubts = self.doubts.with(scan.scanner.doubts());
            }
        }
        let best = self.scans.iter().rev().max_by_key(|(_, scan)| scan.scanner.merit());
        *best.expect("the plainest reading is always there").0
    }
}

impl Scan {
    fn add(&mut self, text: &str) {
        if !text.is_empty() {
            for (_, line) in lines(text.strip_suffix('\n').unwrap_or(text)) {
                self.scanner.add_line(self.line, line);
                self.line += 1;
            }
            self.offset += text.len();
        }
    }
}
