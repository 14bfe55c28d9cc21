//! A proof as bytes, which is what its pickle holds.
//!
//! Every number is 32 bits and little-endian, and a list is its length and then its items. After
//! the version come the bytes of the position's text, the winner (0 for Red), the first answer and
//! the steps. A step is its ball, its mover, whether that is in mid-jump, its zone, its men, its
//! turns, the kind of its move (none, stop, placement or jump), that move's points, and its
//! answers. A point is 32 times its row plus its column, counted from 0, and a set of points is a
//! number for each row. An answer is twice the index of a step, plus 1 for its mirror image.

use super::step::{Answer, Step};
use super::strategy::Proof;
use crate::error::{Error, Result, refuse};
use crate::rules::{Bitboard, Move, Point, Position, Rules, Side};

const VERSION: u32 = 1;

impl Proof {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer(Vec::new());
        file.numbers([VERSION]);
        let text = self.position().to_string();
        file.numbers([text.len() as u32]);
        file.0.extend(text.bytes());
        file.numbers([self.winner() as u32, self.first().0, self.steps().len() as u32]);
        self.steps().iter().for_each(|step| file.step(step));
        file.0
    }

    /// It refuses what is no proof in form. Whether one is right is for [`Proof::check`] to say.
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut file = Reader(file);
        let version = file.number()?;
        if version != VERSION {
            refuse!(
                Invalid,
                "this proof is of version {version}, and this phutball reads {VERSION}; upgrade to read it"
            );
        }
        let length = file.number()? as usize;
        let text = file.0.split_off(..length).and_then(|text| str::from_utf8(text).ok());
        let position: Position = text.and_then(|text| text.parse().ok()).ok_or_else(damaged)?;
        let (winner, first) = (file.side()?, Answer(file.number()?));
        let steps = file.list(|file| file.step(position.rules()))?;
        let answers = steps.iter().flat_map(|step| &step.answers).chain([&first]);
        if !file.0.is_empty() || answers.map(|answer| answer.step()).max() >= Some(steps.len()) {
            return Err(damaged());
        }
        Ok(Self::new(position, winner, steps, first))
    }
}

fn damaged() -> Error {
    Error::Invalid("this proof is damaged or cut short".into())
}

struct Writer(Vec<u8>);

impl Writer {
    fn numbers(&mut self, numbers: impl IntoIterator<Item = u32>) {
        self.0.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    }

    fn list(&mut self, items: impl ExactSizeIterator<Item = u32>) {
        self.numbers([items.len() as u32]);
        self.numbers(items);
    }

    fn step(&mut self, Step { position, zone, mv, turns, answers }: &Step) {
        let number = |point: &Point| (32 * point.row() + point.col()) as u32;
        self.numbers([
            number(&position.ball()),
            position.turn() as u32,
            position.is_jumping().into(),
        ]);
        for set in [zone, position.men()] {
            self.numbers((1..=position.rules().rows()).map(|row| set.row(row)));
        }
        let kind = match mv {
            None => 0,
            Some(Move::Stop) => 1,
            Some(Move::Place(_)) => 2,
            Some(Move::Jump(_)) => 3,
        };
        self.numbers([u32::from(*turns), kind]);
        self.list(mv.as_ref().map_or(&[][..], Move::points).iter().map(number));
        self.list(answers.iter().map(|answer| answer.0));
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn number(&mut self) -> Result<u32> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*bytes))
    }

    fn below(&mut self, limit: usize) -> Result<usize> {
        Some(self.number()? as usize).filter(|&number| number < limit).ok_or_else(damaged)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn side(&mut self) -> Result<Side> {
        Ok(Side::BOTH[self.below(2)?])
    }

    fn point(&mut self, rules: Rules) -> Result<Point> {
        let number = self.below(32 * (rules.rows() + 2))?;
        (number % 32 < rules.cols())
            .then(|| Point::new(number / 32, number % 32))
            .ok_or_else(damaged)
    }

    fn set(&mut self, rules: Rules) -> Result<Bitboard> {
        let mut rows = [0; 32];
        for row in &mut rows[1..=rules.rows()] {
            *row = self.below(1 << rules.cols())? as u32;
        }
        Ok(Bitboard::from_rows(|row| rows[row]))
    }

    fn step(&mut self, rules: Rules) -> Result<Step> {
        let (ball, turn, is_jumping) = (self.point(rules)?, self.side()?, self.below(2)? == 1);
        let (zone, men) = (self.set(rules)?, self.set(rules)?);
        let position = Position::new(rules, ball, &men.iter().collect::<Vec<_>>(), turn)
            .and_then(|position| if is_jumping { position.in_mid_jump() } else { Ok(position) })
            .map_err(|_| damaged())?;
        let (turns, kind) = (self.below(1 << 16)? as u16, self.number()?);
        let points = self.list(|file| file.point(rules))?;
        let mv = match (kind, &points[..]) {
            (0, []) => None,
            (1, []) => Some(Move::Stop),
            (2, &[point]) => Some(Move::Place(point)),
            (3, [_, _, ..]) => Some(Move::Jump(points)),
            _ => return Err(damaged()),
        };
        let answers = self.list(|file| file.number().map(Answer))?.into();
        Ok(Step { position, zone, mv, turns, answers })
    }
}
