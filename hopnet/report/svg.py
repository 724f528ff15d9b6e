"""A scene in pixels, for the template that writes it as SVG. This is far quicker and smaller than matplotlib's SVG."""

from dataclasses import dataclass

import numpy as np
from matplotlib.path import Path

from hopnet.inputs import Floats
from hopnet.plots.scene import Mark, Pen, Scene

_MARKERS = {
    "o": "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0 -{d} 0z",
    "s": "m-{r} -{r}h{d}v{d}h-{d}z",
    "D": "m-{d} 0l{d} -{d} {d} {d} -{d} {d}z",
    "X": "m-{r} -{r}l{d} {d}m0 -{d}l-{d} {d}",
}
_MARKER_SCALES = {"D": 0.65, "X": 0.8}
_ARROW_HEAD = np.array([[-5.0, 2.5], [0, 0], [-5, -2.5]])


@dataclass(frozen=True)
class Chart:
    """The plot's box within a picture of `width` by `height` pixels."""

    scene: Scene
    width = 520
    height = 262
    left, right, top, bottom = 72, 508, 8, 216

    def x(self, values: Floats | float) -> Floats:
        return self.left + (self.right - self.left) * self.scene.x.share(values)

    def y(self, values: Floats | float) -> Floats:
        return self.bottom - (self.bottom - self.top) * self.scene.y.share(values)

    def outline(self, mark: Mark) -> str:
        """The `d` attribute of a mark's path."""
        paths = [np.column_stack([self.x(path[:, 0]), self.y(path[:, 1])]) for path in mark.paths if len(path)]
        if mark.pen.kind in _MARKERS:
            spots = [spot for path in paths for spot in path[np.isfinite(path).all(axis=1)].tolist()]
            return "".join(f"M{x:.1f} {y:.1f}{self.marker(mark.pen)}" for x, y in spots)
        if mark.pen.kind == "arrows":
            paths += [_head(*arrow) for arrow in paths]
        # Coinciding branches are common, and their dashes would fill each other's gaps.
        return "".join(dict.fromkeys(map(_polyline, paths)))

    @staticmethod
    def marker(pen: Pen) -> str:
        size = pen.width * _MARKER_SCALES.get(pen.kind, 1)
        return _MARKERS[pen.kind].format(r=f"{size / 2:g}", d=f"{size:g}")


def _head(tail: Floats, tip: Floats) -> Floats:
    cos, sin = (tip - tail) / np.linalg.norm(tip - tail)
    return tip + _ARROW_HEAD @ np.array([[cos, sin], [-sin, cos]])


def _polyline(points: Floats) -> str:
    """Without the points that lie within a fraction of a pixel of the line."""
    path = Path(points)
    path.simplify_threshold = 0.25
    path = path.cleaned(remove_nans=True, simplify=True)
    steps = zip(np.asarray(path.vertices).tolist(), np.asarray(path.codes).tolist(), strict=True)
    return "".join(f"{'M' if code == 1 else ' '}{x:.1f} {y:.1f}" for (x, y), code in steps if code)
