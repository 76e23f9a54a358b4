"""Torch's two ways from a module to an ONNX graph, the quick one first.

`torch.export` reasons about the batch size symbolically, which costs about 40 ms for each
operation, or 10 to 30 s for Pigpen's networks. The tracer only records one run, in under a second.
But it knows fewer operations, can get one wrong, and is deprecated. So its graph is used only if it
passes the check in `checked_file.py`. `torch.export` knows more operations, but not `nn.LSTM`.
"""

import inspect
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from pigpen.train.exporting.models import has_torchscript

if TYPE_CHECKING:
    from onnx import ModelProto

OPSET = 18

# It takes a module, an example of its inputs by name, and the names of its outputs.
Converter = Callable[[nn.Module, Mapping[str, Tensor], Sequence[str]], "ModelProto"]


def traced(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> "ModelProto":
    import onnx  # It is slow to import, and a run's other workers never need it.

    file: Any = BytesIO()
    example = tuple(inputs.values())
    with _quiet(), _mended_tracer():
        # The exporter's own trace cannot enter a TorchScript layer, but `torch.jit.trace` can.
        if has_torchscript(module):
            source = torch.jit.trace(module, example, check_trace=False)
        else:
            source = module
        torch.onnx.export(
            source,
            example,
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            dynamo=False,
            # An unknown operation then fails the check. Otherwise torch prints the whole graph.
            operator_export_type=torch.onnx.OperatorExportTypes.ONNX_FALLTHROUGH,
        )
    # A trace repeats constants and shapes, but onnxruntime merges those when it opens the file.
    model = onnx.load_model_from_string(file.getvalue())
    # Other programs read the ports' widths, and the tracer does not always work them out.
    for port, output in zip(model.graph.output, module(*example), strict=True):
        shape = "batch", *output.shape[1:]
        port.type.CopyFrom(onnx.helper.make_tensor_type_proto(onnx.TensorProto.FLOAT, shape))
    return model


def traced_following_len(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> "ModelProto":
    """`traced`, for a module that takes the size of its batch from `len(x)`.

    Python makes the result of `len` a plain number, which a trace records as a constant, whereas it
    follows `x.shape[0]`. So the files that define the layers get a `len` that returns the latter,
    for the time of the trace. This comes second, because a model that branches on `len` then fails.
    """
    forwards = (inspect.unwrap(one.forward) for one in module.modules() if hasattr(one, "forward"))
    namespaces = [one.__globals__ for one in forwards if hasattr(one, "__globals__")]
    changed = []
    try:
        for names in namespaces:
            if "len" not in names and not names.get("__name__", "").startswith("torch."):
                names["len"] = _len_of_shape
                changed.append(names)
        return traced(module, inputs, outputs)
    finally:
        for names in changed:
            del names["len"]


def _len_of_shape(value: Any) -> int:
    return value.shape[0] if isinstance(value, Tensor) else len(value)


def symbolic(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]
) -> "ModelProto":
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass  # It is slow to import.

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
    ClearMetadataAndDocStringPass()(program.model)
    values = (value for node in graph.all_nodes() for value in node.outputs)
    for value in (*graph.inputs, *graph.initializers.values(), *values):
        value.metadata_props.clear()
    return program.model_proto


@contextmanager
def _mended_tracer() -> Iterator[None]:
    """Give the tracer the operations that it lacks or gets wrong. Use it inside `_quiet`."""
    # A trace keeps only the branch that it took, so a model that branches on its data must fail.
    warnings.filterwarnings("error", "Converting a tensor to a", module=r"(?!torch\.)")
    mended: dict[str, Any] = {
        "aten::__or_": _bitwise_or,
        "aten::lift_fresh": lambda _, constant: constant,
        "aten::scatter_reduce": _scatter_reduce,
        "aten::unflatten": _unflatten,
    }
    for name, convert in mended.items():
        torch.onnx.register_custom_op_symbolic(name, convert, OPSET)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        for name in mended:
            torch.onnx.unregister_custom_op_symbolic(name, OPSET)  # type: ignore[attr-defined]


def _bitwise_or(graph: Any, left: Any, right: Any) -> Any:
    """The tracer's version of `|` takes only booleans."""
    return graph.op("Or" if left.type().dtype() == torch.bool else "BitwiseOr", left, right)


def _scatter_reduce(
    graph: Any, tensor: Any, axis: Any, index: Any, source: Any, reduce: Any, include_self: Any
) -> Any:
    """The tracer's version records a wrong shape, and onnxruntime warns whoever opens the file."""
    if not include_self.node().t("value"):
        raise NotImplementedError("ONNX has no scatter that leaves out the tensor's own values")
    kind = {"sum": "add", "prod": "mul", "amin": "min", "amax": "max"}[reduce.node().s("value")]
    axis_number = int(axis.node().t("value"))
    return graph.op("ScatterElements", tensor, index, source, axis_i=axis_number, reduction_s=kind)


def _unflatten(graph: Any, tensor: Any, axis: Any, sizes: Any) -> Any:
    """The tracer's version turns the size of the batch into a constant."""
    axis_number = int(axis.node().t("value")) % tensor.type().dim()
    before = graph.op("Shape", tensor, end_i=axis_number)
    after = graph.op("Shape", tensor, start_i=axis_number + 1)
    return graph.op("Reshape", tensor, graph.op("Concat", before, sizes, after, axis_i=0))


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
