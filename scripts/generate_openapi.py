"""Generates the OpenAPI description of the HTTP API from proto/. With --check it only says whether that is current."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet

from citebus.formats.names import spoken
from citebus.v1.options_pb2 import ROLE_ADMIN, Role, open_to

ROOT = Path(__file__).parents[1]
TARGET = ROOT / "gateway/transports/openapi.json"
Schema = dict[str, Any]

# As protobuf's JSON has them.
SCALARS: dict[str, Schema] = {
    "double": {"type": "number"},
    "float": {"type": "number"},
    "int32": {"type": "integer"},
    "uint32": {"type": "integer", "minimum": 0},
    "int64": {"type": ["string", "integer"], "format": "int64"},
    "uint64": {"type": ["string", "integer"], "format": "uint64"},
    "bool": {"type": "boolean"},
    "string": {"type": "string"},
    "bytes": {"type": "string", "contentEncoding": "base64"},
}
WELL_KNOWN: dict[str, Schema] = {
    ".google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    ".google.protobuf.Duration": {"type": "string"},
    ".google.protobuf.Struct": {"type": "object"},
    ".google.protobuf.Any": {"type": "object"},
    ".google.protobuf.Value": {},
}
ERROR = {
    "type": "object",
    "properties": {"code": {"type": "string"}, "message": {"type": "string"}, "retryable": {"type": "boolean"}},
}
INTRODUCTION = (
    "Each RPC is a POST with its request as JSON. A streamed request is JSON lines, and a streamed reply is "
    "server-sent events, each with one message as its data."
)
# The numbers of the fields of a descriptor by which a comment's path goes.
MESSAGES, ENUMS, SERVICES, MEMBERS, NESTED, NESTED_ENUMS = 4, 5, 6, 2, 3, 4


class Description:
    def __init__(self, files: list[FileDescriptorProto]) -> None:
        # By full name: each message or enum, with its file's comments and its path among them.
        self._types: dict[str, tuple[Any, dict[tuple[int, ...], str], tuple[int, ...]]] = {}
        self.schemas: dict[str, Schema] = {"Error": ERROR}
        self.paths: dict[str, Schema] = {}
        comments = {file.name: _comments(file) for file in files}
        for file in files:
            self._index(f".{file.package}", file.message_type, comments[file.name], (MESSAGES,))
            self._index(f".{file.package}", file.enum_type, comments[file.name], (ENUMS,))
        for file in files:
            self._add_services(file, comments[file.name])

    def _index(self, scope: str, types: Any, comments: dict[tuple[int, ...], str], path: tuple[int, ...]) -> None:
        for place, each in enumerate(types):
            self._types[f"{scope}.{each.name}"] = each, comments, (*path, place)
            if isinstance(each, DescriptorProto):
                self._index(f"{scope}.{each.name}", each.nested_type, comments, (*path, place, NESTED))
                self._index(f"{scope}.{each.name}", each.enum_type, comments, (*path, place, NESTED_ENUMS))

    def _add_services(self, file: FileDescriptorProto, comments: dict[tuple[int, ...], str]) -> None:
        for number, service in enumerate(file.service):
            for place, method in enumerate(service.method):
                role = spoken(Role.Name(method.options.Extensions[open_to] or ROLE_ADMIN))
                sent = "application/jsonl" if method.client_streaming else "application/json"
                received = "text/event-stream" if method.server_streaming else "application/json"
                reply = {
                    "description": "The reply.",
                    "content": {received: {"schema": self._named(method.output_type)}},
                }
                said = comments.get((SERVICES, number, MEMBERS, place), "")
                operation = {
                    "operationId": method.name,
                    "tags": [service.name],
                    "description": f"{said} It takes the role {role}.".strip(),
                    "requestBody": {"required": True, "content": {sent: {"schema": self._named(method.input_type)}}},
                    "responses": {"200": reply, "default": {"$ref": "#/components/responses/Error"}},
                }
                self.paths[f"/{file.package}.{service.name}/{method.name}"] = {"post": operation}

    def _named(self, full_name: str) -> Schema:
        if full_name in WELL_KNOWN:
            return WELL_KNOWN[full_name]
        name, (kind, comments, path) = full_name.removeprefix(".citebus.v1."), self._types[full_name]
        if isinstance(kind, DescriptorProto) and kind.options.map_entry:
            return {"type": "object", "additionalProperties": self._field(kind.field[1])}
        if name not in self.schemas:
            # It is entered first, since a message may hold itself.
            schema = self.schemas[name] = _described({}, comments.get(path))
            if isinstance(kind, DescriptorProto):
                schema["type"] = "object"
                schema["properties"] = {
                    field.name: _described(self._field(field), comments.get((*path, MEMBERS, place)))
                    for place, field in enumerate(kind.field)
                }
            else:
                schema |= {"type": "string", "enum": [value.name for value in kind.value]}
        return {"$ref": f"#/components/schemas/{name}"}

    def _field(self, field: FieldDescriptorProto) -> Schema:
        scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
        schema = self._named(field.type_name) if field.type_name else SCALARS[scalar]
        is_a_list = field.label == field.LABEL_REPEATED and "additionalProperties" not in schema
        return {"type": "array", "items": schema} if is_a_list else schema


def _comments(file: FileDescriptorProto) -> dict[tuple[int, ...], str]:
    return {tuple(each.path): " ".join(each.leading_comments.split()) for each in file.source_code_info.location}


def _described(schema: Schema, comment: str | None) -> Schema:
    return schema | {"description": comment} if comment else dict(schema)


def generate() -> str:
    buf = Path(sys.executable).with_name("buf")
    built = subprocess.run(
        [buf, "build", "--as-file-descriptor-set", "-o", "-"], cwd=ROOT, check=True, stdout=subprocess.PIPE
    )
    description = Description(list(FileDescriptorSet.FromString(built.stdout).file))
    refusal = {
        "description": "A refusal.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
    }
    whole = {
        "openapi": "3.1.0",
        "info": {"title": "Citebus", "version": "v1", "description": INTRODUCTION},
        "security": [{"key": []}],
        "paths": description.paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": refusal},
            "schemas": dict(sorted(description.schemas.items())),
        },
    }
    return json.dumps(whole, ensure_ascii=False, indent=1) + "\n"


def main() -> None:
    fresh = generate()
    if "--check" not in sys.argv:
        TARGET.write_text(fresh, "utf-8")
    elif TARGET.read_text("utf-8") != fresh:
        sys.exit(f"{TARGET.relative_to(ROOT)} is out of date. Run `make proto`.")


if __name__ == "__main__":
    main()
