"""Code that runs inside the apps, and the simulators that stand in for them."""
