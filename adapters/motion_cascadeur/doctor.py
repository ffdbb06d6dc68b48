"""What `doctor` finds out about running Cascadeurs. It only ever reads."""

from contextlib import ExitStack, closing, suppress
from typing import Any

import psutil

from motion_broker import __version__
from motion_broker.apps import App
from motion_broker.base.errors import Failure
from motion_broker.hosts.link import Link
from motion_broker.install.checkup import Checkup

_RESTART = "Restart Cascadeur, and look in its event log if that does not help."


async def examine_hosts(app: App, checkup: Checkup) -> None:
    """The report's own fields describe the first instance; `hosts` and `diagnostics` cover all."""
    default = app.default_host()
    with ExitStack() as stack:
        names = [default] if default else app.host_names()
        links = [stack.enter_context(closing(app.link(name))) for name in names]
        running = [link for link in links if link.presence().down_because is None]
        described = [await _examine_running(link, checkup) for link in running]
    checkup.fields |= described[0] if running else _examine_closed(links[0], checkup)


def _unchecked_fields(link: Link, session: str) -> dict[str, Any]:
    return {
        "instance": link.name.partition(":")[2],
        "application": {"status": "NOT_CHECKED"},
        "session": {"ok": False, "status": session, "live_write_compatibility": "NOT_EVALUATED"},
        "export": {"status": "NOT_EVALUATED", "export_verified": False},
        "recovery": {"status": "NOT_EVALUATED"},
        "write_readiness": "NOT_EVALUATED",
    }


def _has_process() -> bool:
    for pid in psutil.pids():
        # psutil passes on the system's error for a process that it cannot make sense of.
        with suppress(psutil.Error, OSError):
            if psutil.Process(pid).name().lower() in ("cascadeur", "cascadeur.exe"):
                return True
    return False


def _examine_closed(link: Link, checkup: Checkup) -> dict[str, Any]:
    checkup.add_host(link.name, "down")
    fields = _unchecked_fields(link, "NO_DESCRIPTOR")
    start = "Start Cascadeur and open a scene. It connects about 15 seconds later."
    if not (checkup.is_live and checkup.is_on_this_machine):
        checkup.error("NO_DESCRIPTOR", f"{link.name} has not announced itself.", start)
    elif not _has_process():
        fields["application"]["status"] = "NOT_RUNNING"
        checkup.error("CASCADEUR_NOT_RUNNING", "Cascadeur is not running.", start)
    else:
        fields["application"]["status"] = "RUNNING"
        checkup.error(
            "BRIDGE_NOT_DISCOVERED",
            f"Cascadeur is running, but {link.name} has not announced itself.",
            "Open a scene and wait 15 seconds. If the hook is newer than this start of "
            "Cascadeur, restart it.",
        )
    return fields


async def _examine_running(link: Link, checkup: Checkup) -> dict[str, Any]:
    row = checkup.add_host(link.name, "found")
    fields = _unchecked_fields(link, "INVALID_DESCRIPTOR")
    fields["application"]["status"] = "RUNNING"
    session, announced = fields["session"], link.presence().announced
    if announced is None:
        message = f"{link.name} is starting, or cannot write {link.mailbox.descriptor}."
        checkup.error("INVALID_DESCRIPTOR", message, f"Try again in a moment. {_RESTART}")
        return fields
    is_current = announced.build == link.build
    session |= {"ok": True, "status": "DESCRIPTOR_VALID_NOT_CONNECTED"}
    session["host_package_version"] = __version__ if is_current else "NOT_REPORTED"
    if not is_current:
        checkup.error(
            "INCOMPATIBLE_HOST",
            f"{link.name} runs the host code of another motion-broker version, and refuses writes.",
            "Run `motion-broker install-host cascadeur --apply`, with --cascadeur-home if you "
            "installed with that, then restart Cascadeur.",
        )
    if checkup.is_live:
        try:
            session["pid"] = (await checkup.connect(row, "ping_cascadeur"))["pid"]
            session["status"] = "CONNECTED"
            session["live_write_compatibility"] = (
                "COMPATIBLE" if is_current else "INCOMPATIBLE_HOST"
            )
            await _read_scene(link.name, checkup, fields)
        except Failure as failure:
            session |= {"ok": False, "status": checkup.report_failed_read(row, failure, _RESTART)}
    return fields


async def _read_scene(host: str, checkup: Checkup, fields: dict[str, Any]) -> None:
    open_one = "Open a saved scene that holds a character."
    try:
        scene = await checkup.read("get_scene_info", host)
    except Failure as failure:
        if failure.code != "NO_SCENE":
            raise
        checkup.warning("EMPTY_SCENE", f"{host} has no scene open.", open_one)
        return
    fields["session"] |= {name: scene[name] for name in ("current_frame", "object_count")}
    if not scene["object_count"]:
        checkup.warning("EMPTY_SCENE", f"The active scene of {host} has no objects.", open_one)
    await _read_export(host, checkup, fields["export"])
    await _read_recovery(host, checkup, fields["recovery"])


async def _read_export(host: str, checkup: Checkup, export: dict[str, Any]) -> None:
    try:
        export["status"] = (await checkup.read("get_fbx_export_status", host))["status"]
    except Failure as failure:
        message = f"{host} did not say whether it may export FBX."
        checkup.warning("EXPORT_STATUS_UNAVAILABLE", message, failure.message)
    if export["status"] == "EXPORT_UNAVAILABLE":
        checkup.warning(
            "EXPORT_UNAVAILABLE",
            f"The licence of {host} does not allow FBX export. The other tools still work.",
            "To export, sign in to Cascadeur with a licence that includes it.",
        )


async def _read_recovery(host: str, checkup: Checkup, recovery: dict[str, Any]) -> None:
    try:
        answer = await checkup.read("get_recovery_status", host)
    except Failure as failure:
        message = f"{host} did not say whether a failed edit blocks writes."
        checkup.warning("RECOVERY_STATUS_UNAVAILABLE", message, failure.message)
        return
    recovery |= {name: answer[name] for name in ("status", "writes_blocked")}
    if answer["writes_blocked"]:
        message = f"{host} refuses writes until a failed edit has been recovered from."
        checkup.error("RECOVERY_FENCE_PRESENT", message, answer["next_step"])
