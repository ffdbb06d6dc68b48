"""Which frames of a read may be out of date.

After an edit the app works out in-betweens only up to the playhead. A read cannot refresh the rest:
that takes a transaction, which clears the artist's Redo. Nor does the app count edits. So a frame
past the playhead is marked, unless it is a key or baked, or there is proof that it fits its keys:

    objects      for a plain object, the value follows from the keys by arithmetic
    characters   for a rig, keys and pose are both as they were after one of our own writes

Reads use `marks`; saves and exports use `refreshing`. For playblasts see `viewing.sampling`.
"""
