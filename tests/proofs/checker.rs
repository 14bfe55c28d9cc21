//! The checker rejects a proof that has been spoiled, and whatever it accepts is true.

use phutball::budget::Budget;
use phutball::proof::{Answer, Proof, Step};
use phutball::random::{self, Rng};
use phutball::rules::{Bitboard, Position};
use phutball::workers::Workers;

use crate::plain::{TABLES, successors, wins};
use crate::solver::assert_true;
use crate::{check, random_position, solve};

fn proofs() -> [Proof; 2] {
    ["9x7", "9x7,must-continue"].map(|text| solve(&text.parse().unwrap(), u64::MAX, 1).unwrap())
}

fn spoiled(proof: &Proof, index: usize, spoil: impl FnOnce(&mut Step)) -> Proof {
    let mut steps = proof.steps().to_vec();
    spoil(&mut steps[index]);
    Proof::new(*proof.position(), proof.winner(), steps, proof.first())
}

fn assert_rejected(proof: &Proof, words: &str) {
    let why = check(proof).unwrap_err().to_string();
    assert!(why.contains(words), "{why}");
}

#[test]
fn a_move_changed() {
    for proof in proofs() {
        for (index, step) in proof.steps().iter().enumerate() {
            let own = step.position.play(step.mv.as_ref().unwrap()).unwrap();
            let others = successors(&step.position).into_iter();
            for (mv, next) in others.filter(|(_, next)| ![own, own.mirrored()].contains(next)) {
                // At the very end, another move may do as well.
                let is_accepted = check(&spoiled(&proof, index, |step| step.mv = Some(mv))).is_ok();
                let is_right =
                    || step.turns <= 2 && wins(&next, proof.winner(), step.turns as u8 - 1);
                assert!(!is_accepted || is_right(), "{next}");
            }
            assert_rejected(&spoiled(&proof, index, |step| step.mv = None), "must have a move");
        }
    }
}

#[test]
fn a_defence_dropped() {
    for proof in proofs() {
        // A later answer may cover all that an earlier one does, but none covers for the last.
        for (index, step) in proof.steps().iter().enumerate() {
            if let Some((_, others)) = step.answers.split_last() {
                let dropped = spoiled(&proof, index, |step| step.answers = others.into());
                assert_rejected(&dropped, "no answer to");
            }
        }
    }
}

#[test]
fn a_zone_shrunk() {
    for proof in proofs() {
        for (index, step) in proof.steps().iter().enumerate() {
            for point in step.zone.iter().filter(|&point| point != step.position.ball()) {
                let shrunk = spoiled(&proof, index, |step| step.zone.toggle(point));
                assert_rejected(&shrunk, &format!("{point}, which is outside its zone"));
            }
        }
    }
}

#[test]
fn a_cycle_added() {
    for proof in proofs() {
        for (index, step) in proof.steps().iter().enumerate() {
            let answers = [&step.answers[..], &[Answer::new(index, false)]].concat().into();
            assert_rejected(&spoiled(&proof, index, |step| step.answers = answers), "cycle");
            assert_rejected(&spoiled(&proof, index, |step| step.turns -= 1), "is wrong");
        }
    }
}

#[test]
fn another_claim() {
    for proof in proofs() {
        let (start, steps) = (*proof.position(), || proof.steps().to_vec());
        let other = Proof::new(start, !proof.winner(), steps(), proof.first());
        assert_rejected(&other, "must have a move");
        let start = start.with_turn(!start.turn());
        assert_rejected(&Proof::new(start, proof.winner(), steps(), proof.first()), "not begin");
    }
}

fn spoil_at_random(step: &mut Step, steps: usize, rng: &mut Rng) {
    let Step { position, zone, mv, turns, answers } = step;
    let mut list = answers.to_vec();
    match rng.u8(..5) {
        0 => *mv = rng.choice(successors(position)).map(|(mv, _)| mv),
        1 => *turns = turns.saturating_sub(1),
        2 => list.retain(|_| rng.u8(..4) > 0),
        3 => list.push(Answer::new(random::index(rng, steps), rng.bool())),
        _ if position.is_jumping() => *zone = *position.men(),
        _ => {
            *zone = zone.iter().filter(|_| rng.u8(..6) > 0).collect::<Bitboard>();
            let (rules, men) = (position.rules(), *position.men() & *zone);
            *position = Position::new_unchecked(rules, position.ball(), men, position.turn());
        }
    }
    *answers = list.into();
}

#[test]
fn whatever_it_accepts_is_true() {
    let (mut rng, mut verdicts) = (random::stream(6, 0), [0; 2]);
    for table in TABLES.iter() {
        for _ in 0..200 {
            let position = random_position(table.rules, &mut rng);
            let Ok(mut proof) = solve(&position, 30_000, 1) else { continue };
            for _ in 0..30 {
                let (steps, rng) = (proof.steps().len(), &mut rng);
                let index = random::index(rng, steps);
                let other = spoiled(&proof, index, |step| spoil_at_random(step, steps, rng));
                let is_accepted = check(&other).is_ok();
                verdicts[usize::from(is_accepted)] += 1;
                proof = if is_accepted { other } else { proof };
            }
            assert_true(&proof, table);
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn a_damaged_file_is_refused_or_read_as_some_proof() {
    let proof = solve(&"7x5".parse().unwrap(), u64::MAX, 1).unwrap();
    let (file, workers) = (proof.to_bytes(), Workers::alone());
    assert_eq!(Proof::read(&file).unwrap().steps(), proof.steps());
    for place in 0..file.len() {
        assert!(Proof::read(&file[..place]).is_err());
        for bits in [1, 2, 32, 255] {
            let mut damaged = file.clone();
            damaged[place] ^= bits;
            let Ok(other) = Proof::read(&damaged) else { continue };
            let line = other.line(&mut Budget::new(u64::MAX, None, &workers));
            assert!(line.is_ok() || check(&other).is_err());
        }
    }
}
