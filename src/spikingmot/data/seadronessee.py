"""SeaDronesSee-MOT (Varga et al., WACV 2022): swimmers and boats, seen from drones."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spikingmot.boxes import from_ltwh, is_proper
from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.text_rows import read_text
from spikingmot.errors import InputError

FPS = 30.0  # the files hold no rate; the official viewer plays at this one
_TRACKED = (1, 2, 3)  # swimmer, swimmer with life jacket, boat
_DISTRACTOR = 8  # MOT17's class for boxes that a tracker may find or miss at no cost

Record = dict[str, Any]

log = logging.getLogger(__name__)


class SeaDronesSee(Dataset):
    """`root` holds the official `annotations/` folder, and may hold the images and `detections/`.

    A clip is named `<split>_<video id>`, and its images, in order, are frames 1 to N.
    `detections/<split>.json` is a detector's output in COCO's results format.
    """

    name = "seadronessee"

    def __init__(self, root: str | Path | None = None) -> None:
        super().__init__()
        if root is None:
            raise InputError(
                "SeaDronesSee has no public copy. Download its MOT annotations from the dataset's "
                "site, and name their folder with dataset.root=FOLDER."
            )
        self.root = Path(root).expanduser()
        self._images: dict[str, list[Record]] = {}
        self._detections: dict[str, dict[int, list[Record]]] = {}

    def load(self, split: str) -> list[Sequence]:
        name = f"instances_{split}_objects_in_water.json"
        path = (
            self.root / name if (self.root / name).is_file() else self.root / "annotations" / name
        )
        sequences = []
        with _coco_file(path) as contents:
            annotations = _by_image(contents.get("annotations") or [])
            for video, images in _clips(contents, path).items():
                name = f"{split}_{video}"
                self._images[name] = images
                truth, first = _truth(images, annotations, path), images[0]
                size = int(first["width"]), int(first["height"])
                files = self._image_files(split, images)
                sequences.append(Sequence(name, len(images), FPS, *size, truth, images=files))
        return sequences

    def detections(self, sequence: Sequence, source: str | None = None) -> BoxTable:
        split = sequence.name.partition("_")[0]
        path = self.root / "detections" / f"{split}.json"
        if not path.is_file():
            raise InputError(
                f"SeaDronesSee has no public detections. Save a detector's COCO results as {path}, "
                f"or name a folder of {split}_<video id>.txt files with detector.source=FOLDER."
            )
        with _naming_faults(path):
            if split not in self._detections:
                self._detections[split] = _by_image(json.loads(read_text(path)))
            return _table(
                self._images[sequence.name], self._detections[split], path, scores="score"
            )

    def _image_files(self, split: str, images: list[Record]) -> tuple[Path, ...]:
        """The JSON names PNG files, but the download has JPEGs, in a folder often renamed."""
        for folder in (self.root / split, *self.root.glob(f"*/{split}")):
            for suffix in (".jpg", ".png"):
                if (folder / f"{images[0]['id']}{suffix}").is_file():
                    return tuple(folder / f"{image['id']}{suffix}" for image in images)
        return ()


def frame_indices(path: Path) -> dict[int, list[int]]:
    """For each video id of an annotation file, the `frame_index` of its frames 1 to N."""
    with _coco_file(path) as contents:
        clips = _clips(contents, path)
        return {video: [int(image["frame_index"]) for image in clips[video]] for video in clips}


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}: a record lacks the field {error}.") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not in the expected JSON format: {error}") from error


@contextmanager
def _coco_file(path: Path) -> Iterator[Record]:
    with _naming_faults(path):
        yield json.loads(read_text(path))


def _clips(contents: Record, path: Path) -> dict[int, list[Record]]:
    """Each listed video's images, in order."""
    clips = defaultdict(list)
    for image in sorted(contents["images"], key=lambda image: int(image["frame_index"])):
        clips[int(image["video_id"])].append(image)
    listed = {int(video["id"]) for video in contents["videos"]}
    if unlisted := sorted(clips.keys() - listed):
        log.warning(f"{path}: dropped the images of videos {unlisted}, which it does not list.")
    return {video: clips[video] for video in sorted(clips.keys() & listed)}


def _by_image(records: list[Record]) -> dict[int, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[int(record["image_id"])].append(record)
    return groups


def _table(
    images: list[Record], records: dict[int, list[Record]], path: Path, **fields: str
) -> BoxTable:
    """A clip's records as a table. `fields` gives the record's key for each further column."""
    rows = [
        (n, row) for n, image in enumerate(images, 1) for row in records.get(int(image["id"]), [])
    ]
    ltwh = np.array([row["bbox"] for _, row in rows], float).reshape(len(rows), 4)
    columns = {column: [row[key] for _, row in rows] for column, key in fields.items()}
    table = BoxTable.build([frame for frame, _ in rows], from_ltwh(ltwh), **columns)
    proper = is_proper(table.boxes)
    if not proper.all():
        image = rows[proper.argmin()][1]["image_id"]
        log.warning(
            f"{path}: dropped {(~proper).sum()} empty boxes; the first is in image {image}."
        )
    return table[proper]


def _truth(images: list[Record], annotations: dict[int, list[Record]], path: Path) -> BoxTable:
    """One class of objects. Of a track's several boxes in one frame, the largest is kept."""
    table = _table(images, annotations, path, ids="track_id", classes="category_id")
    table = table[np.argsort(-(table.boxes[:, 2:] - table.boxes[:, :2]).prod(axis=1))]
    table = table[
        np.unique(np.column_stack([table.frames, table.ids]), return_index=True, axis=0)[1]
    ]
    tracked = np.isin(table.classes, _TRACKED)
    return replace(table, scores=tracked.astype(float), classes=np.where(tracked, 1, _DISTRACTOR))
