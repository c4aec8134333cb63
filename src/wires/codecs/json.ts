import { MAX_DEPTH, MAX_VALUES, tooComplex } from "./arrays.ts";

function checkBounds(text: string): void {
  let [depth, values, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{" || char === ",") {
      if (char !== ",") depth++;
      if (depth > MAX_DEPTH || ++values > MAX_VALUES) throw tooComplex();
    }
  }
}

/** Python writes NaN and Infinity bare. They become null, which admission refuses as not finite. */
export function parseJson(text: string): unknown {
  checkBounds(text);
  try {
    return JSON.parse(text.replace(/(?<=[[,:\s])-?(?:NaN|Infinity)(?=[\]},\s])/g, "null"));
  } catch {
    throw new Error("its reply is not JSON");
  }
}
