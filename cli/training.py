"""The flags of the commands that train."""

from typing import Annotated

import typer

SetFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the recipe, as in ppo.n_envs=512. Repeat it for more keys.",
    ),
]
ResumeFlag = Annotated[
    bool,
    typer.Option(
        "--resume",
        help="Go on from the last checkpoint. --set may then change only steps, device, workers, "
        "threads and checkpoint_steps.",
    ),
]
RunSeedFlag = Annotated[
    int | None,
    typer.Option(
        "--seed", help="The same seed gives the same run. The default is the recipe's, or 0."
    ),
]
