"""A network's weights as `spread @ gather + rest`: a few overlaps, and what is left for ordinary resistors."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices
from hopnet.memory.store import Memory
from hopnet.network import Network
from hopnet.problems.base import ProblemNetwork
from hopnet.units import counted

MISFIT = 0.005
"""The share of a row's length by which factors may miss it. Rounding to E96 moves a row by 0.007."""
OVERLAP_RESISTORS = 5
"""The feedbacks and the links of an overlap's three amplifiers."""
_NOISE = 1e-9
_SENSITIVITY_ALLOWED = 1.3
"""A basis with fewer resistors is taken if their errors count at most this much more than in the best basis."""


@dataclass(frozen=True, eq=False)
class Factors:
    """The bipolar weights of a network, as `spread @ gather + rest`.

    Attributes
    ----------
    spread : array (n, p)
        The weight of each overlap in each neuron's field.
    gather : array (p, n)
        The weight of each output in each overlap. The sizes in a row add up to 1, so an overlap lies within -1 to 1.
    rest : array (n, n)
        The diagonal, and whatever else a problem's penalties leave over.
    """

    spread: Floats
    gather: Floats
    rest: Floats

    @classmethod
    def of(cls, spread: Floats, gather: Floats, rest: Floats) -> "Factors":
        """The same factors with the overlaps scaled, and with rounding noise taken out."""
        gather = np.where(np.abs(gather) > _NOISE * np.abs(gather).max(axis=1, keepdims=True), gather, 0.0)
        sums = np.abs(gather).sum(axis=1)
        spread = spread * sums
        noise = _NOISE * (np.abs(spread).sum(axis=1) + np.abs(rest).sum(axis=1))[:, None]
        spread, rest = (np.where(np.abs(each) > noise, each, 0.0) for each in (spread, rest))
        used = spread.any(axis=0)
        return cls(spread[:, used], (gather / sums[:, None])[used], rest)

    @property
    def resistors(self) -> int:
        """About how many build them."""
        return sum(map(np.count_nonzero, (self.spread, self.gather, self.rest))) + OVERLAP_RESISTORS * len(self.gather)

    def misfit(self, weights: Floats) -> float:
        """The largest share of a row's length by which they miss the `weights`."""
        missed = self.spread @ self.gather + self.rest - weights
        return float((np.linalg.norm(missed, axis=1) / _lengths(weights)).max())

    def sensitivity(self, weights: Floats) -> float:
        """How much the resistors' errors move the fields. It grows where large overlaps must cancel."""
        return float(np.linalg.norm(self.spread / _lengths(weights)[:, None]))


_KNOWN: WeakKeyDictionary[Network, Factors] = WeakKeyDictionary()


def factor(network: Network) -> Factors:
    """A network's factors: from its problem's penalties, from its patterns, or else from the matrix itself.

    Raises InputError if there are none that take fewer resistors than the matrix does.
    """
    if network not in _KNOWN:
        weights = network.with_levels("bipolar").weights
        if (plain := np.count_nonzero(weights)) == np.count_nonzero(np.diag(weights)):
            raise InputError("no weight joins two neurons here, so there is nothing to factor; use --synapses matrix")
        if (found := find_factors(network)) is None:
            rule = getattr(network, "rule", None)
            remedy = "store the patterns by hebb or pseudo-inverse, or " * (rule in ("storkey", "margin"))
            raise InputError(
                f"these weights do not factor: no matrix of rank below {(network.size + 1) // 2}, with any diagonal, "
                f"was found within {MISFIT:.1%} of each row; {remedy}use --synapses matrix"
            )
        if found.resistors >= plain or not len(found.gather):
            raise InputError(
                f"these weights factor at rank {len(found.gather)}, "
                f"but that takes {counted(found.resistors, 'resistor')} where "
                f"the matrix takes {plain:,}; use --synapses matrix"
            )
        _KNOWN[network] = found
    return _KNOWN[network]


