"""What `pigpen.solve` returns for Pig. Loss rates and regrets are shares of deals, from 0 to 1."""

from typing import Any, NotRequired, TypedDict


class PlanResult(TypedDict):
    """The plan for one deal of Pig in seat 0, and how far an agent is from it.

    The keys from `agent` on are present only if an agent was given.

    Attributes:
        format: The version of this layout.
        kind: Always "solve".
        pigpen: The version of Pigpen that made it.
        game: Always "pig".
        env_id: The game's id, with its version.
        table: The rule options that were planned for.
        vs: The simple CPU in all the other seats.
        untrained: The agent's name, if it was trained for other tables than this.
        hidden_states: How many hidden states the model has.
        nodes: How many nodes the plan has.
        loss_rate: The chance that the plan loses a deal. It is worked out, and not sampled.
        time_up_chance: The chance that the plan's deal runs out of time with no nose touched.
            `loss_rate` counts such a deal as lost, so it is too high by this much at most.
        least_loss_rate: With three players, a proven bound. No agent loses less often, if a deal
            that runs out of time with no nose touched is counted as lost.
        agent: The agent's name.
        model_hash: The hash of its model, or `None` if it has no model.
        seed: The seed of its deals.
        games: How many deals it played.
        agent_loss_rate: The share of them that it lost.
        agent_loss_rate_ci: The 95% interval of that.
        regret_per_deal: How much more often it loses than the plan, from what its decisions gave
            away. It has far less noise than `agent_loss_rate`.
        regret_per_deal_ci: The 95% interval of that.
        illegal_actions: Its masked actions. Each counts as the look that replaced it.
    """

    format: int
    kind: str
    pigpen: str
    game: str
    env_id: str
    table: dict[str, Any]
    vs: str
    untrained: list[str]
    hidden_states: int
    nodes: int
    loss_rate: float
    time_up_chance: float
    least_loss_rate: NotRequired[float]
    agent: NotRequired[str]
    model_hash: NotRequired[str | None]
    seed: NotRequired[int]
    games: NotRequired[int]
    agent_loss_rate: NotRequired[float]
    agent_loss_rate_ci: NotRequired[list[float]]
    regret_per_deal: NotRequired[float]
    regret_per_deal_ci: NotRequired[list[float]]
    illegal_actions: NotRequired[int]
