"""Runs inside Cascadeur. Imports here are relative, so the folder works under any name.

A request goes through hook, pump, drain and host to its handler in tools/. Below those, in order:

    probes/             what the self-check asks of the app
    authoring/          the operations of cascadeur_edit
    importing/          FBX and GLB files, for cascadeur_import
    mocap/              a BVH file's skeleton and motion, likewise
    editing/            verified edits and their rollback
    viewing/            motion as places, for trajectories and pictures
    saving, files       saves, and places to write in
    staleness/          which frames of a read may be out of date
    registry, context   how a handler is declared, and what it gets
    tabs, tab           the open scenes, and all that is remembered about each
    recording/          copies of animation, the journal and the recovery record
    rig/                characters
    motion/             the maths of poses and motion

A "turn" is one pass of the app's event loop. Points, Boxes, Joints and behaviours are Cascadeur's
own terms. A `key` field is an id as text; a track's keys are its keyframes.
"""
