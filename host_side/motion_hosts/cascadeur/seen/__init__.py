"""Who changed what in a tab, and what each agent has seen of it.

The app counts no edits, so the tab's `Watch` keeps one copy of the authored data that calls have
met. Each fresh capture is compared with it. What differs after an agent's own commit is that
agent's change; what differs at any other time is the artist's.

    known      the copy of one track, and how a capture differs from it
    viewers    for one agent, the changes that it has not seen, and those that it has not asked for
    watch      all of these for a tab

`watching` feeds it from reads, and `editing.guard` from edits.
"""
