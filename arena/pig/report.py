"""The plans for Pig, and agents' regret against them, for a terminal."""

import math
from collections.abc import Sequence

from pigpen.arena.report.names import with_short_names
from pigpen.arena.report.terminal import (
    UNTRAINED_MARK,
    say,
    say_untrained,
    show_table,
    sides_of,
    table_label,
)
from pigpen.arena.report.wording import game_title, percent, plural, span, which_is_better
from pigpen.arena.results import AnyResult
from pigpen.games.pig.options import PigRules

_WORTH_A_WORD = 5e-6  # A smaller chance does not show in a loss rate with three decimals.


def show_solution(result: AnyResult) -> None:
    """Print the plan's loss rate, what is proven, and how the agent did if there is one."""
    result = with_short_names(result)
    table = PigRules.parse(result["table"])
    say(f"{game_title(result)}, {table.label()}, against {result['vs']}", "bold")
    say(f"The plan has {result['nodes']:,} nodes, for {result['hidden_states']:,} hidden states.")
    say(
        f"In seat 0 it loses {result['loss_rate']:.3%} of its deals, where a fair share is "
        f"{1 / table.players:.3%}."
    )
    if result["time_up_chance"] >= _WORTH_A_WORD:
        say(f"That counts as lost the {result['time_up_chance']:.3%} that run out of time.")
    if "least_loss_rate" in result:
        least = math.floor(result["least_loss_rate"] * 1e5) / 1e5  # Rounding up would overstate it.
        say(f"No agent loses less than {least:.3%}, if running out of time counts as a loss.")
    else:
        say("The figure is exact for this plan. It is not proven that no plan does better.")
    if "agent" in result:
        regret, interval = in_points(result["regret_per_deal"], result["regret_per_deal_ci"])
        say("")
        say(
            f"In {result['games']:,} deals {result['agent']!r} loses "
            f"{percent(result['agent_loss_rate'], 1)} "
            f"({span(result['agent_loss_rate_ci'], '.1%')}). By what its decisions give away, it "
            f"loses {regret} points more than the plan ({interval})."
        )
        _say_illegal_actions(result)
    say_untrained(result)


def show_exact_suite(result: AnyResult) -> None:
    result = with_short_names(result)
    titles = ["Table", "Against", "The plan loses", "It lost", "Regret", "95% interval"]
    for side in sides_of(result):
        say(f"{side['agent']} on {result['suite']}", "bold")
        say(f"{game_title(result)}: {side['games']:,} single deals")
        say("Regret is how much more often it loses a deal than the plan does, in points.")
        rows = [
            [table_label([matchup]), matchup["vs"][0], *_figures(matchup)]
            for matchup in side["matchups"]
        ]
        show_table(titles, [*rows, ["All", "", *_figures(side)]], left=(0, 1))
        _say_illegal_actions(side)
    if "compare" in result:
        _say_difference(result)
    say_untrained(result, mark=f"{UNTRAINED_MARK} ")


def in_points(share: float, interval: Sequence[float]) -> tuple[str, str]:
    """A share of the deals and its interval, as percentage points."""
    return f"{100 * share:z.2f}", span([100 * end for end in interval], "z.2f")


def _figures(part: AnyResult) -> list[str]:
    return [
        percent(part["plan_loss_rate"], 2),
        percent(part["agent_loss_rate"], 1),
        *in_points(part["regret_per_deal"], part["regret_per_deal_ci"]),
    ]


def _say_illegal_actions(part: AnyResult) -> None:
    if illegal := part["illegal_actions"]:
        say(f"{plural(illegal, 'illegal action')} counted as looks.")


def _say_difference(result: AnyResult) -> None:
    first, second = result["agent"], result["compare"]["agent"]
    verdict = which_is_better(result, "deals", lower_is_better=True)
    gap, interval = in_points(result["difference"], result["difference_ci"])
    say(f"The regret of {first} minus that of {second}: {gap} points ({interval}). {verdict}")
