"""The claims of MOVE's Fig. 2 and Table 1, judged on each evaluation set."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vi_lib.experiments.claims import Claim
from vi_lib.experiments.move.conditions import FULL
from vi_lib.experiments.move.sweeps import late_change, longer_gain, side_by_side
from vi_lib.metrics import crossed_bootstrap

#: A difference in MAP under this is "no change", and a curve that moves less than this has levelled off.
MARGIN = 0.02


class _Test(NamedTuple):
    source: str
    statement: str
    quantity: str
    conditions: tuple[str, ...]
    statistic: Callable[..., Any]
    holds_if: dict[str, Any]


def percent_change(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Relative change, as the paper gives it."""
    return 100 * (new / old - 1)


def _worse(condition: str, statement: str, below: float = 0) -> _Test:
    return _Test(
        "Table 1", statement, "change in MAP, %", (condition, FULL), percent_change, {"below": below}
    )


_NO_CHANGE = {"above": -MARGIN, "below": MARGIN}
_TESTS = (
    _Test(
        "Fig. 2",
        "MAP rises with d",
        "MAP at 16k - at 128",
        ("d = 16000", "d = 128"),
        np.subtract,
        {"above": 0},
    ),
    _Test(
        "Fig. 2",
        "The curve has bent by 2k (paper: from 512)",
        "gain from 128 to 2k - gain from 2k to 32k",
        ("d = 128", "d = 2000", "d = 32000"),
        lambda small, knee, large: (knee - small) - (large - knee),
        {"above": 0},
    ),
    _Test(
        "Fig. 2",
        "It is flat from 16k",
        "MAP at 32k - at 16k",
        ("d = 32000", "d = 16000"),
        np.subtract,
        _NO_CHANGE,
    ),
    _worse("no augmentation", "Without augmentation MAP falls (paper: 6%)"),
    _worse("no key invariance", "Without key invariance it fails to learn", below=-50),
    _Test(
        "Table 1",
        "Attention without alpha does as well",
        "difference in MAP",
        ("attention without alpha", FULL),
        np.subtract,
        _NO_CHANGE,
    ),
    _worse("auto-pool", "Auto-pool is worse"),
    _worse("max pooling", "Max pooling is worse"),
    _worse("mean pooling", "Mean pooling is worse"),
    _worse("semi-hard mining", "Semi-hard mining is worse (paper: 5%)"),
    _worse("random mining", "Random mining is worse (paper: 26%)"),
)


def has_converged(conditions: Sequence[str], run_curves: pd.DataFrame, schedule: pd.DataFrame) -> bool:
    """Whether runs can decide a claim: several seeds, level curves, and no gain from a longer run.

    Lowering the learning rate flattens any curve, hence the last test, on a `move_schedule` table.
    """
    levelled = late_change(run_curves).reindex(conditions).abs() < MARGIN
    return bool(run_curves.seed.nunique() > 1 and levelled.all() and longer_gain(schedule) < MARGIN)


def sweep_claims(
    dimensions: pd.DataFrame, ablations: pd.DataFrame, run_curves: pd.DataFrame, schedule: pd.DataFrame
) -> list[Claim]:
    """Judge every claim whose conditions were run."""
    scores = pd.concat([dimensions, ablations])
    sets = {name: side_by_side(rows) for name, rows in scores.groupby("set", sort=False)}
    return [
        Claim(
            test.source,
            test.statement,
            f"{test.quantity} ({name})",
            crossed_bootstrap(table, test.conditions, test.statistic),
            converged=has_converged(test.conditions, run_curves, schedule),
            **test.holds_if,
        )
        for test in _TESTS
        for name, table in sets.items()
        if set(test.conditions) <= set(table)
    ]
