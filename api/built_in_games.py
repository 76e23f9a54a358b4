"""The registrations of Pigpen's own two games."""

from pigpen.registration import register

register(
    "buta-v1",
    "pigpen.envs.buta.spec:BUTA",
    rules="pigpen.games.buta.options:ButaRules",
    cpus="pigpen.agents.buta.cpus:CPUS",
    suites="pigpen.arena.buta.suites:SUITES",
    algorithms="pigpen.train.algos.buta_td.algorithm:ALGORITHMS",
    regret="pigpen.train.evaluation.buta_regret",
    solver="pigpen.arena.buta.exact.solver",
    best_response="pigpen.arena.buta.exact.exploitability",
    levels="pigpen.play.buta.levels:LEVELS",
    patience="pigpen.play.buta.patience:Patience",
    text="pigpen.envs.buta.text",
    terminal="pigpen.play.terminal.buta",
    browser="pigpen.play.web.buta",
    web_module="pigpen.play.web_export.buta",
    commands="pigpen.cli.buta.commands:COMMANDS",
)
register(
    "pig-v1",
    "pigpen.envs.pig.spec:PIG",
    parallel=True,
    rules="pigpen.games.pig.options:PigRules",
    cpus="pigpen.agents.pig.cpus:CPUS",
    suites="pigpen.arena.pig.suites:SUITES",
    critic="pigpen.train.algos.mappo.pig_critic",
    regret="pigpen.arena.pig.regret",
    solver="pigpen.arena.pig.solver",
    levels="pigpen.play.pig.levels:LEVELS",
    text="pigpen.envs.pig.text",
    terminal="pigpen.play.terminal.pig",
    browser="pigpen.play.web.pig",
    web_module="pigpen.play.web_export.pig",
)
