"""Telling a model's reply from a call that failed."""

from inspect_ai.model import ModelOutput

# For these, Inspect returns the provider's complaint as if it were the model's reply.
_FAILURES = {
    "model_length": "the conversation is longer than the model's context",
    "content_filter": "the provider's content filter stopped it",
}


class UnfinishedSampleError(RuntimeError):
    """The model did not get to give all its replies, so the sample has no score."""


def reply_of(output: ModelOutput) -> str:
    """The text of a reply. It raises for a failed call, which must not count as a bad move."""
    if output.error:
        raise UnfinishedSampleError(f"the model's call failed: {output.error}")
    if not output.choices:
        raise UnfinishedSampleError("the sample ended before the model replied")
    if output.stop_reason in _FAILURES:
        raise UnfinishedSampleError(f"the model's call failed: {_FAILURES[output.stop_reason]}")
    return output.completion