def find_factors(network: Network, most: int | None = None) -> Factors | None:
    """The best factors, whether or not they save parts. The matrix itself is searched up to the rank `most`."""
    weights = network.with_levels("bipolar").weights
    if isinstance(network, ProblemNetwork) and (sums := network.problem.penalty_sums()) is not None:
        return _from_penalties(weights, sums)
    if isinstance(network, Memory) and 2 * len(network.patterns) < network.size:
        patterns = np.sign(network.patterns - network.middle)
        if (found := _best_basis(weights, patterns[_independent(patterns)])) is not None:
            return found
    gather = _row_space(weights / _lengths(weights)[:, None], most or network.size)
    return None if gather is None or not len(gather) else _best_basis(weights, _as_patterns(gather))


def _lengths(weights: Floats) -> Floats:
    """The length of each row. An empty row takes the longest's."""
    lengths = np.linalg.norm(weights, axis=1)
    return np.where(lengths > 0, lengths, lengths.max() or 1.0)


def _from_penalties(weights: Floats, sums: Floats) -> Factors:
    """Each sum takes the commonest weight among the pairs that no later sum holds. So the factors are exact."""
    rest, strengths = weights.copy(), np.zeros(len(sums))
    for k, members in enumerate(sums > 0):
        first, later = int(members.argmax()), sums[k + 1 :] > 0
        others = members & ~later[later[:, first]].any(axis=0)
        others[first] = False
        if others.any():
            values, counts = np.unique(rest[first, others], return_counts=True)
            strengths[k] = values[counts.argmax()]
            rest[np.ix_(members, members)] -= strengths[k]
    return Factors.of(sums.T * strengths, sums, rest)


def _independent(rows: Floats) -> list[int]:
    """The indices of the rows that are no combination of those before them."""
    kept: list[int] = []
    left = rows.copy()
    for k, least in enumerate(1e-3 * np.linalg.norm(rows, axis=1)):
        if len(kept) < rows.shape[1] and (length := np.linalg.norm(left[k])) > least:
            kept.append(k)
            left -= np.outer(left @ left[k], left[k] / length**2)
    return kept


def _orthonormal(rows: Floats) -> Floats:
    return np.linalg.qr(rows.T)[0].T


def _diagonal(square: Floats, basis: Floats) -> Floats:
    """The diagonal whose removal brings each row of a `square` matrix nearest to the span of an orthonormal `basis`."""
    outside = 1 - np.square(basis).sum(axis=0)
    excess = np.diag(square) - ((square @ basis.T) * basis.T).sum(axis=1)
    return np.divide(excess, outside, out=np.zeros(len(square)), where=outside > _NOISE)


def _best_basis(weights: Floats, gather: Floats) -> Factors | None:
    """The factors whose overlaps span the rows of `gather`, if those fit, in the basis that takes fewest resistors."""
    basis = _orthonormal(gather)
    rest = np.diag(_diagonal(weights, basis))
    spread = (weights - rest) @ basis.T
    if (plain := Factors.of(spread, basis, rest)).misfit(weights) > MISFIT:
        return None
    if not len(plain.gather):
        return plain
    principal = np.linalg.svd(spread / _lengths(weights)[:, None], full_matrices=False)[2] @ basis
    bases: tuple[np.ndarray, ...] = (gather, np.linalg.pinv(gather).T, principal, *_sparse_bases(basis))
    found = [Factors.of(spread @ np.linalg.inv(each @ basis.T), each, rest) for each in bases]
    least = min(each.sensitivity(weights) for each in found)
    steady = [each for each in found if each.sensitivity(weights) <= _SENSITIVITY_ALLOWED * least]
    fewest = min(each.resistors for each in steady)
    # Equal resistors into the buses can all be made a stock value. The rounding of those into an overlap averages out.
    lean = (each for each in steady if each.resistors <= 1.1 * fewest)
    best = min(lean, key=_kinds_of_spread)
    # A diagonal that only mends the last digits of a file is not worth its resistors.
    bare = replace(best, rest=0 * rest)
    return bare if bare.misfit(weights) <= MISFIT / 2 else best


def _kinds_of_spread(factors: Factors) -> int:
    """How many sizes the entries of `spread` have, with each overlap at its own scale."""
    sizes = np.abs(factors.spread)
    return len(np.unique((sizes / sizes.max(axis=0)).round(6)))


