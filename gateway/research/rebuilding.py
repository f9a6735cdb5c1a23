"""What a research run is asked to do: its own request, over that of the report which it builds again."""

from citebus.errors import InvalidInputError
from citebus.v1.papers_pb2 import PaperChoice, ReferenceFiles
from citebus.v1.research_pb2 import ResearchRequest, StoredResearchRequest

MOST_CHOICES, LONGEST_NAME = 1000, 2000
MOST_INCLUDED = 200


def over(earlier: StoredResearchRequest, request: ResearchRequest, files: ReferenceFiles) -> StoredResearchRequest:
    """A file replaces an earlier one of its name."""
    for name in sorted(set(request.include) & set(request.exclude)):
        raise InvalidInputError(f"{name!r} cannot be both included and excluded.")
    stored = StoredResearchRequest(request=earlier.request)
    stored.request.MergeFrom(request)
    for name in "file", "include", "exclude", "based_on", "detach":
        stored.request.ClearField(name)  # type: ignore[arg-type]
    replaced = {file.name for file in files.files}
    stored.files.files.extend([*(file for file in earlier.files.files if file.name not in replaced), *files.files])
    newly = dict.fromkeys(request.include, True) | dict.fromkeys(request.exclude, False)
    stored.choices.extend(choice for choice in earlier.choices if choice.name not in newly)
    stored.choices.extend(PaperChoice(name=name, included=included) for name, included in newly.items())
    if any(not name.strip() or len(name) > LONGEST_NAME for name in newly):
        raise InvalidInputError(f"The name of a paper to include or exclude has 1 to {LONGEST_NAME:,} characters.")
    if len(stored.choices) > MOST_CHOICES or sum(each.included for each in stored.choices) > MOST_INCLUDED:
        raise InvalidInputError(f"A report takes {MOST_CHOICES:,} choices at most, of which {MOST_INCLUDED} include.")
    return stored
