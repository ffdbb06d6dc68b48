"""Tools that need no scene."""

import os
import platform
import threading

from ..host import Host
from ..joint_trees import JOINT_LIMIT
from ..registry import Result, app_handler


@app_handler
def ping_cascadeur(host: Host) -> Result:
    return {
        "host": "Cascadeur",
        "pid": os.getpid(),
        "python": platform.python_version(),
        "thread_id": threading.get_ident(),
        "live_application": True,
    }


@app_handler
def get_bridge_capabilities(host: Host) -> Result:
    """The adapter adds what follows from the tools' declarations."""
    return {
        "build": host.build,
        "limits": {"subtree_joints_max": JOINT_LIMIT},
        "host": {
            "name": "Cascadeur",
            "pid": os.getpid(),
            "python_version": platform.python_version(),
            "application_version": None,
            "application_version_status": "NOT_REPORTED",
        },
    }
