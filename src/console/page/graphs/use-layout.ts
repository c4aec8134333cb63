import { useEffect, useMemo, useState } from "preact/hooks";
import type { Graph, Layout } from "./graph.ts";

const layouts = new Map<string, Promise<Layout | Error>>();

function layOutOnce(key: string, graph: Graph): Promise<Layout | Error> {
  const layout =
    layouts.get(key) ??
    import("./layout.ts").then(({ layOut }) => layOut(graph)).catch((error) => new Error(error.message));
  layouts.set(key, layout);
  return layout;
}

/** Null until it is ready. Equal graphs share one layout, for a live run sends its graph again and again. */
export function useLayout(graph: Graph): Layout | Error | null {
  const key = useMemo(() => JSON.stringify(graph), [graph]);
  const [ready, setReady] = useState<{ key: string; layout: Layout | Error } | null>(null);
  useEffect(() => {
    let isWanted = true;
    layOutOnce(key, graph).then((layout) => isWanted && setReady({ key, layout }));
    return () => {
      isWanted = false;
    };
  }, [key]);
  return ready?.key === key ? ready.layout : null;
}
