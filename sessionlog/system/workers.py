"""Doing one job for each of many sources, on every core once there is enough to read."""

import os

from sessionlog.model import Failure
from sessionlog.system import platforms, records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence
    from typing import Any

    Job = tuple[int, tuple[Any, ...]]  # Its size in bytes, and its arguments.

_WORTH_PROCESSES = 100_000_000
_BATCH_BYTES = 6_000_000
_AHEAD = 16  # Batches queued for each worker, enough to outlast a commit by the writer.
_MOST_WORKERS = 8  # The index's one writer keeps up with no more.


def each[T](work: Callable[..., T], jobs: Sequence[Job], parallel: bool = True) -> Generator[T]:
    """The results in order. Closing the generator stops the work."""
    cores = os.process_cpu_count() or 1
    if parallel and cores > 1 and sum(size for size, _ in jobs) > _WORTH_PROCESSES:
        yield from _in_processes(work, jobs, min(cores, _MOST_WORKERS))
    else:
        yield from (work(*arguments) for _, arguments in jobs)


def _in_processes[T](work: Callable[..., T], jobs: Sequence[Job], count: int) -> Generator[T]:
    from collections import deque
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context
    from threading import active_count

    # Forking is quicker, but unsafe beside threads, which the picker and the server have.
    forks = platforms.FORKS_SAFELY and active_count() == 1
    pool = ProcessPoolExecutor(count, get_context("fork" if forks else "spawn"), _start_worker)
    running: deque[Future[list[T]]] = deque()
    try:
        first, *rest = _batches(jobs)
        for nth, batch in enumerate(rest):
            running.append(pool.submit(_run, work, batch))
            if nth == min(count, len(rest)) - 1:  # While the workers start.
                yield from _run(work, first)
            if len(running) > _AHEAD * count:
                yield from running.popleft().result()
        if not rest:
            yield from _run(work, first)
        while running:
            yield from running.popleft().result()
    except BrokenExecutor:
        raise Failure("a worker was killed, perhaps for want of memory. Try again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: Sequence[Job]) -> list[list[tuple[Any, ...]]]:
    batches: list[list[tuple[Any, ...]]] = []
    room = 0
    for size, arguments in jobs:
        if size > room:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(arguments)
        room -= size + 20_000
    return batches


def _run[T](work: Callable[..., T], batch: list[tuple[Any, ...]]) -> list[T]:
    records.quickest_decoder()
    return [work(*arguments) for arguments in batch]


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and go when it does, however it goes."""
    import gc
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(100_000)
    # All wait for the parent, which alone takes their results. Any nicer, and a busy machine
    # would starve them.
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()