def _sparse_bases(basis: Floats) -> Iterator[Floats]:
    """A basis in which the commonest kinds of neuron each feed one overlap only. Pictures have few kinds of pixel."""
    lengths = np.linalg.norm(basis, axis=0)
    directions = basis / np.where(lengths > _NOISE, lengths, np.inf)
    alike = (np.abs(directions.T @ directions) > 1 - _NOISE).sum(axis=1)
    order = np.argsort(-alike, kind="stable")[: np.count_nonzero(alike)]
    if len(pivots := order[_independent(directions.T[order])]) == len(basis):
        yield np.linalg.inv(basis[:, pivots]) @ basis


def _row_space(weights: Floats, most: int) -> Floats | None:
    """An orthonormal basis for the rows of `weights` less an unknown diagonal, of the least rank that is found to fit.

    A block that joins one half of the neurons to the other holds nothing of the diagonal. So it shows the rank, and
    the span from which the diagonal of each half follows. Alternating least squares then refines both.
    """
    size, random = len(weights), np.random.default_rng(0)
    best, rank, limit = None, 1, min(most, (size - 1) // 2)
    # An unlucky split hides part of the rank, or of the diagonal. That happens only where the halves are small.
    for _ in range(1 + 256 // max(size, 32)):
        halves = np.split(random.permutation(size), [size // 2])
        if (
            limit < 1
            or (rank := max(rank, _rank(weights[np.ix_(*(half[: 2 * limit] for half in halves))], size))) > limit
        ):
            break
        if (found := _completed(weights, halves, rank, limit)) is not None:
            best, limit = found, len(found) - 1
    return best


def _completed(weights: Floats, halves: list[Indices], rank: int, limit: int) -> Floats | None:
    """The basis that one split into `halves` leads to, of the given `rank` or a little more, if it fits."""
    diagonal = np.zeros(len(weights))
    for own, other in (halves, halves[::-1]):
        diagonal[own] = _diagonal(weights[np.ix_(own, own)], _leading(weights[np.ix_(other, own)], rank))
    basis = _leading(weights - np.diag(diagonal), rank)
    # The block misses a direction that is weak, or that only a few neurons have. Those are added one by one.
    for _ in range(min(limit - rank, 6) + 1):
        basis, missed = _refined(weights, basis)
        worst = np.linalg.norm(missed, axis=1)
        if worst.max() <= MISFIT:
            return basis
        basis = _orthonormal(np.vstack([basis, missed[worst.argmax()]]))
    return None


def _leading(matrix: Floats, rank: int) -> Floats:
    """Up to `rank` leading right singular vectors of a matrix of about that rank, from random sums of its rows."""
    span = _orthonormal(np.random.default_rng(0).standard_normal((rank + 10, len(matrix))) @ matrix)
    values, turns = np.linalg.svd(matrix @ span.T, full_matrices=False)[1:]
    return (turns @ span)[:rank][values[:rank] > _NOISE]


def _as_patterns(basis: Floats) -> Floats:
    """Patterns of -1 and 1 that span the same as an orthonormal `basis`, if any are found, or else that basis.

    Two-valued rows have the least fourth moment of all, which independent component analysis seeks.
    """
    size, rows = basis.shape[1], basis
    for _ in range(50):
        left, _, right = np.linalg.svd((3 * rows - size * rows**3) @ basis.T)
        rows = left @ right @ basis
        signs = np.where(rows < 0, -1.0, 1.0)
        if np.abs(signs - (spanned := signs @ basis.T @ basis)).max() < 0.1:
            return spanned if len(_independent(signs)) == len(signs) else basis
    return basis


def _rank(block: Floats, size: int) -> int:
    """The least rank that fits a block which is cut from `size` rows of unit length."""
    tails = np.cumsum(np.square(np.linalg.svd(block, compute_uv=False))[::-1])
    return int(np.count_nonzero(tails > MISFIT**2 * block.size / size))


def _refined(weights: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """A basis of the same rank that fits better, and what it misses of each row."""
    before = np.inf
    for _ in range(200):
        low = weights - np.diag(_diagonal(weights, basis))
        spread = low @ basis.T
        missed = low - spread @ basis
        if (now := float(np.linalg.norm(missed))) > 0.98 * before or now < _NOISE**1.5:
            break
        basis, before = _orthonormal(spread.T @ low), now
    return basis, missed
