"""Torch's two ways from a module to an ONNX graph, the quick one first.

`torch.export` reasons about the batch size symbolically, which costs about 40 ms for each
operation: 10 to 30 s for our networks. The tracer only records one run, in about a second. But it
knows fewer operations, can get one wrong, and is deprecated. So its graph is used only if it
passes the check, and no model depends on it.
"""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import onnx
import onnx_ir
import torch
from onnx_ir.passes import common as passes
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

OPSET = 18


def traced(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> onnx_ir.Model:
    file: Any = BytesIO()
    with _quiet(), _mended_tracer():
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            dynamo=False,
            # An unknown operation then fails the check. Otherwise torch prints the whole graph.
            operator_export_type=torch.onnx.OperatorExportTypes.ONNX_FALLTHROUGH,
        )
    model = onnx_ir.from_proto(onnx.load_from_string(file.getvalue()))
    # The tracer repeats every constant, which makes a single move a quarter slower.
    passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)(model)
    passes.DeduplicateInitializersPass()(model)
    passes.CommonSubexpressionEliminationPass()(model)
    passes.NameFixPass()(model)
    return model


def symbolic(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> onnx_ir.Model:
    with _quiet():
        program = torch.onnx.export(
            module,
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=[{0: "batch"}] * len(inputs),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    # This exporter notes the paths of source files, which must not be published.
    graph = program.model.graph
    passes.ClearMetadataAndDocStringPass()(program.model)
    values = (value for node in graph.all_nodes() for value in node.outputs)
    for value in (*graph.inputs, *graph.initializers.values(), *values):
        value.metadata_props.clear()
    return program.model


@contextmanager
def _mended_tracer() -> Iterator[None]:
    # A trace keeps only the branch that it took, so a model that branches on its data must fail.
    warnings.filterwarnings("error", "Converting a tensor to a", module=r"(?!torch\.)")
    missing = {"aten::__or_": _bitwise_or, "aten::lift_fresh": lambda _, constant: constant}
    for name, convert in missing.items():
        torch.onnx.register_custom_op_symbolic(name, convert, OPSET)
    try:
        with _UnflattenAsReshape():
            yield
    finally:
        for name in missing:
            torch.onnx.unregister_custom_op_symbolic(name, OPSET)


def _bitwise_or(graph: Any, left: Any, right: Any) -> Any:
    """The tracer's own `|` takes only booleans."""
    return graph.op("Or" if left.type().dtype() == torch.bool else "BitwiseOr", left, right)


class _UnflattenAsReshape(TorchFunctionMode):
    """After its own `unflatten`, the tracer takes the batch size for a constant."""

    def __torch_function__(
        self, call: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if call is Tensor.unflatten and not kwargs:
            tensor, axis, sizes = args
            return tensor.reshape(*tensor.shape[:axis], *sizes, *tensor.shape[axis:][1:])
        return call(*args, **kwargs or {})


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporters' warnings, which concern torch's internals and not the model."""
    loggers = map(logging.getLogger, ("torch.onnx", "onnxscript", "onnx_ir"))
    levels = {logger: logger.level for logger in loggers}
    try:
        for logger in levels:
            logger.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
