"""From Hydra configs to plain values and objects."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_type_hints

import hydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf

from spikingmot.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package, and a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def compose(options: Iterable[str]) -> DictConfig:
    """The config that `spikingmot-run` would make of `options`."""
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        return hydra.compose("config", list(options))


def plain(node: DictConfig) -> Any:
    """A dict with every interpolation resolved."""
    return OmegaConf.to_container(node, resolve=True, throw_on_missing=True)


def named_settings(group: str, name: str) -> dict[str, Any]:
    """The settings in `conf/<group>/<name>.yaml`."""
    files = {file.stem: file for file in sorted(CONF.glob(f"{group}/*.yaml"))}
    if name not in files:
        raise InputError(f"Unknown {group} {name!r} to train on. Choose from {', '.join(files)}.")
    return plain(DictConfig(OmegaConf.load(files[name])))


def build(settings: dict[str, Any], name: str) -> Any:
    """Call the `_target_` of the config group `name`."""
    _check_arguments(settings, name)
    try:
        return hydra.utils.instantiate(settings, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, InputError | TypeError):
            raise InputError(f"{name}: {error.__cause__}") from None
        raise


def find_target(settings: dict[str, Any], name: str) -> Any:
    try:
        return hydra.utils.get_object(settings["_target_"])
    except ImportError as error:
        raise InputError(f"{name}: {' '.join(str(error).split())}") from None


def check_kind(name: str, value: object, kind: object) -> None:
    """Refuse a value that is not the flag or number that the option `name` takes."""
    if kind in _KINDS and type(value) is not kind and (type(value), kind) != (int, float):
        raise InputError(f"{name} must be {_KINDS[kind]}, not {value!r}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    check_kind(name, value, int)
    if not least <= value < 2**32:
        raise InputError(f"{name} must be from {least} to {2**32 - 1:,}, not {value}.")


def _check_arguments(settings: dict[str, Any], name: str) -> None:
    target = find_target(settings, name)
    kinds = get_type_hints(vars(target).get("__init__", target))
    for key, value in settings.items():
        check_kind(f"{name}.{key}", value, kinds.get(key))
        if isinstance(value, dict) and "_target_" in value:
            _check_arguments(value, f"{name}.{key}")
