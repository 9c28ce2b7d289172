import pickle

import numpy as np
import pytest
from PIL import Image

from spikingmot import InputError, Tracker
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.predictors.still import NoMotion
from spikingmot.tracking.appearance import Embedder, embed_sequences
from spikingmot.tracking.batch import track_sequences
from spikingmot.tracking.deepsort import deepsort
from spikingmot.tracking.model import save_model

RED, BLUE, GREEN = np.eye(3)
BOX = np.array([100.0, 20, 150, 140])
RIGHT = np.array([1, 0, 1, 0])


def meeting():
    """Frames and boxes of a red and a blue object that meet and turn back."""
    for gap in 3 * np.abs(np.arange(-20, 21)):
        boxes = np.stack([BOX - gap * RIGHT, BOX + gap * RIGHT])
        image = np.full((160, 260, 3), 128, np.uint8)
        for (x1, y1, x2, y2), colour in zip(boxes.astype(int), (RED, BLUE), strict=True):
            image[y1:y2, x1:x2] = 255 * colour
        yield image, boxes


def mean_colours(image, boxes):
    return [image[y1:y2, x1:x2].mean(axis=(0, 1)) for x1, y1, x2, y2 in boxes.astype(int)]


def test_appearance_keeps_the_ids_that_motion_swaps():
    by_motion, by_looks = Tracker("botsort"), Tracker("deepsort")
    for image, boxes in meeting():
        swapped = by_motion.update(boxes)
        kept = by_looks.update(boxes, embeddings=mean_colours(image, boxes))
    assert swapped.tolist() == [2, 1]
    assert kept.tolist() == [1, 2]


def after_a_gap(box, embedding, history=(RED,) * 5, **options):
    tracker = Tracker("deepsort")
    for vector in history:
        tracker.update([BOX], embeddings=[vector])
    tracker.update([], embeddings=[])
    return pickle.loads(pickle.dumps(tracker)).update([box], embeddings=[embedding], **options)[0]


def test_a_lost_track_needs_both_its_looks_and_its_place():
    assert after_a_gap(BOX, 7 * RED) == 1
    assert after_a_gap(BOX, RED + 0.7 * BLUE) == 1  # cosine distance 0.18
    assert after_a_gap(BOX, RED + 0.8 * BLUE) == -1  # 0.22
    assert after_a_gap(BOX, np.nan * RED) == -1
    assert after_a_gap(BOX + 20 * RIGHT, RED) == 1
    assert after_a_gap(BOX + 80 * RIGHT, RED) == -1
    assert after_a_gap(BOX + 80 * RIGHT, RED, warp=[[1, 0, 80], [0, 1, 0]]) == 1


def test_the_gallery_holds_the_last_hundred_looks():
    assert after_a_gap(BOX, RED, [RED] + [GREEN] * 99) == 1
    assert after_a_gap(BOX, RED, [RED] + [GREEN] * 100) == -1


def test_the_track_seen_last_chooses_first():
    tracker = Tracker("deepsort")
    tracker.update([BOX, BOX + 10 * RIGHT], embeddings=[RED, RED + 0.5 * BLUE])
    assert tracker.update([BOX + 10 * RIGHT], embeddings=[RED + 0.5 * BLUE]).tolist() == [2]
    assert tracker.update([BOX], embeddings=[RED]).tolist() == [2]


def test_missing_or_changed_embeddings_are_explained(tmp_path):
    save_model(tmp_path, NoMotion(), deepsort())
    tracker = Tracker(tmp_path)
    with pytest.raises(InputError, match="embeddings="):
        tracker.update([BOX])
    tracker.update([BOX], embeddings=[RED])
    with pytest.raises(InputError, match="2 wide"):
        tracker.update([BOX], embeddings=[[1, 0]])


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """A tiny timm network with random weights, which tell plain colours apart well enough."""
    import timm
    import torch

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("network")
    model = timm.create_model("test_resnet", zero_init_last=False)
    timm.models._hub.save_for_hf(model, folder, safe_serialization=True)
    return f"local-dir:{folder}"


def test_the_embedder_takes_any_box(network):
    image, boxes = next(meeting())
    embedder = Embedder(network)
    odd = np.array([[-50, -50, -10, -10], [250, 100, 900, 900], [5, 5, 5.1, 5.1]])
    vectors = embedder(image, np.vstack([boxes, odd]))
    assert np.isfinite(vectors).all()
    assert not np.allclose(vectors[0], vectors[1])
    np.testing.assert_allclose(embedder(image, boxes[1:])[0], vectors[1], atol=1e-3)
    assert embedder(image, boxes[:0]).shape == (0, vectors.shape[1])


def test_a_benchmark_run_goes_from_images_to_ids(network, tmp_path, monkeypatch):
    monkeypatch.setenv("SPIKINGMOT_DATA", str(tmp_path))
    frames, boxes = zip(*meeting(), strict=True)
    images = tuple(tmp_path / f"{number}.bmp" for number in range(len(frames)))
    for path, frame in zip(images, frames, strict=True):
        Image.fromarray(frame).save(path)
    found = BoxTable.build(np.arange(2 * len(frames)) // 2 + 1, boxes)
    sequences = [Sequence("meeting", len(frames), 30, 260, 160, found, images=images)] * 2
    vectors = embed_sequences(sequences, [found] * 2, network)
    tables = track_sequences(NoMotion(), deepsort(), sequences, [found] * 2, embeddings=vectors)
    assert [table.ids[-2:].tolist() for table in tables] == [[1, 2], [1, 2]]
