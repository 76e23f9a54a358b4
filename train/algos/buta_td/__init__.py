"""Self-play for Buta no Shippo by TD(λ), with a player that looks one card ahead."""
