// The globals of Cavalry's scripts, besides those made from motion_cavalry/signatures.txt.

declare const console: Record<"log" | "debug" | "info" | "warn" | "error", (...values: unknown[]) => void>;

// Only in the simulator.
declare var __simulated__: true | undefined;
/** What it did not draw or evaluate since the last call. */
declare var __leftOut__: (() => string[]) | undefined;

// Ours, which outlast the script that set them.
declare var motionBrokerResident: object | undefined;
declare var motionBrokerDoorbells: Record<string, import("./motion_hosts/cavalry/drain.js").Drain | null> | undefined;
declare var motionBrokerSelfcheck: true | undefined;
