"""The look-ahead in tensor operations, so that it can be exported together with the networks.

It mirrors `successors.py`, and the groups and tallies of `agents/buta/`. A *plane* has a flag for
each card. A *mask* has 13 bits for each suit, and a fifth number for the jokers. Positions run
along the last axis, where onnxruntime is quickest. A graph has no branches, so flags are 0.0 or 1.0
and are multiplied in.

For a small batch every operation costs about the same, however little it does. So tensors are
split and joined whole, and reshaped with fixed sizes, each of which is a single operation.
"""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pigpen.agents.buta.groups import (
    ENDGAME,
    ENDGAME_FLIP,
    GROUPS,
    KINDS,
    PLENTY,
    SAFE_FLIP,
    TAKE,
    TAKING_FLIP,
)
from pigpen.agents.buta.tallies import ABSENT, ALL_TALLIES, RANK_TALLIES, SUIT_TALLIES
from pigpen.envs.buta.observation import AT
from pigpen.games.buta.options import MAX_PLAYERS
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import CARDS, FIRST_JOKER, ONE_SUIT
from pigpen.train.algos.buta_td.network import (
    SCALE_FACTORS,
    SCALE_OFFSETS,
    SCALES,
    TallyNetwork,
    kind_of_table,
    raw_scales,
    shares,
)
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
_CARD_MASKS = torch.cat([_TO_MASK, _TO_MASK[:4] @ _SAME_SUIT, _TO_MASK[:4] @ _SAME_RANK_ONLY]).T
_BIT_COUNTS = torch.as_tensor(np.bitwise_count(np.arange(ONE_SUIT + 1)), dtype=torch.float32)
# What a card of each place adds to its suit's key, as in `_suit_key`, and then being on top.
_KEY_WEIGHTS, _KEY_ON_TOP = 4 * torch.tensor([16.0, 16**2, 16**3, 1])[:, None, None], 4 * 16**4
_SEATS = torch.arange(float(MAX_PLAYERS))[:, None]
_FURTHER_COUNTS = slice(AT.counts + 2, AT.counts + MAX_PLAYERS)
_NO_HAND = 2 * CARDS  # As the size of a hand, this keeps an absent seat from being the smallest.


class Planes(NamedTuple):
    """Where the cards are. `further` has the three hands after that of the following seat."""

    hand: Tensor
    following: Tensor
    tail: Tensor
    pile: Tensor
    further: Tensor


