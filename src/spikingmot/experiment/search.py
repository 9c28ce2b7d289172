"""What the searches of `sweeps/` add to Hydra's Optuna sweeper."""

import warnings
from pathlib import Path
from typing import Any

import optuna
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, read_write


class ResumeStudy(Callback):
    """Starts a new study at the configured values, and gives an old one only the trials it lacks.

    So the best trial is never worse than the defaults, and `n_trials` is the study's total.
    """

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        sweeper = config.hydra.sweeper
        Path(config.hydra.sweep.dir).mkdir(parents=True, exist_ok=True)
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(
            sweeper.storage,
            study_name=sweeper.study_name,
            direction="maximize",
            load_if_exists=True,
        )
        finished = len(study.get_trials(states=(optuna.trial.TrialState.COMPLETE,)))
        if not finished:
            with warnings.catch_warnings(action="ignore"):  # Optuna 2 calls it experimental
                study.enqueue_trial({key: OmegaConf.select(config, key) for key in sweeper.params})
        with read_write(sweeper):
            sweeper.n_trials = max(sweeper.n_trials - finished, 0)
            sweeper.sampler.seed += finished  # or the first random trials would come again
