"""Scripted players behind Inspect's mock model."""

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model


def scripted(reply):
    """A model whose output is `reply(messages)`, which is a text or a `ModelOutput`."""

    def generate(messages, tools, tool_choice, config):
        output = reply(messages)
        if isinstance(output, str):
            output = ModelOutput.from_content("mockllm", output)
        # Without this the mock model would download a tokenizer, to count with.
        output.usage = ModelUsage(input_tokens=10, output_tokens=1, total_tokens=11)
        return output

    return get_model("mockllm/model", custom_outputs=generate, memoize=False)


def run(task, reply, task_args=None, **options):
    """Run a task by its registered name, and return the log."""
    quiet = {"display": "none", "ctl_server": False, "log_realtime": False}
    (log,) = inspect_ai.eval(
        f"pigpen/{task}", model=scripted(reply), task_args=task_args or {}, **quiet, **options
    )
    assert log.status == "success", log.error
    return log


def figures(log):
    """The metrics, by score and then by name."""
    return {
        score.name: {name: metric.value for name, metric in score.metrics.items()}
        for score in log.results.scores
    }


def first_legal_move(messages):
    legal_moves = messages[-1].text.rpartition("Legal moves: ")[2].rstrip(".").split(", ")
    return f"Move: {legal_moves[0]}"
