"""The official server's gRPC messages, described here so that nothing needs protoc."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

SERVICE, METHOD = "cosyvoice.CosyVoice", "Inference"

# Each message's fields, which are numbered from 1 in this order. Request's are a oneof.
MESSAGES = {
    "sftRequest": {"spk_id": "string", "tts_text": "string"},
    "zeroshotRequest": {"tts_text": "string", "prompt_text": "string", "prompt_audio": "bytes"},
    "crosslingualRequest": {"tts_text": "string", "prompt_audio": "bytes"},
    "instructRequest": {"tts_text": "string", "spk_id": "string", "instruct_text": "string"},
    "Request": {
        "sft_request": "sftRequest",
        "zero_shot_request": "zeroshotRequest",
        "cross_lingual_request": "crosslingualRequest",
        "instruct_request": "instructRequest",
    },
    "Response": {"tts_audio": "bytes"},
}
ONEOF = "RequestPayload"


def _message_classes(*names: str) -> list[Any]:
    file = descriptor_pb2.FileDescriptorProto(name="cosyvoice.proto", package="cosyvoice", syntax="proto3")
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        if name == "Request":
            message.oneof_decl.add(name=ONEOF)
        for number, (field_name, kind) in enumerate(fields.items(), start=1):
            field = message.field.add(name=field_name, number=number, label="LABEL_OPTIONAL")
            if kind in MESSAGES:
                field.type, field.type_name, field.oneof_index = field.TYPE_MESSAGE, f".cosyvoice.{kind}", 0
            else:
                field.type = field.TYPE_STRING if kind == "string" else field.TYPE_BYTES
    # A pool of our own, so that a program may also import the official client's definitions.
    described = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    return [message_factory.GetMessageClass(described.message_types_by_name[name]) for name in names]


Request, Response = _message_classes("Request", "Response")
