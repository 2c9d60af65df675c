"""Writes a wheel from which pip puts the binary itself on PATH, so that no Python starts with it."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from .archive import Member, write_zip
from .binary import Binary
from .tools import TOP
from .version import for_python


def metadata(version: str) -> bytes:
    return f"""\
Metadata-Version: 2.1
Name: cudalint
Version: {for_python(version)}
Summary: A static linter that finds missing waits, stream races and lost copy overlap in CUDA host code
Home-page: https://github.com/cudalint/cudalint
License: Apache-2.0
""".encode()


def record_line(member: Member) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(member.contents).digest()).rstrip(b"=").decode()
    return f"{member.name},sha256={digest},{len(member.contents)}\n"


def write(binary: Binary, folder: Path) -> Path:
    stem, platforms = f"cudalint-{for_python(binary.version)}", binary.target.wheel_platforms
    info = f"{stem}.dist-info"
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    members = [
        Member(f"{stem}.data/scripts/{binary.file_name}", binary.contents, 0o755),
        Member(f"{info}/licenses/LICENSE", (TOP / "LICENSE").read_bytes()),
        Member(f"{info}/licenses/THIRD_PARTY_LICENSES", binary.licences),
        Member(f"{info}/METADATA", metadata(binary.version)),
        Member(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: cudalint\nRoot-Is-Purelib: false\n{tags}".encode()),
    ]
    record = "".join(map(record_line, members)) + f"{info}/RECORD,,\n"
    path = folder / f"{stem}-py3-none-{'.'.join(platforms)}.whl"
    write_zip(path, [*members, Member(f"{info}/RECORD", record.encode())])
    return path
