import argparse
import os
import platform

from benchmarks import (
    calibration,
    earlier,
    guides,
    inside,
    large_runs,
    reviews,
    speed,
    strength,
    whole_runs,
)

PARTS = {
    "peers": speed.against_peers,
    "single-games": speed.single,
    "tables": speed.tables,
    "yardstick": speed.against_yardstick,
    "agents": speed.agents,
    "reviews": reviews.reviews,
    "inside": inside.inside,
    "tips": guides.tips,
    "shipped-guides": guides.shipped,
    "guides": guides.guides,
    "hands": calibration.hands,
    "advice": calibration.advice,
    "starting": whole_runs.starting,
    "scale": whole_runs.scale,
    "large": large_runs.large_runs,
    "house-rules": strength.house_rules,
    "new-rules": strength.new_rules,
    "earlier-weights": strength.earlier_weights,
    "unseen-rules": strength.unseen_rules,
}

parser = argparse.ArgumentParser("python -m benchmarks", description="Measure cardsim's speed.")
parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
parser.add_argument("--yardstick", metavar="PROGRAM", help="called as PROGRAM SEATS GAMES")
parser.add_argument("--base", metavar="COMMIT", help="time this commit beside the working tree")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()!r}; use {', '.join(PARTS)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
if arguments.base:
    print(f"\nthe working tree over {arguments.base}")
    earlier.beside(arguments.base)
for name in arguments.parts or ([] if arguments.base else PARTS):
    print(f"\n{name}")
    PARTS[name](arguments.yardstick)
