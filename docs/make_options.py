"""Writes options.md from the options' declaration."""

from pathlib import Path

from clustersheet.options import DECLARED

PAGE = Path(__file__).with_name("options.md")
OPENING = """\
# Options

Each option has a command-line flag, a Python keyword and, unless it concerns only the file or the
computer, a place on the Setup sheet. Flags and keywords override the sheet. In a list, put a name
that contains a comma in double quotes. In Python, lists may also be lists, and pairs dictionaries.

| Flag and keyword | On the Setup sheet | What it does | Takes | Default |
|---|---|---|---|---|
"""


def page() -> str:
    lines = []
    for option in DECLARED.values():
        place = {
            "row": option.label,
            "columns": "Table of columns",
            "names": "Table of cluster codes",
            "nowhere": "",
        }[option.place]
        default = f"`{option.kind.show(option.default)}`" if option.default else ""
        cells = f"`{option.flag}`, `{option.key}`", place, option.help, option.kind.allowed, default
        lines.append(f"| {' | '.join(cells)} |\n")
    return OPENING + "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
