import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from spikingmot.reporting.drawing import colour_of


def test_eval_of_two_files(cli, boxes):
    boxes("gt.txt", ids=(1, 2), score=1)
    boxes("out.txt", ids=[5])
    metrics = json.loads(cli("eval gt.txt out.txt --json").out)
    figures = [metrics[key] for key in ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1", "IDSW")]
    assert figures == pytest.approx([100 / 2**0.5, 50, 100, 50, 100, 200 / 3, 0])
    assert cli("eval gt.txt out.txt").out.splitlines()[-1].split()[:2] == ["overall", "70.711"]


@pytest.mark.parametrize("layout", ["gt/{}/gt/gt.txt", "gt/{}/gt.txt", "gt/{}.txt"])
def test_eval_of_two_folders(cli, boxes, layout):
    for name in ("a", "b"):
        boxes(layout.format(name), ids=(1, 2))
    boxes("out/a.txt", ids=(3, 4))
    result = cli("eval gt out")
    assert (result.code, result.err) == (1, "Error: out has no file for b.\n")
    assert json.loads(cli("eval gt out/a.txt --json").out)["HOTA"] == 100
    boxes("out/b.txt", [])
    sequences = json.loads(cli("eval gt out --json").out)["sequences"]
    assert {name: row["HOTA"] for name, row in sequences.items()} == {"a": 100, "b": 0}


@pytest.mark.parametrize(
    ("truth_frames", "frames", "ids", "message"),
    [
        (range(1, 11), range(10), (1, 2), "out.txt counts frames from 0"),
        (range(10), range(1, 11), (1, 2), "gt.txt counts frames from 0"),
        (range(1, 11), [4], (7, 7), "out.txt: frame 4 has id 7 more than once"),
        (range(1, 11), [4], (-1, -1), "Are these detections?"),
        ([], [4], (1, 2), "gt.txt has no box to score"),
    ],
)
def test_eval_names_the_cause(cli, boxes, truth_frames, frames, ids, message):
    boxes("gt.txt", truth_frames, (1, 2))
    boxes("out.txt", frames, ids)
    result = cli("eval gt.txt out.txt")
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_eval_of_frames_past_the_ground_truth(cli, boxes):
    boxes("gt.txt", range(10), (1, 2))
    boxes("out.txt", [*range(10), *range(9_000_000, 9_000_010)], (1, 2))
    assert json.loads(cli("eval gt.txt out.txt --json").out)["DetA"] == 50
    Path("seqinfo.ini").write_text("[Sequence]\nseqLength=10\n")
    assert "seqinfo.ini ends at 9" in cli("eval gt.txt out.txt").err


def test_the_error_report(cli, boxes):
    boxes("a&b.txt", ids=(1, 2))
    halves = boxes("early", range(1, 6), (1, 2)), boxes("late", range(6, 11), (2, 1))
    Path("out.txt").write_text("".join(half.read_text() for half in halves))
    metrics = json.loads(cli("eval a&b.txt out.txt --json --errors page.html").out)
    assert metrics["lost_HOTA"]["swaps at crossings"] == pytest.approx(100 - metrics["HOTA"])
    page = Path("page.html").read_text()
    assert page.count("a&amp;b, frame 6") == 1
    assert page.count("data:image/png") == 4
    assert "never overwritten" in cli("eval a&b.txt out.txt --errors out.txt").err


def test_draw_a_picture_on_its_frame(cli, boxes):
    boxes("out.txt", range(3), (1, 2))
    Path("clip/img1").mkdir(parents=True)
    for number, colour in ((9, "red"), (10, "green"), (11, "blue")):
        Image.new("RGB", (640, 480), colour).save(f"clip/img1/{number}.png")
    assert cli("draw out.txt -o picture.png --frames clip --width 320").code == 0
    with Image.open("picture.png") as picture:
        assert picture.size == (320, 240)
        assert picture.getpixel((300, 10)) == (0, 0, 255)
        assert [picture.getpixel((x, 90)) for x in (50, 200)] == [colour_of(1), colour_of(2)]
    assert "never overwritten" in cli("draw out.txt -o clip/img1/9.png --frames clip").err
    boxes("out.txt", range(1, 5), (1, 2))
    assert "has 3 images" in cli("draw out.txt -o picture.png --frames clip").err


@pytest.mark.parametrize("name", ["tracks.gif", "tracks.webp"])
def test_draw_an_animation_without_frames(cli, boxes, name):
    boxes("out.txt", ids=(1, 2))
    assert cli(f"draw out.txt -o {name} --start 3 --stop 6 --width 300").code == 0
    with Image.open(name) as animation:
        assert (animation.n_frames, animation.width) == (4, 300)
        assert np.asarray(animation.convert("RGB"))[:50].max() > 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.pdf", ".png"),
        ("-o a.png --start 2 --stop 5", "no box in those frames"),
        ("-o a.gif --stop 9000000", "Lower --stop"),
        ("-o a.png --frames absent", "not a folder of images"),
    ],
)
def test_draw_refusals(cli, boxes, tmp_path, arguments, message):
    path = boxes("out.txt", [1, 9_000_000], (1, 2))
    result = cli(f"draw out.txt {arguments}")
    assert (result.code, list(tmp_path.iterdir())) == (1, [path])
    assert message in result.err


@pytest.mark.parametrize(
    ("name", "members"),
    [
        ("dancetrack0003", ["tracker/dancetrack0003.txt"]),
        ("v_-abc_c008", ["v_-abc_c008.txt"]),
        ("MOT17-01-SDP", ["MOT17-01-DPM.txt", "MOT17-01-FRCNN.txt", "MOT17-01-SDP.txt"]),
    ],
)
def test_pack(cli, boxes, name, members):
    path = boxes(f"out/{name}.txt", ids=(1, 2))
    assert "and these are 1" in cli("pack out -o a.zip").err
    with ZipFile("a.zip") as archive:
        assert archive.namelist() == members
        assert archive.read(members[0]).decode() == path.read_text()


def test_pack_for_seadronessee(cli, boxes):
    boxes("out/test_4.txt", [2], [1])
    images = [{"id": n, "video_id": 4, "frame_index": 312 + n} for n in range(2)]
    Path("test.json").write_text(json.dumps({"videos": [{"id": 4}], "images": images}))
    assert "annotations" in cli("pack out -o a.zip").err
    assert cli("pack out -o a.zip --annotations test.json").code == 0
    with ZipFile("a.zip") as archive:
        assert archive.read("4.txt") == b"313,1,100,100,50,100\n"


@pytest.mark.parametrize(
    ("name", "frames", "message"),
    [("dancetrack0009", [0], "from 0"), ("notes", [1], "notes is not named like")],
)
def test_pack_refusals(cli, boxes, name, frames, message):
    boxes("out/dancetrack0003.txt", ids=(1, 2))
    boxes(f"out/{name}.txt", frames, (1, 2))
    assert message in cli("pack out -o a.zip").err
    assert not Path("a.zip").exists()
