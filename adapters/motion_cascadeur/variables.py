"""The environment variables that this adapter reads."""

INSTANCE_VARIABLE = "CASCADEUR_MCP_INSTANCE"
SIMULATED_VARIABLE = "MOTION_BROKER_SIMULATED"
