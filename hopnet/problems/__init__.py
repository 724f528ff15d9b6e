"""Problems in, a Network out, and the network's end state back as an answer.

A new one is a subclass of `Problem` in a module here, and an entry in `PROBLEMS`.
"""

from hopnet.problems.base import Problem
from hopnet.problems.converter import Converter
from hopnet.problems.identification import Identification
from hopnet.problems.ising import Ising
from hopnet.problems.maxcut import MaxCut
from hopnet.problems.qubo import QUBO
from hopnet.problems.subset_sum import SubsetSum
from hopnet.problems.tsp import TSP

PROBLEMS: dict[str, type[Problem]] = {
    problem.KIND: problem for problem in (TSP, MaxCut, QUBO, Ising, SubsetSum, Converter, Identification)
}
