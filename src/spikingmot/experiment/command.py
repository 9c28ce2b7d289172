"""`spikingmot-run` and `src/run.py`. Slow imports wait until the options have been accepted."""

import json
import logging
import os
import shlex
import sys
from pathlib import Path
from typing import Any, ClassVar

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import ConfigCompositionException, OverrideParseException, SearchPathException
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from spikingmot.errors import InputError
from spikingmot.experiment.config import CONF
from spikingmot.experiment.journal import wandb_run
from spikingmot.experiment.options import check_options, explain

_USER_ERRORS = (
    InputError,
    ConfigCompositionException,
    OverrideParseException,
    SearchPathException,
    OmegaConfBaseException,
)

log = logging.getLogger(__name__)


def main() -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then passes errors on, and does not print them
    try:
        hydra.main(str(CONF), "config", version_base="1.3")(_task)()
    except _USER_ERRORS as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        PrintComparison.salvage()


def _task(cfg: DictConfig) -> float:
    """Run one job, and give a sweeper its HOTA."""
    check_options(cfg)
    from spikingmot.experiment.job import run_job
    from spikingmot.reporting.comparison import comparison

    settings = HydraConfig.get()
    folder, options = Path(settings.runtime.output_dir), list(settings.overrides.task)
    several = settings.mode == RunMode.MULTIRUN
    try:
        with wandb_run(cfg, folder, " ".join(options) or "defaults") as run:
            metrics = run_job(cfg, folder, run)
            if run is not None:
                run.log({k: v for k, v in metrics.items() if isinstance(v, int | float)})
    except (KeyboardInterrupt, SystemExit):  # Lightning turns the first into the second
        place = f"hydra.sweep.dir={folder.parent}" if several else f"hydra.run.dir={folder}"
        log.error(f"\nInterrupted. To resume, repeat the command with {shlex.quote(place)}")
        raise
    except Exception as error:
        if several:  # Hydra would keep it back until the last job has ended
            log.error(f"This job failed: {explain(error)}")
            PrintComparison.unfinished = folder.parent
        raise
    if not several:
        print(f"\n{comparison([(options, metrics)]).text()}")
    log.info(f"HOTA {metrics['HOTA']:.2f}. The job's files are in {folder}")
    return metrics["HOTA"]


class PrintComparison(Callback):
    """Ends a multirun with one table, which it also saves beside the jobs."""

    unfinished: ClassVar[Path | None] = None  # after a failed job, Hydra skips `on_multirun_end`

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        self.show(Path(config.hydra.sweep.dir))

    @classmethod
    def salvage(cls) -> None:
        if cls.unfinished and any(cls.unfinished.rglob("metrics.json")):
            cls.show(cls.unfinished)
        cls.unfinished = None

    @classmethod
    def show(cls, folder: Path) -> None:
        from spikingmot.reporting.comparison import comparison

        cls.unfinished = None
        jobs = sorted(folder.rglob("metrics.json"), key=lambda file: (len(str(file)), file))
        runs: Any = [
            (OmegaConf.load(job.parent / ".hydra" / "overrides.yaml"), json.loads(job.read_bytes()))
            for job in jobs
        ]
        table = comparison(runs)
        table.save(folder / "comparison")
        print(f"\n{table.text()}\nSaved as {folder / 'comparison'}.csv, .md and .tex")
