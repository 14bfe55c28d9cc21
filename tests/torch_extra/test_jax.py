"""A jitted evaluator is compiled a few times at most."""

import gymnasium as gym
import jax
import jax.numpy as jnp
import phutball as pb
import pytest
from helpers import ID
from phutball.players import Mcts


class Jitted:
    def __init__(self, rules):
        rules, self.compilations = pb.Rules.parse(rules), 0
        shape = 3 * rules.rows * rules.cols, rules.num_actions + 1
        weights = jax.random.normal(jax.random.PRNGKey(0), shape)

        @jax.jit
        def network(observations, masks):
            self.compilations += 1  # Python runs this only while JAX traces it.
            outputs = observations.reshape(len(observations), -1) @ weights
            return jnp.where(masks, outputs[:, 1:], -jnp.inf), jnp.tanh(outputs[:, 0])

        self.network = network

    def __call__(self, batch):
        return self.network(batch.observations, batch.action_masks)


def test_a_search_compiles_once():
    evaluator = Jitted("19x15")
    Mcts(evaluator, simulations=800).search(["h10"] * 400)
    assert evaluator.compilations == 1


@pytest.mark.parametrize(("games", "most"), [(4096, 1), (300, 4)])
def test_selfplay(games, most):
    evaluator = Jitted("9x7")
    pb.selfplay(games=games, player=Mcts(evaluator, simulations=16), rules="9x7", batch_size=128)
    assert 1 <= evaluator.compilations <= most


def test_an_opponent():
    evaluator = Jitted("9x7")
    envs = gym.make_vec(ID, 256, rules="9x7", opponent=Mcts(evaluator, simulations=8))
    envs.reset(seed=0)
    for _ in range(50):
        envs.step(envs.sample_actions())
    assert 1 <= evaluator.compilations <= 4
