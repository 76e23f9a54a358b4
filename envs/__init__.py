"""Observations, masks, rewards and rendering, and the adapters to other libraries."""
