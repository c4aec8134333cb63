import { createHash } from "node:crypto";

const VIEWER_ORIGIN = "https://stately.ai";

/** The socket opens only once the viewer listens, so the page keeps nothing. The server catches it up. */
const RELAY = `
const viewer = document.querySelector("iframe").contentWindow;
const status = document.querySelector("output");
let socket;
function connect() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = new WebSocket("ws://" + location.host);
  socket.onopen = () => { status.textContent = "Connected."; };
  socket.onmessage = ({ data }) => viewer.postMessage(JSON.parse(data), "${VIEWER_ORIGIN}");
  socket.onclose = ({ wasClean }) => {
    status.textContent = wasClean ? "The run has ended." : "Not connected. Reload to catch up.";
  };
}
addEventListener("message", ({ source, origin, data }) => {
  if (source === viewer && origin === "${VIEWER_ORIGIN}" && data?.type === "@statelyai.connected") connect();
});
`;

const STYLE = `
body { margin: 0; height: 100vh; display: flex; flex-direction: column; font: 14px system-ui; }
p { margin: 6px 12px; }
iframe { flex: 1; border: 0; }
`;

const sourceOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "referrer-policy": "no-referrer",
  "content-security-policy": [
    "default-src 'none'",
    `script-src ${sourceOf(RELAY)}`,
    `style-src ${sourceOf(STYLE)}`,
    `frame-src ${VIEWER_ORIGIN}`,
    "connect-src 'self'",
    "frame-ancestors 'none'",
  ].join("; "),
};

/** Frames Stately's hosted viewer, and hands it what the socket brings. */
export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>Reins in Stately's inspector</title>
<style>${STYLE}</style>
<p>This run's charts and events go to the page below, from stately.ai.
<output>Waiting for it. It needs the internet.</output></p>
<iframe title="Stately's inspector" src="${VIEWER_ORIGIN}/inspect"></iframe>
<script>${RELAY}</script>
</html>
`;
