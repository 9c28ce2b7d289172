import sys

import av
import numpy as np
import pytest
from PIL import Image

from spikingmot.data.frames import read_image
from spikingmot.data.video import open_video, write_video
from spikingmot.errors import InputError

NOISE = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), np.uint8)


def encode(path, codec="libx264", options=None, frames=NOISE, rotation=0, sound_seconds=0):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, 25, width=64, height=48)
        if rotation:
            stream.set_display_rotation(rotation)
        if sound_seconds:
            sound = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound_seconds), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux(sound.encode(samples) + sound.encode())
        for image in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path


def read_all(path):
    with open_video(path) as video:
        return list(video.frames)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov", ".avi"])
def test_written_frames_come_back_in_order_and_colour(tmp_path, suffix):
    colours = [(200, 10 * frame, 30) for frame in range(12)]
    path = tmp_path / f"12:30 é{suffix}"
    with write_video(path, 30000 / 1001) as append:
        for colour in colours:
            append(np.full((33, 47, 3), colour, np.uint8))
    with open_video(path) as video:
        assert video.fps == pytest.approx(29.97, abs=0.01)
        frames = np.stack(list(video.frames))
    assert frames.shape == (12, 34, 48, 3)
    assert np.abs(frames.mean(axis=(1, 2)) - colours).max() < 6


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mpeg4", {}),
    ],
)
def test_a_truncated_video_gives_its_frames_and_then_says_so(tmp_path, name, codec, options):
    path = encode(tmp_path / name, codec, options)
    assert len(read_all(path)) == 60
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with open_video(path) as video, pytest.raises(InputError, match=f"{name} is truncated"):
        frames.extend(video.frames)
    assert 15 < len(frames) < 40


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    assert len(read_all(encode(tmp_path / "a.mkv", sound_seconds=5))) == 60


def test_a_phone_video_is_turned_upright(tmp_path):
    bright_top = np.zeros((3, 48, 64, 3), np.uint8)
    bright_top[:, :10] = 255
    frame = read_all(encode(tmp_path / "a.mp4", frames=bright_top, rotation=-90))[0]
    assert frame.shape == (64, 48, 3)
    assert frame[:, -8:].min() > 200  # turned clockwise, the top is on the right


@pytest.mark.parametrize("content", [b"", b"not a video" * 50])
def test_an_unreadable_video_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=r"Cannot read .*a\.mp4"):
        read_all(tmp_path / "a.mp4")
    with pytest.raises(InputError, match="no video or folder"):
        read_all(tmp_path / "absent.mp4")


def test_a_folder_is_read_in_natural_order_at_any_depth(tmp_path):
    Image.new("RGBA", (8, 6), (10, 20, 30, 255)).save(tmp_path / "2.png")
    Image.new("L", (8, 6), 40).save(tmp_path / "9.png")
    Image.fromarray(np.full((6, 8), 50 * 256, np.uint16)).save(tmp_path / "10.png")
    assert [f[0, 0].tolist() for f in read_all(tmp_path)] == [[10, 20, 30], [40] * 3, [50] * 3]


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_truncated_image_is_named(tmp_path, name):
    path = tmp_path / name
    Image.fromarray(NOISE[0]).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=name):
        read_image(path)


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(InputError, match=r"cv2.*spikingmot\[video\]"):
        read_image(tmp_path / "a.png")
