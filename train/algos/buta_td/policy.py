"""The look-ahead in tensor operations, so that it can be exported together with the networks.

It mirrors `successors.py` and `features.py`. A *plane* has a flag for each card. A *mask* has 13
bits for each suit, and a fifth number for the jokers. Positions run along the last axis, where
onnxruntime is quickest. A graph has no branches, so flags are 0.0 or 1.0 and are multiplied in.
"""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.envs.buta.observation import AT
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_SUIT
from pigpen.train.algos.buta_td import successors
from pigpen.train.algos.buta_td.features import ABSENT
from pigpen.train.algos.buta_td.network import SCALES, TallyNetwork, kind_of_table, scales, shares
from pigpen.train.algos.buta_td.settings import TdSettings

# Jokers, and another turn after a take, make waiting pay more, so they multiply the two flip
# settings by this.
FLIP_BOOST = 2.5

_CARD = torch.arange(CARDS)
_SUIT, _RANK, _IS_JOKER = _CARD // 13, _CARD % 13, _CARD >= FIRST_JOKER
_TO_MASK = (torch.arange(5)[:, None] == _SUIT) * 2.0**_RANK
_BOTH_PLAIN = ~_IS_JOKER[:, None] & ~_IS_JOKER
_SAME_SUIT = (_BOTH_PLAIN & (_SUIT[:, None] == _SUIT)).float()
_SAME_RANK_ONLY = (_BOTH_PLAIN & (_RANK[:, None] == _RANK)).float() * (1 - _SAME_SUIT)
# For each card: its mask, and those of the cards that match it by suit and by rank alone.
_CARD_MASKS = torch.cat([_TO_MASK, _TO_MASK @ _SAME_SUIT, _TO_MASK @ _SAME_RANK_ONLY]).T
_BIT_COUNTS = torch.as_tensor(np.bitwise_count(np.arange(ONE_SUIT + 1)), dtype=torch.float32)
_TAIL, _PILE = MAX_PLAYERS, MAX_PLAYERS + 1  # These follow the hands among the places.


class Afterstates(NamedTuple):
    """Positions as the seat that has just moved sees them. All but the first two are flat.

    `places` has the shape `(7, 5, n)`, with the masks of the hands (own first), the tail and the
    pile. `taking` has the shape `(5, n)`, and is the mask of the cards that match the top card.
    """

    places: Tensor
    taking: Tensor
    players: Tensor
    match_rank: Tensor
    again: Tensor
    moves_again: Tensor


class LookAheadPolicy(nn.Module):
    """From observations with memory "perfect" to logits, a value and the win chances."""

    def __init__(self, networks: dict[int, TallyNetwork], settings: TdSettings) -> None:
        super().__init__()
        self.kinds = _routes(networks)
        self.networks = nn.ModuleList(_with_inputs_by_scale(one) for one in networks.values())
        self.settings = settings

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = observations.T
        places = _planes(seen)
        hand, tail, match_rank = places[0], places[_TAIL], seen[AT.match_rank]
        takes = _matches(seen[AT.top : AT.top + CARDS], match_rank)
        lowest, sizes = _groups(places, takes, match_rank)
        # Each group of cards that could come next is valued once, by its lowest card.
        is_valued = (lowest == _CARD[:, None]) & (hand + tail > 0)
        cards, rows = torch.nonzero(is_valued).unbind(1)
        at = cards * observations.shape[0] + rows
        after = _successors(seen, places, cards, rows, hand.flatten()[at], takes.flatten()[at])

        # For each card, the number of its group's afterstate.
        numbers = torch.zeros_like(lowest).flatten().scatter(0, at, torch.arange(at.shape[0]))
        numbers = numbers.view_as(hand).gather(0, lowest)
        flip_chances = tail / tail.sum(0, keepdim=True).clamp(min=1)

        def by_action(values: Tensor) -> Tensor:
            """From a value for each afterstate. A card that is not in the hand gets -1."""
            by_card = values.gather(0, numbers.flatten()).view_as(hand)
            of_flip = (by_card * flip_chances).sum(0, keepdim=True)
            return torch.cat([by_card * hand - (1 - hand), of_flip])

        vs_best, vs_safe = self._values(after)
        safe_weight = _at_tables(self.settings.safe_weight, after.players)
        scores = by_action(vs_best[0] + safe_weight * vs_safe)
        gaps = scores - scores.amax(0)
        # A group gets the odds of one move, which are divided among its cards.
        plays = gaps[:FLIP] / self.settings.temperature - sizes.log()
        floor = self._least_flip_logit(gaps[FLIP:], seen)
        logits = torch.cat([plays, torch.maximum(gaps[FLIP:] / self.settings.temperature, floor)])
        value = by_action(vs_best[0]).amax(0) - 1 / seen[AT.players]
        chances = vs_best.T.index_select(0, numbers.T.flatten()).view(-1, CARDS, MAX_PLAYERS)
        return logits.T, value, torch.cat([chances, flip_chances.T[:, None] @ chances], dim=1)

    def _least_flip_logit(self, gap: Tensor, seen: Tensor) -> Tensor:
        """Only a flip brings the end nearer, so one that costs little is sometimes made."""
        boost = _mix((seen[AT.jokers] + seen[AT.again]).clamp(max=1), FLIP_BOOST, 1)
        players, settings = seen[AT.players], self.settings
        # Among more players a share of the win is smaller, and there are more who might flip.
        temperature = boost * _at_tables(settings.flip_temperature, players) / (players - 1)
        return gap / temperature + (boost * _at_tables(settings.flip_odds, players)).log()

    def _values(self, after: Afterstates) -> tuple[Tensor, Tensor]:
        """Each seat's share of the win with the best play, and the own seat's against `safe`."""
        inputs, sizes = tallies(after)
        kinds = self.kinds[kind_of_table(after.players, after.match_rank).long()]
        logits = inputs.new_zeros(inputs.shape[1], 2 * MAX_PLAYERS)
        for kind, network in enumerate(self.networks):
            rows = torch.nonzero(kinds == kind)[:, 0]
            own = inputs.T.index_select(0, rows)[:, : network.tallies].T
            logits[rows] = network(torch.cat(scales(own)).T)
        seated = _seated(after.players)
        guesses = shares(logits, seated.T).T
        # Once the tail is empty, the smallest hands share the win and no guess is needed.
        hands = sizes[:MAX_PLAYERS] + 2 * CARDS * (1 - seated)
        winners = (hands == hands.amin(0)).float()
        result = winners / winners.sum(0)
        over = 1 - sizes[_TAIL].clamp(max=1)
        vs_best, vs_safe = guesses[:MAX_PLAYERS], guesses[MAX_PLAYERS]
        return _mix(over, result, vs_best), _mix(over, result[0], vs_safe)


