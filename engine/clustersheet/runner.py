"""Repeating a random job many times, on several threads, with the same results on any number."""

import os
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from clustersheet.stopping import end_if_stopped

# Called with a step's description, how many of its jobs are done, and how many there are.
Progress = Callable[[str, int, int], None]


_libraries = cache(ThreadpoolController)


@contextmanager
def repeatable_sums() -> Iterator[None]:
    """Keep linear algebra to one thread, or its sums would depend on the number of threads."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class Runner:
    seed: int
    threads: int | None = None
    progress: Progress | None = None

    def random(self, stream: str, job: int = 0) -> np.random.Generator:
        """A job's own generator, so that its draws do not depend on which jobs ran before it."""
        return np.random.default_rng([self.seed, zlib.crc32(stream.encode()), job])

    def at_most(self, threads: int) -> Runner:
        return replace(self, threads=min(self.threads or os.process_cpu_count() or 1, threads))

    def announce(self, step: str, done: int = 0, total: int = 1) -> None:
        end_if_stopped()
        if self.progress:
            self.progress(step, done, total)

    def repeat[Result](
        self, stream: str, step: str, count: int, job: Callable[[np.random.Generator], Result]
    ) -> list[Result]:
        return [*self.as_needed(stream, step, count, job)]

    def as_needed[Result](
        self, stream: str, step: str, count: int, job: Callable[[np.random.Generator], Result]
    ) -> Iterator[Result]:
        """The results in order. The jobs that are left when the caller stops are never run."""
        pool = ThreadPoolExecutor(self.threads or os.process_cpu_count())
        apply = map if self.threads == 1 else pool.map  # handing over costs a tenth of a small job
        try:
            pending = apply(lambda number: job(self.random(stream, number)), range(count))
            for done in range(count):
                self.announce(step, done, count)
                yield next(pending)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # so that a stop ends the queue too
