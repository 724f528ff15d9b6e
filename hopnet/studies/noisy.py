"""What the end of a run with noise means."""

from hopnet.continuous.ode import solve
from hopnet.continuous.run import Run
from hopnet.continuous.transient import Transient
from hopnet.studies.endings import Ending, ending


def quenched(run: Transient) -> Ending:
    """Where the ideal equation goes from the end of a run, with the noise off and the inputs held: the end's basin."""
    return ending(solve(run.held, Run(run.potentials[-1])))


def meaning(run: Run, end: float) -> list[str]:
    """The sentences that tell a reader how far to trust the end of a run with noise."""
    if not run.noisy:
        return []
    sample = f"This is one sample, from seed {run.seed}, and another seed may end elsewhere."
    if run.noisy_until <= end:
        return [f"The noise has faded by the end. {sample}"]
    leads = "" if run.driven else "Where they lead is found by going on with the ideal equation, without noise. "
    return [f"The noise goes on to the end, so nothing rests and the last outputs are a snapshot. {leads}{sample}"]
