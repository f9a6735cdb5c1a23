"""The requests, topics and queues that services share, apart from node types."""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from citebus.v1 import endpoints_pb2 as pb
from citebus.v1 import flags_pb2, papers_pb2, profiles_pb2

Request = TypeVar("Request", bound=Message)
Reply = TypeVar("Reply", bound=Message)

ANNOUNCEMENTS = "announcements"
ROLL_CALL = "roll-call"
# Carries the id of a job whose row in the catalog has changed.
JOB_CHANGES = "job-changes"
# Carries the id of a long run whose row in the catalog has changed.
RUN_CHANGES = "run-changes"
# Says that a replica has opened an index, which may hold less than it did before.
INDEX_OPENED = "index-opened"
# Carries the id of a long run that has been cancelled.
RUN_CANCELLATIONS = "run-cancellations"
# Each queue has workers of its own, so an upload never waits for a bulk load.
UPLOAD_QUEUE = "uploads"
BULK_QUEUE = "bulk"


@dataclass(frozen=True)
class Endpoint(Generic[Request, Reply]):
    """Every endpoint is idempotent, so a request that a dying replica took is sent again."""

    subject: str
    request: type[Request]
    reply: type[Reply]
    timeout: float = 60

    def at(self, replica: str) -> Self:
        return replace(self, subject=f"{self.subject}@{replica}")


class IndexEndpoints:
    """What ingest asks of each service that owns an index."""

    def __init__(self, service: str) -> None:
        self.create = Endpoint(f"{service}.index.create", pb.IndexGeneration, Empty)
        self.write = Endpoint(f"{service}.index.write", pb.IndexWrites, Empty, timeout=600)
        self.relabel = Endpoint(f"{service}.index.relabel", pb.IndexRelabel, Empty)
        self.remove = Endpoint(f"{service}.index.remove", pb.IndexRemoval, Empty)
        self.count = Endpoint(f"{service}.index.count", pb.IndexCensus, pb.IndexCount)
        # Drops the generations before the one named.
        self.switch = Endpoint(f"{service}.index.switch", pb.IndexGeneration, Empty)


DENSE_INDEX = IndexEndpoints("dense")
SPARSE_INDEX = IndexEndpoints("sparse")
EMBED = Endpoint("dense.embed.texts", pb.EmbedRequest, pb.Embeddings, timeout=600)
READ_DOCUMENT = Endpoint("gateway.run.read", pb.RunDocumentRequest, pb.RunDocument)
FIND_TO_SCAN = Endpoint("gateway.run.find", pb.ScanTargetRequest, flags_pb2.Documents)
PROFILE_CONTRACT = Endpoint("scan.profile.contract", pb.RunDocument, profiles_pb2.Profile, timeout=600)
SEARCH_LIBRARY = Endpoint("gateway.run.library", papers_pb2.LibrarySearch, papers_pb2.LibraryDocuments)
DEDUPE_PAPERS = Endpoint("research.papers.dedupe", papers_pb2.DedupeTask, papers_pb2.DedupeOutcome, timeout=600)
