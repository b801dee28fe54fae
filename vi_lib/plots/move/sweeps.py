"""Fig. 2 and Table 1 of the MOVE paper, and training curves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from vi_lib.plots.style import COLOURS, GREY, MARKERS, literal, new_axes


def plot_dimensions(summary: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """MAP against the embedding size, with its interval: a line for each set in a `summarise` table."""
    ax = new_axes(ax)
    for marker, (name, rows) in zip(MARKERS, summary.groupby("set", sort=False), strict=False):
        rows = rows.sort_values("embedding_size")
        (line,) = ax.plot(rows.embedding_size, rows.MAP, marker=marker, label=literal(name))
        ax.fill_between(
            rows.embedding_size, rows.MAP_low, rows.MAP_high, color=line.get_color(), alpha=0.15, lw=0
        )
    sizes = np.unique(summary.embedding_size)
    ax.set(xscale="log", xlabel="Embedding size d (numbers a track)", ylabel="MAP, with 95% interval")
    ax.set_xticks(sizes, [f"{size / 1000:g}k" if size >= 1000 else str(size) for size in sizes])
    ax.minorticks_off()
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax


def plot_ablations(summary: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """MAP of each condition in a `summarise` table. Dotted lines mark the first, which is the full model."""
    conditions = list(summary.condition.unique())
    ax = new_axes(ax, figsize=(7, 1 + 0.32 * len(conditions)))
    sets = summary.groupby("set", sort=False)
    for i, (name, rows) in enumerate(sets):
        height = rows.condition.map(conditions.index) + 0.25 * (i - (sets.ngroups - 1) / 2)
        errors = (rows.MAP - rows.MAP_low).clip(0), (rows.MAP_high - rows.MAP).clip(0)
        colour = COLOURS[i % len(COLOURS)]
        ax.errorbar(
            rows.MAP, height, xerr=errors, fmt=MARKERS[i % len(MARKERS)], color=colour, label=literal(name)
        )
        ax.axvline(rows.MAP.iloc[0], color=colour, ls=":", lw=0.8)
    ax.set_yticks(range(len(conditions)), [literal(name) for name in conditions])
    ax.set(xlabel="MAP, with 95% interval", ylim=(len(conditions) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return ax


def plot_curves(
    curves: pd.DataFrame, *, measure: str = "MAP", legend: bool = True, ax: Axes | None = None
) -> Axes:
    """``"MAP"``, ``"MR1"`` or ``"loss"`` by epoch: each condition's mean, shaded over its seeds' range."""
    ax = new_axes(ax)
    for i, (name, rows) in enumerate(curves.groupby("condition", sort=False)):
        epochs = rows.dropna(subset=measure).groupby("epoch")[measure]
        lap, place = divmod(i, len(COLOURS))
        style = {"color": COLOURS[place], "marker": MARKERS[place], "ls": ("-", "--", ":")[lap % 3]}
        every = max(1, epochs.ngroups // 12)
        ax.plot(epochs.mean(), label=literal(name), ms=3, markevery=every, **style)  # type: ignore[arg-type]
        ax.fill_between(
            epochs.min().index, epochs.min(), epochs.max(), color=COLOURS[place], alpha=0.12, lw=0
        )
    if measure == "loss":
        ax.axhline(1, color=GREY, ls=":", lw=0.8)
    ax.set(xlabel="Epoch", ylabel="Training loss" if measure == "loss" else f"Validation {measure}")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    if legend:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
