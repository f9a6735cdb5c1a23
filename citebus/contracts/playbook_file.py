"""Reads a playbook's YAML or JSON, and says on which line each fault is."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from citebus.contracts.clause_types import known_types
from citebus.contracts.jurisdictions import known_as, place_in, spellings
from citebus.contracts.patterns import compiled
from citebus.contracts.quantities import Amount, Duration, quantity
from citebus.errors import InvalidInputError, past_limit
from citebus.settings import Limits
from citebus.v1 import playbooks_pb2 as pb

MOST_RULES, MOST_TYPES, MOST_EXAMPLES, MOST_PROBLEMS = 200, 50, 20, 20

Place = tuple[str | int, ...]


def _pattern(text: str) -> str:
    compiled(text)
    return text


def _bound(text: str) -> str:
    if quantity(text) is None:
        raise ValueError(f'{text!r} is no duration or amount. Write one like "90 days" or "USD 1,000,000"')
    return text


def _type_name(text: str) -> str:
    return re.sub(r"[\s/-]+", "_", text.lower())


Words = Annotated[str, Field(min_length=1, max_length=2000)]
Prose = Annotated[str, Field(max_length=4000)]
Name = Annotated[str, Field(pattern=r"^\w[\w .-]{0,79}$")]
TypeName = Annotated[str, Field(max_length=80), AfterValidator(_type_name)]
Pattern = Annotated[Words, AfterValidator(_pattern)]
Bound = Annotated[Words, AfterValidator(_bound)]
Several = Annotated[list[Words], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
Lower = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class _Check(_Part):
    required: bool = False
    forbidden: bool = False
    at_least: Bound = ""
    at_most: Bound = ""
    one_of: Several = []
    none_of: Several = []
    matches: Pattern = ""
    lacks: Pattern = ""
    condition: Words = ""
    mutual: bool = False


class _Rule(_Part):
    id: Name
    description: Words
    severity: Annotated[Literal["high", "medium", "low"], Lower]
    guidance: Prose = ""
    fallback: Prose = ""
    clause: TypeName = ""
    when: TypeName = ""
    party: Annotated[Literal["us", "counterparty", ""], Lower] = ""
    or_any_party: bool = False
    fallback_adds: bool = False
    check: Annotated[
        _Check, BeforeValidator(lambda given: {given.strip().lower(): True} if isinstance(given, str) else given)
    ]


class _ClauseType(_Part):
    name: Annotated[TypeName, Field(min_length=1)]
    description: Words
    examples: Annotated[Several, Field(min_length=1, max_length=MOST_EXAMPLES)]
    counter_examples: Annotated[Several, Field(max_length=MOST_EXAMPLES)] = []
    wording: Pattern = ""
    value: Annotated[Literal["duration", "amount", "jurisdiction", ""], Lower] = ""
    who: Prose = ""


class _Playbook(_Part):
    name: Name
    description: Prose = ""
    clause_types: Annotated[list[_ClauseType], Field(max_length=MOST_TYPES)] = []
    rules: Annotated[list[_Rule], Field(min_length=1, max_length=MOST_RULES)]


_PARTS: dict[str, type[_Part]] = {"rules": _Rule, "check": _Check, "clause_types": _ClauseType}


class PlaybookError(InvalidInputError):
    def __init__(self, *problems: tuple[int, str]) -> None:
        first = sorted(set(problems))[:MOST_PROBLEMS]
        self.problems = [pb.PlaybookProblem(line=line, message=message) for line, message in first]
        super().__init__("The playbook is refused. " + " ".join(f"Line {line}: {message}" for line, message in first))


def read_playbook(source: str) -> pb.Playbook:
    lines: dict[Place, int] = {(): 1}
    values = _load(source, lines)

    def refusal(problems: list[tuple[Place, str]]) -> PlaybookError:
        def line(place: Place) -> int:
            return lines.get(place) or line(place[:-1])

        return PlaybookError(*((line(place), message) for place, message in problems))

    try:
        written = _Playbook.model_validate(values)
    except ValidationError as error:
        raise refusal([(each["loc"], _worded(each)) for each in error.errors()]) from None
    if problems := list(_contradictions(written)):
        raise refusal(problems)
    checked = written.model_dump()
    for rule in checked["rules"]:
        rule["severity"] = f"SEVERITY_{rule['severity'].upper()}"
        rule["party"] = f"SIDE_{rule['party'].upper() or 'UNSPECIFIED'}"
    return pb.Playbook(**checked)


def warnings_on(source: str) -> list[pb.PlaybookProblem]:
    """Of a playbook that is sound: the places that no contract's governing law will be found to equal."""
    lines: dict[Place, int] = {}
    playbook = _Playbook.model_validate(_load(source, lines))
    values = {name: each.value for name, each in known_types().items()}
    values |= {each.name: each.value for each in playbook.clause_types}
    found = []
    for index, rule in enumerate(playbook.rules):
        for field in ("one_of", "none_of") if values.get(rule.clause) == "jurisdiction" else ():
            at = "rules", index, "check", field
            for number, entry in enumerate(getattr(rule.check, field)):
                if not place_in(entry):
                    near = "".join(f" Did you mean {known_as(each)!r}?" for each in _nearest_places(entry))
                    line = lines.get((*at, number), lines[at])
                    found.append(pb.PlaybookProblem(line=line, message=f"{entry!r} is no place that is known.{near}"))
    return found[:MOST_PROBLEMS]


