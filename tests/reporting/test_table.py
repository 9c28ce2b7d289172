import csv
import io
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from spikingmot.evaluation.intervals import Interval
from spikingmot.reporting.table import Row, Spread, Table, summarise

AWKWARD = ["=1+1", "<b>x</b> & y", "a|b *c* _d_ `e`", "[f](g)", r"\input{h} 5% $i$", "j_k\nl"]


def cells_of(page):
    texts = []
    parser = HTMLParser()
    parser.handle_data = lambda text: texts.append(text) if text.strip() else None
    parser.feed(page)
    return texts


@pytest.fixture
def awkward():
    return Table("Title", {"Name": ""}, [Row({"Name": text}) for text in AWKWARD])


def test_a_spread_is_the_mean_and_sample_deviation():
    assert summarise([1, 2, 6]) == (3, pytest.approx(7**0.5))
    assert (summarise([None, 4]), summarise([None])) == (4, None)


def test_numbers_are_formatted_for_readers_and_stay_numbers_in_csv():
    cells = {"HOTA": Spread(55.123, 0.46), "Gain": Interval(-1.25, -2, 0.5), "Energy": None}
    table = Table("Title", dict.fromkeys(cells, ".1f"), [Row(cells, "A", ("one", "two"))])
    assert table.text().splitlines()[3].split("  ")[:2] == ["55.1 ± 0.5", "-1.2 [-2.0, +0.5]"]
    assert table.csv().splitlines() == [
        "Section,HOTA,HOTA sd,Gain,Gain low,Gain high,Sources",
        "A,55.123,0.46,-1.25,-2,0.5,one two",
    ]


def test_text_reads_the_same_in_html_and_in_rendered_markdown(awkward):
    expected = ["Name", *(" ".join(text.split()) for text in AWKWARD)]
    assert cells_of(awkward.html()) == expected
    assert cells_of(MarkdownIt().enable("table").render(awkward.markdown())) == expected


def test_text_is_no_formula_in_csv_and_no_command_in_latex(awkward):
    assert [row[0] for row in csv.reader(io.StringIO(awkward.csv()))] == [
        "Name",
        "'=1+1",
        *AWKWARD[1:],
    ]
    assert r"\textbackslash{}input\{h\} 5\% \$i\$" in awkward.latex()
