import json
import os

import numpy as np
import pytest

from spikingmot.data.dancetrack import DanceTrack
from spikingmot.data.folder import Folder
from spikingmot.data.mot17 import MOT17
from spikingmot.data.seadronessee import SeaDronesSee
from spikingmot.data.sportsmot import SportsMOT
from spikingmot.detectors.files import DetectionFiles
from spikingmot.detectors.oracle import Oracle
from spikingmot.errors import InputError

needs_data = pytest.mark.skipif(not os.environ.get("SPIKINGMOT_MIRROR"), reason="needs real data")


def write_rows(path, frames):
    """One object, whose left edge is its frame number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{n},7,{n},10,20,40,1,1,1\n" for n in frames))


def write_clip(folder, frames=range(1, 11), *, detections=False, info=None):
    write_rows(folder / "gt/gt.txt", frames)
    if detections:
        write_rows(folder / "det/det.txt", frames)
    if info:
        (folder / "seqinfo.ini").write_text(f"[Sequence]\n{info}\n")


def names(dataset, split):
    return [sequence.name for sequence in dataset.sequences(split)]


@needs_data
@pytest.mark.parametrize(
    ("kind", "sequences", "frames", "detections"),
    [
        (DanceTrack, 25, 25_508, 238_463),
        (SportsMOT, 45, 26_970, 289_072),
        (MOT17, 7, 2_652, 91_566),
    ],
)
def test_the_validation_splits_have_their_known_sizes(kind, sequences, frames, detections):
    dataset = kind()
    val, tables = dataset.sequences("val"), DetectionFiles().detect(dataset, "val")
    assert (len(val), sum(s.length for s in val)) == (sequences, frames)
    assert sum(map(len, tables)) == detections
    assert all((table.ids == -1).all() for table in tables)
    assert all((s.warps is not None and len(s.warps) == s.length) == (kind is MOT17) for s in val)


def test_dancetrack_from_an_official_download(tmp_path):
    for name in ("train1/a", "train2/b", "val/e", "val/c", "val/d"):
        write_clip(tmp_path / "dancetrack" / name, info="frameRate=20\nseqLength=12")
    dataset = DanceTrack(tmp_path)
    assert [names(dataset, s) for s in ("train", "tune", "check")] == [
        ["a", "b"],
        ["c", "e"],
        ["d"],
    ]
    assert (dataset.sequences("val")[0].fps, dataset.sequences("val")[0].length) == (20, 12)
    with pytest.raises(InputError, match="no detections for a"):
        DetectionFiles().detect(dataset, "train")
    with pytest.raises(InputError, match="holds no val/"):
        DanceTrack(tmp_path / "elsewhere").sequences("val")
    with pytest.raises(InputError, match="train, val, tune, check"):
        dataset.sequences("test")


def test_sportsmot_keeps_a_match_in_one_half(tmp_path):
    for name in ("v_a_cx_c001", "v_a_cx_c002", "v_b_c001"):
        write_clip(tmp_path / "dataset/val" / name)
    assert names(SportsMOT(tmp_path), "tune") == ["v_a_cx_c001", "v_a_cx_c002"]
    assert names(SportsMOT(tmp_path), "check") == ["v_b_c001"]


def test_mot17_halves_and_their_detections(tmp_path):
    for detector in ("DPM", "FRCNN", "SDP"):
        write_clip(tmp_path / f"train/MOT17-99-{detector}")
    write_rows(tmp_path / "boxes/MOT17-99-SDP.txt", range(1, 11))
    dataset = MOT17(tmp_path)
    ((first,), (second,)) = dataset.sequences("tune"), dataset.sequences("check")
    assert (first.name, first.length, second.length) == ("MOT17-99-FRCNN", 6, 4)
    (found,) = DetectionFiles(tmp_path / "boxes").detect(dataset, "val")
    for table in (second.truth, found):
        assert table.frames.tolist() == [1, 2, 3, 4]
        assert table.boxes[:, 0].tolist() == [7, 8, 9, 10]
    with pytest.raises(InputError, match="yolox, yolov10"):
        DetectionFiles("yolo").detect(dataset, "val")


@pytest.mark.parametrize("first", [0, 1])
def test_a_single_clip_is_cut_in_time(tmp_path, first):
    write_clip(tmp_path / "clip", range(first, first + 10), detections=True)
    (tmp_path / "clip/img1").mkdir()
    for number in range(1, 11):
        (tmp_path / f"clip/img1/{number}.jpg").touch()
    dataset = Folder(tmp_path / "clip")
    for split, start in (("train", 0), ("tune", 0), ("val", 5), ("check", 5)):
        (sequence,), (found,) = dataset.sequences(split), DetectionFiles().detect(dataset, split)
        assert (sequence.name, sequence.length, sequence.fps) == ("clip", 5, 30)
        assert sequence.images[-1].name == f"{start + 5}.jpg"
        for table in (sequence.truth, found):
            assert table.boxes[:, 0].tolist() == list(range(first + start, first + start + 5))
    whole = Folder(tmp_path, val_fraction=1)
    assert (whole.sequences("train"), whole.sequences("val")[0].length) == ([], 10)


def test_a_folder_with_its_own_splits_and_no_detections(tmp_path):
    for name in ("train/a", "val/b", "val/c"):
        write_clip(tmp_path / name)
    dataset = Folder(tmp_path)
    assert [names(dataset, split) for split in ("train", "tune", "check")] == [["a"], ["b"], ["c"]]
    with pytest.raises(InputError, match=r"no detections for b.*oracle"):
        DetectionFiles().detect(dataset, "val")
    perfect = Oracle().detect(dataset, "val")[0]
    assert np.array_equal(perfect.boxes, dataset.sequences("val")[0].truth.boxes)
    assert set(perfect.ids) == {-1}


@pytest.mark.parametrize(
    ("info", "message"),
    [("frameRate=fast", "frameRate is 'fast'"), ("seqLength=5", "seqLength=5"), ("???", "seqinfo")],
)
def test_a_bad_seqinfo_is_named(tmp_path, info, message):
    write_clip(tmp_path, info=info)
    with pytest.raises(InputError, match=message):
        Folder(tmp_path).sequences("val")


def test_detections_counted_from_zero_are_refused(tmp_path):
    write_clip(tmp_path)
    write_rows(tmp_path / "det/det.txt", range(10))
    with pytest.raises(InputError, match="count frames from 0"):
        DetectionFiles().detect(Folder(tmp_path), "train")


def write_seadronessee(root, **changes):
    images = [(71, 4, 320), (70, 4, 312), (5, 9, 0)]  # video 9 is not listed
    boxes = [(70, 0, 1, 10), (70, 0, 1, 40), (71, 0, 2, 41), (71, 1, 3, 90), (71, 2, 6, 5)]
    contents = {
        "videos": [{"id": 4, "name:": "DJI_0001.MP4"}],
        "images": [
            {"id": n, "video_id": video, "frame_index": index, "width": 3840, "height": 2160}
            for n, video, index in images
        ],
        "annotations": [
            {"image_id": n, "track_id": track, "category_id": kind, "bbox": [100, 200, width, 30]}
            for n, track, kind, width in boxes
        ],
    }
    (root / "annotations").mkdir()
    path = root / "annotations/instances_val_objects_in_water.json"
    path.write_text(json.dumps(contents | changes))


def test_seadronessee(tmp_path, caplog):
    write_seadronessee(tmp_path)
    (tmp_path / "Compressed/val").mkdir(parents=True)
    (tmp_path / "Compressed/val/70.jpg").touch()
    dataset = SeaDronesSee(tmp_path)
    (clip,) = dataset.sequences("val")
    assert (clip.name, clip.length, clip.width) == ("val_4", 2, 3840)
    assert [image.name for image in clip.images] == ["70.jpg", "71.jpg"]
    assert clip.objects.frames.tolist() == [1, 2, 2]
    assert clip.objects.boxes[:, 2].tolist() == [140, 141, 190]
    assert "videos [9]" in caplog.text

    with pytest.raises(InputError, match=r"val\.json"):
        DetectionFiles().detect(dataset, "val")
    (tmp_path / "detections").mkdir()
    results = [{"image_id": 71, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.7}]
    (tmp_path / "detections/val.json").write_text(json.dumps(results))
    (found,) = DetectionFiles().detect(dataset, "val")
    assert (found.frames.tolist(), found.boxes.tolist()) == ([2], [[1, 2, 4, 6]])


def test_seadronessee_without_labels(tmp_path):
    write_seadronessee(tmp_path, annotations=None)
    assert len(SeaDronesSee(tmp_path).sequences("val")[0].truth) == 0


def test_seadronessee_faults_are_named(tmp_path):
    write_seadronessee(tmp_path, annotations=[{"image_id": 70}])
    with pytest.raises(InputError, match=r"instances_val.*'bbox'"):
        SeaDronesSee(tmp_path).sequences("val")
    with pytest.raises(InputError, match=r"Cannot read .*instances_train"):
        SeaDronesSee(tmp_path).sequences("train")
    with pytest.raises(InputError, match=r"dataset\.root"):
        SeaDronesSee()
