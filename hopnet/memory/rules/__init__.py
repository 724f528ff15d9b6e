"""The storage rules. A new one is a module here and a row in `RULES`.

A rule takes bipolar patterns, one a row, the levels wanted and its own settings as keywords, and gives a Network.
"""

from collections.abc import Callable

from hopnet.inputs import Floats
from hopnet.memory.rules import delta, hebb, hetero, margin, projection, storkey
from hopnet.network import Network

RULES: dict[str, Callable[..., Network]] = {
    "hebb": hebb.learn,
    "pseudo-inverse": projection.pseudo_inverse,
    "orthogonal": projection.orthogonal,
    "storkey": storkey.learn,
    "delta": delta.learn,
    "margin": margin.learn,
    "hetero": hetero.learn,
}
INCREMENTAL: dict[str, Callable[[Floats, Floats], Floats]] = {"hebb": hebb.extend, "storkey": storkey.extend}
"""The rules that need only the present bipolar weights, and not the earlier patterns, to learn more."""