def _nearest_places(entry: str) -> list[str]:
    return difflib.get_close_matches(entry.casefold()[:100], spellings(), 1, cutoff=0.75)


def _load(source: str, lines: dict[Place, int]) -> object:
    """Every value stays text, so that `NO` is a country and `1.10` an id."""

    def plain(node: yaml.Node, place: Place) -> object:
        if id(node) in seen:
            raise PlaybookError((lines[place[:-1]], "Aliases (*name) are not supported. Write the value out."))
        seen.add(id(node))
        lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            # JSON writes a character outside the basic plane as two escapes, which YAML leaves apart.
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        values = {}
        for key, value in node.value:
            name = str(key.value).lower()
            if (*place, name) in lines:
                raise PlaybookError((key.start_mark.line + 1, f"The field {name!r} is given twice."))
            lines[*place, name] = key.start_mark.line + 1
            if not value.tag.endswith(":null"):
                values[name] = plain(value, (*place, name))
        return values

    seen: set[int] = set()
    # JSON may be indented with tabs, and YAML may not.
    source = source.replace("\t", " ") if source.lstrip("\ufeff \t\r\n").startswith("{") else source
    try:
        root = yaml.compose(source, yaml.SafeLoader)
        return plain(root, ()) if root else {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PlaybookError((line, f"This is not valid YAML or JSON: {error.problem}.")) from None
    except (yaml.YAMLError, RecursionError):
        raise PlaybookError((1, "This is not YAML or JSON text.")) from None


def _worded(error: Any) -> str:
    *_, owner, field = ["playbook", "playbook", *(part for part in error["loc"] if isinstance(part, str))]
    if error["type"] == "missing":
        return f"The field {field!r} is missing."
    if error["type"] == "extra_forbidden":
        model = _PARTS.get(owner, _Playbook)
        what = "check" if model is _Check else "field"
        return f"There is no {what} {field!r}. There are: {', '.join(model.model_fields)}."
    problem = {
        "model_type": "it must hold 'name: value' pairs",
        "string_pattern_mismatch": "it must have 1 to 80 letters, digits, spaces, dots or hyphens",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").replace(" after validation", ""))
    return f"The {field} is wrong: {problem[:1].lower()}{problem[1:]}."


def _contradictions(playbook: _Playbook) -> Iterator[tuple[Place, str]]:
    kinds = {name: each.value for name, each in known_types().items()}
    for index, each in enumerate(playbook.clause_types):
        if each.name in kinds:
            yield ("clause_types", index, "name"), f"There is a clause type {each.name!r} already. Choose another name."
        kinds[each.name] = each.value
    with_sides = [name for name, each in known_types().items() if each.who]
    with_sides += [each.name for each in playbook.clause_types if each.who]
    ids = Counter[str]()
    for index, rule in enumerate(playbook.rules):
        ids[rule.id] += 1
        if ids[rule.id] > 1:
            yield ("rules", index, "id"), f"Two rules have the id {rule.id!r}."
        for field, name in ("clause", rule.clause), ("when", rule.when):
            if name and name not in kinds:
                near = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, kinds, 1))
                remedy = near or " `citebus playbooks types` lists them, and clause_types adds your own."
                yield ("rules", index, field), f"There is no clause type {name!r}.{remedy}"
        if rule.party and rule.clause not in with_sides:
            remedy = f"These do: {', '.join(with_sides)}. A type of your own needs a 'who'."
            yield ("rules", index, "party"), f"A rule about one side needs a clause type that has sides. {remedy}"
        if not rule.party and (rule.check.mutual or rule.or_any_party):
            yield ("rules", index), "This rule needs 'party: us' or 'party: counterparty'."
        if rule.check.mutual and rule.or_any_party:
            yield ("rules", index, "or_any_party"), "The check 'mutual' cannot be judged without a side."
        if (not rule.clause or rule.clause in kinds) and (problem := _wrong_check(rule, kinds.get(rule.clause, ""))):
            yield ("rules", index, "check"), problem


def _wrong_check(rule: _Rule, value: str) -> str:
    check = rule.check
    given = {"a range" if name.startswith("at_") else name for name, setting in check if setting}
    if len(given) != 1:
        return f"A rule has one check, and this has {' and '.join(sorted(given)) or 'none'}."
    if not (rule.clause or check.matches or check.lacks or check.condition):
        return "This check needs a clause type, such as 'clause: cap_on_liability'."
    if not (bounds := [each for each in map(quantity, (check.at_least, check.at_most)) if each]):
        listed = check.one_of or check.none_of
        if listed and not value:
            return f"No value is read from a clause of the type {rule.clause!r}."
        if value == "jurisdiction" or not listed:
            return ""
    wanted = {"duration": Duration, "amount": Amount}.get(value)
    if not wanted:
        return f"No duration or amount is read from a clause of the type {rule.clause!r}."
    if not all(isinstance(each, wanted) for each in bounds or map(quantity, [*check.one_of, *check.none_of])):
        return f"The value of {rule.clause!r} is like {'90 days' if wanted is Duration else 'USD 1,000,000'!r}."
    return "at_least is more than at_most." if bounds and bounds[0].size > bounds[-1].size else ""


def checked_playbook(source: str, limits: Limits) -> pb.Playbook:
    if len(source.encode()) > limits.definition_bytes:
        raise past_limit("The playbook", limits.definition_bytes, "bytes", "definition_bytes")
    return read_playbook(source)
