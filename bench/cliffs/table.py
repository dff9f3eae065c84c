"""Prints the worst cells of a sweep, and each family beside its targets.

Usage: table.py COUNT <CELLS, where sweep.c has printed the cells.
"""

import sys
from collections import defaultdict
from statistics import geometric_mean
from typing import NamedTuple


class Family(NamedTuple):
    name: str
    worst: float
    mean: float


class Cell(NamedTuple):
    family: Family
    place: str
    ours: float
    rival: float
    ratio: float


def parse(line: str) -> Cell:
    name, worst, mean, build, label, *figures = line.split("\t")
    ours, rival, ratio = map(float, figures)
    return Cell(Family(name, float(worst), float(mean)), f"{label}, {build}", ours, rival, ratio)


def share_of_target(cell: Cell) -> float:
    return cell.ratio / (cell.family.worst or cell.family.mean or 1)


def verdict(measured: float, target: float) -> str:
    judged = f">= {target:<4g} {'met' if measured >= target else 'MISSED'}" if target else ""
    return f"{measured:6.2f} {judged:14}"


cells = sorted(map(parse, sys.stdin), key=share_of_target)
if not cells:
    sys.exit("No cell has all those words in its label.")

print(f"The worst of {len(cells)} cells, by the rival's time over ours less the allowance:")
print(f"{'Ratio':>6} {'Target':14} {'Ours, ns':>12} {'Rival, ns':>12}  Cell")
for cell in cells[: int(sys.argv[1])]:
    times = f"{cell.ours:12.0f} {cell.rival:12.0f}"
    print(f"{verdict(cell.ratio, cell.family.worst)} {times}  {cell.place} ({cell.family.name})")

families: dict[Family, list[Cell]] = defaultdict(list)
for cell in cells:
    families[cell.family].append(cell)

print(f"\n{'Worst':>6} {'':14} {'Mean':>6} {'':14} {'Missed':>11}  Family, and its worst cell")
for family, members in families.items():
    worst = verdict(members[0].ratio, family.worst)
    mean = verdict(geometric_mean(cell.ratio for cell in members), family.mean)
    missed = f"{sum(cell.ratio < family.worst for cell in members)}/{len(members)}"
    print(f"{worst} {mean} {missed:>11}  {family.name}: {members[0].place}")
