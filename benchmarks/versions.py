"""The version systems against their peers."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor
from torch.nn import functional as F

from benchmarks import inputs
from benchmarks.measuring import Race, SkippedError, best_times
from scripts import crema_check, essentia_check
from vi_lib.datasets.composer import composed_songs
from vi_lib.datasets.covering import CoverStyle
from vi_lib.datasets.synthetic import synthetic_cliques
from vi_lib.experiments.move.conditions import FULL_MODEL
from vi_lib.metrics import mean_scores, query_scores
from vi_lib.versions.alignment import qmax_distances
from vi_lib.versions.crema import crema_pcp
from vi_lib.versions.kernels import wide_products
from vi_lib.versions.layers import stack_octave
from vi_lib.versions.lightning import CliqueDataModule, MoveModule
from vi_lib.versions.mining import triplet_loss
from vi_lib.versions.move import Move, MoveConfig
from vi_lib.versions.recipe import Recipe

_DIRECT = "direct convolutions"


def crema() -> Iterator[Race]:
    clips = {"30 s": (inputs.music(30), inputs.RATE), "4 min": (inputs.music(240), inputs.RATE)}
    real = crema_check.run_real(_environment("crema"), clips, ["crema-0.2.0"], runs=4)
    for name, (y, sr) in clips.items():
        error = np.abs(crema_pcp(y, sr=sr) - real[f"crema-0.2.0/{name}/pitch"].T)
        agrees = error.mean() <= crema_check.MEAN_LIMIT and error.max() <= crema_check.LARGEST_LIMIT
        (ours,) = best_times(partial(crema_pcp, y, sr=sr))
        theirs = float(real[f"crema-0.2.0/{name}/seconds"])
        yield Race(
            f"crema-PCP, {name}", "crema 0.2.0", theirs, ours, 6, f"largest error {error.max():.0e}", agrees
        )


def embedding() -> Iterator[Race]:
    model, pcp = MoveModule(MoveConfig(), Recipe()).network.eval(), torch.tensor(inputs.pcps()[0])[None]
    with torch.no_grad():
        error = _relative_error(model(pcp), _direct(model, pcp))
        theirs, ours = best_times(partial(_direct, model, pcp), partial(model, pcp))
    check = f"relative error {error:.0e}"
    yield Race("MOVE embedding, published size, 4 min", _DIRECT, theirs, ours, 4, check, error < 1e-4)


def training() -> Iterator[Race]:
    model = MoveModule(MoveConfig(), Recipe()).network
    batch = torch.tensor(np.stack([pcp[:, :1800] for pcp in inputs.pcps()[:4]])), torch.tensor([0, 1, 0, 1])
    steps = [partial(_step, model, forward, *batch) for forward in (partial(_direct, model), model)]
    direct, fast = (torch.cat([gradient.flatten() for gradient in step()]) for step in steps)
    error, (theirs, ours) = _relative_error(fast, direct), best_times(*steps, runs=2)
    check = f"gradients' relative error {error:.0e}"
    yield Race("MOVE training step, published size, 4 patches", _DIRECT, theirs, ours, 3, check, error < 1e-2)


def loading() -> Iterator[Race]:
    cliques = synthetic_cliques(composed_songs(64), CoverStyle(), name="composed", versions=4)
    for profile, setup in FULL_MODEL.items():
        if profile == "paper":
            setup = setup.but(cliques_per_batch=2, songs_per_clique=2)
        model = MoveModule(setup.config, setup.recipe).network
        data = CliqueDataModule(cliques.features, cliques.tracks.work, setup.recipe)
        batches = list(data.train_dataloader())
        epoch, step = best_times(
            lambda data=data: [len(batch) for batch in data.train_dataloader()],
            partial(_step, model, model, *batches[0]),
            runs=3 if profile == "paper" else 9,
        )
        work = f"loading a batch of {len(batches[0][0])}, `{profile}`"
        yield Race(work, "its training step", step, epoch / len(batches), 10, "", True)


def qmax() -> Iterator[Race]:
    pairs = list(combinations(inputs.pcps(), 2))
    python = str(_environment("essentia") / "bin" / "python")
    runs = [essentia_check.run_essentia(python, pairs) for _ in range(2)]
    theirs = min(sum(float(real[f"seconds{i}"]) for i in range(len(pairs))) for real in runs)

    def distances() -> np.ndarray:
        return np.array([qmax_distances([query], [reference]).item() for query, reference in pairs])

    error = np.abs(distances() / [runs[0][f"qmax_distance{i}"] for i in range(len(pairs))] - 1).max()
    (ours,) = best_times(distances)
    check, agrees = f"largest relative error {error:.0e}", error <= essentia_check.DISTANCE_TOLERANCE
    work, peer = "Qmax, a pair of 4 min", f"essentia {runs[0]['version']}"
    yield Race(work, peer, theirs / len(pairs), ours / len(pairs), 50, check, agrees)


def metrics() -> Iterator[Race]:
    """Da-TACOS's shape: 1,000 works of 13 tracks and 2,000 lone ones. The distances are random."""
    works, rng = np.r_[np.repeat(np.arange(1000), 13), 1000 + np.arange(2000)], np.random.default_rng(0)
    seconds, scores = np.zeros(2), np.zeros((2, 2))
    for queries in np.split(np.arange(13_000), 13):
        rows = rng.standard_normal((len(queries), len(works))) - 3.0 * (works[queries, None] == works)
        start = time.process_time()
        scores[0] += np.mean([_sklearn_scores(*each, works) for each in zip(rows, queries, strict=True)], 0)
        middle = time.process_time()
        scores[1] += mean_scores(query_scores(rows, works[queries], works, own_columns=queries))[
            ["MAP", "MR1"]
        ]
        seconds += middle - start, time.process_time() - middle
    error = np.abs(scores[1] / scores[0] - 1).max()
    work, check = "MAP and MR1, 15,000 tracks", f"relative error {error:.0e}"
    yield Race(work, "scikit-learn, query by query", *seconds, 10, check, error < 1e-9)


def _sklearn_scores(row: np.ndarray, query: int, works: np.ndarray) -> tuple[float, int]:
    is_version, similarity = np.delete(works == works[query], query), -np.delete(row, query)
    return average_precision_score(is_version, similarity), np.sum(similarity >= similarity[is_version].max())


def _direct(model: Move, pcp: Tensor) -> Tensor:
    """The same weights through PyTorch's stock layers alone."""
    h = F.max_pool2d(F.prelu(model.conv1(stack_octave(pcp)[:, None]), model.prelu1.weight), (12, 1))
    for layer in range(2, 6):
        h = F.prelu(getattr(model, f"conv{layer}")(h), getattr(model, f"prelu{layer}").weight)
    return model.project(model.config.pooling(h[:, :, 0], model.autopool_p))


def _step(model: Move, forward: Callable[[Tensor], Tensor], patches: Tensor, works: Tensor) -> list[Tensor]:
    """A whole step, at a rate of 0 so that every run starts from the same weights. Returns the gradients."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.0)
    optimizer.zero_grad()
    with wide_products():  # as in `train`
        triplet_loss(forward(patches), works, torch.Generator()).backward()
    optimizer.step()
    return [weight.grad for weight in model.parameters() if weight.grad is not None]


def _relative_error(ours: Tensor, theirs: Tensor) -> float:
    return float((ours - theirs).norm() / theirs.norm())


def _environment(peer: str) -> Path:
    if not (path := Path(f".env-{peer}")).is_dir():
        raise SkippedError(f"{peer} is not installed: `make bench` builds {path}")
    return path
