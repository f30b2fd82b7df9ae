#!/usr/bin/env python3
"""Writes types.txt, the table of Kubernetes' built-in types, from real API servers' OpenAPI.

usage: generate.py [--crate FOLDER] 1.30 1.31 ...

Each release's kube-apiserver is installed from conda-forge and started on the loopback address, once
with its default APIs and once with all of them. For releases that have no server there, `--crate` names
the source of the k8s-openapi crate, which `cargo info k8s-openapi` fetches. Releases that are not named
stay as they are. The format is described in table.rs.
"""
import argparse
import json
import os
import re
import secrets
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Get = Callable[[str], Json]
# The table as it would be for one release: each row's name, and its words.
Rows = dict[str, set[str]]

TABLE = Path(__file__).with_name("types.txt")
TOOLS = Path(os.environ.get("YAMLKEEP_CI_TOOLS", Path.home() / ".cache" / "yamlkeep-ci"))

# Types that Go decodes by rules of their own.
SPECIAL = {
    "resource.Quantity": "quantity",
    "intstr.IntOrString": "int-or-string",
    "meta.v1.Time": "time",
    "meta.v1.MicroTime": "microtime",
    "meta.v1.FieldsV1": "any",
    "runtime.RawExtension": "any",
    "apiextensions.v1.JSON": "any",
    "apiextensions.v1.JSONSchemaPropsOrArray": "any",
    "apiextensions.v1.JSONSchemaPropsOrBool": "any",
    "apiextensions.v1.JSONSchemaPropsOrStringArray": "any",
}

# Choices that the crate tells of only in its descriptions, by the release that added them.
NEW_CHOICES: dict[str, list[str]] = {
    "1.35 core.v1.Toleration operator:string": ["Gt", "Lt"],
    "1.35 resource.v1.DeviceTaint effect:string": ["None"],
}


