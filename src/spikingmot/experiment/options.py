"""Short messages for mistyped options."""

import difflib
import logging
from collections.abc import Iterable

from hydra.errors import MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError

from spikingmot.errors import InputError
from spikingmot.experiment.config import (
    CONF,
    check_count,
    check_kind,
    find_target,
    named_settings,
    plain,
)

log = logging.getLogger(__name__)


def check_options(cfg: DictConfig) -> None:
    """Check the options that no class's signature describes."""
    for flag in ("export", "search", *(f"offline.{s}" for s in cfg.offline)):
        check_kind(flag, OmegaConf.select(cfg, flag), bool)
    if cfg.camera_motion not in (False, True, "ecc", "flow"):
        raise InputError(f"camera_motion is false, true, ecc or flow, not {cfg.camera_motion!r}.")
    check_count("seed", cfg.seed, least=0)
    check_count("train.steps", cfg.train.steps)
    check_count("train.batch", cfg.train.batch)
    if cfg.train.learning_rate is not None:
        check_kind("train.learning_rate", cfg.train.learning_rate, float)
        if not cfg.train.learning_rate > 0:
            raise InputError(f"train.learning_rate must be above 0, not {cfg.train.learning_rate}.")
    check_count("energy.every", cfg.energy.every)
    for limit in ("sequences", "frames"):
        if cfg.energy[limit] is not None:
            check_count(f"energy.{limit}", cfg.energy[limit])
    learns = hasattr(find_target(plain(cfg.predictor), "predictor"), "predictor")
    if "network" in cfg.association and not learns and cfg.train.steps != _usual_steps():
        log.warning("train.steps is the predictor's. For the pair network: association.train.steps")
    neuron = plain(cfg.neuron)
    if neuron not in (named_settings("neuron", "lif"), plain(cfg.predictor).get("neuron")):
        log.warning("The neuron options have no effect: only SpikingMOT's predictors use them.")
    if cfg.search and cfg.split != "tune":
        raise InputError("A search may see only split=tune, so that the check half stays unseen.")


def _usual_steps() -> int:
    return OmegaConf.load(CONF / "config.yaml").train.steps


def explain(error: Exception) -> str:
    """An error's message, with the choices if a name was mistyped."""
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return _unknown(group, name, error.options)
    cause = error.__cause__
    if isinstance(cause, ConfigAttributeError | ConfigKeyError) and cause.parent_node is not None:
        name = str(cause.full_key)
        parent = name.removesuffix(str(cause.key))
        keys = (key for key in cause.parent_node if key not in ("_target_", "hydra"))
        return _unknown("option", name, [f"{parent}{key}" for key in keys])
    return str(error).partition("\nConfig search path")[0].strip()


def _unknown(what: str, name: str, choices: Iterable[str]) -> str:
    choices = sorted(choices)
    guess = "".join(f" Did you mean {c}?" for c in difflib.get_close_matches(name, choices, 1))
    return f"Unknown {what} {name!r}.{guess}\nChoose from: {', '.join(choices) or 'it has none'}"
