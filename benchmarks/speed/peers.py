"""Other libraries' card games as things to time, each by its quickest ordinary route."""

import os
import random
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from importlib.metadata import distribution
from importlib.util import module_from_spec
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.speed.subjects import BATCH, Subject, timed


def rlcard_uno() -> Subject:
    import rlcard

    env = rlcard.make("uno", config={"seed": 0})

    def play() -> int:
        seen, moves = env.reset()[0], 0
        while not env.is_over():
            seen, moves = env.step(random.choice(list(seen["legal_actions"])))[0], moves + 1
        env.get_payoffs()
        return moves

    return timed(env.reset()[0]["obs"].size, play)


def openspiel_crazy_eights() -> Subject:
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("crazy_eights")
    observer = make_observation(game)  # It fills one buffer, which is quicker than making lists.

    def play() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            if (player := state.current_player()) >= 0:
                observer.set_from(state, player)
                state.legal_actions_mask()
                moves += 1
            # This game's chance outcomes are equally likely, so they are drawn like moves.
            state.apply_action(random.choice(state.legal_actions()))
        state.returns()
        return moves

    return timed(observer.tensor.size, play)


def pgx_leduc_holdem() -> Subject:
    os.environ.update(JAX_PLATFORMS="cpu", XLA_FLAGS="--xla_cpu_multi_thread_eigen=false")
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    jax.config.update("jax_cpu_enable_async_dispatch", False)  # There is only one core.
    env = pgx.make("leduc_holdem")
    step_each = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(games: Any, key: Any) -> Any:
        choosing, dealing, later = jax.random.split(key, 3)
        actions = act_randomly(choosing, games.legal_action_mask)
        return step_each(games, actions, jax.random.split(dealing, BATCH)), later

    key = jax.random.PRNGKey(0)
    games = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH))

    def play() -> int:
        nonlocal games, key
        games, key = advance(games, key)
        games.observation.block_until_ready()
        return BATCH

    return timed(games.observation[0].size, play)


def pufferlib_triple_triad() -> Subject:
    """Only the C step is timed. The wheel lacks the game's Python class, so this stands in."""
    boards, actions = np.zeros((BATCH, 114), np.float32), np.zeros(BATCH, np.int32)
    rewards, ended = np.zeros(BATCH, np.float32), np.zeros(BATCH, np.uint8)
    window_and_card_size = 990, 690, 192, 224
    env = _triple_triad_class()(boards, actions, rewards, ended, BATCH, *window_and_card_size)
    env.reset()
    rng = np.random.default_rng(0)

    def play() -> tuple[int, float]:
        # Action 0 does nothing, 1 to 5 select an unplayed card, and 6 to 14 place it.
        can_select, has_selected = boards[:, 104:109] == 0, boards[:, [24]] >= 0
        legal = np.hstack([can_select, (boards[:, :9] == 0) & has_selected])
        actions[:] = 1 + np.argmax(legal * rng.random(legal.shape), axis=1)
        moves = BATCH - int(ended.sum())  # A game that has ended spends this step on its reset.
        rewards[:] = 0  # This also keeps the array alive: the game holds only a raw pointer to it.
        began = perf_counter()
        env.step()
        return moves, perf_counter() - began

    if sum(BATCH - play()[0] for _ in range(100)) < BATCH:
        raise RuntimeError("PufferLib's games do not end, so it is not really playing")
    return Subject(boards.shape[1], play)


def _triple_triad_class() -> Any:
    name = "cy_tripletriad"
    file = f"pufferlib/ocean/tripletriad/{name}{EXTENSION_SUFFIXES[0]}"
    path, usual = str(distribution("pufferlib").locate_file(file)), sys.getdlopenflags()
    # The C library has a `step` too, which would be called in place of the game's.
    sys.setdlopenflags(usual | os.RTLD_DEEPBIND)
    try:
        loader = ExtensionFileLoader(name, path)
        module = module_from_spec(ModuleSpec(name, loader, origin=path))
        loader.exec_module(module)
    finally:
        sys.setdlopenflags(usual)
    return module.CyTripleTriad
