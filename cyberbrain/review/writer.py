"""The one write routine: read the head, check, build the commit, swap the ref, or try again."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from typing import TypeVar

from cyberbrain import log
from cyberbrain.errors import StoreError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.stores.base import HeadMovedError, UnconfirmedWriteError

_T = TypeVar("_T")
_ATTEMPTS = 40
# Each lost race costs three of the 80 writes that GitHub allows in a minute.
_REMOTE_ATTEMPTS = 24
_LONGEST_PAUSE_SECONDS = 6.0


def write(repository: Repository, attempt: Callable[[CommitBuilder], _T]) -> _T:
    """Run `attempt` on the current head, and again whenever another writer got in first.

    `attempt` makes its checks, stages its files and commits them, so no check is ever older
    than the head that it commits on.
    """
    try:
        return _write_with_retries(repository, attempt)
    except StoreError as error:
        error.nothing_saved = not isinstance(error, UnconfirmedWriteError)
        raise


def _write_with_retries(repository: Repository, attempt: Callable[[CommitBuilder], _T]) -> _T:
    with repository.store.writing():
        repository.store.check_private()
        attempts = _REMOTE_ATTEMPTS if repository.store.remote else _ATTEMPTS
        for tries in range(attempts):
            try:
                with repository.snapshot_for_writing() as snapshot:
                    return attempt(CommitBuilder(snapshot))
            except HeadMovedError:
                log.debug(__name__, "another writer got in first, on attempt %d", tries + 1)
                time.sleep(random.uniform(0, min(_LONGEST_PAUSE_SECONDS, 0.05 * 2**tries)))
    raise HeadMovedError
