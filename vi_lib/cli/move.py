"""``vi-lib train`` and ``vi-lib evaluate``."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vi_lib.experiments.profiles import PROFILES, resolve_profile

if TYPE_CHECKING:
    from vi_lib.datasets.version_set import VersionSet

#: Synthetic sets by name, each with the profile whose songs it is made from.
_SYNTHETIC = {"composed": "quick", "synthetic": "study"}
_SETS = (
    "a folder with one sub-folder a work, a CSV of path and work, or a set's name: tunes, composed, "
    "synthetic, covers80, covers80-lists, covers80-dev, da-tacos-benchmark, da-tacos-coveranalysis, "
    "youtubecovers"
)


def _open(name: str, split: str, front_end: str | None, args: argparse.Namespace) -> "VersionSet":
    from vi_lib.datasets.sources import open_set
    from vi_lib.experiments.move.data import synthetic_split

    if name in _SYNTHETIC:
        return synthetic_split(_SYNTHETIC[name], split)
    return open_set(name, front_end=front_end, download=args.download, jobs=args.jobs)


def _train(args: argparse.Namespace) -> None:
    import torch
    from pytorch_lightning.utilities import rank_zero_only

    from vi_lib.experiments.move.conditions import FULL_MODEL, lengthened
    from vi_lib.experiments.move.scoring import check_front_end, validation_scores
    from vi_lib.versions.training import train

    if args.gpu and not torch.cuda.is_available():
        raise ValueError("--gpu needs a GPU and a CUDA build of PyTorch, and PyTorch finds none here")
    profile = resolve_profile(args.profile)
    setup = FULL_MODEL[profile].but(seed=args.seed)
    if args.epochs is not None:
        setup = lengthened(setup, args.epochs / setup.recipe.epochs)
    chosen = {"embedding_size": args.embedding_size, "learning_rate": args.learning_rate}
    setup = setup.but(**{name: value for name, value in chosen.items() if value is not None})

    data = _open(args.data, "train", args.front_end, args)
    check_front_end(args.front_end or data.front_end, data)
    validation = _open(args.validation, "validation", data.front_end, args) if args.validation else None
    if validation:
        check_front_end(data.front_end, validation)
    rank_zero_only(print)(
        f"Training the {profile} profile's MOVE on {data.name}: {len(data)} tracks", file=sys.stderr
    )
    train(
        data.features,
        data.tracks.work,
        args.out,
        config=setup.but(front_end=data.front_end).config,
        recipe=setup.recipe,
        validate=partial(validation_scores, validation) if validation else None,
        workers=args.workers,
        same_data=args.same_data,
        accelerator="gpu" if args.gpu else "cpu",
        precision="bf16-mixed" if args.mixed_precision else "32-true",
        devices=args.devices,
        num_nodes=args.nodes,
    )
    rank_zero_only(print)(args.out / "model.pt")


def _evaluate(args: argparse.Namespace) -> None:
    from vi_lib.experiments.move.scoring import model_scores
    from vi_lib.metrics import mean_scores
    from vi_lib.versions.checkpoints import load_model

    model = load_model(args.model, download=args.download)
    data = _open(args.data, "test", None if args.mix_front_ends else model.config.front_end, args)
    scores = model_scores(model, data, mix_front_ends=args.mix_front_ends)
    means = mean_scores(scores).rename({"P@k": "P@10"}).to_dict()
    if args.json:
        print(json.dumps({"set": data.name, "tracks": len(data), "queries": len(scores), **means}))
    else:
        print(f"{data.name}: {len(scores)} queries, {len(data)} tracks")
        print(*(f"{name:<5}{value:.3f}" for name, value in means.items()), sep="\n")


def register(commands: argparse._SubParsersAction) -> None:
    train = commands.add_parser("train", help="train MOVE; run it again to resume")
    train.set_defaults(run=_train)
    train.add_argument("data", metavar="SET", help=_SETS)
    train.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for the model, checkpoint and curves"
    )
    train.add_argument(
        "--profile", choices=PROFILES, help="network and recipe; default: VI_LIB_PROFILE, or quick"
    )
    train.add_argument("--validation", metavar="SET", help="scored after each epoch")
    train.add_argument("--embedding-size", type=int, metavar="D")
    train.add_argument("--epochs", type=int, help="stretch the profile's schedule to this length")
    train.add_argument("--learning-rate", type=float, metavar="RATE")
    train.add_argument("--seed", type=int, default=0)
    train.add_argument(
        "--front-end", metavar="NAME", help="crema-0.2.0 (the default for audio) or crema-0.1.0"
    )
    train.add_argument("--gpu", action="store_true")
    train.add_argument("--mixed-precision", action="store_true", help="convolutions in bfloat16")
    train.add_argument("--devices", type=int, default=1, help="GPUs or CPU processes that share each batch")
    train.add_argument("--nodes", type=int, default=1, help="machines that share each batch")
    train.add_argument("--workers", type=int, default=0, help="processes that prepare batches")
    train.add_argument(
        "--same-data",
        action="store_true",
        help="confirm that SET is that of a DIR from 0.2.0 or earlier",
    )

    evaluate = commands.add_parser("evaluate", help="score a trained MOVE on a set of versions")
    evaluate.set_defaults(run=_evaluate)
    evaluate.add_argument("model", metavar="MODEL", help="a checkpoint, or the authors' move-16k or move-4k")
    evaluate.add_argument("data", metavar="SET", help=_SETS)
    evaluate.add_argument("--mix-front-ends", action="store_true", help="accept another crema's features")
    evaluate.add_argument("--json", action="store_true")

    for command in (train, evaluate):
        command.add_argument(
            "--download", action="store_true", help="fetch a named set or model if it is absent"
        )
        command.add_argument(
            "--jobs", type=int, default=-1, help="processes that extract features; default: all"
        )
