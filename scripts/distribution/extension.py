"""Compiles the VS Code extension and packs it as a .vsix, which is a zip with two manifests."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path, PurePosixPath
from xml.sax.saxutils import escape

from .archive import Member, write_zip
from .tools import TOP, run


def write(version: str, folder: Path) -> Path:
    package = json.loads((TOP / "editors/vscode/package.json").read_bytes()) | {"version": version}
    members = [
        Member("extension.vsixmanifest", manifest(package, package["engines"]["vscode"])),
        Member("extension/package.json", json.dumps(package, indent=2).encode()),
        Member("extension/README.md", (TOP / "editors/vscode/README.md").read_bytes()),
        Member("extension/LICENSE.txt", (TOP / "LICENSE").read_bytes()),
        *compiled(),
    ]
    path = folder / f"cudalint-{version}.vsix"
    write_zip(path, [Member("[Content_Types].xml", content_types(members)), *members])
    return path


def compiled() -> list[Member]:
    """Returns the JavaScript, and the packages that it needs with their licences."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "extension")
        shutil.copytree(TOP / "editors/vscode", copy, ignore=shutil.ignore_patterns("node_modules", "out"))
        quietly = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
        run("npm", "ci", *quietly, cwd=copy)
        run("npm", "run", "build", cwd=copy)
        run("npm", "prune", "--omit=dev", *quietly, cwd=copy)
        files = sorted([*copy.glob("out/*"), *copy.glob("node_modules/*/**/*")])
        return [
            Member(path.relative_to(scratch).as_posix(), path.read_bytes())
            for path in files
            if path.is_file() and not path.is_symlink() and path.suffix != ".ts"
        ]


def manifest(package: dict[str, str], engine: str) -> bytes:
    return f"""\
<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{package["name"]}" Version="{package["version"]}" Publisher="{package["publisher"]}"/>
    <DisplayName>{escape(package["displayName"])}</DisplayName>
    <Description>{escape(package["description"])}</Description>
    <Properties><Property Id="Microsoft.VisualStudio.Code.Engine" Value="{engine}"/></Properties>
    <License>extension/LICENSE.txt</License>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
""".encode()


def content_types(members: list[Member]) -> bytes:
    suffixes = sorted({PurePosixPath(member.name).suffix for member in members} - {""})
    types = "".join(f'<Default Extension="{suffix}" ContentType="application/octet-stream"/>' for suffix in suffixes)
    return f'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">{types}</Types>'.encode()
