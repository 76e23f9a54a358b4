"""Recipes of format 1, and the old keys of recipes that name no format."""

from copy import deepcopy
from typing import Any

from pigpen.core.errors import InputError
from pigpen.core.migrations.files import PIG_V0_RULES

_RENAMED_IN_PPO = {
    "games": "n_envs",
    "rollout": "n_steps",
    "minibatch": "batch_size",
    "entropy": "ent_coef",
    "final_entropy": "final_ent_coef",
}
# Each key has the value at which it had no effect, and so is not missed.
_DROPPED_FROM_LEAGUE = {
    "exported_odds": 1,
    "overtime_after": 0,
    "overtime_cost": 0,
    "equal_weight": False,
}


def migrated_recipe(recipe: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The recipe in format 2, and the dotted keys of the settings that it has lost."""
    if (version := recipe.get("format")) not in (None, 1):
        return recipe, []
    recipe = deepcopy(recipe) | {"format": 2}
    game = str(recipe.get("game")).lower().removeprefix("pigpen/")
    algorithm = str(recipe.get("algorithm")).lower()
    if game in ("buta-v0", "pig-v0") or (version == 1 and game in ("buta", "pig")):
        _keep_version_0(recipe, game.removesuffix("-v0"), algorithm)
    if version == 1 and algorithm == "mappo":
        # It never asked for a forced turn, and it always trained on the processor.
        recipe = {"forced_turns": 10**9, "device": "cpu"} | recipe
        if recipe.get("vary"):  # Only its first games drew their tables.
            recipe.setdefault("mappo", {})
            _section(recipe, "mappo").setdefault("keep_tables", True)
    for rule in _section(recipe, "vary"):  # A rule could be in both, and was then varied.
        _section(recipe, "table").pop(rule, None)

    _section(recipe, "td").pop("bfloat16", None)  # It chose only the precision of the training.
    ppo, league = (_section(recipe, name) for name in ("ppo", "league"))
    for old, new in _RENAMED_IN_PPO.items():
        if old in ppo and new in ppo:
            raise InputError(f"{old} and {new} are two names for one setting; give only {new}")
        if old in ppo:
            ppo[new] = ppo.pop(old)
    lost = []
    for key, without_effect in _DROPPED_FROM_LEAGUE.items():
        if league.pop(key, without_effect) != without_effect:
            lost.append(f"league.{key}")
    return recipe, lost


def _keep_version_0(recipe: dict[str, Any], game: str, algorithm: str) -> None:
    """Spell out the defaults in which version 0 differed."""
    recipe["game"] = f"{game}-v1"
    if algorithm != "td":
        recipe.setdefault("encoding", "cards")
    if game == "pig" and isinstance(recipe.setdefault("table", {}), dict):
        recipe["table"] = PIG_V0_RULES | recipe["table"]


def _section(recipe: dict[str, Any], name: str) -> dict[str, Any]:
    section = recipe.get(name)
    return section if isinstance(section, dict) else {}
