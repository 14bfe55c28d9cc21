"""The tree search finds what its plain reference finds."""

import random
import zlib

import numpy as np
import pytest
from phutball import tactics
from phutball.players import Mcts
from reference import random_position, random_rules, random_walk
from reference_search import Search


def judge(position, sharpness):
    """Numbers that are arbitrary, but always the same for one position."""
    rng = np.random.default_rng(zlib.crc32(position.text.encode()))
    logits = sharpness * rng.standard_normal(position.rules.num_actions, np.float32)
    return logits, np.float32(rng.uniform(-1, 1))


@pytest.mark.parametrize("seed", range(60))
def test_it_agrees_with_the_reference(seed):
    rng = random.Random(seed)
    sharpness, exact = rng.choice([0.5, 1, 4]), seed % 2 == 0
    simulations, rules = rng.choice([1, 2, 5, 16, 33, 64, 150]), random_rules(rng, 9)
    walks = (random_walk(rng, random_position(rng, rules, 0.25), 3) for _ in range(100))
    ongoing = (position for walk in walks for position in walk if not position.winner)
    positions = [p for p in ongoing if not (exact and tactics.winning_jump(p))][:8]

    def evaluate(batch):
        logits, values = zip(*(judge(p, sharpness) for p in batch.positions), strict=True)
        return np.array(logits), np.array(values)

    options = {"simulations": simulations, "exact": exact, "considered": 16, "value_scale": 0.1}
    if seed >= 40:
        options["considered"] = rng.choice([1, 2, 5, 70, 1000])
        options["value_scale"] = rng.choice([0, 0.02, 0.5])
    found = Mcts(evaluate, exploration=0, **options).search(positions)
    for row, position in enumerate(positions):
        plain = Search(position, lambda p: judge(p, sharpness), **options)
        policy = [plain.policy.get(action, 0) for action in range(rules.num_actions)]
        assert found.actions[row] == plain.action, position.text
        np.testing.assert_allclose(found.policy[row], policy, atol=1e-4, err_msg=position.text)
        assert found.values[row] == pytest.approx(plain.value, abs=1e-4)
        assert found.visits[row].tolist() == [*map(plain.root.visits, range(rules.num_actions))]
        values = [plain.root.value(a) if n else np.nan for a, n in enumerate(found.visits[row])]
        np.testing.assert_allclose(found.action_values[row], values, atol=1e-5)
        actions, expected, now = [], plain.line(), position
        for move in found.lines[row]:
            actions += now.actions(move)
            now = now.play(move)
        assert actions[: len(expected)] == expected[: len(actions)]
        assert actions
        for action in expected[len(actions) :]:  # Only an unfinished jump may be left out.
            now = now.step(action)
            assert now.is_jumping
