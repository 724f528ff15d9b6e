"""The attractors of a transition graph, and their basins, exactly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hopnet.discrete.graph import TransitionGraph
from hopnet.errors import HopnetError
from hopnet.inputs import Flags, Floats, Indices
from hopnet.progress import progress

Masks = NDArray[np.uint64]
WORD = 64
FLOW_STEPS = 200
LOST_FLOW = 1e-12
RESTARTS, LOST_WANDERERS = 20, 1e-7


@dataclass(frozen=True, eq=False)
class Basins:
    """An attractor is a set of states that lead to one another and to no other: a fixed point or a cycle.

    Attractors are numbered from 0 in the order of their first states.
    """

    graph: TransitionGraph

    @cached_property
    def _groups(self) -> Indices:
        """A label that states share if each can be reached from the other."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.graph.moves, connection="strong")[1].astype(np.intp)

    @cached_property
    def _exits(self) -> tuple[Flags, Flags]:
        """For each group, whether some step leaves it, and whether an order that is fair can stay in it for ever."""
        graph, groups = self.graph, self._groups
        sizes = np.bincount(groups)
        lone = sizes[groups] == 1
        open_ = np.zeros(len(sizes), dtype=bool)
        open_[groups[lone & (graph.changes != 0)]] = True
        fair = sizes > 1
        if graph.random:
            members = np.flatnonzero(~lone)
            own = groups[members]
            for bit in graph.bits:
                stays = groups[members ^ (graph.changes[members] & bit)] == own
                open_[own[~stays]] = True
                fair &= np.bincount(own[stays], minlength=len(sizes)) > 0
        return open_, fair

    @cached_property
    def attractor_of(self) -> Indices:
        """For each state, the attractor that it is part of, or -1."""
        members = np.flatnonzero(~self._exits[0][self._groups])
        _, firsts, labels = np.unique(self._groups[members], return_index=True, return_inverse=True)
        found = np.full(len(self._groups), -1)
        found[members] = firsts.argsort().argsort()[labels]
        return found

    @cached_property
    def members(self) -> list[Indices]:
        """For each attractor, the numbers of its states: in their order on the cycle, if the update order is set."""
        inside = np.flatnonzero(self.attractor_of >= 0)
        inside = inside[np.argsort(self.attractor_of[inside], kind="stable")]
        ends = np.cumsum(np.bincount(self.attractor_of[inside])).tolist()
        members = [inside[first:last] for first, last in zip([0, *ends], ends, strict=False)]
        if not self.graph.random:
            for cycle in members:
                for k in range(1, len(cycle)):
                    cycle[k] = cycle[k - 1] ^ self.graph.changes[cycle[k - 1]]
        return members

    @cached_property
    def certain(self) -> Indices:
        """For each state, the attractor to which every fair order leads it, or -1."""
        label = self.attractor_of
        if not self.graph.random:
            ahead = self.graph.successors(np.arange(len(label)))[:, 0]
            for _ in range(self.graph.size):  # each round doubles the steps, up to the number of states
                ahead = ahead[ahead]
            return label[ahead]
        # A mark is a label beside its complement, so the halves of merged marks share a bit unless the labels agree.
        half = 2**32 - 1
        marks = np.where(label < 0, 0, label | (half - label) << 32).astype(np.uint64)
        marks[(self._exits[0] & self._exits[1])[self._groups]] = 2**64 - 1
        marks = self._gathered(marks)
        return np.where(marks & marks >> 32, -1, (marks & half).astype(np.intp))

    def weak(self, attractor: int) -> Flags:
        """For each state, whether some order leads it to `attractor`."""
        if not self.graph.random:
            return self.certain == attractor
        return self._gathered((self.attractor_of == attractor).astype(np.uint64)) > 0

    @cached_property
    def strong_sizes(self) -> Indices:
        return np.bincount(self.certain + 1)[1:]

    def weak_sizes(self, attractors: Indices) -> Indices:
        if not self.graph.random or self.certain.min() >= 0:
            return self.strong_sizes[attractors]
        sizes = []
        with progress("basins") as advance:
            for first in range(0, len(attractors), WORD):
                some = attractors[first : first + WORD]
                marks = np.zeros(len(self.attractor_of), dtype=np.uint64)
                for place, attractor in enumerate(some):
                    marks[self.members[attractor]] = 1 << place
                marks = self._gathered(marks)
                sizes += [np.count_nonzero(marks & 1 << place) for place in range(len(some))]
                advance(first / len(attractors))
        return np.array(sizes)

    def _gathered(self, marks: Masks) -> Masks:
        """For each state, the marks of all the states that it can reach, merged."""
        before = np.zeros_like(marks)
        while not np.array_equal(marks, before):
            before[:] = marks
            for bit, free in zip(self.graph.bits, self._free, strict=True):
                pairs = marks.reshape(-1, 2, bit)  # the states that differ at this neuron, side by side
                pairs |= pairs[:, ::-1] * free.reshape(pairs.shape)
        return marks

    @cached_property
    def _free(self) -> list[Flags]:
        return [self.graph.changes & bit != 0 for bit in self.graph.bits]

    @cached_property
    def shares(self) -> Floats:
        """For each attractor, the probability that a run from a random state ends there."""
        count = len(self.attractor_of)
        if self.certain.min() >= 0:
            return self.strong_sizes / count
        if len(self.members) == 1:
            return np.ones(1)
        passing, onward = self.attractor_of < 0, self.graph.moves.T
        flow, visits = np.full(count, 1 / count), np.zeros(count)
        with progress("probabilities") as advance:

            def report(more: Floats) -> None:
                """Progress is the share of runs that have arrived."""
                advance(max(float(np.sum(visits + more, where=~passing)), 0.0))

            for _ in range(FLOW_STEPS):
                visits += flow
                flow = onward @ (flow * passing)
                if flow.sum() < LOST_FLOW:
                    break
                report(flow)
            else:  # asymmetric weights can keep a run wandering for a million steps, so the rest is solved for
                from scipy.sparse.linalg import LinearOperator, bicgstab

                balance = LinearOperator((count, count), lambda x: x - onward @ (x * passing), dtype=np.float64)
                for _ in range(RESTARTS):  # the method can break down, and then goes on from what it has left
                    visits += (rest := bicgstab(balance, flow, rtol=1e-8, maxiter=500, callback=report)[0])
                    flow = flow - balance @ rest
                    if np.abs(flow).sum() < LOST_WANDERERS:
                        break
                else:
                    raise HopnetError("the attractors' probabilities did not converge; sample the states instead")
        return np.bincount(self.attractor_of[~passing], visits[~passing]).astype(np.float64)