class Afterstates(NamedTuple):
    """`n` positions as the seat that has just moved sees them. Each flag has the shape `(1, n)`.

    Attributes:
        places: The masks of the own hand, the following seat's, the tail and the pile: `(4, 5, n)`.
        further: The masks of the three other hands: `(3, 5, n)`.
        further_sizes: The sizes of those, or `_NO_HAND`: `(3, n)`.
        taking: The mask of the cards that match the top card, without the jokers: `(4, n)`.
    """

    places: Tensor
    further: Tensor
    further_sizes: Tensor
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
        self.networks = nn.ModuleList(_for_raw_scales(one) for one in networks.values())
        self.most_tallies = max(one.tallies for one in networks.values())
        self.settings = settings

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = observations.T
        planes, match_rank = _planes(seen), seen[AT.match_rank]
        hand, tail = planes.hand, planes.tail
        takes = _matches(seen[AT.top : AT.top + CARDS], match_rank)
        lowest, sizes = _groups(planes, takes, match_rank)
        # Each group of cards that could come next is valued once, by its lowest card.
        is_valued = (lowest == _CARD[:, None]) & (hand + tail > 0)
        cards, rows = torch.nonzero(is_valued).unbind(1)
        at = cards * observations.shape[0] + rows
        from_hand, does_take = hand.reshape(-1).gather(0, at), takes.reshape(-1).gather(0, at)
        after = _successors(seen, planes, cards, rows, from_hand, does_take)

        # For each card, the number of its group's afterstate.
        numbers = torch.zeros_like(lowest).reshape(-1).scatter(0, at, torch.arange(at.shape[0]))
        numbers = numbers.reshape(CARDS, -1).gather(0, lowest)
        flip_chances = tail / tail.sum(0, keepdim=True).clamp(min=1)

        def by_action(values: Tensor) -> Tensor:
            """From a value for each afterstate. A card that is not in the hand gets -1."""
            by_card = values.gather(0, numbers.reshape(-1)).reshape(CARDS, -1)
            of_flip = (by_card * flip_chances).sum(0, keepdim=True)
            return torch.cat([by_card * hand - (1 - hand), of_flip])

        vs_best, vs_safe = self._values(after)
        safe_weight = _at_tables(self.settings.safe_weight, after.players[0])
        scores = by_action(vs_best[0] + safe_weight * vs_safe[0])
        play_gaps, flip_gap = (scores - scores.amax(0)).split([FLIP, 1])
        # A group gets the odds of one move, which are divided among its cards.
        plays = play_gaps / self.settings.temperature - sizes.log()
        slack = _at_tables(self.settings.flip_slack, seen[AT.players])
        flip = (flip_gap + slack) / self.settings.temperature
        logits = torch.cat([plays, torch.maximum(flip, self._least_flip_logit(flip_gap, seen))])
        value = by_action(vs_best[0]).amax(0) - 1 / seen[AT.players]
        chances = vs_best.T.index_select(0, numbers.T.reshape(-1)).reshape(-1, CARDS, MAX_PLAYERS)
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
        inputs, sizes = tallies(after, self.most_tallies)
        logits = _transposed(self._logits(inputs, after), 2 * MAX_PLAYERS)
        vs_best, vs_safe = shares(logits, _seated(after.players))
        # Once the tail is empty, the smallest hands share the win and no guess is needed.
        own_and_following, tail, _ = sizes.split([2, 1, 1])
        hands = torch.cat([own_and_following, after.further_sizes])
        winners = (hands == hands.amin(0)).float()
        result = winners / winners.sum(0)
        over = 1 - tail.clamp(max=1)
        return _mix(over, result, vs_best), _mix(over, result[:1], vs_safe[:1])

    def _logits(self, inputs: Tensor, after: Afterstates) -> Tensor:
        """A row for each position, from the network of its kind of table."""
        if len(self.networks) == 1:
            logits: Tensor = self.networks[0](torch.cat(raw_scales(inputs)).T)
            return logits
        kinds = self.kinds[kind_of_table(after.players[0], after.match_rank[0]).long()]
        logits = inputs.new_zeros(inputs.shape[1], 2 * MAX_PLAYERS)
        for kind, network in enumerate(self.networks):
            rows = torch.nonzero(kinds == kind)[:, 0]
            own = inputs.T.index_select(0, rows)[:, : network.tallies].T
            logits[rows] = network(torch.cat(raw_scales(own)).T)
        return logits


def _at_tables(setting: list[float], players: Tensor) -> Tensor:
    """A setting's value for each position, from its list for two to five players."""
    return torch.tensor(setting).gather(0, players.long() - 2)


def _routes(kinds: Iterable[int]) -> Tensor:
    """Which network plays each kind of table. The first stands in for any that was not trained."""
    trained = list(kinds)
    return torch.tensor([trained.index(kind) if kind in trained else 0 for kind in range(3)])


def _for_raw_scales(network: TallyNetwork) -> TallyNetwork:
    """A copy that takes `raw_scales`, by scale and then by tally, which are quicker to make."""
    network = copy.deepcopy(network)
    weight, bias = network.hidden[0].parameters()
    by_tally = weight.data.unflatten(1, (-1, SCALES))
    bias.data += (by_tally * torch.tensor(SCALE_OFFSETS)).sum((1, 2))
    weight.data = (by_tally * torch.tensor(SCALE_FACTORS)).transpose(1, 2).flatten(1)
    return network


