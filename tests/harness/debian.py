"""Fetches packages of any Debian suite into build/debian, and installs nothing.

    root = Suite("sid").unpack("libc6", with_dependencies=True)
    run([*loader_in(root), "./app"], folder)
    sources = Suite("bookworm").source("lua5.4")

It uses the machine's own mirror and apt, with private state, so it needs no privileges. Apt
verifies every signature and checksum. What has been fetched is kept and shared between tests, so
copy a folder before changing it. Remove build/debian to get newer versions.
"""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import Callable, Sequence

from .layout import BUILD, locked
from .process import output_of

FOLDER = BUILD / "debian"
KEYRING = "usr/share/keyrings/debian-archive-keyring.gpg"

# A release's keyring is only sure to have the keys of the next one. So the keys of a later suite
# come from the keyring package of a suite that the machine can verify.
KEYS_FROM = dict.fromkeys(("forky", "testing", "sid", "unstable"), "trixie")

# The machine's settings for proxies still apply. Its hooks, which act on its own state, do not.
APT_SETTINGS = """
#clear APT::Update;
APT::Update::Error-Mode "any";
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "{state}/cache";
Dir::State "{state}";
Dir::State::status "/dev/null";
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "/dev/null";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "/dev/null";
"""

FOREIGN_SETTINGS = """
#clear APT::Architectures;
APT::Architecture "{architecture}";
APT::Architectures:: "{architecture}";
"""


def keep_links_inside(root: Path) -> None:
    """Makes absolute links relative, since they would lead a linker to the machine's own files."""
    for link in filter(Path.is_symlink, list(root.rglob("*"))):
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))


def mirror() -> str:
    """The address from which this machine gets Debian's main archive."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)"]
    found: list[str] = output_of([*query, "Label: Debian"]).split()
    if not found:  # labels are in the package lists, which container images delete
        configured = output_of([*query, "--no-release-info"]).split()
        found = [address for address in configured if address.endswith("/debian/")]
    assert found, "apt has no Debian mirror; add one to its sources and run apt-get update"
    return found[0]


class Suite:
    def __init__(self, name: str, cache: Path = FOLDER, architecture: str = ""):
        """`architecture` is Debian's name for one that is not the machine's."""
        self.name = name
        self.architecture = architecture
        self.folder = cache / (f"{name}-{architecture}" if architecture else name)
        self._state = self.folder / "apt"

    def unpack(self, *packages: str, with_dependencies: bool = False) -> Path:
        """Returns a folder that has the files of these binary packages, as / would."""

        def fill(scratch: Path) -> None:
            if with_dependencies:
                archives = f"-oDir::Cache::Archives={scratch}"
                self._apt(scratch, archives, "--yes", "--download-only", "install", *packages)
            else:
                self._apt(scratch, "download", *packages)
            for archive in sorted(scratch.glob("*.deb")):
                output_of(["dpkg-deb", "--extract", archive, scratch / "result"])
            if self.architecture:
                keep_links_inside(scratch / "result")

        return self._fetch_once([*packages, f"{with_dependencies=}"], fill)

    def source(self, package: str) -> Path:
        """Returns the folder of a source package, with Debian's patches applied."""

        def fill(scratch: Path) -> None:
            self._apt(scratch, "--download-only", "source", package)
            (description,) = scratch.glob("*.dsc")
            output_of(["dpkg-source", "--extract", description, "result"], scratch)

        return self._fetch_once([package, "source"], fill, kind="deb-src")

    def _fetch_once(
        self, request: Sequence[str], fill: Callable[[Path], None], kind: str = "deb"
    ) -> Path:
        """`fill` makes "result" in a scratch folder, so a fetch that fails leaves nothing."""
        digest = hashlib.sha256(" ".join(request).encode()).hexdigest()[:8]
        result = self.folder / f"{request[0].replace(':', '-')}-{digest}"
        with locked(self.folder):
            if not result.exists():
                self._update(kind)
                with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                    fill(Path(scratch))
                    shutil.move(Path(scratch, "result"), result)
        return result

    def _keyring(self) -> Path:
        if self.name not in KEYS_FROM:
            return Path("/", KEYRING)
        return Suite(KEYS_FROM[self.name]).unpack("debian-archive-keyring") / KEYRING

    def _update(self, kind: str) -> None:
        """Comes before each fetch, because a mirror drops the versions that an old list names."""
        for part in ("lists/partial", "cache/archives/partial"):
            (self._state / part).mkdir(parents=True, exist_ok=True)
        settings = APT_SETTINGS.format(state=self._state)
        if self.architecture:
            settings += FOREIGN_SETTINGS.format(architecture=self.architecture)
        (self._state / "apt.conf").write_text(settings)
        keyring = str(self._keyring()).replace("%", "%25").replace(" ", "%20")
        line = f"{kind} [signed-by={keyring}] {mirror()} {self.name} main\n"
        (self._state / "sources.list").write_text(line)
        self._apt(self._state, "--no-list-cleanup", "update")

    def _apt(self, cwd: Path, *arguments: str) -> None:
        output_of(
            ["apt-get", "--quiet", "--config-file", self._state / "apt.conf", *arguments], cwd
        )


def loader_in(root: Path, *more_libraries: Path) -> list[object]:
    """The command prefix that runs a program on the glibc and the libraries unpacked in `root`."""
    (loader,) = root.glob("**/lib/*-linux-gnu/ld-linux*.so.*")
    folders = [*more_libraries, *root.glob("usr/lib/*-linux-gnu"), *root.glob("lib/*-linux-gnu")]
    return [loader, "--library-path", ":".join(map(str, folders))]


def flags_for_libcxx(major: int) -> list[str]:
    """Unpacks libc++, since Debian installs only one version, and not beside libunwind-dev."""
    names = ["libc++-{}-dev", "libc++1-{}", "libc++abi-{}-dev", "libc++abi1-{}", "libunwind-{}"]
    root = Suite("bookworm").unpack(*(name.format(major) for name in names))
    llvm = root / f"usr/lib/llvm-{major}"
    linking = [f"-L{llvm}/lib", f"-Wl,--disable-new-dtags,-rpath,{llvm}/lib"]
    return ["-stdlib=libc++", "-nostdinc++", f"-isystem{llvm}/include/c++/v1", *linking]
