"""Train and score conditions. Runs are cached, so a sweep resumes and skips what is finished."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from filelock import FileLock
from tqdm import tqdm

from vi_lib.caching import cached, digest
from vi_lib.datasets.version_set import VersionSet
from vi_lib.experiments.move.conditions import FULL_MODEL, SEEDS, Setup
from vi_lib.experiments.move.data import evaluation_sets, training_digest, training_set, validation_set
from vi_lib.experiments.move.scoring import check_front_end, model_scores, ranking_scores, validation_scores
from vi_lib.experiments.results import with_provenance
from vi_lib.locations import cache_dir
from vi_lib.versions.augment import random_patch
from vi_lib.versions.checkpoints import load_model
from vi_lib.versions.lightning import CliqueDataModule, MoveModule
from vi_lib.versions.move import Move
from vi_lib.versions.prelu import OneSlopePReLU
from vi_lib.versions.training import DivergedError, data_digest, train

_TRAINING_CODE = (Move, OneSlopePReLU, MoveModule, CliqueDataModule, random_patch)
#: Added to the seed of a run that diverges, as a narrow network now and then does at the published rate.
_RESTART_SEEDS = (0, 1000, 2000)


class _Run(NamedTuple):
    model: Move
    folder: Path
    restarts: int


class _Runs:
    """The runs on one training set: a profile's, or the user's own."""

    def __init__(self, profile: str, own: VersionSet | None = None) -> None:
        self.profile, self.own = profile, own
        # It reads every track, so all the runs share it.
        self.data_key = data_digest(own.features, own.tracks.work) if own else training_digest(profile)

    def folder(self, setup: Setup) -> Path:
        """Where a run is kept. It is finished once the folder holds ``model.pt``."""
        return cache_dir() / "move-runs" / digest(setup, self.data_key, _TRAINING_CODE)

    def finished(self, setup: Setup) -> _Run:
        """The first attempt that does not diverge."""
        attempts = [setup.but(seed=setup.recipe.seed + offset) for offset in _RESTART_SEEDS]
        folders = [self.folder(attempt) for attempt in attempts]

        def run(restarts: int) -> _Run:
            folder = folders[restarts]
            return _Run(_trained_in(folder, attempts[restarts], self.profile, self.own), folder, restarts)

        known_to_diverge = next((n for n, folder in enumerate(folders) if (folder / "model.pt").exists()), 0)
        for restarts in range(known_to_diverge, len(attempts) - 1):
            with suppress(DivergedError):
                return run(restarts)
        return run(len(attempts) - 1)


def trained(setup: Setup, profile: str, train_on: VersionSet | None = None) -> Move:
    """The network that a setup gives on a profile's training set, or on `train_on`.

    A run that diverges starts again with another seed, at most twice.
    """
    return _Runs(profile, train_on).finished(setup).model


def _trained_in(folder: Path, setup: Setup, profile: str, train_on: VersionSet | None) -> Move:
    if train_on is not None:
        check_front_end(setup.config.front_end, train_on)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):  # two notebooks may want the same run at once
        if (folder / "model.pt").exists():
            return load_model(folder / "model.pt", pooling=setup.config.pooling)
        data = train_on or training_set(profile)
        model = train(
            data.features,
            data.tracks.work,
            folder,
            config=setup.config,
            recipe=setup.recipe,
            validate=None if train_on else partial(validation_scores, validation_set(profile)),
            validate_every=10 if profile == "study" else 1,  # it costs a quarter of an epoch there
            accelerator="auto" if profile == "paper" else "cpu",
        )
        (folder / "last.ckpt").unlink(missing_ok=True)
        return model


def quick_model() -> Move:
    """A small MOVE, trained in seconds on synthetic cliques."""
    return trained(FULL_MODEL["quick"], "quick")


def _scoring_key(data: VersionSet) -> str:
    """What a score depends on besides the run. It reads every track, so a sweep makes it once a set."""
    return digest(data.tracks.to_dict("list"), data_digest(data.features, []), data.front_end, model_scores)


def _run_scores(runs: _Runs, setup: Setup, data: VersionSet, scoring_key: str) -> pd.DataFrame:
    """One run's score for each query of a set. If every attempt diverged, it gets the worst scores."""

    def measure() -> pd.DataFrame:
        try:
            run = runs.finished(setup)
            return model_scores(run.model, data).assign(diverged=False, restarts=run.restarts)
        except DivergedError:
            ties = np.zeros(data.tracks.is_reference.sum())
            scores = ranking_scores(data, [ties] * data.tracks.is_query.sum())
            return scores.assign(diverged=True, restarts=len(_RESTART_SEEDS) - 1)

    return cached("move-scores", (runs.folder(setup).name, scoring_key), measure)


def sweep(
    conditions: Mapping[str, Setup],
    profile: str,
    *,
    sets: Sequence[VersionSet] | None = None,
    seeds: Sequence[int] | None = None,
    train_on: VersionSet | None = None,
) -> pd.DataFrame:
    """Train and score: a row for each ``condition``, ``seed``, ``set`` and query.

    The profile gives whichever is not passed: the `sets` to score, the `seeds`, and the set to `train_on`.
    """
    sets, seeds = sets or evaluation_sets(profile), seeds or SEEDS[profile]
    runs, keyed_sets = _Runs(profile, train_on), [(data, _scoring_key(data)) for data in sets]
    tables = [
        _run_scores(runs, setup, data, key).assign(
            condition=name, seed=setup.recipe.seed, set=data.name, embedding_size=setup.config.embedding_size
        )
        for name, setup in tqdm(_seeded(conditions, seeds), desc="Runs", disable=None, leave=False)
        for data, key in keyed_sets
    ]
    table = pd.concat(tables, ignore_index=True).drop(columns=["reciprocal_rank", "precision_at_k"])
    return _described(table, conditions, profile, seeds, [train_on or training_set(profile), *sets])


def curves(
    conditions: Mapping[str, Setup], profile: str, *, seeds: Sequence[int] | None = None
) -> pd.DataFrame:
    """Training loss, and validation MAP and MR1: a row for each ``condition``, ``seed`` and ``epoch``."""
    validation, seeds = validation_set(profile), seeds or SEEDS[profile]
    runs, tables = _Runs(profile), []
    for name, setup in _seeded(conditions, seeds):
        try:
            path = runs.finished(setup).folder / "curves.csv"
        except DivergedError:
            path = runs.folder(setup) / "curves.csv"
        if path.exists():
            tables.append(
                pd.read_csv(path).assign(condition=name, seed=setup.recipe.seed, epochs=setup.recipe.epochs)
            )
    table = pd.concat(tables, ignore_index=True)
    return _described(table, conditions, profile, seeds, [training_set(profile), validation])


def _seeded(conditions: Mapping[str, Setup], seeds: Sequence[int]) -> list[tuple[str, Setup]]:
    return [(name, setup.but(seed=seed)) for seed in seeds for name, setup in conditions.items()]


def _described(
    table: pd.DataFrame,
    conditions: Mapping[str, Setup],
    profile: str,
    seeds: Sequence[int],
    sets: Sequence[VersionSet],
) -> pd.DataFrame:
    data = {
        part.name: {
            "tracks": len(part),
            "front_end": part.front_end,
            "works": " ".join(part.tracks.work.unique()),
        }
        for part in sets
    }
    return with_provenance(table, profile=profile, config=conditions, seeds=seeds, data=data)
