"""Whether a Cascadeur host answers."""

from motion_broker.tools.declaration import Read


class PingCascadeur(Read):
    """Check that Cascadeur answers."""

    title = "Ping Cascadeur"
