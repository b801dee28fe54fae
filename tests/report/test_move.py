import pytest

from vi_lib.caching import describe
from vi_lib.experiments.move.benchmarks import move_conditions
from vi_lib.experiments.move.conditions import SEEDS, ablations, dimensions, schedules
from vi_lib.experiments.results import load_result


@pytest.mark.parametrize(
    ("name", "conditions"),
    [
        ("move_ablations", ablations),
        ("move_dimensions", dimensions),
        ("move_benchmarks", move_conditions),
        ("move_schedule", schedules),
    ],
)
def test_stored_results_were_measured_with_todays_settings(name, conditions):
    stored = load_result(name)
    assert describe(conditions("study")).items() <= stored.attrs["config"].items()
    assert tuple(stored.seed.unique()) == SEEDS["study"]
