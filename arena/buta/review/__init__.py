"""Going through a game of Buta no Shippo: win chances, mistakes, and luck against skill.

`game.review` and `coach.move_values` are the ways in. Both ask a `judge.Judge`, which is either
`exact` or an agent's `estimate`.
"""
