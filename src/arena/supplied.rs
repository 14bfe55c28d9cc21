//! The schedule of a job that is played to its end.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::together::Schedule;
use super::{Deliver, Game, Job, Recorder, Supply};
use crate::error::Result;

/// Gives the next game, whichever shard that belongs to.
pub struct Supplied<'a, R> {
    supply: Supply<'a, R>,
    /// What is left of the latest shard, or None once there are no more.
    unplayed: Option<(Range<u64>, Deliver<R>)>,
    under_way: FxHashMap<u64, Deliver<R>>,
}

impl<'a, R> Supplied<'a, R> {
    pub fn new(supply: Supply<'a, R>) -> Result<Self> {
        Ok(Self { unplayed: supply()?, supply, under_way: FxHashMap::default() })
    }
}

impl<R: Recorder> Schedule for Supplied<'_, R> {
    fn next(&mut self, job: &Job) -> Result<Option<Game>> {
        while let Some((numbers, deliver)) = &mut self.unplayed {
            if let Some(number) = numbers.next() {
                self.under_way.insert(number, deliver.clone());
                return Ok(Some(job.begin(number)));
            }
            self.unplayed = (self.supply)()?;
        }
        Ok(None)
    }

    fn finish(&mut self, mut game: Game) -> Result<()> {
        let mut part = R::default();
        part.record(&mut game)?;
        self.under_way.remove(&game.number).expect("it gave that game")(game.number, part);
        Ok(())
    }
}
