"""A table of results, and its forms as plain text, Markdown, LaTeX, HTML and CSV."""

import csv
import html
import io
import math
import re
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spikingmot.data.atomic import atomic_path
from spikingmot.evaluation.intervals import Interval


class Spread(NamedTuple):
    """The mean and the sample standard deviation of several seeds."""

    mean: float
    sd: float


Cell = str | float | Spread | Interval | None

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # at the start of a row they would alter the \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "Δ": r"$\Delta$",
    "–": "--",
}


def summarise(values: Iterable[float | None]) -> float | Spread | None:
    """One seed's value as it is, and the spread of several."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return known[0] if known else None
    return Spread(statistics.fmean(known), statistics.stdev(known))


def show(cell: Cell, form: str = ".1f") -> str:
    if isinstance(cell, Spread):
        return f"{cell.mean:{form}} ± {cell.sd:{form}}"
    if isinstance(cell, Interval):
        return "{1:+{0}} [{2:+{0}}, {3:+{0}}]".format(form, *cell)
    if isinstance(cell, str):
        return " ".join(cell.split())
    return "–" if cell is None else format(cell, form)


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>~&$]|\](?=[(\[])|(?<!\w)_|_(?!\w))", r"\\\1", text)


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class Row:
    cells: dict[str, Cell]  # by column; the other columns are empty
    section: str = ""
    sources: tuple[str, ...] = ()  # the files that its figures come from


@dataclass(frozen=True)
class Table:
    title: str
    columns: dict[str, str]  # each heading, with the format of its numbers, or "" for text
    rows: list[Row]
    notes: list[str] = field(default_factory=list)  # where `backticks` mark code

    def save(self, stem: Path) -> None:
        markdown = f"# {escape_markdown(self.title)}\n\n{self.markdown()}"
        for suffix, text in {".csv": self.csv(), ".md": markdown, ".tex": self.latex()}.items():
            with atomic_path(stem.with_name(stem.name + suffix)) as path:
                path.write_text(text, encoding="utf-8")

    def text(self) -> str:
        lines = []
        for section, grid in self._padded(str):
            heading, *rows = ("  ".join(row).rstrip() for row in grid)
            lines += [*filter(None, [section]), heading, "-" * len(heading), *rows, ""]
        return "\n".join([*lines, *self.notes])

    def markdown(self) -> str:
        rule = ["--:" if form else ":--" for form in self.columns.values()]
        blocks = []
        for section, (heading, *rows) in self._padded(escape_markdown):
            blocks += [f"**{section}**"] if section else []
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows]))
        return "\n\n".join(filter(None, [*blocks, "\n".join(f"- {n}" for n in self.notes)])) + "\n"

    def latex(self) -> str:
        """A `tabular` that needs the booktabs package. The notes follow it as comments."""
        alignment = "".join("r" if form else "l" for form in self.columns.values())
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
        lines.append(" & ".join(map(_escape_latex, self.columns)) + r" \\")
        for section, (_, *rows) in self._padded(_escape_latex):
            lines.append(r"\midrule")
            if section:
                lines.append(rf"\multicolumn{{{len(alignment)}}}{{l}}{{\textbf{{{section}}}}} \\")
            lines += [" & ".join(row) + r" \\" for row in rows]
        lines += [r"\bottomrule", r"\end{tabular}", *(f"% {show(note)}" for note in self.notes)]
        return "\n".join(lines) + "\n"

    def html(self) -> str:
        kinds = ["number" if form else "text" for form in self.columns.values()]

        def line(tag: str, cells: list[str]) -> str:
            pairs = zip(kinds, cells, strict=True)
            return f"<tr>{''.join(f'<{tag} class={k}>{c.strip()}</{tag}>' for k, c in pairs)}</tr>"

        lines = ["<table>"]
        for section, (heading, *rows) in self._padded(html.escape):
            if section:
                lines.append(f"<tr><th class=section colspan={len(kinds)}>{section}</th></tr>")
            lines += [line("th", heading), *(line("td", row) for row in rows)]
        return "\n".join([*lines, "</table>"])

    def csv(self) -> str:
        """Numbers stay numbers: a spread takes two columns, and an interval three."""
        records = [self._record(row) for row in self.rows]
        ends = ("", " sd", " low", " high")
        names = ["Section", *(name + end for name in self.columns for end in ends), "Sources"]
        names = [name for name in names if any(name in record for record in records)]
        buffer = io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n")
        writer.writerow(map(_spreadsheet_safe, names))
        writer.writerows([_spreadsheet_safe(r.get(name, "")) for name in names] for r in records)
        return buffer.getvalue()

    def _record(self, row: Row) -> dict[str, str | float]:
        record: dict[str, str | float] = {"Section": row.section, "Sources": " ".join(row.sources)}
        for name, cell in row.cells.items():
            if isinstance(cell, Spread | Interval):
                record[name] = cell.mean
                record |= {f"{name} {part}": getattr(cell, part) for part in cell._fields[1:]}
            elif cell is not None:
                record[name] = cell
        return {name: value for name, value in record.items() if value != ""}

    def _padded(self, escape: Callable[[str], str]) -> list[tuple[str, list[list[str]]]]:
        """Each section's name and lines of cells, headings first, escaped and aligned."""
        sections = []
        for section, rows in groupby(self.rows, lambda row: row.section):
            grid = [list(map(escape, self.columns))]
            for row in rows:
                grid.append(
                    [escape(show(row.cells.get(n, ""), f)) for n, f in self.columns.items()]
                )
            widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
            pads = [str.rjust if form else str.ljust for form in self.columns.values()]
            aligned = [
                [p(c, w) for p, c, w in zip(pads, line, widths, strict=True)] for line in grid
            ]
            sections.append((escape(section), aligned))
        return sections


def _spreadsheet_safe(value: str | float) -> str | float:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return value if isinstance(value, int) or not math.isfinite(value) else float(f"{value:.6g}")
