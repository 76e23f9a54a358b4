"""The parts of an ONNX file, read and changed without the `onnx` package, which is an extra.

An ONNX file is a protocol buffer. The small schema here names the fields that Pigpen needs, and
the protobuf library carries all the others through unchanged.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory

# Each field's number in onnx.proto, and its type. A list stands for a repeated field. A file's
# graph is left as bytes, because a model's hash is made from exactly those.
_SCHEMA: dict[str, dict[str, tuple[int, Any]]] = {
    "File": {"graph": (7, bytes), "metadata_props": (14, ["Entry"]), "functions": (25, [bytes])},
    "Entry": {"key": (1, bytes), "value": (2, bytes)},
    "Graph": {
        "node": (1, ["Node"]),
        "name": (2, bytes),
        "initializer": (5, ["Tensor"]),
        "input": (11, ["Port"]),
        "output": (12, ["Port"]),
    },
    "Node": {"input": (1, [bytes]), "output": (2, [bytes]), "attribute": (5, ["Attribute"])},
    "Attribute": {"name": (1, bytes), "i": (3, int)},
    "Tensor": {"name": (8, bytes)},
    "Port": {"name": (1, bytes), "type": (2, "Type")},
    "Type": {"tensor_type": (1, "TensorType")},
    "TensorType": {"elem_type": (1, int)},
}
_SCALARS = {
    bytes: descriptor_pb2.FieldDescriptorProto.TYPE_BYTES,
    int: descriptor_pb2.FieldDescriptorProto.TYPE_INT64,
}
_ELEMENT_TYPES = {np.float32: 1, np.int8: 3}


def network_of(content: bytes) -> bytes:
    """The operations and weights of a file, without its metadata or the name of its exporter."""
    file = _message("File").FromString(content)
    return b"".join([file.graph, *file.functions])


def metadata_of(content: bytes, key: str) -> str:
    """The value of a metadata key that the file is known to have."""
    entries = _message("File").FromString(content).metadata_props
    value: bytes = {entry.key: entry.value for entry in entries}[key.encode()]
    return value.decode()


def with_metadata(content: bytes, key: str, text: str) -> bytes:
    """The same file, with `text` as the value of a metadata key that it already has."""
    file = _message("File").FromString(content)
    for entry in file.metadata_props:
        if entry.key == key.encode():
            entry.value = text.encode()
    changed: bytes = file.SerializeToString()
    return changed


def cut_out(content: bytes, inputs: Mapping[str, Any], output: str) -> bytes:
    """A file with just the operations that lead from some values of a graph to another.

    `inputs` has the NumPy type of each of those values by its name. Where a `Gemm` would transpose
    an input, the new file takes it transposed already.
    """
    file = _message("File").FromString(content)
    whole, part = _message("Graph").FromString(file.graph), _message("Graph")(name=b"part")
    given = {name.encode(): kind for name, kind in inputs.items()}

    # A node comes after those that it reads, so one pass from the end finds all that are needed.
    needed, nodes = {output.encode()}, []
    for node in reversed(whole.node):
        if any(name in needed and name not in given for name in node.output):
            needed.update(node.input)
            nodes.append(node)
    for node in nodes:
        for attribute in node.attribute:
            if attribute.name == b"transA" and node.input[0] in given:
                attribute.i = 0

    part.node.extend(reversed(nodes))
    part.initializer.extend(weight for weight in whole.initializer if weight.name in needed)
    for name, kind in given.items():
        part.input.add(name=name).type.tensor_type.elem_type = _ELEMENT_TYPES[kind]
    part.output.add(name=output.encode())
    file.graph = part.SerializeToString()
    changed: bytes = file.SerializeToString()
    return changed


def _message(name: str) -> Any:
    return _messages()[name]


@cache
def _messages() -> Any:
    schema = descriptor_pb2.FileDescriptorProto(name="onnx_parts.proto")
    for message_name, fields in _SCHEMA.items():
        message = schema.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            field = message.field.add(name=name, number=number)
            if isinstance(kind, list):
                (kind,), field.label = kind, field.LABEL_REPEATED
            if kind in _SCALARS:
                field.type = _SCALARS[kind]
            else:
                field.type_name = kind
    return message_factory.GetMessages([schema])
