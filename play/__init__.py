"""The browser and terminal tables, and replays."""

from pigpen.envs.replay import load_replay, save_replay

__all__ = ["load_replay", "save_replay"]
