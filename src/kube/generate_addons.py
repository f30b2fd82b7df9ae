#!/usr/bin/env python3
"""Writes addons.txt, the table of the custom kinds that most clusters have, from their CRDs.

usage: generate_addons.py FILE...

The files are each project's CRDs, or its whole install manifest. Flux prints its own:

    flux install --export --components-extra=image-reflector-controller,image-automation-controller,source-watcher

Only names, types, choices, what is required, scopes and list keys are kept. The format is described in
table.rs. Needs PyYAML.
"""
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

GROUPS = ("fluxcd.io", "argoproj.io", "cert-manager.io", "gateway.networking.k8s.io", "monitoring.coreos.com")

# A choice of `=` is a string to Kubernetes, and a type of its own to PyYAML.
yaml.CSafeLoader.add_constructor("tag:yaml.org,2002:value", yaml.CSafeLoader.construct_yaml_str)


class Types:
    """The named types. CRDs repeat whole pod templates, so objects with the same words share a row."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, ...], str] = {}
        self.uses: Counter[str] = Counter()

    def of(self, schema: Json, field: str) -> str:
        """The type of `field`, as the table spells it."""
        if schema.get("x-kubernetes-int-or-string"):
            return "int-or-string"
        match schema.get("type"):
            case "array":
                keys = schema.get("x-kubernetes-list-map-keys", [])
                return f"[{'+'.join(keys)}]{self.of(schema['items'], field)}"
            case "object" if schema.get("properties"):
                return self.named(self.words(schema), field)
            case "object" if isinstance(values := schema.get("additionalProperties"), dict):
                return "{}" + self.of(values, field)
            case "object":
                return "{}any"
            case "string" if "enum" in schema and not re.search(r"[|@\t\n]", "".join(schema["enum"])):
                return "=" + "|".join(sorted(set(schema["enum"])))
            case "integer":
                return "int64"
            case other:
                return other or "any"

    def words(self, schema: Json) -> list[str]:
        words = ["*"] * bool(schema.get("x-kubernetes-preserve-unknown-fields") or schema.get("additionalProperties"))
        for key, field in sorted(schema["properties"].items()):
            is_required = key in schema.get("required", []) and "default" not in field
            words.append(f"{key}{'!' * is_required}:{self.of(field, key)}")
        return words

    def of_resource(self, schema: Json, kind: str) -> str:
        # The server describes `metadata` itself, and drops a new resource's `status`.
        fields = schema["properties"] | {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "status": {}}
        fields.pop("metadata", None)
        return self.named([*self.words(schema | {"properties": fields}), "metadata:meta.v1.ObjectMeta"], kind)

    def named(self, words: list[str], field: str) -> str:
        if tuple(words) not in self.names:
            self.uses[field] += 1
            self.names[tuple(words)] = f"{field}.{self.uses[field]}"
        return self.names[tuple(words)]


def main(files: list[str]) -> None:
    documents = [document for file in files for document in yaml.load_all(Path(file).read_text(), yaml.CSafeLoader)]
    crds = [it["spec"] for it in documents if it and it.get("kind") == "CustomResourceDefinition"]
    types, lines = Types(), []
    for crd in sorted(crds, key=lambda it: (it["group"], it["names"]["kind"])):
        for version in crd["versions"]:
            if crd["group"].endswith(GROUPS) and version["served"]:
                kind = crd["names"]["kind"]
                name = types.of_resource(version["schema"]["openAPIV3Schema"], kind)
                lines.append(f"{crd['group']}/{version['name']}/{kind}\t{name}:{crd['scope'].lower()}:on")
    lines += sorted("\t".join([name, *words]) for words, name in types.names.items())
    Path(__file__).with_name("addons.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
