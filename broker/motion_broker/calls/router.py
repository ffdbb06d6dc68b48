"""Which host a call goes to. It never waits, and never guesses between two."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.hosts.channel import Channel
from motion_broker.hosts.link import Link, Presence
from motion_broker.hosts.mailbox import Mailbox


class Route(Struct):
    channel: Channel
    presence: Presence
    chosen: bool
    """Whether the caller or the user picked this host, as against its being the only one."""


class Router:
    def __init__(self, apps: Sequence[App], open_channel: Callable[[Link], Channel]) -> None:
        self.apps = {app.name: app for app in apps}
        self._open_channel = open_channel
        self._channels: dict[str, Channel] = {}
        self._links: dict[str, Link] = {}

    def make_links(self) -> None:
        """For a worker thread, before any call: an app's first link may read many files."""
        for app in self.apps.values():
            self._links |= {host: app.link(host) for host in app.host_names()}

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def channel(self, host: str) -> Channel:
        if host not in self._channels:
            if host not in self._links:
                self._links[host] = self.apps[host.partition(":")[0]].link(host)
            self._channels[host] = self._open_channel(self._links[host])
        return self._channels[host]

    def mailboxes(self, app: App | None) -> list[Mailbox]:
        """Those of an app's known hosts, or of every app's."""
        prefix = f"{app.name}:" if app else ""
        return [link.mailbox for host, link in self._links.items() if host.startswith(prefix)]

    def serves(self, host: str) -> bool:
        return host.partition(":")[0] in self.apps

    def channels(self) -> list[Channel]:
        return [self.channel(host) for app in self.apps.values() for host in app.host_names()]

    def route(self, app: App, host: str | None, scene_id: str | None) -> Route:
        """The host for a call. It may be down: a repeated write is answered all the same."""
        names = app.host_names()
        if host is not None:
            return self._route_to(_find_host([app.name], names, host), chosen=True)
        default = app.default_host()
        if default is not None and scene_id is None:
            return self._route_to(default, chosen=True)
        routes = [self._route_to(name, chosen=scene_id is not None) for name in names]
        if scene_id is not None and (owners := [r for r in routes if _has(r.presence, scene_id)]):
            return owners[0]
        live = [route for route in routes if route.presence.down_because is None]
        if len(live) <= 1:
            return (live or routes)[0]
        candidates = [route.channel.name for route in live]
        if scene_id is not None:
            raise _no_such_scene(scene_id)
        raise Refusal(
            "AMBIGUOUS_HOST",
            f"{len(live)} hosts are running: {', '.join(candidates)}. Pass `host` or "
            "`scene_id`; list_hosts shows the scenes of each.",
            candidates=candidates,
        )

    def host_called(self, host: str) -> str:
        """The whole name of any app's host."""
        names = [name for app in self.apps.values() for name in app.host_names()]
        return _find_host(self.apps, names, host)

    def owner_of(self, scene_id: str) -> Channel:
        for channel in self.channels():
            presence = channel.link.presence()
            if presence.down_because is None and _has(presence, scene_id):
                return channel
        raise _no_such_scene(scene_id)

    def _route_to(self, host: str, *, chosen: bool) -> Route:
        channel = self.channel(host)
        return Route(channel, channel.link.presence(), chosen)


def _find_host(apps: Collection[str], names: list[str], host: str) -> str:
    for spelling in (host, *(f"{app}:{host}" for app in apps)):
        if spelling in names:
            return spelling
    raise Refusal(
        "BRIDGE_UNAVAILABLE",
        f"No {' or '.join(apps)} host is called {host}. Set `host` to one of: {', '.join(names)}; "
        "list_hosts shows which are running.",
    )


def _has(presence: Presence, scene_id: str) -> bool:
    scenes = presence.announced.scenes if presence.announced else ()
    return any(scene.scene_id == scene_id for scene in scenes)


def _no_such_scene(scene_id: str) -> Refusal:
    return Refusal(
        "SCENE_MISMATCH",
        f"No open scene has the scene_id {scene_id}. Call list_hosts for the current ones.",
    )
