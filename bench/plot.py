"""Draws the results that `facet-bench --json` wrote: plot.py OUT.svg RESULTS.json ...

Each case is a dot at its speed over that of its fastest peer. It needs Matplotlib.
"""

import importlib
import json
import sys
from pathlib import Path


def main(picture: str, *paths: str) -> None:
    pyplot = importlib.import_module("matplotlib.pyplot")
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "facet", "font.size": 9})
    tables: dict[str, dict[str, list[float]]] = {}
    for path in paths:
        results = json.loads(Path(path).read_text())
        for row in results["rows"]:
            if row["speedup"]:
                panel = tables.setdefault(results["model"], {})
                panel.setdefault(row["table"], []).append(row["speedup"])

    _, panels = pyplot.subplots(
        len(tables), figsize=(8, 3.4 * len(tables)), sharex=True, squeeze=False, layout="tight"
    )
    for (axes,), (model, rows) in zip(panels, tables.items(), strict=True):
        for height, ratios in enumerate(rows.values()):
            heights = [height + (i * 0.618 % 1 - 0.5) / 2 for i in range(len(ratios))]
            axes.plot(ratios, heights, ".", color="tab:blue", markersize=4)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.axvline(2, color="grey", linewidth=0.8, linestyle="--")
        axes.set(title=model, xscale="log", yticks=range(len(rows)), yticklabels=list(rows))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.invert_yaxis()
    panels[-1, 0].set_xlabel("the fastest peer's time over Facet's")
    pyplot.savefig(picture, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))


if __name__ == "__main__":
    main(*sys.argv[1:])
