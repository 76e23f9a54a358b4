"""The networks that recipes can ask for. Each maps observations to logits and a value.

A `.zip` that a callback has saved is a pickle of its network. So the classes here keep their
modules, names and attributes.
"""
