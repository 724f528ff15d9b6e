import timeit


def best_time(work, repeats=3):
    """The least of several wall times, in seconds."""
    return min(timeit.repeat(work, number=1, repeat=repeats))
