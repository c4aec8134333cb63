import type { RefObject } from "preact";
import { BINDINGS } from "./keys.ts";

export function Help({ dialog }: { dialog: RefObject<HTMLDialogElement | null> }) {
  return (
    <dialog ref={dialog} class="help" aria-labelledby="help-title">
      <form method="dialog" class="panel-head">
        <h2 id="help-title">Keys</h2>
        <button type="submit">Close</button>
      </form>
      <dl>
        {BINDINGS.map(({ keys, does }) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <p class="muted">
        In a lane of chunks or reasons, the arrows go from one to the next. On the lanes, click to place the
        cursor, drag to pan, and scroll or pinch to zoom. The page's address links to the moment on show.
      </p>
    </dialog>
  );
}
