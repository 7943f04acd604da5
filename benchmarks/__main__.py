import argparse
import os
import platform

from benchmarks import lockstep, speed, whole_runs

PARTS = {
    "peers": speed.against_peers,
    "tables": speed.tables,
    "yardstick": speed.against_yardstick,
    "agents": speed.agents,
    "lockstep": lockstep.lockstep,
    "starting": whole_runs.starting,
    "scale": whole_runs.scale,
}

parser = argparse.ArgumentParser("python -m benchmarks", description="Measure cardsim's speed.")
parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
parser.add_argument("--yardstick", metavar="PROGRAM", help="called as PROGRAM SEATS GAMES")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()!r}; use {', '.join(PARTS)}")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in arguments.parts or PARTS:
    print(f"\n{name}")
    PARTS[name](arguments.yardstick)
