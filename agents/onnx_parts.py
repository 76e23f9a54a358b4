"""The parts of an ONNX file, read and changed without the `onnx` package, which is an extra.

An ONNX file is a protocol buffer. The small schema here names the three fields that Pigpen needs,
and the protobuf library carries all the others through unchanged.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, message_factory


def network_of(content: bytes) -> bytes:
    """The operations and weights of a file, without its metadata or the name of its exporter."""
    file = _file_class().FromString(content)
    return b"".join([file.graph, *file.functions])


def metadata_of(content: bytes, key: str) -> str:
    """The value of a metadata key that the file is known to have."""
    entries = _file_class().FromString(content).metadata_props
    value: bytes = {entry.key: entry.value for entry in entries}[key.encode()]
    return value.decode()


def with_metadata(content: bytes, key: str, text: str) -> bytes:
    """The same file, with `text` as the value of a metadata key that it already has."""
    file = _file_class().FromString(content)
    for entry in file.metadata_props:
        if entry.key == key.encode():
            entry.value = text.encode()
    changed: bytes = file.SerializeToString()
    return changed


@cache
def _file_class() -> Any:
    """The field numbers are those of `ModelProto` and `StringStringEntryProto` in onnx.proto."""
    schema = descriptor_pb2.FileDescriptorProto(name="onnx_parts.proto")
    entry = schema.message_type.add(name="Entry")
    entry.field.add(name="key", number=1, type="TYPE_BYTES")
    entry.field.add(name="value", number=2, type="TYPE_BYTES")
    file = schema.message_type.add(name="File")
    file.field.add(name="graph", number=7, type="TYPE_BYTES")
    file.field.add(name="metadata_props", number=14, type_name="Entry", label="LABEL_REPEATED")
    file.field.add(name="functions", number=25, type="TYPE_BYTES", label="LABEL_REPEATED")
    return message_factory.GetMessages([schema])["File"]
