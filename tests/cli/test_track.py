import subprocess
import sys
from pathlib import Path

import pytest

from spikingmot.cli import track_files
from spikingmot.data.mot_format import read_tracks

TRACK = "track det.txt -o out.txt --model bytetrack"


def ids_by_frame(path="out.txt", left=100):
    tracks = read_tracks(path)
    tracks = tracks[tracks.boxes[:, 0] == left]
    return dict(zip(tracks.frames.tolist(), tracks.ids.tolist(), strict=True))


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_file_gives_a_file(cli, boxes):
    boxes("det.txt")
    result = cli(TRACK)
    assert (result.code, result.out) == (0, "")
    assert "2 tracks" in result.err
    assert Path("out.txt").read_text().splitlines()[-2:] == [
        "10,1,100,100,50,100,0.9,-1,-1,-1",
        "10,2,400,100,50,100,0.9,-1,-1,-1",
    ]


@pytest.mark.parametrize("layout", ["in/{}/det/det.txt", "in/{}.txt"])
def test_a_folder_gives_a_folder(cli, boxes, tmp_path, layout):
    boxes(layout.format("a"))
    boxes(layout.format("b"))
    assert cli("track in -o out --model sort").code == 0
    assert files(tmp_path / "out") == ["a.txt", "b.txt"]
    assert Path("out/a.txt").read_text() == Path("out/b.txt").read_text() != ""


def test_an_output_named_as_a_file_takes_one_sequence(cli, boxes):
    boxes("in/a/det/det.txt")
    boxes("in/b/det/det.txt")
    assert cli("track in/a -o out.txt --model sort").code == 0
    assert len(read_tracks("out.txt")) == 20
    assert "2 sequences, so -o must name a folder" in cli("track in -o both.txt").err


def test_the_frame_rate_comes_from_seqinfo_unless_given(cli, boxes):
    boxes("clip/det/det.txt", [*range(1, 11), *range(26, 36)])
    Path("clip/seqinfo.ini").write_text("[Sequence]\nframeRate=5\n")
    cli("track clip -o slow --model bytetrack")
    cli("track clip -o fast --model bytetrack --fps 30")
    assert len(set(ids_by_frame("slow/clip.txt").values())) == 2  # the gap lasts three seconds
    assert len(set(ids_by_frame("fast/clip.txt").values())) == 1


@pytest.mark.parametrize("gap", [1000, 9_999_000])
def test_time_passes_in_frames_that_the_file_lacks(cli, boxes, gap):
    boxes("det.txt", [*range(1, 11), *range(gap + 11, gap + 21)])
    cli(TRACK)
    assert ids_by_frame()[10] != ids_by_frame()[gap + 20]


def test_dropped_frames_keep_the_id(cli):
    rows = [f"{n},-1,{10 * n},100,50,100,0.9\n" for n in (*range(1, 21), *range(27, 31))]
    Path("det.txt").write_text("".join(rows))
    cli(TRACK)
    tracks = read_tracks("out.txt")
    assert (set(tracks.ids), tracks.frames[-4]) == ({1}, 27)


def test_an_empty_file_gives_an_empty_file(cli, boxes):
    boxes("det.txt", [])
    assert (cli(TRACK).code, Path("out.txt").read_text()) == (0, "")


def test_frames_from_zero_keep_their_numbers(cli, boxes):
    boxes("det.txt")
    cli(TRACK)
    from_one = ids_by_frame()
    boxes("det.txt", range(10))
    cli(TRACK)
    assert ids_by_frame() == {frame - 1: identity for frame, identity in from_one.items()}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", " "),
        lambda text: text.replace(",", "\t"),
        lambda text: "frame;id;x;y;w;h;score\r\n" + text.replace(",", ";").replace("\n", "\r\n"),
        lambda text: text[text.index("6,-1,100") :] + text[: text.index("6,-1,100")],
        lambda text: text.replace(",-1,-1,-1", "").replace(",-1,", ",3.0,"),
        lambda text: text.replace(",-1,-1,-1", ",-1,-1"),
    ],
    ids=["spaces", "tabs", "spreadsheet", "unsorted", "7 columns", "9 columns"],
)
def test_files_as_people_save_them(cli, boxes, resave):
    path = boxes("det.txt")
    cli("track det.txt -o clean.txt --model bytetrack")
    path.write_bytes(resave(path.read_text()).encode())
    cli(TRACK)
    assert Path("out.txt").read_text() == Path("clean.txt").read_text()


