"""Hearing what the app logs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from events import event_message_manager


@contextmanager
def listening(on_message: Callable[..., object]) -> Iterator[None]:
    subscription = event_message_manager.subscribe(on_message)
    try:
        yield
    finally:
        event_message_manager.unsubscribe(subscription)
