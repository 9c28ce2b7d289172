import os
import sys

import pytest


@pytest.fixture(autouse=True, scope="session")
def scratch_data_folder(tmp_path_factory):
    """Fitted simulators and downloads stay out of the user's own data folder."""
    with pytest.MonkeyPatch.context() as patch:
        if "SPIKINGMOT_DATA" not in os.environ:
            patch.setenv("SPIKINGMOT_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def forget_datasets():
    """A process reads each dataset once, but tests reuse relative paths for other files."""

    def forget():
        for module, cached in (("datasets", "_open"), ("inputs", "_load")):
            if loaded := sys.modules.get(f"spikingmot.experiment.{module}"):
                getattr(loaded, cached).cache_clear()

    forget()
    return forget
