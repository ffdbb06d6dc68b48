"""Each tool struct in this package is offered; its handler in host_side has the same name."""
