"""Train MOVE in a folder that survives a kill.

It gets ``last.ckpt`` after every epoch, ``curves.csv`` with a row an epoch, and ``model.pt`` at the end.
"""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytorch_lightning as pl
from numpy.typing import ArrayLike
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.plugins.io import TorchCheckpointIO
from tqdm import tqdm

from vi_lib.caching import atomic_path, describe, digest
from vi_lib.versions.checkpoints import load_model, read_checkpoint, save_model
from vi_lib.versions.kernels import wide_products
from vi_lib.versions.lightning import CliqueDataModule, MoveModule
from vi_lib.versions.move import Move, MoveConfig
from vi_lib.versions.recipe import Recipe
from vi_lib.versions.training_folder import claim

Validation = Callable[[Move], Mapping[str, float]]


class DivergedError(ValueError):
    """The loss or the network's state is no longer finite."""


def train(
    features: Sequence[np.ndarray],
    works: ArrayLike,
    folder: str | PathLike[str],
    *,
    config: MoveConfig | None = None,
    recipe: Recipe | None = None,
    validate: Validation | None = None,
    validate_every: int = 1,
    workers: int = 0,
    same_data: bool = False,
    **trainer_options: Any,
) -> Move:
    """Train a network, or go on from where the same training stopped, or return it if it is finished.

    Parameters
    ----------
    features, works
        crema-PCP ``(12, T)`` and the work of each track.
    folder
        Belongs to this training alone: one with other settings or data is refused.
    validate, validate_every
        Called after every so many epochs, and after the last. The scores that it returns join the curves.
    workers
        Processes that prepare batches.
    same_data
        Confirms that a folder from vi_lib 0.2.0 or earlier was trained on this data. It is needed once.
    trainer_options
        For Lightning's ``Trainer``, such as ``accelerator="gpu"``, ``precision="bf16-mixed"``, ``devices=4``.
    """
    if validate_every < 1:
        raise ValueError(f"validate_every must be at least 1, not {validate_every}")
    config, recipe, folder = config or MoveConfig(), recipe or Recipe(), Path(folder)
    data = CliqueDataModule(features, works, recipe, workers=workers)
    data.train_dataloader()  # unusable data fails here, before it claims the folder
    claim(folder, config, recipe, data_digest(features, works), same_data=same_data)
    if (folder / "model.pt").exists():
        return load_model(folder / "model.pt", pooling=config.pooling)

    last = folder / "last.ckpt"
    options: dict[str, Any] = {
        "accelerator": "cpu",
        "devices": 1,
        "logger": False,
        "enable_progress_bar": False,
    } | trainer_options
    if options["devices"] != 1 or options.get("num_nodes", 1) > 1:
        options.setdefault("strategy", "ddp_find_unused_parameters_true")  # some poolings ignore alpha
    callbacks = [
        _Curves(folder / "curves.csv", validate, validate_every),
        ModelCheckpoint(folder, last.stem, enable_version_counter=False, save_on_train_epoch_end=True),
        *options.pop("callbacks", []),
    ]
    module = MoveModule(config, recipe)
    with without_advice():
        trainer = pl.Trainer(
            max_epochs=recipe.epochs,
            callbacks=callbacks,
            plugins=[_SafeCheckpoints()],
            default_root_dir=folder,
            reload_dataloaders_every_n_epochs=1,
            use_distributed_sampler=False,
            enable_model_summary=False,
            **options,
        )
        with wide_products() if trainer.strategy.root_device.type == "cpu" else nullcontext():
            trainer.fit(module, data, ckpt_path=last if last.exists() else None)
    if trainer.is_global_zero and trainer.current_epoch == recipe.epochs:
        save_model(module.network, folder / "model.pt")
    return module.network.eval()


def data_digest(features: Sequence[np.ndarray], works: ArrayLike) -> str:
    """A key for the content of a training set."""
    return digest(np.asarray(works).tolist(), [describe(track) for track in features])


class _Curves(pl.Callback):
    """Shows progress and records each epoch. The rows ride in the checkpoint, so a restart loses none."""

    def __init__(self, path: Path, validate: Validation | None, validate_every: int) -> None:
        self.path, self.validate, self.validate_every = path, validate, validate_every
        self.rows: list[dict[str, float]] = []

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]

    def on_train_start(self, trainer: pl.Trainer, pl_module: Any) -> None:
        steps = int(trainer.num_training_batches) * pl_module.recipe.epochs
        hidden = None if trainer.is_global_zero else True
        self.bar = tqdm(
            desc="Training", total=steps, initial=trainer.global_step, disable=hidden, leave=False
        )

    def on_train_batch_end(self, *args: Any, **kwargs: Any) -> None:
        self.bar.update()

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        loss = float(trainer.callback_metrics["loss"])
        # Once its variance overflows, batch norm maps every track to 0, and the loss looks sane.
        if not (np.isfinite(loss) and pl_module.network.lin_bn.running_var.isfinite().all()):
            raise DivergedError(
                f"the training diverged in epoch {trainer.current_epoch + 1}: "
                "lower the learning rate, or try another seed"
            )
        if not trainer.is_global_zero:
            return
        epoch, scores = trainer.current_epoch + 1, {}
        if self.validate and (epoch % self.validate_every == 0 or epoch == trainer.max_epochs):
            scores = {name: float(x) for name, x in self.validate(pl_module.network).items()}
        self.rows.append({"epoch": epoch, "step": trainer.global_step, "loss": loss} | scores)
        self.bar.set_postfix(loss=loss, **scores)
        for logger in trainer.loggers:
            logger.log_metrics(scores, trainer.global_step)
        with atomic_path(self.path) as temporary:
            pd.DataFrame(self.rows).to_csv(temporary, index=False)

    def on_train_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        self.bar.close()


class _SafeCheckpoints(TorchCheckpointIO):
    """Writes a checkpoint whole or not at all, and reads no code from one."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with atomic_path(Path(path)) as temporary:
            super().save_checkpoint(checkpoint, temporary, storage_options)

    def load_checkpoint(self, path: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return read_checkpoint(path)


@contextmanager
def without_advice() -> Iterator[None]:
    """Hide Lightning's banners, and its advice on choices that are deliberate here."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        for advice in (
            "does not have many workers",
            "exists and is not empty",
            "LeafSpec",
            "GPU available but",
        ):
            warnings.filterwarnings("ignore", f".*{advice}")
        try:
            for logger in loggers:
                logger.setLevel(logging.WARNING)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
