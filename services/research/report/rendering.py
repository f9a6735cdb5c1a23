"""Writes a report as Markdown, HTML and JSON. Whatever a paper or a user wrote stays text in each."""

import json
import re
from functools import cache
from urllib.parse import quote

import jinja2
from google.protobuf import json_format

from citebus.v1.papers_pb2 import Report, ReportFile

from . import figures, view

_MARKUP = re.compile(r"[\\`*_\[\]<>|#~$]|&(?=#?\w+;)|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def render(report: Report) -> list[ReportFile]:
    values = {"report": report, "view": view.View(report), "figures": figures}
    plain = json_format.MessageToDict(
        report, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    for paper in plain["papers"]:
        del paper["vector"]
    markdown = _templates(is_html=False).get_template("report.md.jinja").render(values)
    return [
        ReportFile(format="html", text=_templates(is_html=True).get_template("report.html.jinja").render(values)),
        ReportFile(format="markdown", text=re.sub(r"\n{3,}", "\n\n", markdown).strip() + "\n"),
        ReportFile(format="json", text=json.dumps(plain, ensure_ascii=False, indent=2) + "\n"),
    ]


@cache
def _templates(*, is_html: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=is_html,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"md": _as_markdown, "url": _as_url, "counted": _counted, "thousands": "{:,}".format}
    environment.filters |= {"byline": view.byline, "link": view.link, "provenance": view.provenance}
    environment.tests["verbatim"] = view.is_verbatim
    environment.globals["providers"] = view.PROVIDERS
    environment.globals["cells"] = view.CELLS
    return environment


def _as_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _as_url(link: str) -> str:
    return quote(link, safe="%/:?=&#+,;@")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
