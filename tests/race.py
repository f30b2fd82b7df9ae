#!/usr/bin/env python3
"""Time `merge` beside `git merge-file` on files of 5 MB, and `edit` beside `yq -i` on one of 10 MB.

With a REPOSITORY of overlays, time `validate` and `diff` there too, beside kustomize building its roots.

usage: tests/race.py [PROGRAM [REPOSITORY]]    (default: target/release/yamlkeep)
Needs git, yq and kustomize.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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


def seconds(command: list[str], folder: str, may_fail: bool = False) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if done.returncode and command[0] != "git" and not may_fail:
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


def race_repository(program: str, repository: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(repository, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm c"
        subprocess.run(commit, shell=True, cwd=folder, check=True)
        # A namespace for every kustomization shows which are roots that build with no network.
        files = sorted(Path(folder).rglob("kustomization.yaml"))
        for file in files:
            file.write_text(re.sub(r"(?m)^namespace:.*", "", file.read_text()) + "\nnamespace: raced\n")
        listed = subprocess.run([program, "diff", "--output-format=json"], cwd=folder, capture_output=True)
        roots = sorted({change["root"] for change in json.loads(listed.stdout)["changes"]})
        subprocess.run(["git", "checkout", "-q", "."], cwd=folder, check=True)

        start = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda root: seconds(["kustomize", "build", root], folder, True), roots))
        theirs = time.perf_counter() - start
        changed = Path(folder, roots[0], "kustomization.yaml")
        changed.write_text(changed.read_text() + "\nnameSuffix: -raced\n")
        for job in ["validate", "diff"]:
            ours = statistics.median(seconds([program, job], folder, True) for _ in range(RUNS))
            print(f"{job:10} {ours * 1e3:6.0f} ms, kustomize on {len(roots)} roots {theirs * 1e3:6.0f} ms: {theirs / ours:.0f}x")


def main() -> None:
    program = str(Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/yamlkeep").resolve())
    if len(sys.argv) > 2:
        race_repository(program, sys.argv[2])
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
