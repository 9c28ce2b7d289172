import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from spikingmot import Tracker
from spikingmot.cli import main, track_video
from spikingmot.data.layout import read_info
from spikingmot.data.mot_format import read_tracks
from spikingmot.data.video import open_video, write_video
from spikingmot.detectors.frames import Found, FrameDetector
from spikingmot.reporting.drawing import colour_of

LENGTH = 30
GROUND = np.random.default_rng(0).integers(0, 120, (30, 60, 3), np.uint8).repeat(4, 0).repeat(4, 1)


class BrightBoxes(FrameDetector):
    """Finds the red object and the green one."""

    names = ("red", "green")

    def propose(self, image):
        places = [np.nonzero(image[..., channel] > 200) for channel in range(2)]
        boxes = [[x.min(), y.min(), x.max() + 1, y.max() + 1] for y, x in places]
        return Found(np.array(boxes), np.array([0.9, 0.9]), np.arange(2))


def footage(shake=0):
    for frame in range(LENGTH):
        image = GROUND.copy()
        image[10:50, 40 + 2 * frame : 60 + 2 * frame] = (255, 0, 0)
        image[70:110, 180 - 2 * frame : 200 - 2 * frame] = (0, 255, 0)
        yield np.roll(image, shake * (frame >= 10), axis=1)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(track_video, "HuggingFaceDetector", BrightBoxes)
    with write_video(tmp_path / "in.mkv", 12) as append:
        for image in footage():
            append(image)


def track(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["track", "--model", "bytetrack", "-o", "out.txt", *arguments])
    return stop.value.code


def test_detections_saved_into_a_sequence_keep_the_videos_rate():
    assert track("in.mkv", "--save-detections", "clips/a/det/det.txt") == 0
    assert read_info(Path("clips/a")).fps == 12


def test_a_video_becomes_tracks_and_a_rendering_at_its_own_rate():
    assert track("in.mkv", "--render", "out.mp4") == 0
    tracks = read_tracks("out.txt")
    assert tracks.frames.tolist() == np.repeat(range(1, LENGTH + 1), 2).tolist()
    assert set(zip(tracks.ids, tracks.classes, strict=True)) == {(1, 0), (2, 1)}
    assert tracks.boxes[-2] == pytest.approx([98, 10, 118, 50], abs=1)
    with open_video("out.mp4") as video:
        frames = list(video.frames)
    assert (video.fps, len(frames)) == (12, LENGTH)
    outline = frames[-1][102:114, 128:138].mean(axis=1)  # around the green object's lower edge
    assert np.abs(outline - colour_of(2)).max(axis=1).min() < 60


def test_classes_and_frames_can_be_limited():
    assert track("in.mkv", "--classes", "green", "--max-frames", "4", "--fill-gaps") == 0
    tracks = read_tracks("out.txt")
    assert tracks.frames.tolist() == [1, 2, 3, 4]
    assert tracks.boxes[:, 1] == pytest.approx([70] * 4, abs=1)


@pytest.mark.parametrize(
    ("options", "ids"), [([], 4), (["--camera", "flow"], 2), (["--camera", "ecc"], 2)]
)
def test_compensation_carries_a_folder_of_frames_through_a_jolt(tmp_path, options, ids):
    (tmp_path / "frames").mkdir()
    for number, image in enumerate(footage(shake=24)):
        Image.fromarray(image).save(tmp_path / f"frames/{number}.bmp")
    assert track("frames", *options) == 0
    assert len(set(read_tracks("out.txt").ids)) == ids


def test_stored_detections_and_deepsort_work_on_video(tmp_path, monkeypatch):
    monkeypatch.setattr(track_video, "Embedder", lambda: lambda _, boxes: np.ones((len(boxes), 3)))
    (tmp_path / "det.txt").write_text("".join(f"{f},-1,5,5,20,40,0.9\n" for f in (2, 3, 5)))
    assert track("in.mkv", "--detector", "det.txt", "--model", "deepsort") == 0
    tracks = read_tracks("out.txt")
    assert (tracks.frames.tolist(), tracks.ids.tolist()) == ([2, 3, 5], [1, 1, 1])


def test_ctrl_c_leaves_the_frames_done(monkeypatch, capsys):
    calls, update = [], Tracker.update

    def interrupted(*arguments, **options):
        calls.append(1)
        if len(calls) == 5:
            signal.raise_signal(signal.SIGINT)
        return update(*arguments, **options)

    monkeypatch.setattr(Tracker, "update", interrupted)
    assert track("in.mkv", "--render", "out.mp4") == 130
    assert "holds the first 5 frames" in capsys.readouterr().err
    assert len(read_tracks("out.txt")) == 10
    with open_video("out.mp4") as video:
        assert len(list(video.frames)) == 5


def test_a_truncated_video_keeps_its_tracks_and_fails(tmp_path, capsys):
    whole = (tmp_path / "in.mkv").read_bytes()
    (tmp_path / "in.mkv").write_bytes(whole[:-1600])
    assert track("in.mkv") == 1
    last = read_tracks("out.txt").frames[-1]
    message = capsys.readouterr().err
    assert "truncated" in message
    assert f"holds the first {last} frames" in message


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["in.mkv", "--render", "in.mkv"], 1, "never overwritten"),
        (["in.mkv", "--render", "out.png"], 1, "End it in .mp4"),
        (["in.mkv", "--render", "a.mp4", "-o", "a.mp4"], 1, "Name two files"),
        (["in.mkv", "--classes", "gren"], 1, "Did you mean 'green'"),
        (["in.mkv", "--detector", "spikeyolo_23m"], 1, "SpikeYOLO export"),
        (["in.mkv", "--detector", "yolox_x.pth"], 1, "no file yolox_x.pth"),
        (["absent.mp4"], 1, "no video or folder"),
        (["det.txt", "--render", "out.mp4"], 2, "need footage"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(tmp_path, capsys, arguments, code, message):
    assert track(*arguments) == code
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.mkv"]


def test_saved_detections_give_the_same_tracks_without_the_detector():
    assert not track("in.mkv", "--save-detections", "det.txt")
    first = Path("out.txt").read_text()
    assert not track("in.mkv", "--detector", "det.txt")
    assert Path("out.txt").read_text() == first != ""
