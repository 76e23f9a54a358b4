"""A model as a CPU: a torch module from the cards encoding and a mask to the real actions."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pigpen.agents.exported import MAX_STATE, are_shares
from pigpen.core.errors import InputError, describe_error, whole_number
from pigpen.envs.encodings import Encoding
from pigpen.envs.spec import GameSpec
from pigpen.train.exporting.models import Model

# The logit of a masked action in an exported file.
MASKED = -1e9


class Answer(NamedTuple):
    """What a model returns, by the names of the file's outputs. A part that it lacks is `None`."""

    logits: Any
    value: Any
    win_chances: Any
    next_state: Any


class CpuModule(nn.Module):
    """Wraps a model in the inputs and outputs that every exported CPU has.

    It tries the model on `seen`, which are observations of its own encoding. With `skips_forced`
    the state passes unchanged through the turns that the model was not shown in training.
    """

    def __init__(
        self,
        model: Model,
        game: GameSpec,
        encoder: Encoding,
        scaling: nn.Module,
        skips_forced: bool,
        seen: Tensor,
    ) -> None:
        super().__init__()
        self.module, self.encoder, self.scaling = model.module, encoder, scaling
        self.sample, self.replace_masked = model.sample, model.replace_masked
        self.skips_forced = skips_forced
        state_size = getattr(self.module, "state_size", None) or 0
        self.state_size = whole_number("state_size", state_size, 0, MAX_STATE)
        self.is_fallback = torch.arange(len(game.actions)) == game.fallback
        # The number of each seat, in the shape of one turn's win chances.
        self.seats = torch.arange(float(game.max_players)).repeat(len(game.actions), 1)
        answer = self._checked_answer(seen)
        self.gives_probabilities = _are_probabilities(answer.logits)
        self.outputs = [name for name, part in answer._asdict().items() if part is not None]
        self.eval()

    def forward(
        self, observation: Tensor, action_mask: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        """The outputs that `self.outputs` names, in that order."""
        seen, real_actions = self.encoder.translate(torch, observation.float())
        answer, masks = self._answer(seen, state), action_mask.float()
        outputs = [self._real_logits(answer.logits.float(), masks, real_actions)]
        if answer.value is not None:
            outputs.append(answer.value.float().flatten())
        if answer.win_chances is not None:
            chances = answer.win_chances.float()
            outputs.append(self._real_chances(chances, observation, real_actions))
        if state is not None:
            outputs.append(self._next_state(state, answer.next_state, masks).float())
        return tuple(outputs)

    def _real_logits(self, logits: Tensor, masks: Tensor, real_actions: Tensor | None) -> Tensor:
        if self.gives_probabilities:
            logits = logits.clamp(min=1e-30).log()
        if real_actions is not None:
            logits = torch.full_like(masks, MASKED).scatter(1, real_actions, logits)
        is_masked = masks == 0
        if self.replace_masked:
            # In training each masked action became the fallback, which so gets all their weight.
            pooled = torch.where(is_masked | self.is_fallback, logits, MASKED)
            if self.sample:
                total = pooled.logsumexp(dim=1, keepdim=True)
            else:
                total = pooled.amax(dim=1, keepdim=True)
            logits = torch.where(self.is_fallback, total, logits)
        return torch.where(is_masked, MASKED, logits)

    def _real_chances(
        self, chances: Tensor, observation: Tensor, real_actions: Tensor | None
    ) -> Tensor:
        """By real action, with 0 for each seat that the table lacks."""
        column = self.encoder.game.layout.starts.players
        players = observation[:, column : column + 1].float()
        # This is 1 for the seats below `players` and 0 for the rest. It is worked out flat,
        # because onnxruntime is slow to broadcast along a short axis.
        is_seated = (players - self.seats.flatten()).clamp(0, 1).view(-1, *self.seats.shape)
        if real_actions is not None:
            places = real_actions[:, :, None].expand_as(chances)
            chances = torch.zeros_like(is_seated).scatter(1, places, chances)
        return chances * is_seated

    def _next_state(self, state: Tensor, proposed: Tensor, masks: Tensor) -> Tensor:
        if not self.skips_forced:
            return proposed
        # An environment shows a seat its first turn even if that is forced.
        has_begun = state.abs().sum(1, keepdim=True) > 0
        is_forced = masks.sum(1, keepdim=True) == 1
        return torch.where(has_begun & is_forced, state, proposed)

    def _answer(self, seen: Tensor, state: Tensor | None) -> Answer:
        """Run the model, and name the parts of `(logits, value, win_chances, next_state)`.

        All but the logits may be left out, and a next state is always last.
        """
        scaled = self.scaling(seen)
        returned = self.module(scaled) if state is None else self.module(scaled, state)
        logits, *rest = returned if isinstance(returned, tuple | list) else (returned,)
        next_state = rest.pop() if state is not None and rest else None
        chances = rest.pop() if len(rest) == 2 else None
        values = [part for part in rest if part is not None]
        # More than one is a mistake. They stay a list, which `_checked_answer` refuses.
        value = values[0] if len(values) == 1 else values or None
        return Answer(logits, value, chances, next_state)

    def _checked_answer(self, seen: Tensor) -> Answer:
        """Try the model, and refuse it unless each part of its answer has the right shape."""
        rows, encoder, state_size = len(seen), self.encoder, self.state_size
        assumed = (
            f"it was taken for memory={encoder.memory!r} and encoding={encoder.name!r}, "
            "so give its env, or its memory and encoding"
        )
        try:
            answer = self._answer(seen, torch.zeros(rows, state_size) if state_size else None)
        except Exception as error:
            raise InputError(
                f"the model fails on observations of {encoder.size} numbers: "
                f"{describe_error(error)}; {assumed}; a recurrent module also needs the attribute "
                "state_size"
            ) from error
        logits, value, chances, next_state = answer
        if not isinstance(logits, Tensor):
            raise InputError(
                f"the model must return a tensor of logits, not {type(logits).__name__}"
            )
        if logits.shape != (rows, encoder.n_actions) or not logits.isfinite().all():
            raise InputError(
                f"the model must return {encoder.n_actions} finite logits for each observation, "
                f"but gave shape {tuple(logits.shape)} for {rows} observations; {assumed}"
            )
        chances_shape = (encoder.n_actions, self.seats.shape[1])
        wrong_value = value is not None and _shape(value) not in ((rows,), (rows, 1))
        wrong_chances = chances is not None and _shape(chances) != (rows, *chances_shape)
        wrong_state = state_size > 0 and _shape(next_state) != (rows, state_size)
        if wrong_value or wrong_chances or wrong_state:
            raise InputError(
                "after its logits the model may return only None or one value for each "
                f"observation, and then win chances of shape {chances_shape} for each; "
                "one with a hidden state needs the attribute state_size, and "
                "forward(observations, state) -> (logits, value or None, next_state), with both "
                "states of shape (batch, state_size)"
            )
        if chances is not None and not are_shares(chances):
            raise InputError("the model's win chances must be shares from 0 to 1, not logits")
        return answer


def _are_probabilities(outputs: Tensor) -> bool:
    """Whether the model ends in a softmax. Logits almost never add up to 1 in every row."""
    return bool((outputs >= 0).all() and ((outputs.sum(1) - 1).abs() < 1e-4).all())


def _shape(part: Any) -> tuple[int, ...] | None:
    return tuple(part.shape) if isinstance(part, Tensor) else None
