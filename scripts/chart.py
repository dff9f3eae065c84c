"""Draws the manual's chart, from the benchmark's output on standard input, into the given file."""

import re
import sys

from matplotlib import rcParams
from matplotlib.figure import Figure

# For each panel's title: the heading of a race, and the contenders to draw. Ours is first.
PANELS = {
    "A scope of three small arrays": (
        "A scope with three f64 arrays: 64 elements",
        ["ebb_new", "tcmalloc", "mimalloc", "jemalloc", "system malloc"],
    ),
    "A loop over 16 MiB temporaries": (
        "Fill, add and sum over three temporaries: 16 MiB",
        [
            "ebb_new",
            "jemalloc, never purging, huge pages",
            "tcmalloc, never releasing",
            "system malloc",
        ],
    ),
}


def read_races(output: str) -> dict[str, dict[str, float]]:
    """Nanoseconds, by race and contender."""
    races = {}
    for race in output.strip().split("\n\n"):
        heading, _, rows = race.partition("\n")
        races[heading] = {
            name: float(time) * (1e3 if unit == "us" else 1)
            for name, time, unit in re.findall(r"^  (.+?) +([\d.]+) (ns|us) ", rows, re.MULTILINE)
        }
    return races


def main() -> None:
    races = read_races(sys.stdin.read())
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ebbpool", "font.size": 9})
    figure = Figure(figsize=(9, 2.2), layout="constrained")
    for place, (title, (heading, names)) in enumerate(PANELS.items(), start=1):
        times = [races[heading][name] for name in names]
        scale, unit = (1e6, "ms") if times[0] > 1e5 else (1, "ns")
        axes = figure.add_subplot(1, len(PANELS), place)
        bars = axes.barh(
            ["ebbpool", *(name.replace("system", "glibc") for name in names[1:])],
            [time / scale for time in times],
            color=["#0b6e99"] + ["#b8bfc6"] * (len(names) - 1),
        )
        axes.bar_label(bars, fmt=f"%.1f {unit}", padding=3)
        axes.set(title=title, xticks=[])
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
