"""Times the scorer against TrackEval's evaluator on files, with OC-SORT's DanceTrack results."""

import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from tempfile import TemporaryDirectory

import trackeval

from spikingmot.data import download
from spikingmot.data.dancetrack import DanceTrack
from spikingmot.data.mot_format import read_tracks
from spikingmot.evaluation.scoring import Scorer


def timed(label: str, function: Callable[[], float]) -> None:
    start = time.process_time()
    with redirect_stdout(StringIO()):
        hota = function()
    print(f"{label:32} {time.process_time() - start:5.1f} CPU-s   HOTA {hota:.3f}")


def evaluator() -> float:
    with TemporaryDirectory() as output:
        config = {
            "GT_FOLDER": str(download.fetch(download.listed("DanceTrack-val")[0]).parents[2]),
            "TRACKERS_FOLDER": str(files[0].parents[1]),
            "TRACKERS_TO_EVAL": ["ocsortori"],
            "TRACKER_SUB_FOLDER": "",
            "OUTPUT_FOLDER": output,
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {sequence.name: sequence.length for sequence in scorer.sequences},
        }
        metrics = [
            trackeval.metrics.HOTA(),
            trackeval.metrics.CLEAR(),
            trackeval.metrics.Identity(),
        ]
        options = {"PLOT_CURVES": False, "TIME_PROGRESS": False, "LOG_ON_ERROR": None}
        dataset = trackeval.datasets.MotChallenge2DBox(config)
        results = trackeval.Evaluator(options).evaluate([dataset], metrics)[0]
    combined = results["MotChallenge2DBox"]["ocsortori"]["COMBINED_SEQ"]
    return 100 * combined["pedestrian"]["HOTA"]["HOTA"].mean()


files = [download.fetch(file) for file in download.listed("ocsortori")]
tracks = [read_tracks(file) for file in files]
scorer = Scorer(DanceTrack().sequences("val"))
Scorer(scorer.sequences[:1]).hota(tracks[:1])  # loads the compiled kernels
timed("Scorer.hota", lambda: scorer.hota(tracks))
timed("Scorer.score", lambda: scorer.score(tracks).summary()["HOTA"])
timed("TrackEval's evaluator on files", evaluator)
