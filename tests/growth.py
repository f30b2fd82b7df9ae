#!/usr/bin/env python3
"""Show how time and memory grow from a tenth of each awkward shape to the whole of it.

usage: tests/growth.py [PROGRAM [SHAPE...]]    (default: target/release/yamlkeep, and every shape)
Needs GNU time and git. `server` has tests/server_latency.py.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]

KPTFILE = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\npipeline:\n  mutators:\n"
LABEL_STEP = "    - image: set-labels\n      configMap: {app: shop}\n"


def resource(name: object, rest: str = "") -> str:
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: r{name}\n{rest}"


def manifest(index: int) -> str:
    return resource(index, "data:\n" + "".join(f"    key{key}: value {key}\n" for key in range(50)))


def shuffled(count: int) -> list[int]:
    return random.Random(1).sample(range(count), count)


def tree(count: int) -> Files:
    return {f"{index // 25}/{index}.yaml": manifest(index) for index in range(count)}


def keys(count: int) -> Files:
    return {"a.yaml": "".join(f"key{index}:  value\n" for index in shuffled(count))}


def markers(count: int) -> Files:
    return {"a.yaml": "".join(f"key{index}: 1 # kpt-set: ${{v}}\n" for index in range(count))}


def package(count: int, step: str) -> Files:
    return {"Kptfile": KPTFILE + step * 3} | {f"{n}.yaml": manifest(n) for n in range(count)}


def subpackages(count: int) -> Files:
    files = {"Kptfile": KPTFILE + LABEL_STEP}
    for index in range(count):
        files |= {f"p{index}/Kptfile": KPTFILE + LABEL_STEP, f"p{index}/a.yaml": manifest(index)}
    return files


def shuffled_list(count: int) -> Files:
    return {
        "a.yaml": "".join(f"- name: n{index} # c{index}\n  v: 1\n" for index in range(count)),
        "b.json": json.dumps([{"name": f"n{index}", "v": index % 2} for index in shuffled(count)]),
    }


def json_line(count: int) -> Files:
    return {name: json.dumps([{"v": [value]}] * count) for value, name in enumerate("ab")}


def stream(count: int) -> Files:
    return {"a.yaml": "---\n".join(map(manifest, range(count)))}


def versions(count: int) -> Files:
    """Ours is indented anew, and theirs changes a line of each document."""
    base = stream(count)["a.yaml"]
    return {"base": base, "ours": base.replace("    ", "  "), "theirs": base.replace("value 7\n", "new\n")}


def overrides(count: int) -> Files:
    config = "overrides:\n" + "".join(f"- {{files: d{index}/**, indent: 4}}\n" for index in range(count))
    return {".yamlkeep.yaml": config} | {f"d{index}/a.yaml": manifest(index) for index in range(count)}


def resource_list(count: int) -> Files:
    items = "".join("- " + manifest(index).replace("\n", "\n  ").rstrip(" ") for index in range(count))
    return {"stdin": f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}"}


def upstream(count: int) -> Files:
    """A repository with two versions, and a copy of the first. The copy and the second each change every file."""
    setup = """
        export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a
        cd up.git && git init -q && git add . && git commit -qm 1 && git tag v1
        yamlkeep edit -q --match-kind ConfigMap .data.key7=7 && git commit -qam 2 && git tag v2 && cd ..
        yamlkeep pkg get -q "file://$PWD/up.git/p@v1" copy
        yamlkeep edit -q --match-kind ConfigMap .data.key8=8 copy
    """
    return {"setup": setup} | {f"up.git/p/{name}": text for name, text in package(count, LABEL_STEP).items()}


def nest(count: int) -> Files:
    """Lists 500 deep, with all the data at the bottom."""
    return {name: "[0, " * 500 + "".join(f"{name}{n}, " for n in range(count)) + "]" * 500 for name in "ab"}


# Each shape's full size, its files at any size, and the command.
SHAPES: dict[str, tuple[int, Callable[[int], Files], str]] = {
    "files": (50_000, tree, "fmt --check"),
    "validate": (50_000, tree, "validate"),
    "stream": (100_000, stream, "fmt --check"),
    "stream-diff": (20_000, stream, "fmt --diff"),
    "kyaml": (20_000, stream, "fmt --check --style kyaml"),
    "query": (20_000, stream, "query .metadata.name a.yaml"),
    "edit": (20_000, stream, "edit --check .data.key7=7 a.yaml"),
    "merge": (20_000, versions, "merge base ours theirs"),
    "sort": (20_000, stream, "sort --check --keys alpha"),
    "inspect": (20_000, stream, "inspect --json a.yaml"),
    "init": (20_000, tree, "init --force"),
    "eval": (20_000, stream, "eval --diff --image set-labels . -- app=shop"),
    "source": (20_000, stream, "source"),
    "sink": (20_000, resource_list, "sink new"),
    "function": (20_000, resource_list, "function set-labels app=shop"),
    "pkg-get": (5_000, upstream, "pkg get file://$PWD/up.git/p@v2 new"),
    "pkg-update": (5_000, upstream, "pkg update --check copy@v2"),
    "pkg-diff": (5_000, upstream, "pkg diff copy@v2"),
    "nest": (100_000, nest, "reconcile a b"),
    "setters": (100_000, markers, "setters list"),
    "overrides": (5_000, overrides, "fmt --check"),
    "render": (20_000, lambda n: package(n, LABEL_STEP), "render -o unwrap"),
    "exec": (20_000, lambda n: package(n, "    - exec: cat\n"), "render --allow-exec -o unwrap"),
    "keys": (1_000_000, keys, "fmt --check"),
    "sorted-keys": (1_000_000, keys, "fmt --check --key-order alpha"),
    "diff": (1_000_000, keys, "fmt --diff"),
    "scalar": (50_000_000, lambda n: {"a.yaml": f"a:  {'x' * n}\n"}, "fmt --check"),
    "line": (10_000_000, lambda n: {"a.yaml": f"a: [{'item,' * n}]\n"}, "fmt --check"),
    "markers": (100_000, markers, "set --check v=2"),
    "shuffled": (100_000, shuffled_list, "reconcile a.yaml b.json"),
    "json-line": (100_000, json_line, "reconcile a b"),
    "subpackages": (1_000, subpackages, "render --check"),
}


def measure(program: Path, arguments: str, files: Files) -> tuple[float, float]:
    """The best of three runs, in milliseconds and megabytes. A file `setup` is run first, and `stdin` is piped in."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        environment = os.environ | {"XDG_CACHE_HOME": f"{folder}/.cache"}
        setup = f'yamlkeep() {{ "$0" "$@"; }}\n{files.get("setup", "")}'
        subprocess.run(["sh", "-ec", setup, program], cwd=folder, env=environment, check=True)
        runs: list[tuple[float, float]] = []
        for _ in range(3):
            shutil.rmtree(Path(folder, "new"), ignore_errors=True)
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%M", program, "--quiet", *arguments.replace("$PWD", folder).split()],
                cwd=folder,
                env=environment,
                input=files.get("stdin", ""),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            if done.returncode > 1:
                sys.exit(done.stderr)
            runs.append(((time.perf_counter() - start) * 1e3, int(done.stderr.split()[-1]) / 1024))
        return min(runs)


def main() -> None:
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/yamlkeep").resolve()
    for name in sys.argv[2:] or SHAPES:
        size, make, arguments = SHAPES[name]
        (small_ms, small_mb), (ms, mb) = (measure(program, arguments, make(n)) for n in (size // 10, size))
        print(f"{name:12}{ms:8.0f} ms {ms / small_ms:5.1f}x {mb:6.0f} MB {mb / small_mb:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