def _at_tables(setting: list[float], players: Tensor) -> Tensor:
    """A setting's value for each position, from its list for two to five players."""
    return torch.tensor(setting).gather(0, players.long() - 2)


def _routes(kinds: Iterable[int]) -> Tensor:
    """Which network plays each kind of table. The first stands in for any that was not trained."""
    trained = list(kinds)
    return torch.tensor([trained.index(kind) if kind in trained else 0 for kind in range(3)])


def _with_inputs_by_scale(network: TallyNetwork) -> TallyNetwork:
    """A copy whose inputs run by scale and then by tally, which is quicker to put together."""
    network = copy.deepcopy(network)
    weight = network.hidden[0].get_parameter("weight")
    weight.data = weight.data.unflatten(1, (-1, SCALES)).transpose(1, 2).flatten(1)
    return network


def _planes(seen: Tensor) -> Tensor:
    """The planes of the hands, the tail and the pile."""
    holder, shown, pile = (seen[at : at + CARDS] for at in (AT.holder, AT.seen, AT.pile))
    hands = holder == torch.arange(1.0, 1 + MAX_PLAYERS)[:, None, None]
    plain = (_SUIT[:, None] < seen[AT.suits]) & (_RANK[:, None] < seen[AT.ranks])
    deck = plain.float() + _IS_JOKER[:, None] * seen[AT.jokers] / 2
    return torch.cat([hands.float(), (deck - shown)[None], pile[None]])


def _matches(plane: Tensor, match_rank: Tensor) -> Tensor:
    """For each card, how many cards of the plane match it."""
    return _SAME_SUIT @ plane + match_rank * (_SAME_RANK_ONLY @ plane)


def _groups(places: Tensor, takes: Tensor, match_rank: Tensor) -> tuple[Tensor, Tensor]:
    """For each card, the lowest card of its group and the group's size."""
    hand, following, tail = places[0], places[1], places[_TAIL]
    first = successors.KINDS * _SUIT[:, None].float()
    replies = (following.sum(0) - _matches(following, match_rank)).clamp(max=successors.PLENTY)
    traps = match_rank * (_SAME_RANK_ONLY @ tail)
    shed = _mix(takes, successors.TAKE, first + (successors.PLENTY + 1) * traps + replies)
    flipped = _mix(takes, successors.TAKING_FLIP, successors.SAFE_FLIP + replies)
    endgame = match_rank * (tail.sum(0) <= successors.ENDGAME)
    flipped = first + _mix(endgame, successors.ENDGAME_FLIP + _RANK[:, None].float(), flipped)
    # The cards that cannot come next are one more group.
    groups = _mix(hand, shed, _mix(tail, flipped, successors.GROUPS)).long()
    zeros = hand.new_zeros(successors.GROUPS + 1, hand.shape[1])
    # Counting from the last card makes the lowest the largest, which the zeros cannot hide.
    from_last = (CARDS - _CARD[:, None].float()).expand_as(hand)
    lowest = CARDS - zeros.scatter_reduce(0, groups, from_last, "amax").gather(0, groups)
    sizes = zeros.scatter_add(0, groups, torch.ones_like(hand)).gather(0, groups)
    return lowest.long(), sizes


