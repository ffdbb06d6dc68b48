"""Locks, open files and pipes, where Windows differs from the other systems."""

import os
import shutil
import sys
from contextlib import suppress

import anyio
import pytest

from bench.harness.studio import until
from motion_broker.base import files, locks
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.hosts.collector import Collector
from motion_broker.hosts.lifecycle import Event
from motion_broker.hosts.mailbox import Mailbox

ATTEMPT = f"{1:016d}-{'a' * 12}-{'b' * 8}"


@pytest.fixture
def mailbox(studio):
    mailbox = Mailbox(Home(studio.environ), "app:1")
    mailbox.prepare()
    return mailbox


def test_one_probe_does_not_take_another_for_the_holder(tmp_path):
    path = tmp_path / "app.lock"
    holder = locks.hold(path)
    assert locks.is_held(path)
    os.close(holder)
    with path.open("r+b") as paused_probe:
        locks._lock(paused_probe.fileno(), shared=True)
        assert not locks.is_held(path)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere a deleted name goes at once")
def test_a_request_that_lingers_after_its_delete_does_not_pass_for_unstarted(mailbox):
    import win32file

    mailbox.post(ATTEMPT, b"{}", writes=True)
    (mailbox.folder / "marks" / f"{ATTEMPT}.started").touch()
    request = str(mailbox.folder / "inbox" / f"{ATTEMPT}.write")
    share_all = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE | win32file.FILE_SHARE_DELETE
    scanner = win32file.CreateFile(
        request, win32file.GENERIC_READ, share_all, None, win32file.OPEN_EXISTING, 0, None
    )
    mailbox.clear(ATTEMPT, writes=True, was_chased=False)
    assert mailbox.withdraw(ATTEMPT) is Event.FENCE_MISSED
    scanner.Close()


def test_a_result_that_the_host_still_has_open_goes_with_a_later_one(mailbox):
    with (mailbox.home.results / f"{ATTEMPT}.json").open("w"):
        mailbox.clear(ATTEMPT, writes=False, was_chased=False)
    mailbox.clear(ATTEMPT.replace("1", "2"), writes=False, was_chased=False)
    assert list(mailbox.home.results.iterdir()) == []


LOAD_WHILE_READING = """
import anyio, importlib
from motion_broker.server.stdio import take_over_stdio

requests, replies = take_over_stdio()

async def main():
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(anext, requests.lines(), None)
        await anyio.sleep(0.2)
        importlib.import_module("numpy")
        await replies.write_line(b'{"method": "loaded"}')

anyio.run(main)
"""


def test_a_library_loads_while_stdin_is_being_read(studio):
    server = studio.server(sys.executable, "-c", LOAD_WHILE_READING)
    assert until(lambda: server.notifications) == [{"method": "loaded"}]


def test_the_command_line_writes_utf8_whatever_the_code_page(studio):
    failed = studio.run("call", "get_outcome", '{"сцена": 1}', PYTHONIOENCODING="cp1252")
    assert "`сцена`" in failed.stderr


async def test_the_watcher_follows_a_results_folder_that_is_made_again(mailbox):
    results, collector = mailbox.home.results, Collector(mailbox.home.results, look_s=0)

    async def deliver(attempt):
        arrived = anyio.Event()
        collector.expect(attempt, arrived.set)
        await anyio.sleep(0.5)  # Past the direct looks, so that only the watcher can find it.
        while not files.exists(path := str(results / f"{attempt}.json")):
            with suppress(OSError, Refusal):
                mailbox.put(path)
            await anyio.sleep(0.01)
        await arrived.wait()
        collector.forget(attempt)

    with anyio.fail_after(60):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(collector.look)
            tasks.start_soon(collector.watch)
            await deliver("before")
            shutil.rmtree(results)
            await deliver("after")
            tasks.cancel_scope.cancel()
