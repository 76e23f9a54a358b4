"""What the arena has for Pig alone."""
