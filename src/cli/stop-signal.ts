/** Takes over the signals that would kill the process, so that a run can stop its robot first. */
export function abortOnStopSignals(): AbortController {
  const abort = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => abort.abort());
  return abort;
}
