// Serves one half of `deliver` as an ideal device, and prints its URL and then each write.
import { loadCell, serveBase, serveRobot } from "../../../dist/src/index.js";

const say = (text) => process.stdout.write(`${text}\n`);
const cell = await loadCell("deliver", { overrides: JSON.parse(process.argv[3]) });
const state = { position: cell.robot.home, velocity: [0, 0, 0] };
const writer = (name) => (values) => {
  state[name] = values;
  say(JSON.stringify({ [name]: values }));
};
const findings = {
  featuresMatch: "unknown",
  regionEmpty: "unknown",
  inRegion: "unknown",
  movesWithGripper: "unknown",
};
const arm = {
  simulated: true,
  read: (atMs) => ({
    q: state.position,
    atMs,
    inspection: { ...findings, atMs, holding: false, trackId: null, gripperOpen: true },
  }),
  write: writer("position"),
};
const base = {
  simulated: true,
  read: (atMs) => ({ pose: [0, 0, 0], velocity: state.velocity, atMs }),
  write: writer("velocity"),
};
const options = { cell, port: 0 };
say((await (process.argv[2] === "arm" ? serveRobot(arm, options) : serveBase(base, options))).url);
