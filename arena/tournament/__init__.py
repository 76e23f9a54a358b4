"""All against all, cut into jobs."""
