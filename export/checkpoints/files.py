"""Checks that every file of a folder that a user supplies has to pass."""

import io
from pathlib import Path
from typing import BinaryIO

from ...runtime.errors import BadInput

LFS_POINTER = b"version https://git-lfs"
VARINT, BYTES = 0, 2  # protobuf's wire types
GRAPH_FIELD, OPSET_FIELD = 7, 8  # of an ONNX ModelProto


def check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise BadInput("folder_is_file" if folder.exists() else "no_folder", folder=folder)


def check_present(path: Path) -> None:
    if not path.is_file():
        raise BadInput("file_missing", name=path.name, parent=path.parent)
    with path.open("rb") as file:
        head = file.read(len(LFS_POINTER))
    if not head:
        raise BadInput("file_blank", path=path)
    if head == LFS_POINTER:
        raise BadInput("lfs_pointer", path=path)


def check_whole_graph(path: Path) -> None:
    """Walk an ONNX file's outermost fields, which finds a truncated one without holding it in memory."""
    check_present(path)
    size, fields = path.stat().st_size, set()
    with path.open("rb") as file:
        while file.tell() < size:
            field, wire_type = divmod(_varint(file), 8)
            value = _varint(file)
            if wire_type not in (VARINT, BYTES) or not field or (wire_type == BYTES and value > size):
                break
            file.seek(value if wire_type == BYTES else 0, io.SEEK_CUR)
            fields.add(field)
        if file.tell() != size or not fields >= {GRAPH_FIELD, OPSET_FIELD}:
            raise BadInput("not_whole", path=path, kind="ONNX")


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 64, 7):
        byte = int.from_bytes(file.read(1))
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
