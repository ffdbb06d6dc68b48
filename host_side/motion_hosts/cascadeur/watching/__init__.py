"""Keeping a tab's `seen.Watch` in step with the app, and telling what it has found.

    scanning   reading tracks into it, in slices
    showing    what a read calls: `show`, `show_keys`
    survey     the whole scene: `start_watching`, `own_changes`
    wording    changes in an animator's terms

An `Edit` needs no call of its own: `editing.guard` works from its intent.
"""
