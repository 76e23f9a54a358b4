"""Every `import pigpen` imports this module, so it only registers the games."""

from pigpen.registration import register

register("nim-v0", "my_games.nim.spec:NIM", cpus="my_games.nim.cpus:CPUS")
register("heavy_ace-v0", "my_games.heavy_ace:HEAVY_ACE", cpus="pigpen.agents.buta.cpus:SIMPLE_CPUS")
