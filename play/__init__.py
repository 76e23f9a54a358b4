"""The two front ends, which are the browser and the terminal, and replays."""

from pigpen.envs.replay import load_replay, save_replay

__all__ = ["load_replay", "save_replay"]
