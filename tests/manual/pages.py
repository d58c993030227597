"""The manual's Markdown, taken apart."""

import re
from dataclasses import dataclass

from support import ROOT

PAGES = {path.name: path for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))}
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.M)
INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")


@dataclass
class Block:
    language: str
    text: str
    before: str
    """The paragraph that leads to it."""


def blocks(text):
    """The fenced ones in order, then the indented ones, which have no language."""
    for found in FENCE.finditer(text):
        yield Block(found[1], found[2], text[: found.start()].rstrip().rpartition("\n\n")[2])
    for found in INDENTED.findall(prose(text)):
        yield Block("", found, "")


def prose(text):
    return FENCE.sub("", text)


def spans(text):
    """What stands between backticks, outside blocks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(text))]


def links(text):
    """Each label and its target."""
    return re.findall(r"\[([^\[\]]*)\]\(([^)\s]+)\)", prose(text))


def anchors(text):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(text), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
