"""The `difkit` command."""

# Python 3.15 imports these only when a job uses them, so that `difkit --help` answers at once.
__lazy_modules__ = [
    "difkit.exercises",
    "difkit.reporting.analysis",
    "difkit.reporting.page",
    "difkit.reporting.prose",
    "difkit.teaching",
]

import io
import os
import platform
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import difkit as dk
from difkit.basics.saving import destination, save
from difkit.basics.version import VERSION
from difkit.basics.words import counted, listed
from difkit.exercises import check_environment
from difkit.reporting.analysis import Analysis
from difkit.reporting.page import render
from difkit.reporting.prose import cautions, summary
from difkit.reporting.typed_options import ANALYSIS, READ, parse
from difkit.resources import resource
from difkit.teaching import assign, mark


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    typed = _parser().parse_args(arguments)
    try:
        typed.job(typed)
    except (ValueError, OSError) as error:
        sys.exit(f"difkit: {error}{_translation(str(error))}")


def _parser() -> ArgumentParser:
    parser = ArgumentParser("difkit", description="Learn and test differential item functioning.")
    parser.add_argument("--version", action="version", version=f"difkit {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lessons = commands.add_parser("lessons", help="copy the course to a folder")
    lessons.add_argument("folder", type=Path, help="files that are already there stay as they are")
    lessons.set_defaults(job=copy_lessons)

    commands.add_parser("check", help="say what can run here").set_defaults(job=check)

    report = commands.add_parser("report", help="test a file for DIF and write an HTML report")
    report.add_argument("file", type=Path, help="a CSV, TSV, Excel, SPSS or Stata file")
    report.add_argument("-o", "--output", help="by default FILE_report.html, in this folder")
    report.add_argument("--tables", help="also write the tests to this .xlsx or .csv file")
    report.add_argument("--title", help="the report's heading")
    for heading, options in (("reading", READ), ("analysis", ANALYSIS)):
        section = report.add_argument_group(heading)
        for name, option in options.items():
            section.add_argument(
                f"--{name}",
                help=option.meaning,
                required=name == "group",
                choices=option.choices or None,
                nargs="+" if option.takes_several else None,
                action="extend" if option.takes_several else "store",
            )
    report.set_defaults(job=write_report)

    assigning = commands.add_parser("assign", help="write an assignment for each student")
    marking = commands.add_parser("mark", help="mark the answers that students handed in")
    for command, holds, job in (
        (assigning, "get the papers", hand_out),
        (marking, "hold the answers", mark_all),
    ):
        command.add_argument("students", type=Path, help="a text file with a student on each line")
        command.add_argument("folder", type=Path, help=f"the folder that is to {holds}")
        command.add_argument("--secret", type=Path, required=True, help="a file with your secret")
        command.set_defaults(job=job)
    marking.add_argument("-o", "--output", default="marks.xlsx", help="a new .xlsx or .csv file")
    return parser


def _translation(message: str) -> str:
    """The library's messages name Python arguments, so say how to type one here."""
    if named := re.search(rf"\b({'|'.join(READ | ANALYSIS)})=", message):
        name = named[1]
        return f'\nOn the command line, {name}=VALUE is --{name} "VALUE".'
    return ""


def copy_lessons(typed: Namespace) -> None:
    course, folder = resource("notebooks"), typed.folder.expanduser()
    copied, kept = [], []
    for source in sorted(course.rglob("*")):
        name = source.relative_to(course)
        hidden = any(part.startswith((".", "__")) for part in name.parts)
        if source.is_dir() or hidden or name.parts[0] == "source":
            continue
        if os.path.lexists(folder / name):
            kept.append(name)
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        save(folder / name, source.read_bytes())  # not its permissions: an install may be read-only
        copied.append(name)
    print(f"Copied {counted(len(copied), 'file')} to {folder}.")
    if kept:
        print(f"Kept what was already there: {listed(kept)}. Rename a file to get a fresh copy.")
    print(f'Start with: jupyter lab "{folder}"')


def check(_typed: Namespace) -> None:
    print(f"Python {platform.python_version()} at {sys.executable}")
    print(f"difkit at {Path(__file__).parent}")
    check_environment()
    result = dk.wald(dk.datasets.verbal_aggression())
    if result.untested:
        raise ValueError("A trial analysis failed. Reinstall NumPy and SciPy, and check again.")
    print(f"✓ A trial analysis of {counted(len(result.items), 'item')} ran.")


def write_report(typed: Namespace) -> None:
    texts = {k: ",".join(v) if isinstance(v, list) else v for k, v in vars(typed).items()}
    reading, settings = parse(texts, READ), parse(texts, ANALYSIS)
    page = destination(typed.output or f"{typed.file.stem}_report.html", ".html", ".htm")
    tables = destination(typed.tables, ".xlsx", ".csv") if typed.tables else None
    for source in (Path(text).expanduser() for text in (typed.file, *(typed.key or [])[:1])):
        if tables and tables.exists() and source.exists() and tables.samefile(source):
            raise ValueError(f"--tables would replace {source}. Give it another name.")

    data = dk.read(typed.file, **reading)
    print(*data.check.describe(), "", sep="\n", flush=True)
    analysis = Analysis.of(data, **settings)
    print(*summary(analysis), *cautions(analysis), "", sep="\n")
    save(page, render(analysis, typed.title).encode())
    print(f"Wrote {page}")
    if tables:
        print(f"Wrote {dk.export(analysis.result, tables)}")


def hand_out(typed: Namespace) -> None:
    if typed.secret.resolve().is_relative_to(typed.folder.resolve()):
        raise ValueError(f"Students would get {typed.secret} too. Keep it outside {typed.folder}.")
    made = assign(_text(typed.students).splitlines(), _text(typed.secret), typed.folder)
    print(f"Wrote {counted(len(made), 'new assignment')} in {typed.folder}.")


def mark_all(typed: Namespace) -> None:
    output = destination(typed.output, ".xlsx", ".csv")
    if output.exists():  # it may hold the marks that an instructor gave to the memos
        raise ValueError(f"{output} is already there. Give another name with --output.")
    table = mark(_text(typed.students).splitlines(), _text(typed.secret), typed.folder)
    print(table[["student", "marks", "problem"]].to_string(index=False, na_rep=""))
    print(f"Wrote {dk.export(table, output)}")


def _text(path: Path) -> str:
    try:
        return path.expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as plain text, in UTF-8.") from None
