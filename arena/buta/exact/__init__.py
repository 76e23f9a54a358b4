"""Scoring agents against perfect play. *Regret* is the win rate that a move gives away."""
