"""Turns a typed function into a node type."""

import hashlib
import inspect
import marshal
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from google.protobuf.descriptor import FileDescriptor
from google.protobuf.message import Message

from citebus.kit.context import Context
from citebus.v1 import node_pb2 as pb

Handler = Callable[..., Awaitable[Any]]


class Stage(IntEnum):
    INTENT = pb.STAGE_INTENT
    QUERY = pb.STAGE_QUERY
    RETRIEVAL = pb.STAGE_RETRIEVAL
    CHUNK = pb.STAGE_CHUNK
    EVIDENCE = pb.STAGE_EVIDENCE
    GENERATION = pb.STAGE_GENERATION
    SCAN = pb.STAGE_SCAN
    RESEARCH = pb.STAGE_RESEARCH


class Recovery(IntEnum):
    FAIL = pb.RECOVERY_FAIL
    SKIP = pb.RECOVERY_SKIP
    WITHOUT_LLM = pb.RECOVERY_WITHOUT_LLM
    WITHOUT_LLM_THEN_SKIP = pb.RECOVERY_WITHOUT_LLM_THEN_SKIP


class Operation(IntEnum):
    NEIGHBOURS = pb.OPERATION_NEIGHBOURS


class PromptType(StrEnum):
    SEMANTIC_QUERY = "retrieval_semantic_query"
    KEYWORD_QUERY = "retrieval_keyword_query"
    CHUNK_SELECTION = "chunk_selection"
    ORCHESTRATOR = "orchestrator"
    ANSWER = "answer"


@dataclass(frozen=True)
class _Artifact:
    message: type[Message]
    optional: bool
    many: bool

    def pick(self, request: pb.NodeRequest) -> Message | list[Message] | None:
        name = self.message.DESCRIPTOR.full_name
        found = [self.message.FromString(packed.value) for packed in request.inputs if packed.TypeName() == name]
        return found if self.many else next(iter(found), None)


class Node:
    """The handler's annotations are its declaration.

    A parameter named `settings` is its settings message. Any other message is an artifact that it
    needs: `X | None` an optional one, `list[X]` one from each producer. It may also take a `Context`,
    and its service's state. It returns an artifact, or a tuple of them.
    """

    def __init__(self, handler: Handler, declaration: pb.NodeType) -> None:
        self.handler = handler
        self.declaration = declaration
        self._parameters = get_type_hints(handler)
        returned = self._parameters.pop("return", None)
        gives = [_artifact(hint) for hint in (get_args(returned) if get_origin(returned) is tuple else [returned])]
        if not all(gives) or self._parameters.keys() != inspect.signature(handler).parameters.keys():
            raise TypeError(f"{declaration.name} must annotate its parameters, and return protobuf messages.")
        self._settings: type[Message] | None = self._parameters.pop("settings", None)
        self._needs = {name: need for name, hint in self._parameters.items() if (need := _artifact(hint))}

        declaration.description = " ".join((inspect.getdoc(handler) or "").partition("\n\n")[0].split())
        declaration.gives.extend(given.message.DESCRIPTOR.full_name for given in gives if given)
        for need in self._needs.values():
            declaration.needs.add(type=need.message.DESCRIPTOR.full_name, optional=need.optional, many=need.many)
        if self._settings:
            declaration.settings_type = self._settings.DESCRIPTOR.full_name
        if not handler.__module__.startswith("citebus."):
            if self._settings:
                declaration.settings_files.extend(dict.fromkeys(_definitions(self._settings.DESCRIPTOR.file)))
            declared = declaration.SerializeToString(deterministic=True)
            declaration.code_digest = hashlib.sha256(_code(handler) + declared).hexdigest()

    async def invoke(self, request: pb.NodeRequest, context: Context, state: object) -> pb.NodeReply:
        arguments = {name: context if hint is Context else state for name, hint in self._parameters.items()}
        arguments |= {name: need.pick(request) for name, need in self._needs.items()}
        if self._settings:
            arguments["settings"] = self._settings.FromString(request.settings.value)
        result = await self.handler(**arguments)
        for artifact in result if isinstance(result, tuple) else [result]:
            if artifact is not None:
                context.reply.outputs.add().Pack(artifact)
        context.reply.llm_calls = context.llm.calls if context.llm else 0
        return context.reply


def subject_of(declaration: pb.NodeType) -> str:
    """Where only replicas with this very code listen."""
    return f"{declaration.name}@{declaration.code_digest}" if declaration.code_digest else declaration.name


def _code(handler: Handler) -> bytes:
    """The whole file, since a handler leans on what stands around it. One typed at a prompt has no file."""
    code = inspect.unwrap(handler).__code__
    file = Path(code.co_filename)
    return file.read_bytes() if file.is_file() else marshal.dumps(code)


def _artifact(hint: Any) -> _Artifact | None:
    inner = next((argument for argument in get_args(hint) if argument is not NoneType), hint)
    if isinstance(inner, type) and issubclass(inner, Message):
        return _Artifact(inner, optional=NoneType in get_args(hint), many=get_origin(hint) is list)
    return None


def _definitions(file: FileDescriptor) -> Iterator[bytes]:
    """Lets the gateway check settings that it was not built with. It has the files skipped here."""
    if not file.name.startswith(("google/protobuf/", "citebus/v1/options.proto")):
        for dependency in file.dependencies:
            yield from _definitions(dependency)
        yield file.serialized_pb
