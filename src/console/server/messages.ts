import type { Story } from "../../story/story.ts";

// All that passes between a host and its console's process: one message each way.

export interface ServerOrder {
  /** An absolute path, to a run's folder or its record. */
  readonly run: string | null;
  readonly story: Story | null;
  readonly port: number;
  readonly live: boolean;
}

export type ServerReport = { readonly address: string } | { readonly error: string };
