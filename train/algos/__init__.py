"""The learning algorithms. A recipe chooses one with its key `algorithm`."""
