"""A Buta no Shippo player that values the position after each card: features, network, export."""
