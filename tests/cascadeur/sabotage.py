"""Failures that come late in an edit."""


def fail_after_commit(cascadeur, then=""):
    """The next edit commits, and then its first read raises."""
    cascadeur.artist(f"""
from motion_simulators.cascadeur.studio import studio
def sabotage():
    sim.fail_native_call(1, "get_data_value")
    {then}
studio().before_next_commit.append(sabotage)
""")


def after_next_commit(cascadeur, code):
    """The artist acts in the first turn after the next commit."""
    cascadeur.artist(f"""
from PySide6.QtCore import QTimer
from motion_simulators.cascadeur.studio import studio
studio().before_next_commit.append(lambda: QTimer.singleShot(0, lambda: {code}))
""")
