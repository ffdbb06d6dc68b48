"""What `motion-broker selfcheck` asks of the `csc` API. None of it is reported to crash.

A probe has the name of its fact, and gives what it observed. One that needs later turns is a
generator. Those of a character take a `Stage`, and bypass the tools' own precautions.
"""
