"""The catalog: the only source of truth. The indexes and the work queues can be rebuilt from it."""

from citebus.catalog.catalog import Catalog, open_catalog

__all__ = ["Catalog", "open_catalog"]
