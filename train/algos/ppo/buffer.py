"""A rollout buffer for many games at once. Saved models name its class, so that must stay here."""

from collections.abc import Generator

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples


class ReusedBuffer(MaskableRolloutBuffer):
    """It gives the stock buffer's minibatches, without making its arrays anew for each rollout."""

    def reset(self) -> None:
        if not hasattr(self, "observations"):
            super().reset()
            self.action_masks = self.action_masks.astype(np.int8)
        self.pos, self.full = 0, False

    def get(  # type: ignore[override]
        self, batch_size: int | None = None
    ) -> Generator[MaskableRolloutBufferSamples, None, None]:
        size = self.buffer_size * self.n_envs
        # The stock buffer numbers its rows game by game, and these arrays run step by step.
        games, steps = np.divmod(np.random.permutation(size), self.buffer_size)  # noqa: NPY002
        shuffled = torch.from_numpy(steps * self.n_envs + games)
        arrays = (
            self.observations,
            self.actions,
            self.values,
            self.log_probs,
            self.advantages,
            self.returns,
            self.action_masks,
        )
        flat = [torch.from_numpy(array).flatten(0, 1) for array in arrays]
        for rows in shuffled.split(batch_size or size):
            parts = (part.index_select(0, rows).to(self.device) for part in flat)
            yield MaskableRolloutBufferSamples(*parts)
