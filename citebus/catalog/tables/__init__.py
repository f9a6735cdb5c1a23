"""The catalog's tables. A change here needs a migration, and a test checks that the two agree."""

from citebus.catalog.tables.access import audit, connections, keys, principals
from citebus.catalog.tables.authoring import drafts, node_types, revisions, singletons
from citebus.catalog.tables.base import LARGEST_INTEGER, Text, new_id, new_ordered_id, schema
from citebus.catalog.tables.contents import chunks, documents, profile_clauses, profile_words, profiles, texts, versions
from citebus.catalog.tables.grids import grid_cell_parts, grid_reviews, grid_rows, grids
from citebus.catalog.tables.history import (
    conversations,
    long_runs,
    report_sources,
    reports,
    run_documents,
    run_sources,
    runs,
)
from citebus.catalog.tables.links import kinships, link_corrections
from citebus.catalog.tables.register import register_corrections, register_dates, register_notices, register_rows
from citebus.catalog.tables.review import decisions, flag_quotes, flags, opinions, playbooks, scan_results, scans, sides
from citebus.catalog.tables.sources import source_files, sources
from citebus.catalog.tables.upkeep import generations, jobs

__all__ = [
    "LARGEST_INTEGER",
    "Text",
    "audit",
    "chunks",
    "connections",
    "conversations",
    "decisions",
    "documents",
    "drafts",
    "flag_quotes",
    "flags",
    "generations",
    "grid_cell_parts",
    "grid_reviews",
    "grid_rows",
    "grids",
    "jobs",
    "keys",
    "kinships",
    "link_corrections",
    "long_runs",
    "new_id",
    "new_ordered_id",
    "node_types",
    "opinions",
    "playbooks",
    "principals",
    "profile_clauses",
    "profile_words",
    "profiles",
    "register_corrections",
    "register_dates",
    "register_notices",
    "register_rows",
    "report_sources",
    "reports",
    "revisions",
    "run_documents",
    "run_sources",
    "runs",
    "scan_results",
    "scans",
    "schema",
    "sides",
    "singletons",
    "source_files",
    "sources",
    "texts",
    "versions",
]
