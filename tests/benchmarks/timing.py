import multiprocessing
import resource
import time

import sympy


def best_time(job):
    """The best of three runs, or one run where it takes over a second, and the answer."""
    times = []
    while len(times) < 3 and sum(times) < 1:
        sympy.core.cache.clear_cache()
        began = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - began)
    return min(times), answer


def apart(job, most=None):
    """Run a job in a process of its own. Gives its answer and peak memory in MB, or None after `most` seconds."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(
        target=lambda: theirs.send((job(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024))
    )
    process.start()
    theirs.close()
    found = ours.recv() if ours.poll(most) else None
    process.kill()
    process.join()
    return found


def seconds(amount):
    return f"{amount:.3f}" if amount < 1 else f"{amount:.3g}"


def ratio(theirs, ours):
    times = theirs / ours
    return f"{times:,.0f}×" if times >= 10 else f"{times:.2g}×"
