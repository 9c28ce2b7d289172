"""The MOTChallenge folder layout: `<sequence>/{gt/gt.txt, det/det.txt, seqinfo.ini, img1/}`."""

import configparser
import logging
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spikingmot.data.atomic import atomic_path
from spikingmot.data.mot_format import MAX_FRAME, read_truth
from spikingmot.data.sequence import Sequence
from spikingmot.data.text_rows import read_text
from spikingmot.errors import InputError

DEFAULT_FPS = 30.0
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SequenceInfo:
    """What a `seqinfo.ini` says; 0 where it is silent or absent."""

    fps: float = 0
    length: int = 0
    width: int = 0
    height: int = 0
    image_folder: str = "img1"


def read_info(folder: Path) -> SequenceInfo:
    """Read the `seqinfo.ini` of a sequence's folder, if there is one."""
    path = folder / "seqinfo.ini"
    if not path.is_file():
        return SequenceInfo()
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        parser.read_string(read_text(path), source=path.name)
    except configparser.Error as error:
        raise InputError(f"{path}: {error}") from error
    entries = {key: value.strip("\"'") for part in parser.values() for key, value in part.items()}

    def number(key: str) -> float:
        text = entries.get(key.lower()) or "0"
        if not re.fullmatch(r"\d+(\.\d*)?", text) or float(text) > MAX_FRAME:
            raise InputError(f"{path}: {key} is {text!r}, not a number from 0 to {MAX_FRAME:,}.")
        return float(text)

    length, width, height = (int(number(key)) for key in ("seqLength", "imWidth", "imHeight"))
    return SequenceInfo(number("frameRate"), length, width, height, entries.get("imdir", "img1"))


def keep_frame_rate(file: Path, fps: float) -> None:
    """Give a new `<sequence>/det/det.txt` the `seqinfo.ini` from which its readers take `fps`."""
    path = sequence_folder(file) / "seqinfo.ini"
    if file.parts[-2:] == ("det", "det.txt") and not path.exists():
        with atomic_path(path) as temporary:
            temporary.write_text(f"[Sequence]\nframeRate={fps:g}\n")


def sequence_folder(file: Path) -> Path:
    """The folder whose `seqinfo.ini` describes `file`: above `gt/` or `det/`, else its own."""
    folder = Path(os.path.normpath(file.absolute())).parent
    return folder.parent if folder.name in ("gt", "det") else folder


def sequence_name(file: Path) -> str:
    return sequence_folder(file).name if file.name in ("gt.txt", "det.txt") else file.stem


def find_tables(folder: Path, kind: Literal["gt", "det"]) -> dict[str, Path]:
    """Each sequence's file, by name, in one sequence's folder, a folder of them or a flat one."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    inner = f"{kind}/{kind}.txt"
    for pattern in (inner, f"*/{inner}", f"{kind}.txt", f"*/{kind}.txt"):
        if files := {sequence_name(file): file for file in sorted(folder.glob(pattern))}:
            described = {info.parent.name for info in folder.glob("*/seqinfo.ini")}
            if skipped := sorted(described - files.keys()):
                log.warning(f"{folder}: skipped {', '.join(skipped)}, which have no {inner}.")
            return files
    if flat := {file.stem: file for file in sorted(folder.glob("[!.]*.txt"))}:
        return flat
    raise InputError(f"{folder} holds neither <sequence>/{inner} nor <sequence>.txt files.")


def list_images(folder: Path) -> tuple[Path, ...]:
    """A folder's images in natural order, so that `2.jpg` comes before `10.jpg`."""
    images = (file for file in folder.glob("[!.]*") if file.suffix.lower() in IMAGE_SUFFIXES)
    return tuple(sorted(images, key=lambda f: re.sub(r"\d+", lambda m: m[0].zfill(20), f.name)))


def find_images(folder: Path) -> tuple[Path, ...]:
    """The frames in a sequence's folder, or in a plain folder of images."""
    images = list_images(folder / read_info(folder).image_folder) or list_images(folder)
    if not images:
        raise InputError(
            f"{folder} is not a folder of images ({', '.join(sorted(IMAGE_SUFFIXES))})."
        )
    return images


def read_sequence(name: str, truth_file: Path) -> Sequence:
    """Load a sequence. What no `seqinfo.ini` gives is taken from the boxes, at 30 frames a second.

    Ground truth that counts frames from 0 is renumbered, and `first_frame` records that.
    """
    folder = sequence_folder(truth_file)
    info, truth = read_info(folder), read_truth(truth_file)
    images = list_images(folder / info.image_folder)
    first = int(truth.frames.min(initial=1))
    annotated = int(truth.frames.max(initial=1)) - first + 1
    if 0 < info.length < annotated:
        raise InputError(
            f"{truth_file} covers {annotated} frames, but seqinfo.ini has seqLength={info.length}."
        )
    length = info.length or max(annotated, len(images))
    return Sequence(
        name,
        length,
        info.fps or DEFAULT_FPS,
        info.width or math.ceil(truth.boxes[:, 2].max(initial=1)),
        info.height or math.ceil(truth.boxes[:, 3].max(initial=1)),
        truth.window(first, length),
        images=images,
        first_frame=first,
    )


def video_name(sequence_name: str) -> str:
    """MOT17 lists each video three times, under its detectors' names. Drop that ending."""
    return re.sub(r"-(DPM|FRCNN|SDP)$", "", sequence_name)


def pick_tables(folder: Path, names: list[str]) -> list[Path]:
    """The detections or results file of each named sequence. A missing one is an error."""
    files = find_tables(folder, "det")
    files = {video_name(name): file for name, file in files.items()} | files
    found = {name: files.get(name) or files.get(video_name(name)) for name in names}
    if missing := [name for name, file in found.items() if file is None]:
        raise InputError(f"{folder} has no file for {', '.join(missing)}.")
    return [file for file in found.values() if file]
