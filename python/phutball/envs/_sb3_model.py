"""Asking a model of Stable-Baselines3 for its best legal action."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phutball._native import Batch
from phutball._support.pickles import Versioned


class BestAction(Versioned):
    """A copy of a model's network, as a policy's function. Pickles hold this name."""

    def __init__(self, model: Any) -> None:
        space, training = model.observation_space, model.policy.training
        if len(space.shape or ()) != 3 or space.low.any() or (space.high != 1).any():
            raise ValueError(
                f"a wrapper has changed the model's observations to {space}. Write a "
                "players.Policy that changes a batch's observations in the same way."
            )
        if hasattr(model.policy, "lstm_actor"):
            raise TypeError("a recurrent model cannot be a player, which remembers nothing")
        if not any(
            hasattr(model.policy, way) for way in ("q_net", "quantile_net", "get_distribution")
        ):
            raise TypeError(
                f"{type(model).__name__} gives no score to each action, as a player needs"
            )
        self._network, self._scaling = model.policy, None
        if (wrapper := model.get_vec_normalize_env()) is not None and wrapper.norm_obs:
            spread = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
            self._scaling = wrapper.obs_rms.mean.copy(), spread, wrapper.clip_obs
        # A network keeps its last answer, which cannot be copied while it has gradients.
        self._scores(np.zeros((1, *space.shape), space.dtype))
        model.policy.set_training_mode(training)
        self._network = copy.deepcopy(model.policy)

    def __call__(self, batch: Batch) -> Any:
        learned, shown = self._network.observation_space.shape, batch.observations.shape[1:]
        if shown != learned:
            raise ValueError(
                f"the model learned from observations of shape {learned}, and these have {shown}; "
                "give the rules that it was trained on"
            )
        return np.where(batch.action_masks, self._scores(batch.observations), -np.inf).argmax(
            axis=1
        )

    def _scores(self, observations: NDArray[Any]) -> Any:
        import torch

        network = self._network
        network.set_training_mode(False)
        if self._scaling is not None:
            mean, spread, limit = self._scaling
            observations = ((observations - mean) / spread).clip(-limit, limit)
        with torch.no_grad():
            inputs = network.obs_to_tensor(observations)[0]
            if hasattr(network, "q_net"):
                scores = network.q_net(inputs)
            elif hasattr(network, "quantile_net"):
                scores = network.quantile_net(inputs).mean(dim=1)
            else:
                scores = network.get_distribution(inputs).distribution.logits
        return scores.cpu().numpy()
