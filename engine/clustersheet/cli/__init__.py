"""The command line."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import clustersheet_templates as templates
from clustersheet.cli import commands as jobs
from clustersheet.errors import ClustersheetError, plain_error
from clustersheet.options import DECLARED, Option
from clustersheet.options.kinds import Names, Pairs
from clustersheet.options.planner import PLANNED
from clustersheet.stopping import interruptible
from clustersheet.version import VERSION

FAILED, INTERRUPTED = 2, 130


type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def main(
    arguments: Sequence[str] | None = None, more_commands: Callable[[Commands], None] | None = None
) -> int:
    """Run a command, and give its exit status. What goes wrong is told in one line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot encode every symbol
            stream.reconfigure(errors="replace")
    try:
        return _carry_out(sys.argv[1:] if arguments is None else arguments, more_commands)
    except KeyboardInterrupt:
        return report_stop()
    except BrokenPipeError:  # the reader, such as head, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if not isinstance(plain := plain_error(error), ClustersheetError):
            raise
        _tell(str(plain))
        return FAILED


@interruptible
def _carry_out(arguments: Sequence[str], more_commands: Callable[[Commands], None] | None) -> int:
    """A command returns its exit status, or None for success."""
    try:
        parsed = _parser(more_commands).parse_args(_join_negative_values(arguments))
        return parsed.command(parsed) or 0
    finally:
        print(end="", flush=True)  # standard output may be on a full disk too


def report_stop() -> int:
    _tell("stopped.")
    return INTERRUPTED


def _tell(message: str) -> None:
    with suppress(OSError):
        print(f"clustersheet: {message}", file=sys.stderr, flush=True)


def _join_negative_values(arguments: Sequence[str]) -> list[str]:
    """The arguments with -99,999 joined to its flag, or argparse would take it for one."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-\d", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _parser(more_commands: Callable[[Commands], None] | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clustersheet",
        description="Cluster analysis, from a data sheet to APA tables, charts and text.",
    )
    parser.add_argument("--version", action="version", version=f"clustersheet {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(job: Callable[..., int | None], help: str) -> argparse.ArgumentParser:
        description = f"{help[0].upper()}{help[1:]}."
        command = commands.add_parser(
            job.__name__, help=help, description=description, allow_abbrev=False
        )
        command.set_defaults(command=job)
        return command

    demo = add(jobs.demo, "analyze a simulated example")
    demo.add_argument("--example", choices=templates.EXAMPLES, default="motivation")
    demo.add_argument("-o", "--output", type=Path, default="clustersheet_demo.xlsx", metavar="FILE")

    new = add(jobs.new, "write the blank template")
    new.add_argument("file", type=Path, metavar="FILE")

    run = add(jobs.run, "analyze a workbook, text file or SPSS file; flags override Setup")
    run.add_argument("data", type=Path, metavar="DATA")
    _add_outputs(run, "default: DATA_clusters.xlsx beside DATA")
    run.add_argument("--docx", type=Path, metavar="FILE", help="write the manuscript section")
    run.add_argument(
        "--second-sample", type=Path, metavar="FILE", help="seek the same clusters in other cases"
    )
    _add_options(run, DECLARED.values())

    score = add(jobs.score, "give new cases to the clusters in a results workbook")
    verify = add(jobs.verify, "check that a workbook's results still follow from its data")
    for command in (score, verify):
        command.add_argument("file", type=Path, metavar="RESULTS")
        command.add_argument(
            "--results", metavar="SHEET", help='such as "Summary 2"; default: the newest'
        )
    score.add_argument("new_data", type=Path, metavar="NEW_DATA")
    _add_outputs(score, "default: NEW_DATA_scored.xlsx beside NEW_DATA")
    reading = "sheet", "id", "missing_codes", "decimal", "header", "rows", "hidden", "encoding"
    _add_options(score, (DECLARED[key] for key in reading))

    compare = add(jobs.compare, "set a workbook's result sets side by side")
    compare.add_argument("file", type=Path, metavar="RESULTS")
    compare.add_argument(
        "--results", metavar="SHEET", nargs="+", action="extend", help="default: all of them"
    )
    _add_outputs(compare, "default: RESULTS_compared.xlsx beside RESULTS")

    plan = add(jobs.plan, "simulate how many cases a study needs")
    _add_outputs(plan, "write the plan and its chart to a workbook")
    _add_options(plan, PLANNED.values())

    for command in (demo, new, run, score, compare, plan):
        command.add_argument("--overwrite", action="store_true", help="replace an existing output")
    if more_commands:
        more_commands(commands)
    return parser


def _add_outputs(command: argparse.ArgumentParser, workbook: str) -> None:
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help=workbook)
    command.add_argument("--json", metavar="FILE", help="write the results as JSON; - prints them")


def _add_options(command: argparse.ArgumentParser, options: Iterable[Option]) -> None:
    for option in options:
        if option.default is False:
            switch = argparse.BooleanOptionalAction
            command.add_argument(option.flag, dest=option.key, action=switch, help=option.help)
            continue
        default = f" Default: {option.kind.show(option.default)}." if option.default else ""
        text = f"{option.help} Takes {option.kind.allowed}.{default}"
        # A list's flag may be repeated, and then adds to the list.
        action = "append" if isinstance(option.kind, Names | Pairs) else "store"
        command.add_argument(
            option.flag,
            dest=option.key,
            action=action,
            metavar="VALUE",
            help=text.replace("%", "%%"),
        )
