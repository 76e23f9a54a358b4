"""The loops that only observe."""

import numpy as np

from pigpen.envs.batch.loops.placeholders import Array, observe, rules

FETCH_AHEAD = 4  # how many games before its turn a state is fetched from memory


def observe_turns(
    states: Array,
    rows: Array,
    seats: Array,
    scales: Array,
    observations: Array,
    masks: Array,
    real_actions: Array,
) -> None:
    """Fill a row of the last three arrays for each turn, which is `seats[i]` of game `rows[i]`."""
    for turn, row in enumerate(rows):
        rules.fetch(states, row + FETCH_AHEAD)
        game = states[row]
        observe(game, seats[turn], scales, observations[turn], masks[turn], real_actions[turn])


def observe_from_cards(
    cards_observations: Array,
    cards_masks: Array,
    spare_state: Array,
    scales: Array,
    observations: Array,
    masks: Array,
    real_actions: Array,
) -> None:
    """Fill the last three arrays from turns of the cards encoding.

    Each turn is made into a game, in `spare_state`, which is then observed like any other.
    """
    game = spare_state[0]
    for turn in range(len(cards_observations)):
        rules.state_from_observation(cards_observations[turn], game)
        observe(game, 0, scales, observations[turn], masks[turn], real_actions[turn])
        # The made-up game may not know whose turn it is, so the given mask decides.
        for action in range(masks.shape[1]):
            masks[turn, action] = cards_masks[turn, np.uintp(real_actions[turn, action])] != 0
