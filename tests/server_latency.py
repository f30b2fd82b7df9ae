#!/usr/bin/env python3
"""Time `server` from a keystroke in a file of 5,000 lines to its diagnostics. Fails past 10 ms.

usage: tests/server_latency.py [PROGRAM]    (default: target/release/yamlkeep)
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

LINES = 5_000
KEYSTROKES = 200
LIMIT = 0.010
OTHER_FILES = 2_000

CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.com}
spec:
  group: example.com
  names: {kind: Till, plural: tills}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            model: {type: string, enum: [small, large]}
            drawers: {type: integer, minimum: 1}
"""

DEPLOYMENT = """\
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: till-NUMBER
spec:
  replicas: 2
  selector:
    matchLabels: {app: till}
  template:
    metadata:
      labels: {app: till}
    spec:
      containers:
        - name: till
          image: shop/till:1.NUMBER # café
          ports:
            - containerPort: 80
          resources:
            limits: {cpu: 500m, memory: 1Gi}
"""

TILL = "---\napiVersion: example.com/v1\nkind: Till\nmetadata:\n  name: till-NUMBER\nmodel: small\ndrawers: 2\n"


def repeated(entry: str) -> str:
    count = -(-LINES // entry.count("\n"))
    return "".join(entry.replace("NUMBER", str(number)) for number in range(count))


SHAPES = {
    "built-in kinds": repeated(DEPLOYMENT),
    "untidy, with findings": repeated(DEPLOYMENT.replace("replicas: ", "replcas:   ")),
    "custom resources": repeated(TILL),
    "one map": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n" + repeated("  keyNUMBER: some text\n"),
}


def send(server: subprocess.Popen[bytes], **message: Any) -> None:
    assert server.stdin
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server: subprocess.Popen[bytes]) -> bytes:
    assert server.stdout
    length = int(server.stdout.readline().split()[1])
    server.stdout.readline()
    return server.stdout.read(length)


def keystrokes(program: str, folder: Path, text: str) -> list[float]:
    """Types at the end of a line in the middle of the file."""
    uri = (folder / "open.yaml").as_uri()
    end = {"line": LINES // 2 + 4, "character": 1_000}
    change = {"range": {"start": end, "end": end}, "text": "x"}
    times = []
    with subprocess.Popen([program, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send(server, id=1, method="initialize", params={"rootUri": folder.as_uri(), "capabilities": {}})
        receive(server)
        send(server, method="textDocument/didOpen", params={"textDocument": {"uri": uri, "version": 0, "text": text}})
        receive(server)
        for version in range(1, KEYSTROKES + 1):
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
            start = time.perf_counter()
            send(server, method="textDocument/didChange", params=params)
            answer = receive(server)
            times.append(time.perf_counter() - start)
            assert json.loads(answer)["params"]["version"] == version
    return times


def main() -> None:
    program = str(Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/yamlkeep").resolve())
    medians = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "crd.yaml").write_text(CRD)
        for number in range(OTHER_FILES):
            Path(folder, f"{number}.yaml").write_text(DEPLOYMENT, encoding="utf-8")
        for shape, text in SHAPES.items():
            times = keystrokes(program, Path(folder), text)
            medians.append(statistics.median(times))
            slow = statistics.quantiles(times, n=20)[-1]
            print(f"{shape:22} median {medians[-1] * 1e3:5.1f} ms, 95th percentile {slow * 1e3:5.1f} ms")
    if max(medians) > LIMIT:
        sys.exit(f"a median is past {LIMIT * 1e3:.0f} ms")


main()
