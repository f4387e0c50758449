"""Showing blocks and progress in a terminal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import box, progress
from rich import table as rich_table
from rich.console import Console
from rich.text import Text as RichText

from clustersheet.document.blocks import Block, Heading, Notice, Paragraph, Table
from clustersheet.document.text import Piece, as_text
from clustersheet.runner import Progress


def _styled(piece: Piece) -> RichText:
    """A text for the terminal, built from spans so that a user's brackets are never markup."""
    text = RichText()
    for span in as_text(piece).spans():
        printable = "".join(letter for letter in span.text if letter >= " " and letter != "\x9b")
        text.append(printable, "bold" if span.bold else "italic" if span.italic else "")
    return text


def show(blocks: Iterable[Block]) -> None:
    console = Console(highlight=False)
    for block in blocks:
        if isinstance(block, Heading | Paragraph | Notice):
            console.print(_styled(block.text), style="bold" if isinstance(block, Heading) else "")
        elif isinstance(block, Table):
            if block.title:
                console.print(_styled(block.title), style="bold")
            table = rich_table.Table(box=box.SIMPLE_HEAD)
            for place, column in enumerate(block.columns):
                numbers = place and column.holds == "numbers"
                table.add_column(
                    _styled(column.heading),
                    justify="right" if numbers else "left",
                    overflow="fold",  # a long name that was cut could read like another
                )
            for row in block.rows:
                table.add_row(*map(_styled, row.cells))
            console.print(table)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on standard error; where that is a log file, a line for each step."""
    console = Console(stderr=True, highlight=False)
    if not console.is_terminal:

        def log(step: str, done: int, total: int) -> None:
            if not done:
                console.print(f"{step}...")

        yield log
        return
    columns = "{task.description}", progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("")
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
