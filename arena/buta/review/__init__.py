"""Going through a game of Buta no Shippo: its win chances, its costly moves and its luck.

`game.review` and `coach.move_values` are the ways in. Every figure of both comes from the values
that one `judge.Judge` gives the moves, and both rank the moves with `ranking`.
"""
