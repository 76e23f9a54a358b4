"""A GRU cell over packed sequences, with its gradient written out.

Calling the cell for each turn leaves autograd a dozen small operations a turn. Here only what
depends on the turn before is done in a loop, which takes about half the time.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


def gru_states(cell: nn.GRUCell, inputs: Tensor, sizes: Sequence[int], first: Tensor) -> Tensor:
    """The state that `cell` has after each row of `inputs`, which are packed as for `unroll`.

    `first` has the state before each sequence. No gradient flows back to it.
    """
    # The gates have the rows as their last axis, so that each gate of a turn is one block.
    from_inputs = torch.addmm(cell.bias_ih[:, None], cell.weight_ih, inputs.T)
    states: Tensor = _Recurrence.apply(from_inputs, cell.weight_hh, cell.bias_hh, first.T, sizes)  # type: ignore[no-untyped-call]
    return states.T


class _Recurrence(torch.autograd.Function):
    """With `i` from the inputs and `h = weight @ before + bias`, each in three parts, a turn is:

    reset = sigmoid(i[0] + h[0])
    update = sigmoid(i[1] + h[1])
    new = tanh(i[2] + reset * h[2])
    after = (1 - update) * new + update * before
    """

    @staticmethod
    def forward(
        ctx: Any,
        from_inputs: Tensor,
        weight: Tensor,
        bias: Tensor,
        state: Tensor,
        sizes: Sequence[int],
    ) -> Tensor:
        width = len(state)
        # The loop adds the state's part to `sums`, and then turns the first two into the gates.
        sums = bias[:, None].repeat(1, from_inputs.shape[1])
        gates, recalled = sums.split(2 * width)
        gates += from_inputs[: 2 * width]
        reset, update = gates.split(width)
        new = from_inputs[2 * width :].clone()
        states, befores = torch.empty_like(new), []
        for turn in zip(
            *(
                one.split(sizes, dim=1)
                for one in (sums, gates, reset, update, recalled, new, states)
            ),
            strict=True,
        ):
            sums_t, gates_t, reset_t, update_t, recalled_t, new_t, state_t = turn
            before = state[:, : state_t.shape[1]]
            sums_t.addmm_(weight, before)
            gates_t.sigmoid_()
            new_t.addcmul_(reset_t, recalled_t).tanh_()
            state = torch.lerp(new_t, before, update_t, out=state_t)
            befores.append(before)
        ctx.save_for_backward(weight, torch.cat(befores, dim=1), reset, update, recalled, new)
        ctx.sizes = sizes
        return states

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        weight, before, reset, update, recalled, new = ctx.saved_tensors
        # These are the derivatives of `after` by the argument of the tanh and by the parts of `h`.
        share_of_new = 1 - update
        by_tanh = share_of_new * (1 - new.square())
        by_recalled = by_tanh * reset
        by_reset = by_recalled * recalled * (1 - reset)
        by_update = (before - new) * update * share_of_new
        by_sums = torch.stack([by_reset, by_update, by_recalled])

        # From the last turn back, this turns `by_sums` into gradients, and completes `by_states`.
        by_states = grads[0].clone(memory_format=torch.contiguous_format)
        by_h = by_sums.flatten(0, 1)
        states_t, sums_t, h_t, update_t = (
            one.split(ctx.sizes, dim=-1) for one in (by_states, by_sums, by_h, update)
        )
        transposed = weight.T
        for turn in reversed(range(len(ctx.sizes))):
            sums_t[turn].mul_(states_t[turn])
            if turn > 0:
                earlier = states_t[turn - 1][:, : ctx.sizes[turn]]
                earlier.addcmul_(states_t[turn], update_t[turn]).addmm_(transposed, h_t[turn])

        by_weight, by_bias = by_h @ before.T, by_h.sum(dim=1)
        torch.mul(by_states, by_tanh, out=by_sums[2])  # Only in this part does `i` differ from `h`.
        return by_h, by_weight, by_bias, None, None
