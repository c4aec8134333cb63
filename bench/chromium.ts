import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];
const WEBGL_WITHOUT_A_GPU = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

/** The system's own `chromium`, headless. */
export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...OFFLINE, ...WEBGL_WITHOUT_A_GPU] });
}
