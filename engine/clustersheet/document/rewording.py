"""Other words for ours, such as "class" for "cluster", in text written for any analysis."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from clustersheet.document.blocks import Code
from clustersheet.document.numbers import Number
from clustersheet.document.text import Span, plural

# In place of those for a sample.
POPULATION_WORDS = {"the whole sample": "all the cases", "sample mean": "overall mean"}


def words_for_clusters(noun: str) -> dict[str, str]:
    """What changes if clusters are called by this noun. Longer phrases come first."""
    words = {
        "cluster analysis": f"latent {noun} analysis",
        "cluster profiles": f"{noun} means",
        "a clustering variable": "an indicator",
        "clustering variables": "indicators",
        "clustering variable": "indicator",
        "clustering": "classification",
        "clustered": "classified",
        "clusters": plural(noun),
        "cluster": noun,
    }
    return {} if noun == "cluster" else words


class Rewording:
    """It changes our own words in any text or block, and never the users'."""

    def __init__(self, words: Mapping[str, str], users_texts: Iterable[str]) -> None:
        self._words, ours = words, rf"\b(?P<ours>{'|'.join(words)})\b"
        self._in_our_text = re.compile(ours, re.IGNORECASE)
        alike = {*filter(self._in_our_text.search, users_texts if words else ())}
        theirs = [rf"(?<!\w){re.escape(t)}(?!\w)" for t in sorted(alike, key=len, reverse=True)]
        self._in_any_text = re.compile("|".join([*theirs, ours]), re.IGNORECASE)

    def __call__[Part](self, part: Part) -> Part:
        return self._reworded(part) if self._words else part

    def _reworded(self, part: Any) -> Any:
        if isinstance(part, str):
            return self._in_any_text.sub(self._replacement, part)
        if isinstance(part, Span):
            pattern = self._in_our_text if part.is_ours else self._in_any_text
            return replace(part, text=pattern.sub(self._replacement, part.text))
        if isinstance(part, list | tuple):
            return type(part)(map(self._reworded, part))
        if is_dataclass(part) and not isinstance(part, type | Number | Code):
            return replace(
                part, **{f.name: self._reworded(getattr(part, f.name)) for f in fields(part)}
            )
        return part

    def _replacement(self, match: re.Match[str]) -> str:
        if not (old := match["ours"]):
            return match[0]
        new = self._words[old.lower()]
        if " " in old and old.istitle():
            return new.title()
        return new.capitalize() if old[0].isupper() else new
