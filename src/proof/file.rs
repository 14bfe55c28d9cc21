//! A proof as [bytes](super::bytes), which is what its pickle holds: the version, the position, the
//! winner, the first answer and the list of steps.

use super::bytes::{Reader, Writer};
use super::step::{Answer, Step};
use super::strategy::Proof;
use crate::error::{Error, Result, refuse};

const VERSION: u32 = 1;

impl Proof {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        file.numbers([VERSION]);
        file.position(self.position());
        file.numbers([self.winner() as u32, self.first().0]);
        file.list(self.steps().iter(), Writer::step);
        file.0
    }

    /// It refuses what is no proof in form. Whether one is right is for [`Proof::check`] to say.
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut file = Reader(file);
        if let Some(version) = file.number().filter(|&version| version != VERSION) {
            refuse!(
                Invalid,
                "this proof is of version {version}, and this phutball reads {VERSION}; upgrade to read it"
            );
        }
        Self::after_version(file)
            .ok_or_else(|| Error::Invalid("this proof is damaged or cut short".into()))
    }

    fn after_version(mut file: Reader) -> Option<Self> {
        let (position, winner, first) = (file.position()?, file.side()?, Answer(file.number()?));
        let steps: Vec<Step> = file.list(|file| file.step(position.rules()))?;
        let answers = steps.iter().flat_map(|step| &step.answers).chain([&first]);
        let last = answers.map(|answer| answer.step()).max()?;
        (file.0.is_empty() && last < steps.len()).then(|| Self::new(position, winner, steps, first))
    }
}
