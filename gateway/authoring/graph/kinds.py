"""The kinds of node that the canvas and layout files know by name. Any other node is a tool."""

from dataclasses import dataclass

INTENT, CHITCHAT, PLANNER = "intentClassifier", "chitchat", "planner"
DENSE, SPARSE, RERANK = "denseRetrieval", "sparseRetrieval", "rerank"
INGEST, SCAN, ANSWER, TOOL = "ingest", "scan", "answer", "tool"


@dataclass(frozen=True)
class Kind:
    node_type: str
    label: str
    x: int
    y: int


KINDS = {
    INTENT: Kind("intent.classify", "Intent", 450, 0),
    CHITCHAT: Kind("intent.chitchat", "Chitchat", 100, 220),
    PLANNER: Kind("planner.plan", "Planner", 450, 220),
    DENSE: Kind("dense.search", "Dense", 280, 440),
    SPARSE: Kind("sparse.search", "Sparse", 620, 440),
    RERANK: Kind("rerank.cross_encoder", "Rerank", 450, 660),
    INGEST: Kind("gateway.ingest", "Ingest", 100, 440),
    SCAN: Kind("scan.review", "Scan", 100, 660),
    ANSWER: Kind("answer.compose", "Answer", 450, 880),
}
# Removing one of these switches it off. The others run all the same.
SWITCHES = DENSE, SPARSE, RERANK, INGEST, SCAN
# The legs of the retrieval tool, by their kinds.
LEG_OF = {DENSE: "dense", SPARSE: "sparse"}
# The branches of the intent node that each of its handles stands for.
BRANCHES = {
    "chitchat": ("greeting",),
    "planner": ("question", "scan_and_question"),
    "ingest": ("scan", "scan_and_question"),
}
