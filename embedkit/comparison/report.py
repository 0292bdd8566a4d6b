"""Write a comparison as one self-contained page, with its JSON and CSV beside it."""

import io
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import jinja2
from markupsafe import Markup
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from embedkit.charts import chart
from embedkit.comparison.results import Comparison, Row
from embedkit.errors import UsageError
from embedkit.outputs import replacing
from embedkit.spelling import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vP"

Series = dict[str, list[tuple[float, float]]]


def paths(page: Path) -> list[Path]:
    """The page, and its JSON and CSV files."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report {page} is a web page, so end its name in .html.")
    return [page, page.with_suffix(".json"), page.with_suffix(".csv")]


def _svg(series: Series, x: str, y: str, methods: list[str], *, curves: bool = False) -> Markup:
    styles = dict(zip(methods, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    with chart(9, 4 + len(series) / 8) as (figure, axes):
        lines = []
        for name, points in series.items():
            colour, marker = styles[name]
            lines += axes.plot(
                *zip(*points, strict=True), color=colour, marker="" if curves else marker
            )
        axes.set(xlabel=x, ylabel=y, xscale="log", yscale="log" if curves else "linear")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.25)
        figure.legend(
            lines, map(printable, series), loc="outside lower center", ncols=2, frameon=False
        )
        out = io.StringIO()
        figure.savefig(
            out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return Markup(out.getvalue()[out.getvalue().index("<svg") :])


def _charts(result: Comparison) -> dict[str, Markup]:
    def against(place: Callable[[Row], float | None]) -> Series:
        series: Series = {}
        for row in sorted(result.rows, key=lambda row: row.dim or 0):
            if (x := place(row)) and (y := result.quality(row)) is not None:
                series.setdefault(row.method, []).append((x, y))
        return series

    methods = list(dict.fromkeys(row.method for row in result.rows))
    by_time = against(lambda row: None if row.cut_from else row.seconds)
    spectra: Series = {
        name: [(rank, value) for rank, value in enumerate(values, 1) if value > 1e-6]
        for name, values in result.spectra.items()
        if values[0]
    }
    drawn = {
        "Quality against dimension": (against(lambda row: row.dim), "dimensions", result.criterion),
        "Quality against time": (by_time, "seconds to reduce", result.criterion),
        "The spectrum": (spectra, "rank", "singular value of the vectors / the largest"),
    }
    return {
        title: _svg(*content, methods, curves=content[0] is spectra)
        for title, content in drawn.items()
        if content[0]
    }


def _page(result: Comparison) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("embedkit.comparison", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    widest = {
        row.method: row for row in sorted(result.rows, key=lambda r: r.dim or 0) if row.neighbours
    }
    template = environment.get_template("report.html")
    return template.render(result=result, charts=_charts(result), widest=list(widest.values()))


def write(result: Comparison, page: str | os.PathLike[str]) -> None:
    html, as_json, as_csv = paths(Path(page))
    # The figures come first, so that they are kept even if the page cannot be drawn.
    contents: dict[Path, Callable[[], str]] = {
        as_json: lambda: json.dumps([asdict(row) for row in result.rows], indent=2),
        as_csv: result.csv,
        html: lambda: _page(result),
    }
    for path, content in contents.items():
        with replacing(path) as partial:
            partial.write_bytes(content().encode())
