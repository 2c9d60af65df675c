"""The hooks that pip calls to build from source (PEP 517)."""

from __future__ import annotations

import stat
from collections.abc import Mapping
from pathlib import Path

from . import binary, version, wheel
from .archive import Member, write_tar
from .tools import TOP, run


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    return wheel.write(binary.build(binary.this_machine(), version.of_source()), Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: Mapping[str, str] | None = None) -> str:
    number = version.of_source()
    stem = f"cudalint-{version.for_python(number)}"
    members = [Member(f"{stem}/PKG-INFO", wheel.metadata(number)), Member(f"{stem}/VERSION", number.encode())]
    for name in filter(None, run("git", "ls-files", "-z").split("\0")):
        members.append(Member(f"{stem}/{name}", (TOP / name).read_bytes(), stat.S_IMODE((TOP / name).stat().st_mode)))
    write_tar(Path(sdist_directory, f"{stem}.tar.gz"), members)
    return f"{stem}.tar.gz"
