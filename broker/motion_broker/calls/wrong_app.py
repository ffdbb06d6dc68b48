"""Names the tool that was meant, when a refused call looks as if it were for another app."""

from typing import Any

from motion_broker.apps import App
from motion_broker.calls.router import Router
from motion_broker.tools.replies import Reply


def with_right_tool(reply: Reply, router: Router, app: App, arguments: dict[str, Any]) -> Reply:
    error = (reply.structured or {}).get("error", {})
    if not reply.is_error or error["execution_state"] != "not_started":
        return reply
    for other in router.apps.values():
        if other is not app and (sign := _sign_of(other, router, error["code"], arguments)):
            job = next((job for job, tools in app.jobs.items() if error["operation"] in tools), "")
            tools = other.jobs.get(job) or other.jobs.get("read")
            hint = f" {error['operation']} is for {app.name.title()}, but {sign}"
            hint += f"; there, use {tools[0]}." if tools else "."
            text = str(reply.blocks[0]).replace(error["message"], error["message"] + hint, 1)
            error["message"] += hint
            return Reply([text], reply.structured, is_error=True)
    return reply


def _sign_of(other: App, router: Router, code: str, arguments: dict[str, Any]) -> str | None:
    title, path = other.name.title(), arguments.get("path")
    if other.scene_suffix and str(path).lower().rstrip("\"'").endswith(other.scene_suffix):
        return f"that file is a {title} scene"
    if code not in ("BRIDGE_UNAVAILABLE", "SCENE_MISMATCH"):
        return None
    for host in other.host_names():
        if arguments.get("host") in (host, *host.split(":")):
            return f"that host is a {title}"
        presence = router.channel(host).link.presence()
        if presence.down_because is None and presence.announced is not None:
            if any(
                each.scene_id == arguments.get("scene_id") for each in presence.announced.scenes
            ):
                return f"that scene is in {title}"
            if code == "BRIDGE_UNAVAILABLE" and not arguments.get("host"):
                return f"{title} is running"
    return None
