"""What `pigpen.review` returns. Win chances, costs and luck are shares of a win, from 0 to 1."""

from typing import Any, Literal, TypedDict

Certainty = Literal["exact", "estimate", "guess"]


class Source(TypedDict):
    """Where the win chances come from, and how far they can be trusted.

    Attributes:
        certainty: "exact" if they come from the table's solution, "guess" if from a model that
            was not trained for the table, and otherwise "estimate".
        source: The same as a sentence for people.
        exact: Whether `certainty` is "exact".
        estimated_by: The model's name, or "flip" at a table without a hand. It is `None` if the
            chances are exact.
        model_hash: The hash of that model, or `None` if no model was used.
        untrained: For a guess, a list with the model's name. Otherwise it is empty.
    """

    certainty: Certainty
    source: str
    exact: bool
    estimated_by: str | None
    model_hash: str | None
    untrained: list[str]


class Turn(TypedDict):
    """One turn of a game.

    Attributes:
        turn: Its number, from 1.
        seat: The seat that moved.
        action: A card's id, or 54 for a flip.
        card: The card that was played or flipped.
        name: The move in words.
    """

    turn: int
    seat: int
    action: int
    card: int
    name: str


class Move(Turn):
    """A `Turn`, with its luck.

    Attributes:
        luck: What the flipped card gave the mover, against the mean of the cards that could have
            come. It is 0 for a card from the hand.
    """

    luck: float


class MoversView(TypedDict):
    """What the mover saw before a move.

    Attributes:
        hand: Its cards.
        matching: Those of them that would take the pile.
        top: The pile's top card, or `None` if the pile is empty.
        pile_size: The number of cards in the pile.
        tail_size: The number of cards in the tail.
        matches_in_tail: How many of those would take the pile.
        counts: The number of cards that each seat holds.
    """

    hand: list[int]
    matching: list[int]
    top: int | None
    pile_size: int
    tail_size: int
    matches_in_tail: int
    counts: list[int]


class Mistake(Turn):
    """A `Turn` whose move was clearly worse than the Coach's first choice.

    Attributes:
        better: The first choice. It is the best action, or one that costs next to nothing.
        better_name: That action in words.
        cost: How much win chance the move gave away, against the best action.
        margin: 0 if the cost is exact, and otherwise `None`.
        habit: The kind of mistake, such as "needless_flip".
        why: The reason for `better`, in plain words.
        position: What the mover saw.
    """

    better: int
    better_name: str
    cost: float
    margin: float | None
    habit: str
    why: str
    position: MoversView


class Habit(TypedDict):
    """A seat's mistakes of one kind.

    Attributes:
        habit: The kind, such as "needless_flip".
        name: The kind in words.
        moves: How many such mistakes the seat made.
        cost: Their costs, added up.
    """

    habit: str
    name: str
    moves: int
    cost: float


class SeatReview(TypedDict):
    """How one seat came from a fair share of the win to its result.

    `fair_share + luck + own_moves + by_others + unexplained` is the `result`.

    Attributes:
        seat: Its number.
        person: Whether a person played it.
        result: Its share of the win, or in an unfinished game its present win chance.
        luck: What the draw for the opener and all the flipped cards gave it.
        own_moves: What its own mistakes cost it, as a number that is 0 or negative.
        by_others: What the other seats' mistakes gave it.
        unexplained: The drift of an estimate, a draw by truncation, and gaps too small to be
            mistakes. For a guess it is everything but luck.
        skill: Everything but luck, which is the sum of the three keys above. It includes the
            others' mistakes, so judge a player by `own_moves`.
        habits: Its mistakes by kind, costliest first.
    """

    seat: int
    person: bool
    result: float
    luck: float
    own_moves: float
    by_others: float
    unexplained: float
    skill: float
    habits: list[Habit]


class Review(Source):
    """The review of one game. It also has the keys of `Source`; read `certainty` first.

    Attributes:
        format: The version of this layout.
        env_id: The game's id, with its version.
        table: The rule options in words.
        rules: The rule options.
        over: Whether the game has ended.
        truncated: Whether it ended as a draw at `max_turns`.
        fair_share: 1 divided by the number of players.
        seats: The account of each seat.
        win_chances: Each seat's win chance, at the start and after each turn.
        moves: Every turn.
        mistakes: The moves that were clearly worse than the Coach's first choice, costliest first.
            A guess has none.
        doubts: For a guess, the moves that the model prices at over 10 points, costliest first.
            They may well be good moves. Otherwise it is empty.
    """

    format: int
    env_id: str
    table: str
    rules: dict[str, Any]
    over: bool
    truncated: bool
    fair_share: float
    seats: list[SeatReview]
    win_chances: list[list[float]]
    moves: list[Move]
    mistakes: list[Mistake]
    doubts: list[Mistake]
