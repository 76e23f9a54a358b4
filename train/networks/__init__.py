"""The networks that recipes can ask for. Each maps observations to logits and a value."""
