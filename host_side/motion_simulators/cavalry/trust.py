"""The question that Cavalry asks once for each script: an id given to `exec`, or a file's path."""

from .app import App, Dialog


def is_trusted(app: App, identity: str) -> bool:
    """Blocks on the prompt, unless it has been answered."""
    if not app.switches.trust_prompt:
        return True
    if identity not in app.trust_prompts:
        text = f"Allow {identity} to use the disk and the network?"
        app.trust_prompts[identity] = Dialog("trust", text, blocking=True, open=True)
        app.dialogs.append(app.trust_prompts[identity])
    return app.wait_for(app.trust_prompts[identity], app.switches.timers_under_prompt)


def may_start(app: App, identity: str, *, asks: bool) -> bool:
    """Without `asks`, a new script starts, and is asked when it first needs to be trusted."""
    earlier = app.trust_prompts.get(identity)
    if earlier and not (earlier.open or earlier.accepted or app.switches.decline_is_remembered):
        del app.trust_prompts[identity]
    return is_trusted(app, identity) if asks or identity in app.trust_prompts else True
