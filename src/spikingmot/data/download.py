"""The benchmarks' public files, pinned to a commit and a checksum in `manifest.txt`."""

import os
import shutil
from functools import cache
from pathlib import Path

import platformdirs
import pooch

from spikingmot.errors import InputError

BASE_URL = "https://raw.githubusercontent.com"
MANIFEST = Path(__file__).with_name("manifest.txt")


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 sum of each file, by `<owner>/<repository>/<commit>/<path>`."""
    return dict(line.split() for line in MANIFEST.read_text().splitlines())


def listed(folder: str) -> list[str]:
    """The manifest's files below a folder, which may be given by its last parts alone."""
    return [file for file in checksums() if f"/{folder}/" in f"/{file}"]


def data_folder() -> Path:
    """Where downloads are kept: `SPIKINGMOT_DATA`, or the user's cache folder."""
    folder = os.environ.get("SPIKINGMOT_DATA") or platformdirs.user_cache_dir("spikingmot")
    return Path(folder).expanduser()


def fetch(file: str) -> Path:
    """The local copy of a manifest file, downloaded unless it is there with the right sum."""
    base = os.environ.get("SPIKINGMOT_MIRROR") or BASE_URL
    source, target = f"{base.rstrip('/')}/{file}", data_folder() / file
    pooch.get_logger().setLevel("WARNING")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        downloader = None if "://" in base else _copy
        pooch.retrieve(source, checksums()[file], target.name, target.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot fetch {source}: {error}\n"
            "SPIKINGMOT_MIRROR can name another folder or URL that holds these files."
        ) from error
    return target


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(Path(source).expanduser(), target)
