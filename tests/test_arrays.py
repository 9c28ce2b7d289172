import subprocess
import sys

KERNEL = "from spikingmot.arrays import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_an_edit_to_a_callee_reaches_its_cached_caller(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "a.py").write_text(KERNEL.format("from package.b import inner", "outer", "inner()"))
    command = [sys.executable, "-B", "-c", "from package.a import outer; print(outer())"]
    for answer in ("1", "2"):
        (package / "b.py").write_text(KERNEL.format("", "inner", answer))
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == answer
