"""Training one seat against opponents with sb3-contrib's MaskablePPO."""
