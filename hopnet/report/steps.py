"""The steps of the lesson and its exercises: what each shows, says and asks."""
# ruff: noqa: RUF001 (the page is set with real signs for minus and times)

from dataclasses import dataclass

from hopnet.plots.scene import number
from hopnet.report.sweep import frame_account, order_account
from hopnet.studies.endings import ending
from hopnet.studies.gain.lesson import Lesson
from hopnet.studies.gain.limiter import RailLimiter
from hopnet.units import readable


@dataclass(frozen=True)
class Step:
    """One screen. It shows `views` of a `lesson`, and opens at the gain of that lesson which is nearest to `gain`."""

    title: str
    lesson: Lesson
    views: tuple[str, ...]
    gain: float
    text: str
    question: str
    answer: str
    narrated: bool = True
    """Whether the account of the run at the slider's gain stands below the views."""


def own_steps(lesson: Lesson) -> list[Step]:
    """From the sigmoid to the limit, on any network."""
    sweep, opening = lesson.sweep, lesson.frame().point.gain
    top, critical, symmetric = sweep.points[-1], sweep.critical.gain, sweep.network.symmetric
    wells = (
        "They move out towards the corners, where the discrete network's states are. The integral term holds them "
        "back, and it fades as the gain grows."
        if symmetric
        else "The integral term fades as the gain grows, so any wells move outwards. But this W is asymmetric, so its "
        "runs need not go downhill, and may never stop."
    )
    arrived = ending(top.ode).is_fixed_point
    why = " Below it the leak −u is stronger than the feedback through W. Above it the feedback wins."
    return [
        Step(
            "The sigmoid", lesson, ("sigmoid",), opening,
            "A discrete neuron is either low or high. A continuous neuron is an amplifier: its output v follows its "
            "potential u along a sigmoid, v = g(gain × u). Move the gain slider, and watch the curve.",
            "What does the sigmoid become as the gain grows? Is there a potential at which it never gets there?",
            "It becomes the discrete neuron's step. Only at u = 0 does the output stay in the middle at every gain.",
            narrated=False,
        ),
        Step(
            "The wells", lesson, ("landscape", "energy"), opening,
            "With symmetric weights the network runs downhill in an energy E, and stops at the bottom of a well. The "
            "wells are its memories. E is the discrete network's quadratic term plus an integral term.",
            "Raise the gain. Where do the wells go, and which term of the energy explains it?", wells, narrated=False,
        ),
        Step(
            "The critical gain", lesson, ("bifurcation", "landscape"), sweep.gains[0],
            "At a very low gain there is only one resting state, so the network remembers nothing. The first chart "
            "follows the resting states as the gain rises. The yellow band marks the slider's gain.",
            "Raise the gain one notch at a time. At what gain does the middle state stop being stable?",
            f"{sweep.critical}{why if critical is not None else ''}",
        ),
        Step(
            "The limit", lesson, ("traces", "distance"), top.gain,
            "At high gain a stable state lies at a corner, which is a fixed point of the discrete network. That "
            "network updates one neuron at a time, in an order that we must choose. The continuous one needs no order: "
            "the neuron whose potential reaches zero first flips first.",
            "At the highest gain, does the discrete network end where the continuous one does? Does the order of its "
            "updates matter?",
            " ".join(order_account(top.ode, lesson.discrete_runs) if arrived else frame_account(sweep, top))
            + " In general the limit promises only a fixed point. Which one a discrete run finds can depend on order."
            * arrived,
        ),
    ]  # fmt: skip


def failure_steps(lessons: dict[str, Lesson]) -> list[Step]:
    """The three cases in which no gain reaches a corner."""
    diagonal, zero, saddle = (lessons[name] for name in ("negative-diagonal", "zero-field", "saddle"))
    return [
        Step(
            "It fails: self-inhibition", diagonal, ("landscape", "traces"), 30,
            "The limit can fail where W has a negative diagonal. This neuron inhibits itself: its field, W v − θ, is "
            "1 − 2v.",
            "Raise the gain as far as it goes. Why does the output never reach 1?",
            "Above v = 0.5 the field is negative, and below it positive, so the output is pushed to 0.5 from both "
            "sides. A discrete neuron cannot rest there, and flips for ever.",
        ),
        Step(
            "It fails: a zero field", zero, ("traces", "sigmoid"), 30,
            "It can also fail where a field is zero. Here neurons 1 and 2 both end high, and their "
            "inputs to neuron 3 cancel.",
            "Where does v3 end in the equation? What would a real amplifier make of that as the gain rises?",
            "At 0, since any gain times zero is zero. A real amplifier adds a small offset to u and multiplies it by "
            "the gain, so a circuit's v3 drifts away from 0 as the gain rises.",
        ),
        Step(
            "It fails: a saddle", saddle, ("basins", "traces"), 4,
            "A basin is the set of starts that end in one memory. This run starts exactly on the edge between two.",
            "Which memory does the equation choose? Would a circuit do the same?",
            "Neither: it slides along the edge to the saddle at (0, 0), and stays. No circuit is so well balanced. Its "
            "offsets push it off the edge and choose the memory.",
        ),
    ]  # fmt: skip


