"""One thread for the compilations that no caller waits for. It exists only while it has work."""

import atexit
import collections
import os
import threading
from collections.abc import Callable

# A longer queue would fill with shapes that are no longer in use when their turn comes.
MAX_QUEUED = 8


class Worker:
    def __init__(self) -> None:
        self.is_closed = False
        self.reset()

    def reset(self) -> None:
        self.jobs: collections.deque[Callable[[], None]] = collections.deque()
        self.thread: threading.Thread | None = None
        # The first lock guards `jobs` and `thread`. The second is held while a job runs.
        self.queue_lock, self.job_lock = threading.Lock(), threading.Lock()

    def submit(self, job: Callable[[], None]) -> bool:
        """Returns False if the job is refused for now. A job must raise no exception."""
        with self.queue_lock:
            if self.is_closed or len(self.jobs) >= MAX_QUEUED:
                return False
            if self.thread is None:
                thread = threading.Thread(target=self.run, name="swz compiler", daemon=True)
                try:
                    thread.start()
                except RuntimeError:
                    # The interpreter is ending, or the process can have no more threads.
                    return False
                self.thread = thread
            self.jobs.append(job)
            return True

    def run(self) -> None:
        while True:
            with self.job_lock:
                with self.queue_lock:
                    if self.is_closed or not self.jobs:
                        self.thread = None
                        return
                    job = self.jobs.popleft()
                job()

    def close(self) -> None:
        """Drops the queue, but waits for the running job: the end of the process destroys LLVM's globals."""
        self.is_closed = True
        with self.job_lock:
            pass


WORKER = Worker()
atexit.register(WORKER.close)
# A fork waits for the running job too. The child would otherwise inherit locks that no thread of its own releases.
os.register_at_fork(
    before=lambda: WORKER.job_lock.acquire(),
    after_in_parent=lambda: WORKER.job_lock.release(),
    after_in_child=WORKER.reset,
)
