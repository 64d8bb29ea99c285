"""Kinds of plot that several methods draw."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from isoprism.report.drawing import BLUE, GREY, RED


def volcano(
    axes: Axes, effects: pd.Series, p_values: pd.Series, called: pd.Series, word: str
) -> None:
    heights = -np.log10(p_values.clip(lower=1e-300))
    for chosen, shade, label in (
        (~called, GREY, None),
        (called, RED, f"{word} ({called.sum():,})"),
    ):
        size, many = 4 if len(called) > 500 else 8, chosen.sum() > 2000
        axes.plot(
            effects[chosen],
            heights[chosen],
            ".",
            color=shade,
            markersize=size,
            markeredgewidth=0,
            label=label,
            rasterized=many,
        )
    axes.set_ylabel("-log10 p")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def p_value_histogram(axes: Axes, p_values: pd.Series, title: str, noun: str) -> None:
    axes.stairs(*np.histogram(p_values, 20, (0, 1)), fill=True, color=BLUE)
    axes.axhline(len(p_values) / 20, color="black", linestyle="--", linewidth=1, label="no effect")
    axes.set(title=title, xlabel="p-value", ylabel=noun, xlim=(0, 1))
    axes.legend()


def boxes(
    axes: Axes, groups: Sequence[pd.Series], shades: Sequence[str], labels: Sequence[str]
) -> None:
    """A box for each group, with its points beside each other."""
    rng = np.random.default_rng(0)
    for place, (values, shade) in enumerate(zip(groups, shades, strict=True)):
        if len(known := values[np.isfinite(values)]):
            axes.boxplot(
                known,
                positions=[place],
                widths=0.6,
                showfliers=False,
                medianprops={"color": "black"},
            )
            axes.plot(
                place + rng.uniform(-0.2, 0.2, len(known)), known, ".", color=shade, alpha=0.6
            )
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlim(-0.6, len(labels) - 0.4)


def survival_panel(axes: Axes, curves: Mapping[str, pd.DataFrame], time: str) -> None:
    """Two Kaplan-Meier curves, the second in red, above their numbers at risk."""
    last = max(curve["time"].max() for curve in curves.values())
    ticks = np.array(MaxNLocator(5).tick_values(0, max(last, 1e-9)))
    ticks = ticks[(ticks >= 0) & (ticks <= last)]
    style: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8}
    axes.annotate("at risk", (0, 0), (-4, -32), "axes fraction", ha="right", **style)
    for (name, curve), shade, drop in zip(curves.items(), (BLUE, RED), (-44, -56), strict=True):
        _draw_curve(axes, curve, name, shade)
        axes.annotate(name, (0, 0), (-4, drop), "axes fraction", ha="right", color=shade, **style)
        at_risk = np.append(curve["at_risk"], 0)[np.searchsorted(curve["time"], ticks)]
        for tick, count in zip(ticks, at_risk, strict=True):
            axes.annotate(
                str(count),
                (tick, 0),
                (0, drop),
                ("data", "axes fraction"),
                ha="center",
                color=shade,
                **style,
            )
    axes.set(xlabel=time, ylabel="share without the event", ylim=(0, 1.03), xticks=ticks)
    axes.legend(loc="upper right")


def _draw_curve(axes: Axes, curve: pd.DataFrame, name: str, shade: str) -> None:
    times = np.append(0, curve["time"])
    survival, low, high = (np.append(1, curve[name]) for name in ("survival", "ci_low", "ci_high"))
    label = f"{name}: {curve['events'].sum()} events in {curve['at_risk'].iloc[0]}"
    axes.step(times, survival, where="post", color=shade, label=label)
    axes.fill_between(times, low, high, step="post", color=shade, alpha=0.12, linewidth=0)
    censored = curve[curve["censored"] > 0]
    axes.plot(
        censored["time"], censored["survival"], "o", color=shade, fillstyle="none", markersize=4
    )