def board_steps(lesson: Lesson) -> list[Step]:
    """The amplifier's own limit."""
    points, corner = lesson.sweep.points, lesson.sweep.points[-1].ode.corner
    right = [point.gain for point in points if point.circuit and (point.circuit.corner == corner).all()]
    window = f"At gains from {number(right[0])} to {number(right[-1])}" if right else "At none"
    limiters = [RailLimiter.of(point.board) for point in points if point.board]
    return [
        Step(
            "A real board", lesson, ("tradeoff", "moments"), points[0].gain,
            "In the equation, more gain only brings the limit nearer. This board is built of LM324 op-amps, and its "
            "start is a close race. In the limit neuron 2 turns high just before neuron 1 would turn low, so the right "
            "answer is (1, 1).",
            "Raise the gain from the lowest to the highest. At which gains does the circuit give the right answer?",
            f"{window}. Below that, the soft sigmoid lets the thresholds pull both neurons low. "
            "Above it, the amplifier of neuron 2 switches too late, and the race is lost.",
        ),
        Step(
            "What gain costs", lesson, ("neuron", "values"), 100,
            "This is neuron 1 of that board. The first stage sums the inputs into u. The op-amp U1B amplifies u until "
            "its output meets a supply rail, and that makes the sigmoid. The two marked resistors set the gain.",
            "Move the slider, and read the table. Which of the op-amp's flaws grow with the gain?",
            f"The offset is multiplied by the amplification, and the bandwidth is divided by it: the lag grows from "
            f"{readable(limiters[0].lag, 's')} to {readable(limiters[-1].lag, 's')}. The rails stay put, but ever less "
            "input reaches them, so each flip becomes a slew from rail to rail. Here the delay does the most harm.",
            narrated=False,
        ),
    ]  # fmt: skip


def exercises(lessons: dict[str, Lesson]) -> list[Step]:
    """Each can be worked out on paper, and checked on its own screen."""
    strong, pair, diagonal, ring, board = (
        lessons[name] for name in ("strong", "pair", "negative-diagonal", "ring", "board")
    )
    last = board.sweep.points[-1]
    assert last.board is not None
    limiter, tau = RailLimiter.of(last.board), last.board.options.tau
    return [
        Step(
            "Stronger weights", strong, ("bifurcation", "landscape"), 0.2,
            "These two neurons excite each other with a weight of 2. Near the origin, v is gain × u.",
            "At what gain do their two memories appear?",
            f"At {number(strong.sweep.critical.gain or 0)}, which is 1 over the largest eigenvalue of W. The origin's "
            "eigenvalues are −1 + 2 gain and −1 − 2 gain, and the first turns positive there.",
        ),
        Step(
            "How much gain is enough", pair, ("distance", "sigmoid"), 1.5,
            "These two tanh neurons excite each other with a weight of 1. At rest, both have the same output V.",
            "What gain puts the outputs within 0.01 of a corner?",
            "At rest V = tanh(gain × V), so the gain is artanh(0.99) / 0.99. The diamond marks it: "
            f"{number(pair.sweep.threshold_gain or 0)}.",
        ),
        Step(
            "Self-inhibition", diagonal, ("bifurcation", "landscape"), 0.5,
            "One neuron has W = [−w] and θ = −1. The charts show w = 2.",
            "Where does it rest at high gain? For which w would it reach a corner?",
            "Where its field 1 − w v is zero, at v = 1 / w: here 0.5. It reaches a corner only if w ≤ 1.",
        ),
        Step(
            "A ring", ring, ("bifurcation", "traces"), 1,
            "Three neurons inhibit each other in a ring. The eigenvalues of W are −1 and 0.5 ± 0.866i.",
            "What is the critical gain, and what happens above it?",
            f"At gain {number(ring.sweep.critical.gain or 0)} the origin gives way to a cycle. W is asymmetric, so the "
            "energy may rise, and nothing forces the network to stop.",
        ),
        Step(
            "Bandwidth", board, ("neuron", "values"), 10,
            f"The LM324 has a gain-bandwidth product of {readable(limiter.opamp.gain_bandwidth, 'Hz')}. An inverting "
            "amplifier divides that by 1 + its amplification, and lags by 1 / (2π × bandwidth).",
            f"How long does U1B lag at gain {number(last.gain)}? For what τ is that lag just 1%?",
            f"It lags by {readable(limiter.lag, 's')}, so τ must be at least {readable(100 * limiter.lag, 's')}, in "
            f"place of {readable(tau, 's')}. Gain is paid for with speed.",
            narrated=False,
        ),
    ]  # fmt: skip
