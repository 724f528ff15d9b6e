"""The storage rules. A new one is a module here and a row in `RULES`.

A rule takes bipolar patterns, one a row, the levels wanted and its own settings as keywords, and gives a Network.
"""

from collections.abc import Callable

from hopnet.memory.rules import hebb, margin, projection
from hopnet.network import Network

RULES: dict[str, Callable[..., Network]] = {
    "hebb": hebb.learn,
    "pseudo-inverse": projection.pseudo_inverse,
    "margin": margin.learn,
}
