from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from vi_lib.caching import describe
from vi_lib.datasets.protocols import all_against_all
from vi_lib.datasets.version_set import VersionSet
from vi_lib.experiments.move import runs
from vi_lib.experiments.move.architecture import stage_shapes
from vi_lib.experiments.move.claims import sweep_claims
from vi_lib.experiments.move.conditions import FULL, FULL_MODEL, ablations, dimensions
from vi_lib.experiments.move.data import synthetic_split, validation_set
from vi_lib.experiments.move.observations import mr1_corrected, with_noise_tracks
from vi_lib.experiments.move.scoring import ranking_scores
from vi_lib.experiments.move.sweeps import late_change
from vi_lib.versions.move import Move

TINY = FULL_MODEL["quick"].but(epochs=1, channels=2, pooled_channels=8, embedding_size=8)


def test_there_are_eight_ablations_and_twelve_sizes_all_different():
    setups = [str(describe(setup)) for setup in (ablations("paper") | dimensions("paper")).values()]
    assert len(setups) == 9 + 12 and len(set(setups)) == 20  # the full model is also the 16k point


def test_the_splits_share_no_work():
    works = [set(synthetic_split("quick", split).tracks.work) for split in ("train", "validation", "test")]
    assert all(works) and len(set.union(*works)) == sum(map(len, works))


def test_a_sweep_trains_only_what_is_new(monkeypatch):
    sets = [validation_set("quick")]
    first = runs.sweep({"tiny": TINY}, "quick", sets=sets)
    monkeypatch.setattr(runs, "train", lambda *args, **kwargs: 1 / 0)
    pd.testing.assert_frame_equal(runs.sweep({"tiny": TINY}, "quick", sets=sets), first)
    with pytest.raises(ZeroDivisionError):
        runs.sweep({"tiny": TINY.but(pooling=lambda h, alpha: h.sum(dim=-1))}, "quick", sets=sets)


def test_a_sweep_hashes_your_training_set_once(monkeypatch):
    own, data_digest, hashed = synthetic_split("quick", "test"), runs.data_digest, []
    monkeypatch.setattr(runs, "data_digest", lambda *data: hashed.append(data[0]) or data_digest(*data))
    runs.sweep({"tiny": TINY}, "quick", sets=[validation_set("quick")], seeds=[0, 1], train_on=own)
    assert sum(features is own.features for features in hashed) == 1


def test_a_run_that_diverges_starts_again_with_another_seed(monkeypatch, tmp_path):
    monkeypatch.setenv("VI_LIB_CACHE", str(tmp_path))  # an earlier run would be skipped
    train, seeds, setup = runs.train, [], TINY.but(embedding_size=9)

    def unlucky(*args, recipe, **options):
        seeds.append(recipe.seed)
        return train(*args, recipe=replace(recipe, learning_rate=0.1 if recipe.seed else 1e20), **options)

    monkeypatch.setattr(runs, "train", unlucky)
    scores = runs.sweep({"tiny": setup}, "quick", sets=[validation_set("quick")])
    assert set(zip(scores.seed, scores.restarts, scores.diverged, strict=True)) == {(0, 1, False)}
    assert runs.curves({"tiny": setup}, "quick").MAP.item() == pytest.approx(scores.average_precision.mean())
    assert seeds == [0, 1000]


def test_a_run_that_always_diverges_gets_the_worst_scores():
    data = validation_set("quick")
    scores = runs.sweep({"wild": TINY.but(learning_rate=1e20)}, "quick", sets=[data])
    strangers = len(data) - data.tracks.groupby("work").work.transform("size")
    assert scores.diverged.all() and list(scores.first_rank) == list(strangers + 1)


def test_a_protocol_ranks_only_references_for_only_queries():
    tracks = all_against_all(list("aabba"), list("vwxyz"))
    tracks = tracks.assign(is_query=[True, False, False, True, False], is_reference=[False, *[True] * 4])
    scores = ranking_scores(VersionSet("test", tracks, [None] * 5, "test"), [[3, 1, 2, 4], [1, 2, 0, 3]])
    assert (list(scores.track), list(scores.first_rank)) == (["v", "y"], [3, 2])


@pytest.mark.parametrize(
    ("every", "reached", "change"), [(1, 140, 0.035), (10, 140, 0.035), (10, 130, np.nan)]
)
def test_the_late_change_of_a_line_is_a_quarter_of_its_rise_if_the_run_finished(every, reached, change):
    curve = pd.DataFrame({"condition": "line", "epoch": range(1, reached + 1), "epochs": 140})
    curve["MAP"] = (curve.epoch / 1000).where(curve.epoch % every == 0)
    assert late_change(curve)["line"] == pytest.approx(change, nan_ok=True)


def made_up_results(effects, *, late_gain=0.0, longer_gain=0.01, seeds=3):
    by_work = np.random.default_rng(0).uniform(0.4, 0.8, 30)
    runs = [(name, seed) for name in effects for seed in range(seeds)]
    scores = pd.DataFrame(
        [
            ("set", name, seed, w, w, ap + effects[name])
            for name, seed in runs
            for w, ap in enumerate(by_work)
        ],
        columns=["set", "condition", "seed", "work", "track", "average_precision"],
    )
    curves = pd.DataFrame(
        [(name, seed, epoch, 4, late_gain * (epoch == 4)) for name, seed in runs for epoch in range(1, 5)],
        columns=["condition", "seed", "epoch", "epochs", "MAP"],
    )
    ends = {  # two seeds of each length
        ("shorter", 3): (0.26, 0.34),
        (FULL, 4): (0.46, 0.54),
        ("longer", 12): (0.45 + longer_gain, 0.55 + longer_gain),
    }
    schedule = pd.DataFrame(
        [(name, epochs, epochs, end) for (name, epochs), by_seed in ends.items() for end in by_seed],
        columns=["condition", "epoch", "epochs", "MAP"],
    )
    return scores[:0], scores, curves, schedule


def test_claims_follow_the_scores_and_wait_for_convergence():
    effects = {FULL: 0, "attention without alpha": 0.01, "max pooling": 0.1, "mean pooling": -0.1}
    assert [c.verdict for c in sweep_claims(*made_up_results(effects))] == ["holds", "fails", "holds"]
    for unready in ({"late_gain": 0.05}, {"longer_gain": 0.05}, {"seeds": 1}):
        assert [c.verdict for c in sweep_claims(*made_up_results(effects, **unready))] == ["undecided"] * 3


def test_the_diagram_has_the_shapes_that_the_kernels_imply():
    shapes = stage_shapes(Move(), 1800).set_index("stage")
    assert list(shapes.frames) == [1800, 1621, 1621, 1617, 1537, 1533, 1481, 1, 1]
    assert list(shapes.rows[:3]) == [23, 12, 1] and shapes.parameters.sum() == 6_288_902


def test_noise_tracks_and_the_published_mr1():
    noisy = with_noise_tracks(synthetic_split("quick", "test"), 0.1)
    assert np.mean(~noisy.tracks.work.duplicated(keep=False)) == pytest.approx(0.1, abs=0.01)
    assert mr1_corrected(40, 2000 / 15_000) == pytest.approx(46)
