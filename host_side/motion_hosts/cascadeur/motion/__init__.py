"""Motion maths: pure functions on arrays, with no `csc`. Lengths are in cm, and Y is up."""
