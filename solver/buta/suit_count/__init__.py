"""The solver for two players, `match="suit"`, hands and no jokers, up to the whole deck.

Ranks never matter at these tables, so a position is only each suit's count in the tail, the pile
and the mover's hand, and the suit on top. Read `layout`, `stage`, `layers` and `lookup` in turn.
"""
