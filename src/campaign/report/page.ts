import { type Content, Html, html } from "./html.ts";

const STYLE = new Html(`
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .4rem; font-size: 1.15rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem .8rem .2rem 0; border-bottom: 1px solid #e3e7ec }
figure { display: inline-block; margin: .5rem 1rem .5rem 0 }
svg { fill: #0072b2; vertical-align: middle } text { fill: #556; font-size: 12px }
.scroll { overflow-x: auto } .axis { stroke: #b8c0ca; fill: none } .interval { stroke: #8fc1e0; stroke-width: 5 }
.good { color: #00704f } .bad { color: #b3261e }
.succeeded { fill: #009e73 } .running { fill: #56b4e9 } .held { fill: #e69f00 }
.failed { fill: #d55e00 } .estop { fill: #cc79a7 } .recover_required { fill: #7a5c00 } .threw { fill: #000 }
.curve { fill: none; stroke-width: 1.5 } .limit { stroke: #b3261e; stroke-dasharray: 4 3 }
.s0 { stroke: #0072b2; color: #0072b2 } .s1 { stroke: #d55e00; color: #d55e00 } .s2 { stroke: #009e73; color: #009e73 }
.s3 { stroke: #cc79a7; color: #cc79a7 } .s4 { stroke: #e69f00; color: #e69f00 } .s5 { stroke: #000; color: #000 }
.dot { fill: currentColor }
`);

export function section(title: string, note: string, rows: readonly unknown[], body: Content): Content {
  return rows.length === 0 ? [] : html`<h2>${title}</h2><p>${note}</p>\n${body}\n`;
}

/** One page that needs no other file, no script and no network. */
export function page(title: string, verdict: string, good: boolean, body: Content): string {
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style>
<h1 class="${good ? "good" : "bad"}">${verdict}</h1>
${body}</html>
`.markup;
}
