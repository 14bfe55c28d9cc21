//! What the files of proofs and of checkpoints are made of.
//!
//! Every number is 32 bits and little-endian, and a list is its length and then its items.
//! A position is the list of the bytes of its text. A point is 32 times its row plus its column,
//! counted from 0, and a set of points is a number for each row. A move is its kind (none, stop,
//! placement or jump) and the list of its points. An answer is twice the index of a step, plus 1
//! for its mirror image. A step is its ball, its mover (0 for Red), whether that is in mid-jump,
//! its zone, its men, its turns, its move and its answers.

use super::step::{Answer, Step};
use crate::rules::{Bitboard, Move, Point, Position, Rules, Side};

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

fn number(point: &Point) -> u32 {
    (32 * point.row() + point.col()) as u32
}

impl Writer {
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = u32>) {
        self.0.extend(numbers.into_iter().flat_map(u32::to_le_bytes));
    }

    pub fn list<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        self.numbers([items.len() as u32]);
        items.for_each(|own| item(self, own));
    }

    pub fn position(&mut self, position: &Position) {
        self.list(position.to_string().bytes(), |file, byte| file.0.push(byte));
    }

    pub fn mv(&mut self, mv: Option<&Move>) {
        self.numbers([match mv {
            None => 0,
            Some(Move::Stop) => 1,
            Some(Move::Place(_)) => 2,
            Some(Move::Jump(_)) => 3,
        }]);
        self.list(mv.map_or(&[][..], Move::points).iter(), |file, at| file.numbers([number(at)]));
    }

    pub fn step(&mut self, Step { position, zone, mv, turns, answers }: &Step) {
        self.numbers([
            number(&position.ball()),
            position.turn() as u32,
            position.is_jumping().into(),
        ]);
        for set in [zone, position.men()] {
            self.numbers((1..=position.rules().rows()).map(|row| set.row(row)));
        }
        self.numbers([u32::from(*turns)]);
        self.mv(mv.as_ref());
        self.list(answers.iter(), |file, answer| file.numbers([answer.0]));
    }
}

/// The bytes that are left. Each method gives None if they do not begin with what it reads.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn number(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn below(&mut self, limit: usize) -> Option<usize> {
        Some(self.number()? as usize).filter(|&number| number < limit)
    }

    pub fn list<T, C: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<C> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    pub fn side(&mut self) -> Option<Side> {
        Some(Side::BOTH[self.below(2)?])
    }

    pub fn position(&mut self) -> Option<Position> {
        let length = self.number()? as usize;
        str::from_utf8(self.0.split_off(..length)?).ok()?.parse().ok()
    }

    fn point(&mut self, rules: Rules) -> Option<Point> {
        let number = self.below(32 * (rules.rows() + 2))?;
        (number % 32 < rules.cols()).then(|| Point::new(number / 32, number % 32))
    }

    fn set(&mut self, rules: Rules) -> Option<Bitboard> {
        let mut rows = [0; 32];
        for row in &mut rows[1..=rules.rows()] {
            *row = self.below(1 << rules.cols())? as u32;
        }
        Some(Bitboard::from_rows(|row| rows[row]))
    }

    pub fn mv(&mut self, rules: Rules) -> Option<Option<Move>> {
        let (kind, points): (_, Vec<_>) = (self.number()?, self.list(|file| file.point(rules))?);
        Some(match (kind, &points[..]) {
            (0, []) => None,
            (1, []) => Some(Move::Stop),
            (2, &[point]) => Some(Move::Place(point)),
            (3, [_, _, ..]) => Some(Move::Jump(points)),
            _ => return None,
        })
    }

    pub fn step(&mut self, rules: Rules) -> Option<Step> {
        let (ball, turn, is_jumping) = (self.point(rules)?, self.side()?, self.below(2)? == 1);
        let (zone, men) = (self.set(rules)?, self.set(rules)?);
        let position = Position::new(rules, ball, &men.iter().collect::<Vec<_>>(), turn)
            .and_then(|position| if is_jumping { position.in_mid_jump() } else { Ok(position) })
            .ok()?;
        let (turns, mv) = (self.below(1 << 16)? as u16, self.mv(rules)?);
        let answers = self.list(|file| file.number().map(Answer))?;
        Some(Step { position, zone, mv, turns, answers })
    }
}
