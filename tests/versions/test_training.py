import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch

from vi_lib.versions import pooling
from vi_lib.versions.checkpoints import load_model
from vi_lib.versions.lightning import MoveModule
from vi_lib.versions.move import MoveConfig
from vi_lib.versions.recipe import Recipe
from vi_lib.versions.training import DivergedError, train

CONFIG = MoveConfig(
    embedding_size=8, channels=4, pooled_channels=8, coarsening=4, kernel_frames=4, dilations=(1, 1)
)
SCHEDULE = {"epochs": 4, "decay_epochs": (3,), "cliques_per_batch": 4, "patch_frames": 100}
FEATURES = list(np.random.default_rng(0).random((24, 12, 130), dtype=np.float32))
WORKS = np.arange(24) // 3


def run(folder, recipe=None, **options):
    return train(FEATURES, WORKS, folder, config=CONFIG, recipe=Recipe(**SCHEDULE, **recipe or {}), **options)


class Interrupt(pl.Callback):
    def on_train_batch_end(self, trainer, *args):
        if trainer.global_step == 5:
            raise MemoryError


def test_the_seed_alone_decides_the_result(tmp_path):
    first = run(tmp_path / "a").state_dict()
    torch.manual_seed(99)
    torch.testing.assert_close(run(tmp_path / "b").state_dict(), first, rtol=0, atol=0)
    assert not torch.equal(run(tmp_path / "c", {"seed": 1}).lin1.weight, first["lin1.weight"])


def test_an_interrupted_training_ends_where_an_unbroken_one_does(tmp_path):
    with pytest.raises(MemoryError):
        run(tmp_path / "broken", callbacks=[Interrupt()])
    assert len(pd.read_csv(tmp_path / "broken" / "curves.csv")) == 2
    assert load_model(tmp_path / "broken" / "last.ckpt").config == CONFIG
    epochs = []
    resumed = run(tmp_path / "broken", validate=lambda model: epochs.append(1) or {})
    assert len(epochs) == 2
    torch.testing.assert_close(resumed.state_dict(), run(tmp_path / "whole").state_dict(), rtol=0, atol=0)
    assert (tmp_path / "broken" / "curves.csv").read_text() == (tmp_path / "whole" / "curves.csv").read_text()


def test_a_finished_training_is_not_repeated_or_overwritten(tmp_path):
    model = run(tmp_path)
    torch.testing.assert_close(run(tmp_path, callbacks=[Interrupt()]).state_dict(), model.state_dict())
    with pytest.raises(ValueError, match="other settings or data"):
        run(tmp_path, {"learning_rate": 0.2})
    with pytest.raises(ValueError, match="other settings or data"):
        train(FEATURES[::-1], WORKS, tmp_path, config=CONFIG, recipe=Recipe(**SCHEDULE))
    (tmp_path / "settings.json").unlink()
    with pytest.raises(ValueError, match="would overwrite"):
        run(tmp_path)


def test_validation_runs_every_so_many_epochs_and_after_the_last(tmp_path):
    run(tmp_path, validate=lambda model: {"MAP": 0.5}, validate_every=3)
    curves = pd.read_csv(tmp_path / "curves.csv")
    assert curves.epoch.tolist() == [1, 2, 3, 4] and curves.dropna().epoch.tolist() == [3, 4]
    with pytest.raises(ValueError, match="validate_every must be at least 1"):
        run(tmp_path, validate_every=0)