def _successors(
    seen: Tensor, places: Tensor, cards: Tensor, rows: Tensor, from_hand: Tensor, takes: Tensor
) -> Afterstates:
    """The position of each of `rows` after its card."""
    rules = torch.stack([seen[AT.players], seen[AT.match_rank], seen[AT.again]])
    before = torch.cat([rules, (_TO_MASK @ places).flatten(0, 1)]).T.index_select(0, rows).T
    (players, match_rank, again), masks = before[:3], before[3:].unflatten(0, (-1, 5))
    card, by_suit, by_rank = _CARD_MASKS.index_select(0, cards).T.split(5)
    own, pile = masks[0] - card * from_hand, masks[_PILE] + card
    # A take moves the pile into the hand, and a joker moves the hand onto the pile.
    gained = pile * takes - own * (cards >= FIRST_JOKER)
    moved = torch.stack([masks[_TAIL] - card * (1 - from_hand), pile - gained])
    after = torch.cat([(own + gained)[None], masks[1:_TAIL], moved])
    taking = (by_suit + by_rank * match_rank) * (1 - takes)
    return Afterstates(after.int(), taking.int(), players, match_rank, again, again * takes)


def tallies(position: Afterstates) -> tuple[Tensor, Tensor]:
    """The tallies of `features.describe`, and the size of each place."""
    places, taking, match_rank = position.places, position.taking[:4], position.match_rank
    counts = _count(places)
    sizes, jokers, suits = counts.sum(1), counts[:, 4], counts[:, :4]
    outside = sizes - suits.amax(1)
    own, following, tail, pile = (places[place, :4] for place in (0, 1, _TAIL, _PILE))
    main = [0, 1, _TAIL, _PILE]

    # These are the keys of `features._suit_key`. `order` has a 1 where a suit holds a position.
    key = (taking == ONE_SUIT).float()
    on_top = key.sum(0)
    for place in _TAIL, 1, 0, _PILE:
        key = 16 * key + suits[place]
    key = 4 * key + torch.arange(4.0)[:, None]
    higher_keys = (key[:, None] > key).float().sum(0)
    order = (higher_keys == torch.arange(4.0)[:, None, None]).float()

    def by_suit(counts: Tensor) -> Tensor:
        return (counts[:, None] * order).sum(2).flatten(0, 1)

    seated = _seated(position.players)[2:]
    beyond = _mix(seated, sizes[2:_TAIL], 2 * CARDS).amin(0)
    lead = torch.minimum(sizes[1], beyond) - sizes[0]
    matches = _count(torch.stack([own, following, tail]) & taking).sum(1)
    summary = [
        *(sizes[[0, 1, _TAIL]] - matches),
        matches[2],
        lead,
        lead - sizes[_PILE],
        torch.minimum(sizes[1] + sizes[_PILE], beyond) - sizes[0],
        outside[0],
        outside[1],
        on_top,
        position.again,
        position.moves_again,
    ]
    live = _ranks(tail)
    shared = torch.stack([own & _ranks(following), following & _ranks(own)])
    ranks = [
        by_suit(_count(torch.stack([own, following, pile]) & live)),
        _count(shared).sum(1),
        _count(live[None]),
        torch.ones_like(match_rank)[None],
    ]
    exposed = [places[seat, :4] & _ranks(places[seat - 1, :4]) for seat in range(2, _TAIL)]
    others = [
        *by_suit(suits[2:_TAIL]).unflatten(0, (-1, 4)).unbind(1),
        _mix(seated, sizes[2:_TAIL], ABSENT),
        (sizes[2:_TAIL] - sizes[0]) * seated,
        (sizes[2:_TAIL] - sizes[1]) * seated,
        outside[2:_TAIL],
        jokers[2:_TAIL],
        _count(places[2:_TAIL, :4] & live).sum(1) * match_rank,
        _count(torch.stack(exposed)).sum(1) * match_rank,
    ]
    parts = [
        by_suit(suits[main]),
        sizes[main],
        jokers[main],
        torch.stack(summary),
        torch.cat(ranks) * match_rank,
        torch.stack(others, dim=1).flatten(0, 1),
    ]
    return torch.cat(parts), sizes


def _mix(flags: Tensor, chosen: Tensor | float, otherwise: Tensor | int) -> Tensor:
    """`torch.where` for flags of 0.0 and 1.0, which onnxruntime runs several times faster."""
    return otherwise + flags * (chosen - otherwise)


def _seated(players: Tensor) -> Tensor:
    return (torch.arange(float(MAX_PLAYERS))[:, None] < players).float()


def _count(masks: Tensor) -> Tensor:
    """How many bits of each mask are set."""
    return _BIT_COUNTS.gather(0, masks.flatten().long()).view(masks.shape)


def _ranks(masks: Tensor) -> Tensor:
    """The ranks that any of the four suits has."""
    return masks[0] | masks[1] | masks[2] | masks[3]