def _planes(seen: Tensor) -> Planes:
    holder, shown, pile = (seen[at : at + CARDS] for at in (AT.holder, AT.seen, AT.pile))
    further = holder == torch.arange(3.0, 1 + MAX_PLAYERS)[:, None, None]
    plain = (_SUIT[:, None] < seen[AT.suits]) & (_RANK[:, None] < seen[AT.ranks])
    deck = plain.float() + _IS_JOKER[:, None] * seen[AT.jokers] / 2
    return Planes((holder == 1).float(), (holder == 2).float(), deck - shown, pile, further.float())


def _matches(plane: Tensor, match_rank: Tensor) -> Tensor:
    """For each card, how many cards of the plane match it."""
    return _SAME_SUIT @ plane + match_rank * (_SAME_RANK_ONLY @ plane)


def _groups(planes: Planes, takes: Tensor, match_rank: Tensor) -> tuple[Tensor, Tensor]:
    """For each card, the lowest card of its group and the group's size."""
    hand, following, tail = planes.hand, planes.following, planes.tail
    first = KINDS * _SUIT[:, None].float()
    replies = (following.sum(0) - _matches(following, match_rank)).clamp(max=PLENTY)
    traps = match_rank * (_SAME_RANK_ONLY @ tail)
    shed = _mix(takes, TAKE, first + (PLENTY + 1) * traps + replies)
    flipped = _mix(takes, TAKING_FLIP, SAFE_FLIP + replies)
    endgame = match_rank * (tail.sum(0) <= ENDGAME)
    flipped = first + _mix(endgame, ENDGAME_FLIP + _RANK[:, None].float(), flipped)
    # The cards that cannot come next are one more group.
    groups = _mix(hand, shed, _mix(tail, flipped, GROUPS)).long()
    zeros = hand.new_zeros(GROUPS + 1, hand.shape[1])
    # Counting from the last card makes the lowest the largest, which the zeros cannot hide.
    from_last = (CARDS - _CARD[:, None].float()).expand_as(hand)
    lowest = CARDS - zeros.scatter_reduce(0, groups, from_last, "amax").gather(0, groups)
    sizes = zeros.scatter_add(0, groups, torch.ones_like(hand)).gather(0, groups)
    return lowest.long(), sizes


def _successors(
    seen: Tensor, planes: Planes, cards: Tensor, rows: Tensor, from_hand: Tensor, takes: Tensor
) -> Afterstates:
    """The position of each of `rows` after its card."""
    rules = seen[[AT.players, AT.match_rank, AT.again]]
    further_sizes = _mix(_seated(seen[AT.players])[2:], seen[_FURTHER_COUNTS], _NO_HAND)
    masks = [_TO_MASK @ one for one in (planes.hand, planes.following, planes.tail, planes.pile)]
    before = torch.cat([rules, further_sizes, *masks])
    heights = [1, 1, 1, 3, 5, 5, 5, 5]
    parts = _transposed(before.T.index_select(0, rows), sum(heights)).split(heights)
    players, match_rank, again, further_sizes, own, following, tail, pile = parts
    further = (_TO_MASK @ planes.further).reshape(3 * 5, -1).T.index_select(0, rows).T

    card_masks = _transposed(_CARD_MASKS.index_select(0, cards), 5 + 4 + 4)
    card, by_suit, by_rank = card_masks.split([5, 4, 4])
    played = card * from_hand
    own, tail, pile = own - played, tail - (card - played), pile + card
    # A take moves the pile into the hand, and a joker moves the hand onto the pile.
    gained = pile * takes - own * (cards >= FIRST_JOKER)
    return Afterstates(
        places=torch.cat([own + gained, following, tail, pile - gained]).int().reshape(4, 5, -1),
        further=further.int().reshape(3, 5, -1),
        further_sizes=further_sizes,
        taking=((by_suit + by_rank * match_rank) * (1 - takes)).int(),
        players=players,
        match_rank=match_rank,
        again=again,
        moves_again=again * takes,
    )


