"""The patterns of cues.yaml, designs.yaml and methods.yaml, which are in English."""

import re
from importlib.resources import files

import yaml


def _patterns(file: str) -> dict[str, re.Pattern[str]]:
    listed = yaml.safe_load((files(__package__) / file).read_text("utf-8"))
    return {name: re.compile(rf"(?i)\b(?:{'|'.join(lines.splitlines())})") for name, lines in listed.items()}


METHODS = _patterns("methods.yaml")
DESIGNS = _patterns("designs.yaml")
_CUES = _patterns("cues.yaml")
OWN_WORK = _CUES["own_work"]
OTHERS_WORK = _CUES["others_work"]
RESULT = _CUES["result"]
CLAIM = _CUES["claim"]
AIM = _CUES["aim"]
HYPOTHESIS = _CUES["hypothesis"]
VAGUE = _CUES["vague"]
FURTHER_WORK = _CUES["further_work"]
OPEN_QUESTION = _CUES["open_question"]
PROSPECT = _CUES["prospect"]
LIMITATION = _CUES["limitation"]
NO_EFFECT = _CUES["no_effect"]
DOWN = _CUES["down"]
UP = _CUES["up"]
# Case counts here, or the month would be one.
GUESS = re.compile(r"\b(?:may|might|could)\b")
