import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from spikingmot.data import download
from spikingmot.errors import InputError

FILE, CONTENTS = "owner/repository/commit/boxes.txt", b"1,1,10,10,5,5\n"


@pytest.fixture(params=["folder", "url"])
def original(request, tmp_path, monkeypatch):
    """The one file of a mirror, which is a folder or a local server."""
    mirror = tmp_path / "mirror"
    (mirror / FILE).parent.mkdir(parents=True)
    (mirror / FILE).write_bytes(CONTENTS)
    monkeypatch.setattr(download, "checksums", lambda: {FILE: hashlib.sha256(CONTENTS).hexdigest()})
    monkeypatch.setenv("SPIKINGMOT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("SPIKINGMOT_MIRROR", url if request.param == "url" else str(mirror))
        yield mirror / FILE
        server.shutdown()


def test_a_file_is_fetched_once_and_again_if_damaged(original, tmp_path):
    copy = download.fetch(FILE)
    assert copy == tmp_path / "data" / FILE
    copy.write_text("damaged")
    download.fetch(FILE)
    original.unlink()
    assert download.fetch(FILE).read_bytes() == CONTENTS


@pytest.mark.parametrize("fault", ["missing", "changed"])
def test_a_failed_download_is_named_and_leaves_nothing(original, tmp_path, fault):
    if fault == "missing":
        original.unlink()
    else:
        original.write_text("other boxes")
    with pytest.raises(InputError, match=f"Cannot fetch .*{FILE}"):
        download.fetch(FILE)
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]


def test_the_manifest_pins_every_file():
    assert len(download.listed("DanceTrack-val")) == 2 * 25
    for file, checksum in download.checksums().items():
        assert (len(file.split("/")[2]), len(checksum)) == (40, 64)
