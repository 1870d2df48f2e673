"""The descriptor that is shipped, against the .proto file that it is made from."""

import subprocess
import sys
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from cosyvoice_lite.app.grpc import messages

FOLDER = Path(messages.__file__).parent


def test_the_descriptor_is_the_proto_files(tmp_path):
    command = [
        "-m",
        "grpc_tools.protoc",
        "-I.",
        f"--descriptor_set_out={tmp_path / 'new'}",
        "cosyvoice.proto",
    ]
    subprocess.run([sys.executable, *command], cwd=FOLDER, check=True)
    shipped, compiled = (path.read_bytes() for path in (FOLDER / "cosyvoice.binpb", tmp_path / "new"))
    assert FileDescriptorSet.FromString(shipped) == FileDescriptorSet.FromString(compiled)
