"""The constants of the salesman's network."""

import math
from collections.abc import Callable

import numpy as np

from hopnet.continuous.annealer import Dynamics
from hopnet.continuous.ramp import Ramp, Waypoint
from hopnet.inputs import Floats
from hopnet.problems.base import Problem, Setup
from hopnet.problems.tsp_energy import TourEnergy

P = dict(A=2.05, res=60, lo=300, hi=2000, f=(-2, -1, -.5, -.2, .1), W=8, q=.6, d=.03, dp=1, floor=.003, tail=3, stride=20, red=3, plain_g=12, plain_f=1, plain_s=.5, fs=.25,nmin=25, stiff=1)


def reduced(distances: Floats) -> Floats:
    apart = ~np.eye(len(distances), dtype=bool)
    least, most = distances[apart].min(), distances[apart].max()
    if least == most:
        return np.zeros_like(distances)
    d = np.where(apart, distances - least + np.clip(least, 0, (most - least) / 4), np.inf)
    nearest = np.minimum(d, d.T).min(axis=1)
    usual = P["red"] * np.median(np.sort(d, axis=1)[:, 1])
    for city in np.argsort(-nearest):
        excess = max(min(d[city].min(), d[:, city].min()) - usual, 0)
        d[city] -= excess
        d[:, city] -= excess
    d[~apart] = 0
    return d / (d.max() or 1)


def default(problem: Problem, distances: Floats, anneal: bool) -> Setup:
    d, count, A = reduced(distances), len(distances), P["A"]
    even = (d + d.T) / 2
    centring = np.eye(count) - 1 / count
    growth = max(2 * np.linalg.eigvalsh(-centring @ even @ centring)[-1] * math.cos(2 * math.pi / max(count, 5)), 0.3)
    near = np.sort(even, axis=1)[:, 1:3].mean()
    if not anneal:
        own, gain = P["plain_f"], P["plain_g"] / max(near, .01)
        energy = TourEnergy(d, A, own, 2 * A - own / 2)
        return Setup(problem, energy.network, gain, "tanh", 15, P["plain_s"] / gain, -math.log(count - 1) / gain, None, Dynamics(energy.field, 0, "tanh", 4 * (2 * A + 1), 2))
    energy = TourEnergy(d, A, 2 * A, A)
    f = np.array(P["f"]) * min(1, P["fs"] * growth / 2)
    f[-1] = P["f"][-1]
    first = 0.8 * count / (growth + f[0])
    last = max(float(np.clip(P["res"] / max(near, 1e-9), P["lo"], P["hi"])), 2 * first)
    p = np.linspace(0, 1, 17)
    gains = first * (last / first) ** p
    mid = np.sqrt(gains[1:] * gains[:-1])
    legs = mid ** -P["q"]
    legs *= P["W"] * 52 * max(count, P["nmin"]) / (legs @ mid)
    times = np.append(0, legs.cumsum())
    pts = [Waypoint(t, min(g / last, 1), ff - 2 * A, dd) for t, g, ff, dd in zip(times, gains, np.interp(p, np.linspace(0, 1, len(f)), f), P["d"] * (1 - p) ** P["dp"] + P["floor"])]
    ramp = Ramp(times[-1] + P["tail"], *pts[0][1:], via=tuple(pts[1:]))
    return Setup(problem, energy.network, last, "tanh", 2, 1 / first, -math.log(count - 1) / first, ramp, Dynamics(energy.field, 0, "tanh", 4 * (2 * A + 1)*P["stiff"], P["stride"]))


PRESETS: dict[str, Callable[[Problem, Floats, bool], Setup]] = {"default": default}
