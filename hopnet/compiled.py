"""Kernels that are written once, and run as plain NumPy or compiled by numba.

numba takes half a second to import, and seconds to compile a kernel that is not in its cache. So nothing is compiled,
and numba is not imported, until a caller with a long job asks for it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_unregistered: list[Callable[..., Any]] = []


def jitable(function: F) -> F:
    """Mark a function that kernels call. It stays an ordinary function."""
    _unregistered.append(function)
    return function


def compiled(kernel: F) -> F:
    """The compiled form of `kernel`, kept on disk between runs. It holds up Ctrl-C, so give it short pieces of work."""
    return _compile(kernel)


@cache
def _compile(kernel: Callable[..., Any]) -> Any:
    from numba import njit
    from numba.extending import register_jitable

    while _unregistered:
        register_jitable(error_model="numpy")(_unregistered.pop())
    try:
        return njit(kernel, cache=True, error_model="numpy")
    except RuntimeError:  # no folder can be written, so there is no cache
        return njit(kernel, error_model="numpy")
