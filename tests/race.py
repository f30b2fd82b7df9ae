#!/usr/bin/env python3
"""Time `merge` beside `git merge-file` on files of 5 MB, and `edit` beside `yq -i` on one of 10 MB.

usage: tests/race.py [PROGRAM]    (default: target/release/yamlkeep)
Needs git and yq.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SIZE = 5_000_000
RUNS = 7
# So many entries have an edit on each side.
ONE_IN = 50

Entry = Callable[[int, str, str], str]


def resource(index: int, first: str, second: str) -> str:
    rest = "".join(f"  key{key}: value {key} of {index}\n" for key in range(12))
    head = f"---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: r{index}\n"
    return f"{head}data:\n  first: {first}\n  second: {second}\n{rest}"


def field(index: int, first: str, second: str) -> str:
    rest = f"  description: |-\n    What the field {index} is for, in a sentence.\n  type: string\n"
    return f"field{index}:\n  first: {first}\n  second: {second}\n{rest}"


def seconds(command: list[str], folder: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode and command[0] != "git":
        sys.exit(f"{command} failed")
    return time.perf_counter() - start


def race_merge(program: str, entry: Entry, size: int, distance: int) -> tuple[float, float]:
    """Their edits are `distance` entries below ours. At 0 they are neighbours, and git gives up."""
    indexes = range(size // len(entry(10_000, "old", "old")))
    sides = {
        "base": (entry(i, "old", "old") for i in indexes),
        "ours": (entry(i, "old" if i % ONE_IN else "new", "old") for i in indexes),
        "theirs": (entry(i, "old", "new" if i % ONE_IN == distance else "old") for i in indexes),
    }
    commands = [[program, "merge", "base", "ours", "theirs"], ["git", "merge-file", "-p", "ours", "base", "theirs"]]
    with tempfile.TemporaryDirectory() as folder:
        for name, entries in sides.items():
            Path(folder, name).write_text("".join(entries))
        runs = [[seconds(command, folder) for command in commands] for _ in range(RUNS)]
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def race_edit(program: str, change: str) -> tuple[float, float]:
    count = 2 * SIZE // len(resource(10_000, "old", "old"))
    stream = "".join(resource(index, "old", "old") for index in range(count))
    with tempfile.TemporaryDirectory() as folder:

        def timed(*command: str) -> float:
            Path(folder, "a.yaml").write_text(stream)
            return seconds([*command, change, "a.yaml"], folder)

        runs = [(timed(program, "edit"), timed("yq", "-i")) for _ in range(RUNS)]
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def main() -> None:
    program = str(Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/yamlkeep").resolve())
    for shape, entry in [("documents", resource), ("one map", field)]:
        for edits, distance in [("apart", 7), ("neighbours", 0)]:
            tenth, _ = race_merge(program, entry, SIZE // 10, distance)
            ours, git = race_merge(program, entry, SIZE, distance)
            print(
                f"{shape:10} {edits:11} {ours * 1e3:6.0f} ms, git {git * 1e3:6.0f} ms:"
                f" {ours / git:.1f}x git's time, {ours / tenth:.0f}x a tenth's"
            )
    for change in ['.data.first = "new"', '.metadata.labels.team = "web"', "del(.data.second)"]:
        ours, yq = race_edit(program, change)
        print(f"{change:30} {ours * 1e3:6.0f} ms, yq {yq * 1e3:6.0f} ms: {yq / ours:.1f}x as fast")


main()
