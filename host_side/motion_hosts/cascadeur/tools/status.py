"""Tools that need no scene."""

import os
import platform
import threading

from ..context import AppContext
from ..joint_trees import JOINT_LIMIT
from ..registry import app_handler
from ..replies import Result


@app_handler
def ping_cascadeur(context: AppContext) -> Result:
    return {
        "host": "Cascadeur",
        "pid": os.getpid(),
        "python": platform.python_version(),
        "thread_id": threading.get_ident(),
        "live_application": True,
    }


@app_handler
def get_bridge_capabilities(context: AppContext) -> Result:
    """The adapter adds what follows from the tools' declarations."""
    return {
        "build": context.build,
        "limits": {"joint_subtree_nodes_max": JOINT_LIMIT, "subtree_joints_max": JOINT_LIMIT},
        "host": {
            "name": "Cascadeur",
            "pid": os.getpid(),
            "python_version": platform.python_version(),
            "application_version": None,
            "application_version_status": "NOT_REPORTED",
        },
    }
