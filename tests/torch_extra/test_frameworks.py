"""The manual's recipes for JAX, mctx and TorchRL."""

import jax
import numpy as np
import phutball as pb
import pytest
from helpers import HERE, assert_same, blocks

ROLLOUT, SEARCH, TORCHRL = blocks(HERE.parent / "docs" / "guides" / "frameworks.md", "python")
N, STOP = 285, 293


@pytest.fixture(scope="module")
def recipe():
    exec(ROLLOUT + SEARCH, names := {})
    return names


def test_a_rollout_plays_by_the_rules_alone_and_under_vmap(recipe):
    many = pb.Positions(["h10"] * 64)
    for actions in np.asarray(recipe["actions"]).T:
        many = many.step(actions, frame="ball")
    assert pb.Positions.unpack(np.asarray(recipe["ends"]["packed"])) == many
    assert set(many.winners) == {-1, 0, 1}
    keys, rollout = jax.random.split(jax.random.key(0), 64), recipe["rollout"]
    assert_same(jax.jit(rollout)(keys[5])[1], recipe["actions"][5])
    nested = jax.jit(jax.vmap(jax.vmap(rollout)))(keys.reshape(4, 16))[1]
    assert_same(nested.reshape(64, -1), recipe["actions"])


@pytest.mark.parametrize(
    ("position", "action"),
    [
        ("jumping h17 men h18 h16", N),
        ("blue jumping h3 men h2 h4", N),
        ("jumping h15 men h16 h18 h14", N),  # Two hops by one side, so no change of sign.
        ("jumping h3 men h2", STOP),  # The hop is an own goal.
        ("blue jumping h19 men h18", N),  # To stop is one.
    ],
)
def test_mctx_has_the_right_signs(recipe, position, action):
    state = recipe["describe"](pb.Positions([position] * 4), (4,))
    assert recipe["search"](jax.random.key(1), state).action.tolist() == [action] * 4


def test_torchrl_gets_each_games_own_mask():
    exec(TORCHRL, names := {})
    data = names["data"]
    seen, masks = data["observation"].numpy(), data["action_mask"].numpy()
    assert data["next", "done"].sum() > 20
    assert np.take_along_axis(masks, data["action"].numpy()[..., None], 2).all()
    free = (1 - seen[:, :, 0]) * (1 - seen[:, :, 2])
    free[..., 9, 7] = 0
    assert_same(masks[..., :285], free.reshape(256, 100, 285))
