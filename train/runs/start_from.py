"""A recipe's `start_from`: weights are copied where they fit, and any other agent is imitated."""

from pathlib import Path
from tempfile import TemporaryDirectory

from torch import nn

from pigpen.agents.agent import Agent
from pigpen.agents.loader import RUN_EXPORT, load_agent
from pigpen.core.errors import InputError
from pigpen.train.algos.recipe import PolicyRecipe, Recipe
from pigpen.train.runs.export import export_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.imitation import imitate


def starting_network(run: RunFolder) -> nn.Module:
    """A new run's network, with what its recipe starts from, if anything."""
    recipe = run.recipe()
    network = recipe.make_network()
    source = starting_point(recipe)
    if isinstance(source, RunFolder):
        theirs = source.network(source.checkpoint())
        if theirs.state_dict().keys() == network.state_dict().keys():
            network.load_state_dict(theirs.state_dict())
        else:  # One of the two has a central critic.
            recipe.player(network).load_state_dict(source.recipe().player(theirs).state_dict())
    elif source and isinstance(recipe, PolicyRecipe):
        imitate(recipe.player(network), source, recipe, run.opponents(recipe))
    return network


def starting_point(recipe: Recipe) -> RunFolder | Agent | None:
    """A run whose weights fit, or else an agent to imitate."""
    if not (name := recipe.start_from):
        return None
    source = RunFolder(Path(name).expanduser())
    if source.exists:
        theirs = source.recipe()
        if theirs.game != recipe.game:
            raise InputError(f"cannot start from {source.path}: its game is {theirs.game}")
        if theirs.architecture() == recipe.architecture():
            source.checkpoint()  # This raises if the run has no weights to give.
            return source
    if not isinstance(recipe, PolicyRecipe):
        raise InputError(
            f"cannot start from {name}: algorithm {recipe.algorithm!r} imitates nobody, and needs "
            "a run of its own with the same networks"
        )
    if source.exists and not source.export.is_file():
        with TemporaryDirectory() as folder:
            export_run(source, Path(folder, RUN_EXPORT))
            return teacher_named(folder, recipe.game)
    return teacher_named(name, recipe.game)


def teacher_named(name: str, game: str) -> Agent:
    """The agent of that name, if a network can imitate it."""
    try:
        teacher = load_agent(name, game)
    except InputError as error:
        raise InputError(f"start_from is not a run folder or an agent: {error}") from None
    if teacher.stateful:
        raise InputError("cannot start from an agent with a state, which a network cannot imitate")
    return teacher