def test_a_change_in_the_library_is_refused_as_an_edit_and_accepted_as_an_upgrade(tmp_path, monkeypatch):
    model = run(tmp_path)
    # Folders in use hold this key, so a change to it needs a migration.
    assert json.loads((tmp_path / "settings.json").read_text())["lasting_key"] == "02c0e96d87b462ea2e24"
    monkeypatch.setattr(pooling, "_attend", lambda features, alpha, size: features[:, :size].mean(dim=-1))
    with pytest.raises(ValueError, match="other settings or data"):
        run(tmp_path)
    monkeypatch.setattr("vi_lib.versions.training_folder.version", lambda package: "99.0")
    with pytest.raises(ValueError, match="other settings or data"):
        train(FEATURES[::-1], WORKS, tmp_path, config=CONFIG, recipe=Recipe(**SCHEDULE))
    torch.testing.assert_close(run(tmp_path, callbacks=[Interrupt()]).state_dict(), model.state_dict())


def test_an_upgrade_does_not_hide_a_change_in_your_own_function(tmp_path, monkeypatch):
    run(tmp_path, {"loss": lambda embeddings, works, rng: embeddings[0].square().mean()})
    monkeypatch.setattr("vi_lib.versions.training_folder.version", lambda package: "99.0")
    with pytest.raises(ValueError, match="other settings or data"):
        run(tmp_path, {"loss": lambda embeddings, works, rng: embeddings[1].square().mean()})


@pytest.mark.filterwarnings("ignore:The dirpath has changed")
def test_a_training_that_release_0_2_began_goes_on_once_its_data_is_confirmed(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("interrupted-0.2.0"), tmp_path / "old")
    with pytest.raises(ValueError, match="--same-data"):
        run(folder)
    with pytest.raises(ValueError, match="other settings or data"):
        run(folder, {"learning_rate": 0.2}, same_data=True)
    epochs = []
    resumed = run(folder, same_data=True, validate=lambda model: epochs.append(1) or {})
    assert len(epochs) == 2
    torch.testing.assert_close(resumed.lin1.weight, run(tmp_path / "new").lin1.weight, rtol=0, atol=1e-3)
    torch.testing.assert_close(run(folder).state_dict(), resumed.state_dict())
    with pytest.raises(ValueError, match="other settings or data"):
        train(FEATURES[::-1], WORKS, folder, config=CONFIG, recipe=Recipe(**SCHEDULE), same_data=True)


def test_mixed_precision_trains(tmp_path):
    run(tmp_path / "half", precision="bf16-mixed"), run(tmp_path / "full")
    half, full = (pd.read_csv(tmp_path / name / "curves.csv").loss[0] for name in ("half", "full"))
    assert half != full and half == pytest.approx(full, rel=0.2)


def test_divergence_is_an_error_and_leaves_no_model(tmp_path):
    with pytest.raises(DivergedError):
        run(tmp_path, {"learning_rate": 1e20})
    assert not (tmp_path / "model.pt").exists()


def test_an_overflow_that_leaves_the_loss_finite_is_divergence_too(tmp_path):
    huge = [track * 1e25 for track in FEATURES]
    with pytest.raises(DivergedError):
        train(huge, WORKS, tmp_path, config=CONFIG, recipe=Recipe(**SCHEDULE, learning_rate=0.0))


def test_the_published_schedule():
    (optimizer,), (schedule,) = MoveModule(CONFIG, Recipe()).configure_optimizers()
    rates = []
    for _ in range(Recipe().epochs):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step(), schedule.step()
    assert rates == pytest.approx([0.1] * 80 + [0.02] * 20 + [0.004] * 20)
    assert type(optimizer) is torch.optim.SGD and optimizer.defaults["momentum"] == 0


def test_a_step_of_the_published_recipe_moves_every_layer(tmp_path):
    features = list(np.random.default_rng(0).random((64, 12, 2000), dtype=np.float32))
    before = MoveModule(MoveConfig(), Recipe()).network
    after = train(features, np.arange(64) // 4, tmp_path, max_steps=1)
    for (name, old), new in zip(before.named_parameters(), after.parameters(), strict=True):
        # Batch norm cancels a shift of its input, so nothing is asked of the biases.
        assert new.isfinite().all() and (name.endswith("bias") or not torch.equal(old, new)), name
    assert not (tmp_path / "model.pt").exists()
