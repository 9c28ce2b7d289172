import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spikingmot.data import text_rows
from spikingmot.data.atomic import atomic_path
from spikingmot.data.mot_format import read_table, read_tracks, read_truth, write_table
from spikingmot.data.sequence import BoxTable
from spikingmot.errors import InputError

CLEAN = "1,3,100.5,100,50,100,0.9,-1,-1,-1\n2,4,400,110,50.25,100,0.8,-1,-1,-1\n"
HEADER = "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n"
SAVED_FORMS = {
    "clean": CLEAN,
    "spaces": CLEAN.replace(",", "  "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "header": HEADER + CLEAN,
    "title, comment and empty rows": f"Export\n\n{HEADER}{CLEAN},,,\n# the end\n",
    "pandas header": "0,1,2,3,4,5,6,7,8,9\n" + CLEAN,
    "pandas index": ",0,1,2,3,4,5,6,7,8,9\n0," + CLEAN.replace("\n2,", "\n1,2,"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "quoted": CLEAN.replace("100.5", '"100.5"'),
    "unsorted": "".join(reversed(CLEAN.splitlines(keepends=True))),
    "ids as floats": CLEAN.replace(",3,", ",3.0,"),
    "7 columns": CLEAN.replace(",-1,-1,-1", ""),
    "9 columns": CLEAN.replace(",-1,-1,-1", ",1,0.5"),
    "world coordinates": CLEAN.replace("-1,-1,-1", "4.5,5.5,0"),
    "named corners": ",score,x1,y1,x2,y2,frame,track_id\n"
    "0,0.9,100.5,100,150.5,200,1,3\n1,0.8,400,110,450.25,210,2,4\n",
    "named centres and text": "frame,id,cx,cy,w,h,conf,name\n"
    "1,3,125.5,150,50,100,0.9,dog\n2,4,425.125,160,50.25,100,0.8,dog\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "boxes.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_files_as_people_save_them(saved, form):
    table = read_table(saved(SAVED_FORMS[form]))
    assert table.frames.tolist() == [1, 2]
    assert table.ids.tolist() == [3, 4]
    assert table.boxes.tolist() == [[100.5, 100, 150.5, 200], [400, 110, 450.25, 210]]
    assert table.scores.tolist() == [0.9, 0.8]
    assert table.classes.tolist() == [1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "1 1 9 9 5 5 1.000",
        "1,1,9,9,5,5,0.87\n2,1,9,9,5,5,1",
        "1,1,9,9,5,5,0.50\n2,1,9,9,5,5,1\n3,1,9,9,5,5,1",
    ],
)
def test_a_whole_last_value_needs_no_line_break(saved, text):
    assert read_table(saved(text)).scores[-1] == 1


def test_six_columns_have_no_score(saved):
    assert read_table(saved("1,1,10,10,5,5")).scores.tolist() == [-1]


@pytest.mark.parametrize("text", ["", "\n\n", HEADER, "# nothing found\n"])
def test_empty_files(saved, text):
    assert read_table(saved(text)).boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("400", "left"), "line 2: a value is missing or is not a number"),
        (CLEAN.replace("100.5", "left"), "line 1: a value is missing"),
        (CLEAN.replace("400", ""), "line 2: a value is missing"),
        (CLEAN.replace("2,4", "#REF!,4"), "line 2: a value is missing"),
        (HEADER + CLEAN * 50 + "\n3,4,400,11", "line 103: expected 10 values.*found 4"),
        ("1,1,10,10,5,5,0.90\n2,1,10,10,5,5,0.8", "line 2: the file seems cut short"),
        ("when,id,x1,y1,x2,y2\n1,1,10,10,15,15\n", "no column called frame"),
        ("1,1,10,10,5\n", "line 1: expected 6 or more values"),
        (CLEAN.replace("2,4", "2.5,4"), "line 2: the frame is 2.5"),
        (CLEAN.replace("2,4", "-2,4"), "line 2: the frame is -2"),
        (CLEAN.replace("2,4", "1000000000,4"), "line 2: the frame is 1000000000"),
        (CLEAN.replace("2,4", "2,nan"), "line 2: the id is nan"),
        ("1;1;10;10;5;5\n2;1;1.523;10;5;5\n", "line 2: .*thousands"),
        ("1,1,10,10,-5,-5\n", "line 1: .*width, height"),
        ("<html>Not found</html>", "not UTF-8 text with rows of numbers"),
        ("1,1,10,10,5,5\n" * 5_001, "frame 1 is over the limit of 5,000 boxes"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_is_named_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=rf"boxes\.txt.*{message}"):
        read_table(saved(text))


def test_other_encodings_and_oversized_files_are_refused(saved, monkeypatch):
    with pytest.raises(InputError, match="not UTF-8"):
        read_table(saved(CLEAN, "utf-16"))
    monkeypatch.setattr(text_rows, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_table(saved(CLEAN))


def test_degenerate_rows_are_dropped_and_counted(saved, caplog):
    bad = [f"1,9,{box},0.9,-1,-1,-1\n" for box in ("1,1,0,5", "1,1,-2,5", "nan,1,5,5", "1,1,inf,5")]
    assert len(read_table(saved(HEADER + CLEAN + "".join(bad)))) == 2
    assert "dropped 4 of 6 rows" in caplog.text
    assert "line 4" in caplog.text


def test_corners_in_place_of_sizes_get_a_warning(saved, caplog):
    read_table(saved("".join(f"{n},-1,100,100,50,100\n" for n in range(1, 11))))
    assert not caplog.text
    read_table(saved("".join(f"{n},-1,400,150,450,200\n" for n in range(1, 11))))
    assert "x2 and y2" in caplog.text


def test_a_repeated_id_is_refused_in_tracks_only(saved):
    path = saved(CLEAN + CLEAN.splitlines()[1])
    assert len(read_table(path)) == 3
    with pytest.raises(InputError, match=r"boxes\.txt: frame 2 has id 4 more than once"):
        read_tracks(path)


def test_truth_scores_class_one_or_else_every_class(saved, caplog):
    mixed = read_truth(saved("1,1,1,1,5,5,1,1,1\n1,2,1,1,5,5,0,7,1\n1,3,1,1,5,5,1,3,1\n"))
    assert (mixed.scores.tolist(), mixed.classes.tolist()) == ([1, 0, 1], [1, 7, 3])
    assert "only class 1 is scored" in caplog.text
    assert read_truth(saved("1,1,1,1,5,5,1,3,1\n1,2,1,1,5,5,1,0,1\n")).classes.tolist() == [1, 1]


POSITIONS, SIZES = st.floats(-5000, 5000), st.floats(0.01, 5000)
ROW = st.tuples(
    st.integers(0, 10**7),
    st.integers(-1, 10**12),
    st.tuples(POSITIONS, POSITIONS, SIZES, SIZES),
    st.floats(0, 1),
    st.integers(0, 80),
)


@settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(ROW, max_size=12))
def test_round_trip(tmp_path, rows):
    frames, ids, ltwh, scores, classes = ([row[n] for row in rows] for n in range(5))
    boxes = [(x, y, x + w, y + h) for x, y, w, h in ltwh]
    table = BoxTable.build(frames, boxes, ids, scores, classes)
    write_table(tmp_path / "out.txt", table)
    again = read_table(tmp_path / "out.txt")
    for column in ("frames", "ids", "classes"):
        assert np.array_equal(getattr(again, column), getattr(table, column))
    assert again.boxes == pytest.approx(table.boxes, abs=0.002)
    assert again.scores == pytest.approx(table.scores, abs=1e-6)


def test_a_failed_write_keeps_the_old_file(saved, tmp_path):
    def fail_half_way():
        with atomic_path(path) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    path = saved("old")
    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_table(tmp_path / "pipe", BoxTable.build([], []))


@pytest.mark.parametrize(
    "text",
    [
        "1,-1,0,0,9,9,0.9,1000,2300,0\n2,-1,0,0,9,9,0.9,1017,2300,0\n",
        "frame,id,x,y,w,h,conf,timestamp\n1,-1,0,0,9,9,0.9,0\n2,-1,0,0,9,9,0.9,40\n",
    ],
)
def test_positions_and_times_in_the_eighth_column_are_no_classes(tmp_path, text):
    (tmp_path / "det.txt").write_text(text)
    table = read_table(tmp_path / "det.txt")
    assert (table.classes.tolist(), table.scores.tolist()) == ([1, 1], [0.9, 0.9])
