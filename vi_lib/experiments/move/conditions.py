"""The paper's conditions as values, at each profile's scale."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import torch

from vi_lib.versions.augment import no_augmentation
from vi_lib.versions.checkpoints import RELEASED_FRONT_END
from vi_lib.versions.mining import random_mining, semi_hard_mining, triplet_loss
from vi_lib.versions.move import MoveConfig
from vi_lib.versions.pooling import auto_pool, max_pool, mean_pool, plain_attention
from vi_lib.versions.recipe import Recipe


@dataclass(frozen=True)
class Setup:
    """A network and its training: one condition of an experiment."""

    config: MoveConfig
    recipe: Recipe

    def but(self, **changes: Any) -> "Setup":
        """A copy with some fields of the config or of the recipe changed."""
        network = {
            field.name: changes.pop(field.name) for field in fields(MoveConfig) if field.name in changes
        }
        return Setup(replace(self.config, **network), replace(self.recipe, **changes))


# Frames 18 times as long keep the first layer's 16.7 s, and turn dilations of 20 and 13 into 1.
_SMALL = MoveConfig(channels=32, coarsening=18, kernel_frames=10, dilations=(1, 1))

FULL_MODEL = {
    "quick": Setup(
        replace(_SMALL, embedding_size=256), Recipe(epochs=6, decay_epochs=(4, 5), patch_frames=900)
    ),
    "study": Setup(replace(_SMALL, channels=16), Recipe(epochs=140, decay_epochs=(100, 120))),
    "paper": Setup(MoveConfig(front_end=RELEASED_FRONT_END), Recipe()),
}
SEEDS = {"quick": (0,), "study": (0, 1, 2), "paper": (0, 1, 2)}

FULL = "full model"
#: Table 1, in the paper's order.
ABLATIONS: dict[str, dict[str, Any]] = {
    FULL: {},
    "no augmentation": {"augmentation": no_augmentation},
    "no key invariance": {
        "transposition_invariant": False,
        "optimizer": torch.optim.Adam,
        "learning_rate": 1e-4,
    },
    "attention without alpha": {"pooling": plain_attention},
    "auto-pool": {"pooling": auto_pool},
    "max pooling": {"pooling": max_pool},
    "mean pooling": {"pooling": mean_pool},
    "semi-hard mining": {"loss": partial(triplet_loss, mining=semi_hard_mining)},
    "random mining": {"loss": partial(triplet_loss, mining=random_mining)},
}
#: Fig. 2's nine sizes, after three smaller ones.
DIMENSIONS = (16, 32, 64, 128, 256, 512, 1000, 2000, 4000, 8000, 16_000, 32_000)

_QUICK_ABLATIONS = (FULL, "no key invariance", "mean pooling", "random mining")
_QUICK_DIMENSIONS = (16, 256, 4000)


def ablations(profile: str) -> dict[str, Setup]:
    """The rows of Table 1 that a profile runs."""
    names = _QUICK_ABLATIONS if profile == "quick" else ABLATIONS
    return {name: FULL_MODEL[profile].but(**ABLATIONS[name]) for name in names}


def dimensions(profile: str) -> dict[str, Setup]:
    """The points of Fig. 2 that a profile runs."""
    sizes = _QUICK_DIMENSIONS if profile == "quick" else DIMENSIONS
    return {f"d = {size}": FULL_MODEL[profile].but(embedding_size=size) for size in sizes}


def schedules(profile: str) -> dict[str, Setup]:
    """The full model and, in ``study``, the same network on the paper's schedule and on that one tripled."""
    full, paper = FULL_MODEL[profile], FULL_MODEL["paper"].recipe
    if profile != "study":
        return {FULL: full}
    published = full.but(epochs=paper.epochs, decay_epochs=paper.decay_epochs)
    return {FULL: full, "the paper's schedule": published, "that schedule tripled": lengthened(published, 3)}


def lengthened(setup: Setup, factor: float) -> Setup:
    """The same schedule, ``factor`` times as long."""
    decays = tuple(max(1, round(factor * epoch)) for epoch in setup.recipe.decay_epochs)
    return setup.but(epochs=round(factor * setup.recipe.epochs), decay_epochs=decays)
