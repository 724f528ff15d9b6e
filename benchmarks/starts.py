"""`integrate_many` against diffrax under vmap and a loop over solve_ivp, all on one core and at equal accuracy.

Run: python -m benchmarks.starts
"""

import os

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
from scipy.integrate import solve_ivp

import hopnet
from benchmarks.clock import best_time

STARTS, GAIN, END = 1000, 4.0, 10.0
TOLERANCES = [float(f"{first}e-{power}") for power in range(2, 11) for first in (3, 1)]


def with_hopnet(weights, u0, tolerance):
    network = hopnet.Network(weights)
    return lambda: hopnet.integrate_many(network, u0=u0, gain=GAIN, duration=END, tolerance=tolerance).final


def with_diffrax(weights, u0, tolerance, kind=jnp.float64):
    jax.config.update("jax_enable_x64", kind is jnp.float64)
    matrix, starts = jnp.asarray(weights, kind), jnp.asarray(u0, kind)
    term = diffrax.ODETerm(lambda t, u, _: matrix @ jnp.tanh(GAIN * u) - u)
    control = diffrax.PIDController(rtol=tolerance, atol=tolerance / GAIN)

    def one(u):
        solution = diffrax.diffeqsolve(term, diffrax.Tsit5(), 0.0, END, None, u, stepsize_controller=control)
        return jnp.tanh(GAIN * solution.ys[0])

    batch = jax.jit(jax.vmap(one))
    return lambda: np.asarray(batch(starts))


def with_diffrax_single(weights, u0, tolerance):
    return with_diffrax(weights, u0, max(tolerance, 1e-7), jnp.float32)


def with_scipy(weights, u0, tolerance, method="RK45"):
    def one(start):
        run = solve_ivp(
            lambda _, u: weights @ np.tanh(GAIN * u) - u, (0, END), start, method, rtol=tolerance, atol=tolerance / GAIN
        )
        return np.tanh(GAIN * run.y[:, -1])

    return lambda: np.array([one(start) for start in u0])


def at_accuracy(make, weights, u0, truth, wanted):
    """The time at the loosest tolerance that puts 99 runs in 100 within `wanted` of the truth."""
    for tolerance in TOLERANCES:
        solve = make(weights, u0, tolerance)
        if np.quantile(np.abs(solve() - truth).max(axis=1), 0.99) <= wanted:
            return best_time(solve, 1 if make is with_scipy else 7)
        if make is with_diffrax_single and tolerance < 1e-6:
            break
    return np.inf


def main():
    for size in (16, 64):
        random = np.random.default_rng([7, size])
        weights = hopnet.store(random.choice([-1, 1], (size // 8, size)), "hebb").weights
        u0 = random.uniform(-0.5, 0.5, (STARTS, size))
        truth = with_scipy(weights, u0, 1e-11, "DOP853")()
        for wanted in (1e-3, 1e-6):
            ours, double, single, scipy = (
                at_accuracy(make, weights, u0, truth, wanted)
                for make in (with_hopnet, with_diffrax, with_diffrax_single, with_scipy)
            )
            print(
                f"{size} neurons, to {wanted:g}: hopnet {ours * 1e3:.1f} ms; diffrax "
                f"{min(double, single) / ours:.1f} times "
                f"that ({double * 1e3:.0f} ms, or {single * 1e3:.0f} in single precision); solve_ivp "
                f"{scipy / ours:.0f} times"
            )


if __name__ == "__main__":
    main()
