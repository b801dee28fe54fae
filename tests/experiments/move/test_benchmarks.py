import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from vi_lib.datasets.version_set import VersionSet
from vi_lib.experiments.move.benchmarks import (
    LARGE,
    SMALL,
    SYSTEMS,
    baseline_scores,
    benchmark_claims,
    sample_works,
)
from vi_lib.experiments.move.conditions import FULL
from vi_lib.report.move_benchmarks import table2, tradeoff_figure


def version_set(works, features, **roles):
    tracks = pd.DataFrame({"work": works, "track": [f"t{i}" for i in range(len(works))]})
    return VersionSet(
        "set", tracks.assign(**{"is_query": True, "is_reference": True} | roles), features, "crema-0.2.0"
    )


def scores_with(maps, seeds=(0, 1)):
    rows = [
        (name, system, seed, f"w{work}", f"t{work}", maps.get(system, 0.3) + 0.02 * work - 0.04, 1 + work)
        for name in ("larger", "smaller")
        for system in SYSTEMS
        for seed in seeds
        for work in range(5)
    ]
    return pd.DataFrame(
        rows, columns=["set", "system", "seed", "work", "track", "average_precision", "first_rank"]
    )


def verdicts(scores, late_gain=0.0):
    curves = pd.DataFrame(
        [(name, epoch, 4, 0.5 + late_gain * epoch) for name in (SMALL, LARGE) for epoch in (3, 4)],
        columns=["condition", "epoch", "epochs", "MAP"],
    ).merge(scores[["seed"]].drop_duplicates(), how="cross")
    return [claim.verdict for claim in benchmark_claims(scores, curves, curves.assign(condition=FULL))]


@pytest.mark.parametrize(
    ("maps", "expected"),
    [
        ({LARGE: 0.6, SMALL: 0.59, "Late fusion": 0.5}, "holds holds holds holds " * 2),
        ({LARGE: 0.6, SMALL: 0.5, "Late fusion": 0.57}, "holds fails fails holds holds fails fails fails"),
        ({LARGE: 0.6, SMALL: 0.61, "Qmax": 0.7}, "fails fails holds fails fails fails holds holds"),
    ],
)
def test_claims_follow_the_scores(maps, expected):
    assert verdicts(scores_with(maps)) == expected.split()


def test_one_seed_or_a_rising_curve_decides_nothing():
    maps = {LARGE: 0.9, SMALL: 0.8}
    assert {*verdicts(scores_with(maps, seeds=[0])), *verdicts(scores_with(maps), late_gain=0.1)} == {
        "undecided"
    }


def test_a_sample_keeps_whole_works():
    works = np.repeat(list("abcdefgh"), [2, 3, 4, 5, 2, 3, 4, 5])
    data = version_set(works, list(works))
    sample = sample_works(data, 12)
    assert 7 < len(sample) <= 12 and list(sample.features) == list(sample.tracks.work)
    assert all((works == work).sum() == size for work, size in sample.tracks.work.value_counts().items())
    assert sample_works(data, 28) is data


def test_baselines_follow_the_protocol(tmp_path, monkeypatch):
    monkeypatch.setenv("VI_LIB_CACHE", str(tmp_path))
    rng = np.random.default_rng(0)
    songs = [rng.random((12, 1)) * np.repeat(rng.random((12, 50)) ** 3, 12, axis=1) for _ in range(3)]
    features = [np.roll(song, shift, axis=0) for song in songs for shift in (0, 5)]
    roles = {"is_query": [False, True] * 3, "is_reference": [True, False] * 3}
    scores = baseline_scores(version_set(list("aabbcc"), features, **roles))
    assert list(scores.track) == ["t1", "t3", "t5"] * 5
    assert (scores.first_rank == 1).all()


def test_table_and_figure_join_scores_with_costs():
    scores = scores_with({LARGE: 0.6})
    costs = scores[["set", "system"]].drop_duplicates()
    costs = costs.assign(references=9, encode_seconds=0.001, search_seconds=np.arange(14) / 10, bytes=64000)
    last = table2(scores, costs).iloc[-1].to_list()
    assert last[:2] == ["smaller", LARGE] and last[4:] == [9, "1,301.0", "64,000"]
    assert last[2].startswith("0.600 [0.5") and last[3].startswith("3.0 [")
    figure = tradeoff_figure(scores, costs)
    np.testing.assert_allclose(figure.axes[1].containers[-1].lines[0].get_xydata(), [[1301, 0.6]])
    plt.close(figure)
