"""`pigpen play`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, GameFlag, TrustFlag, with_rule_flags
from pigpen.cli.output import echo
from pigpen.core.errors import InputError

TerminalFlag = Annotated[bool, typer.Option("--terminal", help="Use the terminal, not a browser.")]
PortFlag = Annotated[
    int | None,
    typer.Option("--port", help="The server's port. The default is 8529, or else any free one."),
]
NoBrowserFlag = Annotated[
    bool, typer.Option("--no-browser", help="Print the page's address without opening it.")
]
_CPU_HELP = (
    f"{AGENT_HELP} Repeat it for more. In the browser they take the seats in turn. At the "
    "terminal one fills every other seat, and several take one each."
)
_LEVEL_HELP = (
    "easy, normal, hard, or a number: 1 to 8 in Buta no Shippo, and 1 to 3 in Pig. The agents of "
    "--cpu then play at that level."
)
_SAVE_HELP = (
    "With --terminal: save a replay here, however the game ends. It replaces a game that was "
    "saved earlier, and no other file."
)


@with_rule_flags
def command(
    *,
    game: GameFlag = None,
    cpu: Annotated[list[str] | None, typer.Option(help=_CPU_HELP, metavar="AGENT")] = None,
    level: Annotated[str | None, typer.Option("--level", help=_LEVEL_HELP, metavar="LEVEL")] = None,
    terminal: TerminalFlag = False,
    port: PortFlag = None,
    no_browser: NoBrowserFlag = False,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the deals and the CPUs' chance.", metavar="N")
    ] = None,
    save: Annotated[Path | None, typer.Option(help=_SAVE_HELP, metavar="FILE")] = None,
    record: Annotated[
        Path | None,
        typer.Option(help="Save each finished game here, with its result.", metavar="FOLDER"),
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Serve the local network, with a link and a QR code.")
    ] = False,
    address: Annotated[
        str | None,
        typer.Option(help="With --share: which of this machine's IPv4 addresses.", metavar="IP"),
    ] = None,
    trust: TrustFlag = False,
    rules: dict[str, Any],
) -> None:
    """Play against CPUs, in a browser or in the terminal.

    A model named with --cpu opens the table that it was trained on, and rule options change that
    table. If several models were trained on different tables, give at least one rule option.
    """
    from pigpen.agents.trust import trusting
    from pigpen.play.levels import find_level, neighbours_sentence
    from pigpen.play.opening import browser_opening, terminal_game
    from pigpen.play.recording import Recorder

    if address is not None and not share:
        raise InputError("--address needs --share; without it the server stays on 127.0.0.1")
    if terminal and share:
        raise InputError("--share serves the browser, so leave out --terminal")
    if save and not terminal:
        raise InputError("--save needs --terminal; in the browser, the page has a button for it")
    recorder = None if record is None else Recorder(record)
    if terminal:
        from pigpen.play.terminal.session import YOU, TerminalSession

        with trusting(trust):
            live = terminal_game(game, cpu or [], rules, seed, level)
        try:
            TerminalSession(live, save).play()
            if level is not None and live.match.over:
                echo(neighbours_sentence(live.match.game, find_level(live.match.game, level)))
        finally:
            if recorder and (live.match.over or YOU not in live.match.playing):
                echo(f"Recorded as {recorder.save(live)}.")
    else:
        from pigpen.play.web.server import serve
        from pigpen.play.web.sharing import Share

        shared = Share.at(address) if share else None
        # The agents are loaded here, so the server, which a page can talk to, needs no trust.
        with trusting(trust):
            opening = browser_opening(game, cpu or [], rules, level)
        serve(
            opening.game,
            opening.table,
            opening.cpus,
            level=opening.level,
            port=port,
            open_browser=not no_browser,
            seed=seed,
            share=shared,
            recorder=recorder,
        )
