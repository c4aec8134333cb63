import { type Content, html, table } from "../campaign/report/html.ts";
import { type LinePlot, linePlot } from "../campaign/report/line-plot.ts";
import { page } from "../campaign/report/page.ts";
import type { GateResult, Validation } from "./result.ts";

function gateSection({ gate, title, verdict, checks }: GateResult, plots: readonly LinePlot[]): Content {
  const rows = checks.map(({ name, passed, detail, trace }) => [
    html`<span class="${passed ? "good" : "bad"}">${passed ? "ok" : "NO"}</span>`,
    name,
    detail,
    trace ? html`<a href="${trace}/">trace</a>` : "",
  ]);
  return html`<h2 class="${verdict === "PASS" ? "good" : "bad"}">Gate ${gate}, ${title}: ${verdict}</h2>
${table(["", "Check", "Seen", ""], rows)}\n${plots.map(linePlot)}\n`;
}

/** `plots` has a list for each gate. */
export function renderValidation(
  { passed, cell, pinned, gates }: Validation,
  plots: readonly (readonly LinePlot[])[],
): string {
  const named = gates.filter(({ verdict }) => passed || verdict !== "PASS").map(({ gate }) => gate);
  const pins = [
    ["Cell", `${cell}, skill ${pinned.tuple.skill}, ${pinned.cellHash}`],
    ["Set", JSON.stringify(pinned.set)],
    ["In every run", pinned.faults.join(", ") || "no fault"],
    ["Model and scene", pinned.sceneHash],
    ["Plan", `${pinned.planHash}, Reins ${pinned.reins}`],
  ];
  return page("Reins validation", `${passed ? "PASS" : "NO-GO"}: gate ${named.join(", ")}`, passed, [
    html`<p>In simulation, with the scripted stand-in. Simulation gains are not hardware gains.</p>\n`,
    table(["Pinned", ""], pins),
    gates.map((gate, index) => gateSection(gate, plots[index])),
  ]);
}
