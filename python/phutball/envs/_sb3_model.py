"""Asking a model of Stable-Baselines3 for its best legal action."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phutball._native import Batch, Rules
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

        self._network.set_training_mode(False)
        with torch.no_grad():
            inputs = torch.tensor(observations, dtype=torch.float, device=self._network.device)
            return _scores_of(self._network, self._scaled(inputs)).cpu().numpy()

    def _scaled(self, inputs: Any) -> Any:
        if self._scaling is None:
            return inputs
        mean, spread, limit = self._scaling
        return ((inputs - inputs.new_tensor(mean)) / inputs.new_tensor(spread)).clip(-limit, limit)

    def exportable(self) -> tuple[Any, Callable[[Any, Any], Any], Rules]:
        """What `Model.export` needs: a torch module, the way to ask it, and its board."""

        def forward(network: Any, inputs: Any) -> tuple[Any, Any]:
            scores = _scores_of(network, scaled := self._scaled(inputs))
            has_critic = hasattr(network, "predict_values")
            # A return is not quite a game's value, but a search gains more from it than from 0.
            returns = network.predict_values(scaled) if has_critic else scores.amax(dim=1)
            return scores, returns.clip(-1, 1)

        # Tracing leaves its own tensors in the network's last answer.
        module = copy.deepcopy(self._network)
        return module, forward, Rules(*module.observation_space.shape[1:])


def _scores_of(network: Any, inputs: Any) -> Any:
    if hasattr(network, "q_net"):
        return network.q_net(inputs)
    if hasattr(network, "quantile_net"):
        return network.quantile_net(inputs).mean(dim=1)
    return network.get_distribution(inputs).distribution.logits