def test_degenerate_boxes_change_nothing_and_are_counted(cli, boxes):
    path = boxes("det.txt")
    cli("track det.txt -o clean.txt --model bytetrack")
    path.write_text(path.read_text() + "3,-1,9,9,0,9,1,-1,-1,-1\n4,-1,nan,9,9,9,1,-1,-1,-1\n")
    message = cli(TRACK).err
    assert "dropped 2 of 22 rows" in message
    assert "line 21" in message
    assert Path("out.txt").read_text() == Path("clean.txt").read_text()


@pytest.mark.parametrize("score", [-1, 1, 90, 0.55])
def test_scores_on_another_scale_give_tracks(cli, boxes, score):
    boxes("det.txt", score=score)
    cli(TRACK)
    assert set(read_tracks("out.txt").ids) == {1, 2}


def test_an_empty_result_is_never_silent(cli, boxes):
    boxes("det.txt", score=0.01)
    assert "Warning: det.txt: no track was found" in cli(TRACK).err


def test_classes_stay_apart_and_are_written(cli):
    rows = [f"{n},-1,100,100,50,100,0.9,{2 * (n > 10)}\n" for n in range(1, 21)]
    Path("det.txt").write_text("".join(rows))
    cli(TRACK)
    tracks = read_tracks("out.txt")
    assert set(zip(tracks.ids, tracks.classes, strict=True)) == {(1, 0), (2, 2)}


def test_a_box_given_twice_never_repeats_an_id(cli, boxes):
    path = boxes("det.txt", ids=[-1])
    path.write_text(path.read_text() * 2)
    cli(TRACK)
    tracks = read_tracks("out.txt")  # refuses a repeated id
    assert tracks.frames[-1] == 10


@pytest.mark.parametrize(
    "row", ["11,-1,left,100,50,100,0.9,-1,-1,-1", "11,-1,100,1", "1000000000,-1,1,1,5,5,1,-1,-1,-1"]
)
def test_a_damaged_row_leaves_no_output(cli, boxes, row):
    boxes("in/a.txt")
    path = boxes("in/b.txt")
    path.write_text(path.read_text() + row)
    result = cli("track in -o out --model bytetrack")
    assert result.code == 1
    assert result.err.startswith(f"Error: {Path('in/b.txt')}, line 21")
    assert not Path("out").exists()


def test_an_interruption_leaves_no_output(cli, boxes, tmp_path, monkeypatch):
    def interrupt_the_second(tracker, detections, advance):
        if len(detections) == 2:
            raise KeyboardInterrupt
        return detections

    boxes("in/a.txt")
    boxes("in/b.txt", [1])
    monkeypatch.setattr(track_files, "track_table", interrupt_the_second)
    assert cli("track in -o out --model sort").code == 130
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt -o in/a.txt", "never overwritten"),
        ("in/a.txt -o link.txt", "never overwritten"),
        ("in -o in/../in", "never overwritten"),
        ("in/a.txt -o in", "not an ordinary file"),
        ("in -o link.txt", "never overwritten"),
        ("in -o link.txt/out", "is a file, not a folder"),
        ("absent.txt -o out.txt", "Cannot read absent.txt"),
        ("in -o out --fps 0", "fps must be above 0"),
        ("in -o out --model bytetrak", "bytetrack"),
    ],
)
def test_refusals_touch_nothing(cli, boxes, tmp_path, arguments, message):
    path = boxes("in/a.txt")
    Path("link.txt").hardlink_to(path)
    before = path.read_text(), files(tmp_path)
    result = cli(f"track --model sort {arguments}")
    assert result.code == 1
    assert message in result.err
    assert (path.read_text(), files(tmp_path)) == before


def test_offline_options_are_labelled(cli, boxes):
    boxes("det.txt", [*range(1, 11), *range(16, 21), *range(81, 91)])
    assert "online" in cli(TRACK).err
    assert (13 in ids_by_frame(), ids_by_frame()[90] == ids_by_frame()[10]) == (False, False)
    assert "offline" in cli(f"{TRACK} --fill-gaps --repair-ids").err
    assert ids_by_frame()[13] == ids_by_frame()[90] == ids_by_frame()[10]


def test_a_terminal_gets_a_progress_bar(cli, boxes, monkeypatch):
    boxes("det.txt")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "10/10" in cli(TRACK).err


def test_a_wrong_option_exits_with_two(cli):
    assert cli("track det.txt").code == 2


def test_track_and_eval_load_no_heavy_library(boxes, tmp_path):
    boxes("det.txt")
    script = f"""
import sys
from spikingmot.cli.app import app
for command in ({TRACK!r}, "eval out.txt out.txt"):
    app(command.split(), standalone_mode=False)
assert not {{"torch", "pytorch_lightning", "hydra", "pandas", "matplotlib"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
