"""Where a job keeps a network's checkpoints, and which training they belong to."""

import json
from pathlib import Path
from typing import Any

from spikingmot.data.atomic import atomic_path
from spikingmot.errors import InputError

SETTINGS = "settings.json"


def checkpoint_folder(job: str | Path, part: str) -> Path:
    return Path(job).expanduser() / "checkpoints" / part


def claim(folder: Path, settings: dict[str, Any]) -> None:
    """Note what is trained in `folder`, so that only the same training resumes from it."""
    require(folder, settings, "Repeat its options and data to resume it, or choose another folder.")
    with atomic_path(folder / SETTINGS) as temporary:
        temporary.write_text(json.dumps(settings, indent=2) + "\n")


def require(folder: Path, settings: dict[str, Any], advice: str) -> None:
    """Refuse the checkpoints in `folder` if they were trained with other `settings`."""
    if (folder / SETTINGS).exists() and any(folder.glob("*.ckpt")):
        earlier = json.loads((folder / SETTINGS).read_bytes())
        if changed := [key for key in settings if earlier.get(key) != settings[key]]:
            raise InputError(
                f"{folder} holds a training with other settings for {' and '.join(changed)}: see "
                f"its {SETTINGS}. {advice}"
            )
