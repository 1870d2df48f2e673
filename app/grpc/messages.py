"""The messages of cosyvoice.proto, from its compiled descriptor.

Generated Python would tie us to a range of protobuf releases, and clash with the official client's
definitions in a program that imports both. A descriptor in a pool of its own does neither.
"""

from importlib.resources import files
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_compiled = descriptor_pb2.FileDescriptorSet.FromString((files(__package__) / "cosyvoice.binpb").read_bytes())
_file = descriptor_pool.DescriptorPool().AddSerializedFile(_compiled.file[0].SerializeToString())
_method = _file.services_by_name["CosyVoice"].methods_by_name["Inference"]

SERVICE, METHOD = _method.containing_service.full_name, _method.name
Request: Any = message_factory.GetMessageClass(_method.input_type)
Response: Any = message_factory.GetMessageClass(_method.output_type)
