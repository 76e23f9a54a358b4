"""The browser and terminal tables, and replays."""
