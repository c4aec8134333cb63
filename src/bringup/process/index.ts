export { checkPrograms, type Planned } from "./checks.ts";
export { Processes } from "./processes.ts";
export type * from "./types.ts";
