"""Gets tools and suites from the host's Debian mirror and from crates."""

import functools
import getpass
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from cache import ROOT, ToolError, once, tool


def install(packages: Iterable[str]) -> None:
    """Installs those of the host's packages that are missing."""
    tool([Path(__file__).parent.parent / "guests/install-tools", *packages])


def mirror() -> str:
    """The address and suite of the host's main Debian archive."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME", "sid")
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    known = tool(["apt-get", "indextargets", "--no-release-info", "--format", fields])
    if found := re.search(rf"^\S+ ({release}|\w*stable) main$", known, re.MULTILINE):
        return found[0]
    raise ToolError("found no Debian mirror in apt's configuration")


@functools.cache
def private_apt() -> list[str]:
    """An `apt-get` that knows source packages, and leaves the host's state alone."""
    state = ROOT / "apt"
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "empty").mkdir(exist_ok=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"deb-src {mirror()}\n")
    (state / "apt.conf").write_text(f"""
        #clear APT::Update;
        #clear APT::Default-Release;
        APT::Sandbox::User "{getpass.getuser()}";
        Dir::Etc::SourceList "{state}/sources.list";
        Dir::Etc::SourceParts "{state}/empty";
        Dir::State "{state}";
        Dir::State::Lists "{state}/lists";
        Dir::State::status "{state}/status";
        Dir::Cache "{state}";
    """)
    apt = ["apt-get", "-qq", "-c", f"{state}/apt.conf"]
    tool([*apt, "update", "--error-on=any"])
    return apt


def untar(archive: Path, folder: Path, *members: str) -> None:
    """Unpacks what is inside the archive's top folder, or the members that match."""
    tool(["tar", "-xf", archive, "--no-same-owner", "--strip-components=1", "--wildcards", *members], folder)


def debian(package: str, unpack: Callable[[Path, Path], None] = untar) -> Path:
    """The upstream tree of a Debian source package."""

    def fetch(folder: Path) -> None:
        print(f"fetching {package}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as downloads:
            tool([*private_apt(), "source", "--download-only", "--only-source", package], Path(downloads))
            unpack(min(Path(downloads).glob("*.orig.tar.*")), folder)

    return once(ROOT / "sources" / package, fetch)


def crate(name: str, version: str) -> Path:
    """The files of a crate."""

    def fetch(folder: Path) -> None:
        print(f"fetching {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as temporary:
            project = Path(temporary)
            (project / "lib.rs").touch()
            (project / "Cargo.toml").write_text(f"""
                package = {{ name = "fetch", version = "0.0.0", edition = "2021" }}
                lib.path = "lib.rs"
                dependencies.{name} = "={version}"
                workspace = {{}}
            """)
            tool(["cargo", "vendor", "--quiet", "--respect-source-config"], project)
            tool(["cp", "-r", f"vendor/{name}/.", folder], project)

    return once(ROOT / "sources" / f"{name}-{version}", fetch)
