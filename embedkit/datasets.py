"""The catalogued data sets, which are downloaded on request, and the files that we ship."""

import logging
import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from embedkit.errors import InputError, UsageError, did_you_mean
from embedkit.progress import log

TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Entry:
    name: str
    file: str
    about: str
    url: str
    bytes: int
    sha256: str
    credit: str
    licence: str

    @property
    def path(self) -> Path:
        """Where the download is kept."""
        from platformdirs import user_cache_path

        return Path(os.environ.get("EMBEDKIT_CACHE") or user_cache_path("embedkit"), self.file)


def bundled(name: str) -> Path:
    """A file of `corpora/`, which is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "corpora").is_dir() else package.parent) / "corpora" / name


@cache
def catalogue() -> dict[str, Entry]:
    entries = tomllib.loads(bundled("catalogue.toml").read_text("utf-8"))
    return {name: Entry(name, **entry) for name, entry in entries.items()}


def entry(name: str) -> Entry:
    if name not in catalogue():
        hint = did_you_mean(name, catalogue()) or " `embedkit fetch` lists them."
        raise UsageError(f"There is no data set {name!r}.{hint}")
    return catalogue()[name]


def fetch(name: str) -> Path:
    """The path of a catalogued set, which is downloaded unless a sound copy is there."""
    import pooch

    wanted = entry(name)
    path, fresh = wanted.path, not wanted.path.exists()
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(wanted.url, wanted.sha256, path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise InputError(f"The download of {name} has the wrong checksum. Try again.") from error
    except OSError as error:
        if error.filename:  # The cache folder is at fault, not the network.
            raise
        raise InputError(
            f"Cannot download {name} ({type(error).__name__}): this machine may be offline, or the "
            f"file gone. Get {wanted.url} another way, and save it as {path}."
        ) from error
    if fresh:
        log.warning(f"Fetched {name}. Credit: {wanted.credit}. Licence: {wanted.licence}.")
    return path


def resolve(path: str | os.PathLike[str]) -> Path:
    """The path itself, or the catalogued set of that name if there is no such file."""
    name = os.fspath(path)
    if name == "-" or os.path.exists(name):
        return Path(name)
    if name in catalogue():
        return fetch(name)
    hint = did_you_mean(name, catalogue()) or " Check the path."
    raise InputError(f"{name!r:.200} is not a file or a folder.{hint}")
