"""The latency plot: for each server, the share of calls answered within a time."""

from pathlib import Path

from matplotlib.figure import Figure


def save_plot(curves: dict[str, list[float]], path: Path, title: str) -> None:
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.add_subplot()
    for label, times_ms in curves.items():
        is_baseline = "(model)" in label or label.startswith("floor")
        shares = [100 * (rank + 1) / len(times_ms) for rank in range(len(times_ms))]
        axes.step(times_ms, shares, "--" if is_baseline else "-", where="post", label=label)
    axes.set(xscale="log", xlabel="Milliseconds", ylabel="% of calls answered", title=title)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    figure.savefig(path, dpi=110)
