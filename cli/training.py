"""The flags of the commands that train."""

from typing import Annotated

import typer

SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in ppo.n_envs=512."),
]
ResumeFlag = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint.")]
