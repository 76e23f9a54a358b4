"""Everything that knows what earlier releases stored.

A reader hands what it has parsed to a function here, and then sees only today's format. Each
function leaves current data as it is, and leaves damaged data for the reader to refuse.
"""
