import type { Command } from "commander";

interface CommandModule {
  /** Gives the command its description, options and action. Heavy imports belong inside the action. */
  define(command: Command): void;
}

/** Every command, in the order of `tercet --help`. */
export const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  // Guard
  sanitize: () => import("./safety/sanitize.ts"),
  redact: () => import("./safety/redact.ts"),
  // Models
  // Spikes
  // Register
};
