"""Takes a released wheel where there is one, so that nobody waits for a build.

pip, and so pre-commit, uses this file as its build backend. The Action runs it:

    released.py REPOSITORY_URL REF FOLDER

That puts the program in FOLDER, or leaves FOLDER alone if REF is no release.
"""

from __future__ import annotations

import functools
import hashlib
import io
import platform
import re
import subprocess
import sys
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from typing import Any, Dict, Optional, Tuple

TOP = Path(__file__).resolve().parent.parent
SYSTEMS = {"linux": "linux", "darwin": "macosx", "win32": "win_"}
MACHINES = [("x86_64", "amd64"), ("aarch64", "arm64")]
PATIENCE_IN_SECONDS = 60

Settings = Optional[Dict[str, Any]]
Wheel = Tuple[str, bytes]


def git(*arguments: str) -> str | None:
    done = subprocess.run(["git", *arguments], cwd=TOP, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else None


def download(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=PATIENCE_IN_SECONDS) as reply:
        return reply.read()


def fits_this_machine(name: str) -> bool:
    machine = next((it for it in MACHINES if platform.machine().lower() in it), ())
    system = SYSTEMS.get(sys.platform, sys.platform)
    return system in name and name.endswith(tuple(f"{it}.whl" for it in machine))


def released_wheel(repository: str, ref: str) -> Wheel | None:
    """The name and bytes of this machine's wheel, if `ref` is this version's tag or its commit."""
    manifest = (TOP / "Cargo.toml").read_text(encoding="utf-8")
    tag = "v" + re.findall(r'^version = "(.*)"', manifest, re.MULTILINE)[0]
    if ref != tag:
        listed = git("ls-remote", "--tags", "--", repository, tag, tag + "^{}")
        if ref not in (listed or "").split():
            return None
    site = re.sub(r"^(ssh://)?git@([^:/]+)[:/]", r"https://\2/", repository)
    release = re.sub(r"(\.git)?/?$", "", site) + f"/releases/download/{tag}"
    try:
        sums = download(f"{release}/SHA256SUMS").decode()
    except (urllib.error.URLError, ValueError) as error:
        print(f"building from source, since {tag} has no release to take: {error}", file=sys.stderr)
        return None
    for digest, name in re.findall(r"^(\w{64}) [ *]([\w.-]+)$", sums, re.MULTILINE):
        if fits_this_machine(name):
            wheel = download(f"{release}/{name}")
            if hashlib.sha256(wheel).hexdigest() != digest:
                sys.exit(f"{name} does not have the checksum that its release gives")
            return name, wheel
    return None


@functools.lru_cache(maxsize=None)
def wheel_of_checkout() -> Wheel | None:
    if not (TOP / ".git").exists() or git("status", "--porcelain", "--untracked-files=no") != "":
        return None
    origin, commit = git("config", "remote.origin.url"), git("rev-parse", "HEAD")
    return released_wheel(origin, commit) if origin and commit else None


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    import maturin

    # maturin would fetch a Rust toolchain for a machine that has none.
    return [] if wheel_of_checkout() else maturin.get_requires_for_build_wheel(config_settings)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    import maturin

    released = wheel_of_checkout()
    if released is None:
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    name, wheel = released
    Path(wheel_directory, name).write_bytes(wheel)
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    import maturin

    return maturin.build_sdist(sdist_directory, config_settings)


def unpack_program(repository: str, ref: str, folder: str) -> None:
    released = released_wheel(repository, ref)
    if released is None:
        return
    with zipfile.ZipFile(io.BytesIO(released[1])) as wheel:
        (member,) = (it for it in wheel.namelist() if ".data/scripts/yamlkeep" in it)
        program = Path(folder, Path(member).name)
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_bytes(wheel.read(member))
        program.chmod(0o755)


if __name__ == "__main__":
    unpack_program(*sys.argv[1:])
