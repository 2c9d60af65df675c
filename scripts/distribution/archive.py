"""Writes archives whose bytes depend only on the files in them."""

from __future__ import annotations

import gzip
import io
import stat
import tarfile
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

MODIFIED = 1577836800  # 2020; zip cannot hold 1970


class Member(NamedTuple):
    name: str
    contents: bytes
    mode: int = 0o644


def write_zip(path: Path, members: Iterable[Member]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            entry = zipfile.ZipInfo(member.name, time.gmtime(MODIFIED)[:6])
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(entry, member.contents, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, members: Iterable[Member]) -> None:
    with gzip.GzipFile(path, "wb", 6, mtime=MODIFIED) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for member in members:
            entry = tarfile.TarInfo(member.name)
            entry.size, entry.mode, entry.mtime = len(member.contents), member.mode, MODIFIED
            archive.addfile(entry, io.BytesIO(member.contents))
