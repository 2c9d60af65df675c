"""Versions, which are written as in a tag but without its v."""

from __future__ import annotations

import re

from .tools import TOP, run

TAG = re.compile(r"v(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)\.?\d+)?)")


def for_python(version: str) -> str:
    """Spells 1.2.3-rc.1 as 1.2.3rc1."""
    return re.sub(r"-(a|b|rc)[a-z]*\.?", r"\1", version)


def of_source() -> str:
    """Returns the version of a source archive, or of a checkout: its tag, or the last one and the commit."""
    if (TOP / "VERSION").exists():
        return (TOP / "VERSION").read_text(encoding="utf-8").strip()
    if not (TOP / ".git").exists():
        return "0.0.0"
    described = run("git", "describe", "--tags", "--always", "--match", "v[0-9]*.[0-9]*.[0-9]*")
    tag = TAG.match(described)
    if tag and tag[0] == described:
        return tag[1]
    return f"{tag[1] if tag else '0.0.0'}+g{run('git', 'rev-parse', '--short', 'HEAD')}"
