"""The leaderboard: a Markdown page, made from the results that are stored beside it."""
