import { messageOf } from "../../errors.ts";
import { openGivenRun } from "./given-run.ts";
import type { ServerOrder, ServerReport } from "./messages.ts";
import { readPageFiles } from "./page-files.ts";
import { serveSite } from "./serve-site.ts";
import { Site } from "./site.ts";

// The console's process. It lives as long as its channel to the host, which closes however the host ends.

async function start(order: ServerOrder): Promise<ServerReport> {
  try {
    const run = order.run === null ? null : openGivenRun(order.run, order);
    // The page is told why a live record does not open.
    if (order.live) run?.catch(() => undefined);
    else await run;
    return { address: await serveSite(new Site(await readPageFiles(), run), order.port) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

// The terminal's Ctrl-C comes here too, and the page should show the robot stop.
process.on("SIGINT", () => undefined);
for (const ending of ["disconnect", "SIGTERM", "SIGHUP"]) process.on(ending, () => process.exit());
// The host may have ended while these modules loaded.
if (!process.connected) process.exit();
process.once("message", async (order: ServerOrder) => process.send?.(await start(order)));
