"""The playbooks that Citebus ships, which lie beside this file."""

from importlib.resources import files

DEFAULT = "commercial"


def built_in_sources() -> dict[str, str]:
    found = (file for file in files(__name__).iterdir() if file.name.endswith(".yaml"))
    return {file.name.removesuffix(".yaml"): file.read_text("utf-8") for file in found}
