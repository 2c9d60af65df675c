"""Compiles cudalint for a system, and collects the licences of what is linked into it."""

from __future__ import annotations

import json
import re
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .tools import run

COMMAND = "./cmd/cudalint"
RELEASE_VARIABLE = "github.com/cudalint/cudalint/internal/base/version.release"


@dataclass(frozen=True)
class Target:
    system: str  # as in GOOS
    architecture: str  # as in GOARCH
    wheel_platforms: tuple[str, ...]
    zig: str | None = None  # zig's name for it; without one, the machine's own C compiler is used

    @property
    def name(self) -> str:
        return f"{self.system}-{self.architecture}"


# A static binary runs with any C library, so its wheel also takes the oldest tags, which are all that an old pip knows.
TARGETS = (
    Target("linux", "amd64", ("manylinux1_x86_64", "manylinux_2_5_x86_64", "musllinux_1_1_x86_64"), "x86_64-linux-musl"),
    Target("linux", "arm64", ("manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"), "aarch64-linux-musl"),
    Target("windows", "amd64", ("win_amd64",), "x86_64-windows-gnu"),
    Target("darwin", "arm64", ("macosx_12_0_arm64",)),
)


def this_machine() -> Target:
    system, architecture = run("go", "env", "GOHOSTOS", "GOHOSTARCH").split()
    return Target(system, architecture, (re.sub(r"[-.]", "_", sysconfig.get_platform()),))


@dataclass(frozen=True)
class Binary:
    target: Target
    version: str
    contents: bytes
    licences: bytes  # of others' code in it

    @property
    def file_name(self) -> str:
        return "cudalint.exe" if self.target.system == "windows" else "cudalint"


def build(target: Target, version: str) -> Binary:
    env = {"CGO_ENABLED": "1", "GOOS": target.system, "GOARCH": target.architecture, "MACOSX_DEPLOYMENT_TARGET": "12.0"}
    linker_flags = f"-s -w -X {RELEASE_VARIABLE}=v{version}"
    if target.zig:
        run("zig", "version")  # says so plainly if zig is missing
        # Without -O2, zig compiles C for debugging, with checks for undefined behaviour.
        env |= {"CC": f"zig cc -target {target.zig}", "CGO_CFLAGS": "-O2"}
        # cgo's own trial links have this flag. Without it here, zig would compile the C library a second time.
        linker_flags += " -extldflags=-fPIC"
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "cudalint")
        run("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", linker_flags, "-o", str(output), COMMAND, env=env)
        return Binary(target, version, output.read_bytes(), licences(target, env))


def licences(target: Target, env: dict[str, str]) -> bytes:
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    listing = run("go", "list", "-deps", "-f", template, COMMAND, env=env)
    folders = dict(line.split(" ", 1) for line in listing.splitlines() if line)
    files = {module: licence_files(Path(folder)) for module, folder in sorted(folders.items())}
    # Debian leaves the file out of GOROOT, and golang.org/x has the same text.
    files["Go"] = files["golang.org/x/sys"]
    files["C code within the above, and zig's runtime"] = [Path(__file__).with_name("notices.txt")]
    if target.zig and target.system == "windows":
        files["mingw-w64"] = [zig_library() / "libc/mingw/COPYING"]
    elif target.zig:
        files["musl"] = [zig_library() / "libc/musl/COPYRIGHT"]
    return b"".join(
        f"==== {name} ====\n\n".encode() + b"\n".join(path.read_bytes() for path in paths) + b"\n"
        for name, paths in files.items()
    )


def licence_files(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.iterdir() if re.match("(?i)licen[cs]e|copying|notice", path.name) and path.is_file())
    if not found:
        raise SystemExit(f"{folder} has no licence file")
    return found


def zig_library() -> Path:
    field = re.search(r'lib_dir\W+?(".*")', run("zig", "env"))
    if field is None:
        raise SystemExit("`zig env` does not name zig's lib_dir")
    return Path(json.loads(field[1]))
