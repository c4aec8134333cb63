/** Rejects at the timeout or the abort, whether or not the call heeds its signal. */
export function within<Value>(
  call: Value | Promise<Value>,
  abort: AbortController,
  timeoutMs: number,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => abort.abort(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    abort.signal.addEventListener("abort", () => reject(abort.signal.reason));
    abort.signal.addEventListener("abort", () => clearTimeout(timer));
    Promise.resolve(call)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