def tallies(position: Afterstates, wanted: int) -> tuple[Tensor, Tensor]:
    """The first `wanted` tallies of `describe`, and the sizes of the four places."""
    counts = _count(position.places)
    sizes = counts.sum(1)
    suits, jokers = counts.split([4, 1], dim=1)
    # `order` has a 1 where a suit holds a position.
    is_on_top = (position.taking == ONE_SUIT).float()
    keys = _KEY_ON_TOP * is_on_top + (suits * _KEY_WEIGHTS).sum(0) + torch.arange(4.0)[:, None]
    higher_keys = (keys[:, None] > keys).float().sum(0)
    order = (higher_keys == torch.arange(4.0)[:, None, None]).float()

    own, following, _, pile = sizes.split(1)
    beyond = position.further_sizes.amin(0, keepdim=True)
    lead = torch.minimum(following, beyond) - own
    matches = _count(position.places[:3, :4] & position.taking).sum(1)
    parts = [
        _in_order(suits, order).reshape(4 * 4, -1),
        sizes,
        jokers.reshape(4, -1),
        sizes[:3] - matches,
        matches[2:],
        lead,
        lead - pile,
        torch.minimum(following + pile, beyond) - own,
        sizes[:2] - suits[:2].amax(1),
        is_on_top.sum(0, keepdim=True),
        position.again,
        position.moves_again,
    ]
    if wanted > SUIT_TALLIES:
        parts.append(_rank_tallies(position, order))
    if wanted > RANK_TALLIES:
        parts.append(_further_tallies(position, order, own, following))
    return torch.cat(parts), sizes


def _rank_tallies(position: Afterstates, order: Tensor) -> Tensor:
    """The second part of the tallies, which is all 0 where ranks do not match."""
    plain = position.places[:, :4]
    ranks = _ranks(plain)
    live = ranks[2]
    parts = [
        _in_order(_count(plain[[0, 1, 3]] & live), order).reshape(3 * 4, -1),
        _count(plain[:2] & ranks[[1, 0]]).sum(1),
        _count(live),
    ]
    return torch.cat([torch.cat(parts) * position.match_rank, position.match_rank])


def _further_tallies(
    position: Afterstates, order: Tensor, own_size: Tensor, following_size: Tensor
) -> Tensor:
    """The third part of the tallies, which describes each of the further hands."""
    counts, plain = _count(position.further), position.further[:, :4]
    sizes = counts.sum(1, keepdim=True)
    suits, jokers = counts.split([4, 1], dim=1)
    seated = _seated(position.players)[2:, None]
    live = _ranks(position.places[2:3, :4])
    ranks_before = _ranks(torch.cat([position.places[1:2, :4], plain[:2]]))
    parts = [
        _in_order(suits, order),
        _mix(seated, sizes, ABSENT),
        (sizes - own_size) * seated,
        (sizes - following_size) * seated,
        sizes - suits.amax(1, keepdim=True),
        jokers,
        _count(plain & live).sum(1, keepdim=True) * position.match_rank,
        _count(plain & ranks_before).sum(1, keepdim=True) * position.match_rank,
    ]
    return torch.cat(parts, dim=1).reshape(ALL_TALLIES - RANK_TALLIES, -1)


def _in_order(counts: Tensor, order: Tensor) -> Tensor:
    """Sort the four suits of each place."""
    return (counts[:, None] * order).sum(2)


def _transposed(matrix: Tensor, width: int) -> Tensor:
    """`matrix.T`. The reshaping keeps onnxruntime from putting it off, which slows what follows."""
    return matrix.T.reshape(width, -1)


def _mix(flags: Tensor, chosen: Tensor | float, otherwise: Tensor | int) -> Tensor:
    """`torch.where` for flags of 0.0 and 1.0, which onnxruntime runs several times faster."""
    return otherwise + flags * (chosen - otherwise)


def _seated(players: Tensor) -> Tensor:
    return (players > _SEATS).float()


def _count(masks: Tensor) -> Tensor:
    """How many bits of each mask are set."""
    return _BIT_COUNTS.gather(0, masks.reshape(-1).long()).reshape_as(masks)


def _ranks(masks: Tensor) -> Tensor:
    """For each place, the ranks that any of its four suits has."""
    first, second, third, fourth = masks.split(1, dim=1)
    ranks: Tensor = first | second | third | fourth
    return ranks
