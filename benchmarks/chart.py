"""Draw the README's chart from the table of scores in docs/benchmarks.md."""

from pathlib import Path

import matplotlib
from matplotlib.ticker import StrMethodFormatter

from embedkit.charts import chart

DOCS = Path(__file__).parent.parent / "docs"


def scores() -> list[dict[str, str]]:
    section = (DOCS / "benchmarks.md").read_text("utf-8").partition("## Scores")[2]
    table = next(block for block in section.split("\n\n") if block.startswith("|"))
    names, _, *rows = ([c.strip(" *") for c in line.split("|")] for line in table.splitlines())
    return [dict(zip(names, cells, strict=True)) for cells in rows]


if __name__ == "__main__":
    with chart(6.4, 3) as (figure, axes), matplotlib.rc_context({"svg.hashsalt": "embedkit"}):
        for one in scores():
            name, point = (
                one["Vectors"],
                (float(one["Seconds"].replace(",", "")), float(one["Mean"])),
            )
            colour = "#c2410c" if name == "embedkit" else "#475569"
            shift = (-80, 6) if name.startswith("Tuned") else (7, 3)  # It lies beside fastText.
            axes.plot(*point, "o", color=colour)
            axes.annotate(name, point, shift, textcoords="offset points", color=colour)
        axes.set(xscale="log", xlim=(4, 20_000), ylim=(0.38, 0.55))
        axes.set(xlabel="Seconds (log scale)", ylabel="Mean word similarity")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(DOCS / "headline.svg", metadata={"Date": None})
