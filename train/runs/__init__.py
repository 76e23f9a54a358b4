"""A run: its folder and logs, and how it starts and resumes."""
