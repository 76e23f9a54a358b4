"""Calling NumPy code from a JAX program, once for a whole batch however it is mapped."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

Forms = TypeVar("Forms")

# Each `vmap` around a callback adds a leading axis to all its arguments and results.
_VMAP_METHOD = "broadcast_all"


def call_on_rows(
    function: Callable[..., None], forms: Forms, *arguments: jax.Array, updated: int = 0
) -> Forms:
    """Call the pure `function(out, *arguments)`, which fills `out`, and return `out` as JAX arrays.

    `forms` is a pytree with the shapes and the types of one game's results, and `arguments` are
    one game's too. The function gets NumPy arrays with a row for each game of every enclosing
    `vmap`. The first `updated` results are new values of the first arguments, and may share their
    memory with them.
    """
    shapes = [argument.shape for argument in arguments]
    form_leaves, structure = jax.tree.flatten(forms)
    out_shapes = [form.shape for form in form_leaves]

    def fill(context: Any, out: Any, *given: Any) -> None:
        out_rows = jax.tree.unflatten(structure, map(_rows, out, out_shapes))
        function(out_rows, *map(_rows, given, shapes))

    def allocate_and_fill(*given: Any) -> Any:
        mapped_axes = given[0].shape[: given[0].ndim - len(shapes[0])]
        out = [np.empty(mapped_axes + form.shape, form.dtype) for form in form_leaves]
        fill(None, out, *given)
        return out

    def through_copies(*given: jax.Array) -> Any:
        return jax.pure_callback(allocate_and_fill, form_leaves, *given, vmap_method=_VMAP_METHOD)

    # On the processor, `pure_callback` leaves the copying of large arguments to the very threads
    # that run the program, so with one core it waits for ever. `buffer_callback` copies nothing,
    # but on other devices it hands over memory that NumPy cannot reach.
    aliases = {index: index for index in range(updated)}
    in_place = buffer_callback(
        fill, form_leaves, vmap_method=_VMAP_METHOD, input_output_aliases=aliases
    )
    leaves = jax.lax.platform_dependent(*arguments, cpu=in_place, default=through_copies)
    results: Forms = jax.tree.unflatten(structure, leaves)
    return results


def _rows(array: Any, shape: tuple[int, ...]) -> np.ndarray:
    return np.asarray(array).reshape(-1, *shape)