def installed(program: str, package: str, folder: str) -> Path:
    path = TOOLS / folder / "bin" / program
    if not path.exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", TOOLS / folder, "-c", "conda-forge", package], check=True)
    return path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command: list[Any]) -> Iterator[None]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def api_server(release: str, flags: list[str]) -> Iterator[Get]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        token, key, port = secrets.token_hex(), scratch / "key", free_port()
        etcd = f"http://127.0.0.1:{free_port()}"
        (scratch / "tokens").write_text(f"{token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        stack.enter_context(running([
            installed("etcd", "etcd", "etcd"), f"--data-dir={scratch}/etcd", f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}", f"--listen-peer-urls=http://127.0.0.1:{free_port()}", "--unsafe-no-fsync"]))
        stack.enter_context(running([
            installed("kube-apiserver", f"kubernetes-server={release}", f"kubernetes-{release}"),
            f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
            f"--secure-port={port}", f"--cert-dir={scratch}/certs", f"--token-auth-file={scratch}/tokens",
            "--service-account-issuer=test", f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}", "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none", *flags]))

        def get(path: str) -> Json:
            for _ in range(240):
                try:
                    # The server has made its own certificate.
                    trust = ssl.create_default_context(cafile=scratch / "certs" / "apiserver.crt")
                    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
                    request = urllib.request.Request(f"https://127.0.0.1:{port}{path}", headers={"Authorization": f"Bearer {token}"})
                    body = opener.open(request).read()
                    return json.loads(body) if body.startswith(b"{") else {}
                except (OSError, urllib.error.URLError):
                    time.sleep(0.5)
            sys.exit(f"the API server of {release} gave no answer for {path}")

        get("/readyz")
        yield get


def served_kinds(get: Get) -> dict[tuple[str, str], bool]:
    """Each apiVersion and kind that can be created, and whether it lives in a namespace."""
    versions = [version["groupVersion"] for group in get("/apis")["groups"] for version in group["versions"]]
    kinds = {}
    for version in ["v1", *versions]:
        for resource in get(f"/apis/{version}" if "/" in version else "/api/v1")["resources"]:
            if "/" not in resource["name"]:
                kinds[version, resource["kind"]] = resource["namespaced"]
    return kinds


def definitions(get: Get) -> Json:
    found: Json = {}
    for path, entry in get("/openapi/v3")["paths"].items():
        if path.startswith("api"):
            found |= get(entry["serverRelativeURL"]).get("components", {}).get("schemas", {})
    return {short_name(name): schema for name, schema in found.items()}


def short_name(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` is `core.v1.Pod`."""
    parts = name.split(".")
    return ".".join(parts[-3:] if parts[-2][0] == "v" and parts[-2][1].isdigit() else parts[-2:])


def type_of(schema: Json, used: list[str]) -> str:
    """A field's type as the table spells it. The named types that it needs are added to `used`."""
    reference = schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref")
    if reference:
        name = short_name(reference.split("/")[-1])
        if name not in SPECIAL:
            used.append(name)
        return SPECIAL.get(name, name)
    match schema["type"]:
        case "array":
            keys = schema.get("x-kubernetes-list-map-keys") or schema.get("x-kubernetes-patch-merge-key", "").split()
            return f"[{'+'.join(keys)}]{type_of(schema['items'], used)}"
        case "object" if "additionalProperties" in schema:
            return "{}" + type_of(schema["additionalProperties"], used)
        case "object":
            return "any"
        case "string" if "enum" in schema:
            return "=" + "|".join(sorted(schema["enum"]))
        case "string" if schema.get("format") == "byte":
            return "bytes"
        case "integer":
            return schema.get("format", "int64")
        case other:
            return other


def rows_of_server(release: str) -> Rows:
    with api_server(release, []) as get:
        by_default = served_kinds(get)
    with api_server(release, ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"]) as get:
        kinds, schemas = served_kinds(get), definitions(get)
    rows: Rows = {}
    for name, schema in schemas.items():
        for kind in schema.get("x-kubernetes-group-version-kind", []):
            key = (f"{kind['group']}/{kind['version']}".lstrip("/"), kind["kind"])
            if key in kinds:
                scope = "namespaced" if kinds[key] else "cluster"
                rows["/".join(key)] = {f"{name}:{scope}:{'on' if key in by_default else 'off'}"}
    return with_types(rows, schemas)


def rows_of_crate(crate: Path, release: str, before: Rows) -> Rows:
    """The crate lacks choices and list keys, and requires more, so a field of the release `before` keeps its word."""
    rows: Rows = {}
    schemas: Json = {}
    for file in (crate / "src" / f"v{release.replace('.', '_')}").rglob("*.rs"):
        source = file.read_text()
        if not (definition := re.match(r"// Generated from definition (\S+)", source)) or "pub struct" not in source:
            continue
        name = short_name(definition[1])
        if name not in SPECIAL and '"properties"' in source:
            schemas[name] = schema_in(source)
        kind = re.search(r'API_VERSION: .*"(.+)";\n.*\n.*KIND: .*"(.+)";(?:\n.*){3}::(Cluster|Namespace)Resource', source)
        if kind and not name.startswith("meta."):
            scope = "cluster" if kind[3] == "Cluster" else "namespaced"
            rows[f"{kind[1]}/{kind[2]}"] = {f"{name}:{scope}:{'off' if re.search('alpha|beta', kind[1]) else 'on'}"}
    rows = with_types(rows, schemas)

    for name, words in rows.items():
        earlier = {bare(word): word for word in before.get(name, [])}
        kept = (earlier.get(bare(word), word) for word in words)
        rows[name] = {with_choices(word, NEW_CHOICES.get(f"{release} {name} {bare(word)}", [])) for word in kept}
    return rows


def bare(word: str) -> str:
    """Without choices, list keys and the mark of a required field."""
    return re.sub(r"=.*", "string", re.sub(r"!|(?<=\[).*?(?=\])", "", word))


def schema_in(source: str) -> Json:
    """The crate gives each type's schema to a macro, as JSON with some Rust in it."""
    text = source.split("json_schema!(")[1].rsplit(")", 1)[0]
    text = re.sub(r'(?m)^ *("description": "|schema_obj).*\n', "", text)
    reference = r"(?:\(\{\s*let mut schema_obj = |\()?__gen\.subschema_for::<(.+?)>\(\)(?:;\s*\}\)|\))?"
    text = re.sub(reference, lambda it: json.dumps({"$ref": it[1].replace("::", ".")}), text)
    return json.loads(re.sub(r",(\s*[]}])", r"\1", text))


def with_choices(word: str, added: list[str]) -> str:
    return re.sub(r"(?<==).*", lambda it: "|".join(sorted({*it[0].split("|"), *added})), word)


def with_types(rows: Rows, schemas: Json) -> Rows:
    """Adds to the rows of kinds those of all the types that they need."""
    used = [word.split(":")[0] for words in rows.values() for word in words]
    while used:
        name = used.pop()
        if name not in rows:
            schema = schemas.get(name, {})
            required, fields = schema.get("required", []), schema.get("properties", {}).items()
            rows[name] = {f"{key}{'!' * (key in required)}:{type_of(field, used)}" for key, field in fields}
    return rows


def read_table() -> dict[str, Rows]:
    minors, *lines = (line.split("\t") for line in TABLE.read_text().splitlines())
    tables: dict[str, Rows] = {minor: {} for minor in minors}
    for name, *words in lines:
        for word, _, only in (word.partition("@") for word in words):
            for minor in only.split(",") if only else minors:
                tables[minor].setdefault(name, set()).add(word)
        if not words:
            tables[minors[0]][name] = set()
    return tables


def write_table(tables: dict[str, Rows]) -> None:
    lines = ["\t".join(tables)]
    for name in sorted({name for rows in tables.values() for name in rows}):
        words = []
        for word in sorted({word for rows in tables.values() for word in rows.get(name, [])}):
            minors = [minor for minor, rows in tables.items() if word in rows.get(name, [])]
            words.append(word if len(minors) == len(tables) else f"{word}@{','.join(minors)}")
        lines.append("\t".join([name, *words]))
    TABLE.write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--crate", type=Path)
    parser.add_argument("releases", nargs="+")
    arguments, tables = parser.parse_args(), read_table()
    for release in arguments.releases:
        minor = release.removeprefix("1.")
        if arguments.crate:
            tables[minor] = rows_of_crate(arguments.crate, release, tables[str(int(minor) - 1)])
        else:
            tables[minor] = rows_of_server(release)
    write_table(dict(sorted(tables.items())))


if __name__ == "__main__":
    main()
