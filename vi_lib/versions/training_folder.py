"""Tie a folder to one training, so that it resumes in any later release and no other training takes it."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vi_lib.caching import atomic_path, describe, digest
from vi_lib.versions.move import MoveConfig
from vi_lib.versions.recipe import Recipe


def claim(folder: Path, config: MoveConfig, recipe: Recipe, data: str, *, same_data: bool = False) -> None:
    """Write the training's ``settings.json``, unless the folder belongs to another. `data` is its digest."""
    settings = {
        "key": digest(config, recipe, data),
        "lasting_key": digest(config, recipe, data, vi_lib_by_name=True),
        "release": f"vi_lib {version('vi_lib')}, Python {sys.version_info.major}.{sys.version_info.minor}",
        "config": describe(config),
        "recipe": describe(recipe),
    }
    path = folder / "settings.json"
    if path.exists():
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored == settings:
            return
        if not _is_same_training(stored, settings):
            raise ValueError(f"{folder} holds a training with other settings or data: choose another folder")
        if "lasting_key" not in stored and stored.get("key") != settings["key"] and not same_data:
            raise ValueError(
                f"{folder} is from vi_lib 0.2.0 or earlier, whose record of the data cannot be checked. "
                "If the data and any functions of your own are unchanged, say so once with --same-data, "
                "or same_data=True in Python"
            )
    elif any((folder / name).exists() for name in ("model.pt", "last.ckpt", "curves.csv")):
        raise ValueError(f"{folder} holds files that this training would overwrite: choose another folder")
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(settings, indent=1), encoding="utf-8")


def _is_same_training(stored: dict[str, Any], settings: dict[str, Any]) -> bool:
    """Within a release, a change in vi_lib's code is the user's edit. Between releases, it is ours."""
    if "lasting_key" not in stored:
        compared = ["config", "recipe"]
    else:
        compared = ["key" if stored.get("release") == settings["release"] else "lasting_key"]
    return all(stored.get(name) == settings[name] for name in compared)
