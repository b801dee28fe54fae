"""Fig. 2 and Table 1 of the MOVE paper, with the training curves behind them."""

from collections.abc import Sequence

import pandas as pd

from vi_lib.experiments.move.conditions import FULL, ablations, dimensions, schedules
from vi_lib.experiments.move.runs import curves, sweep
from vi_lib.metrics import crossed_bootstrap


def move_dimensions(profile: str) -> pd.DataFrame:
    """Fig. 2: each query's score at each embedding size."""
    return sweep(dimensions(profile), profile)


def move_ablations(profile: str) -> pd.DataFrame:
    """Table 1: each query's score for the full model and for each ablation."""
    return sweep(ablations(profile), profile)


def move_curves(profile: str) -> pd.DataFrame:
    """The curves of every run of Fig. 2 and Table 1."""
    return curves(ablations(profile) | dimensions(profile), profile)


def move_schedule(profile: str) -> pd.DataFrame:
    """What more training would gain: the full model's curves, beside those of other schedules."""
    return curves(schedules(profile), profile)


def summarise(
    scores: pd.DataFrame, by: Sequence[str] = ("set", "condition", "embedding_size")
) -> pd.DataFrame:
    """MAP and MR1 of each group of queries, with ``_low`` and ``_high`` ends over seeds and works."""
    rows = [
        (
            *labels,
            *crossed_bootstrap(queries, ["average_precision"]),
            *crossed_bootstrap(queries, ["first_rank"]),
        )
        for labels, queries in scores.groupby(list(by), sort=False)
    ]
    return pd.DataFrame(rows, columns=[*by, "MAP", "MAP_low", "MAP_high", "MR1", "MR1_low", "MR1_high"])


def side_by_side(scores: pd.DataFrame) -> pd.DataFrame:
    """One set's average precisions with a column for each condition, for paired intervals."""
    return scores.pivot(
        index=["seed", "work", "track"], columns="condition", values="average_precision"
    ).reset_index()


def late_change(run_curves: pd.DataFrame) -> pd.Series:
    """Each condition's mean change of validation MAP over the last quarter of the epochs.

    If the quarter starts between two validations, its first MAP is interpolated.
    """
    changes = {}
    for condition, rows in run_curves.groupby("condition", sort=False):
        last = rows.epochs.max()
        mean = rows.groupby("epoch").MAP.mean().reindex(range(1, last + 1)).interpolate(limit_area="inside")
        changes[condition] = mean[last] - mean[round(0.75 * last)]
    return pd.Series(changes, name="late change in MAP")


def longer_gain(schedule: pd.DataFrame) -> float:
    """How much higher the longest runs of a `move_schedule` table end than the full model's, in mean MAP."""
    final = schedule[schedule.epoch == schedule.epochs]
    longest, full = final[final.epochs == final.epochs.max()], final[final.condition == FULL]
    return float(longest.MAP.mean() - full.MAP.mean())
