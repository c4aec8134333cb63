import type { CheckResult } from "../index.ts";
import { table } from "./output.ts";

type Configured = CheckResult["configured"];
type PolicyReport = NonNullable<CheckResult["measured"]["policy"]>;
type MotionReport = NonNullable<CheckResult["measured"]["motion"]>;
type RobotReport = NonNullable<CheckResult["measured"]["robot"]>;

const short = (value: number): string => String(Number(value.toPrecision(4)));
const ms = (value: number): string => `${Number(value.toFixed(1))} ms`;
const indented = (text: string, by = "  "): string => text.replace(/^/gm, by);
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

function describeOwners({ owners }: Configured): string[] {
  const duties = owners.map(({ owner, decides, runs, rateHz, deadlinesMs }) => [
    owner,
    decides,
    rateHz ? `${runs}, ${rateHz} Hz` : runs,
    Object.entries(deadlinesMs)
      .map(([what, limit]) => `${what} ${limit}`)
      .join(", "),
  ]);
  const failures = owners.map(({ owner, canHoldLease, onFailure, onSilence }) => [
    owner,
    canHoldLease ? "may hold" : "never",
    onFailure.response,
    onSilence ? `${onSilence.response}, on ${onSilence.code}` : "",
  ]);
  return [
    table([["owner", "decides", "runs", "deadlines in ms"], ...duties]),
    table([["owner", "lease", "if it fails", "on silence"], ...failures]),
  ];
}

function describeCards({ cards }: Configured): string {
  const rows = cards.map(({ name, state, holder, mode, timeoutS, exits }) => [
    ...[name, state, holder ?? "nobody", mode, timeoutS ? `${timeoutS} s` : ""],
    exits.map(({ when, goto }) => `${when.join(" and ")} → ${goto}`).join("; ") || "when stopped",
  ]);
  return table([["card", "state", "holder", "mode", "timeout", "leaves"], ...rows]);
}

function describeGraph({ nodes }: Configured): string[] {
  const rows = nodes.map(({ stage, name, role, needs, probe, once, maxAgeMs, startTimeoutS, restarts }) => [
    ...[`${stage}`, name, role, needs.join(", ") || "nothing"],
    `${probe ? `${probe} probe` : "its own"}, ${once ? "once" : `lasts ${maxAgeMs} ms`}`,
    ...[`${startTimeoutS} s`, `${restarts}`],
  ]);
  const head = ["stage", "node", "role", "needs", "evidence", "ready within", "restarts"];
  return rows.length > 0 ? [`  \`reins up\` starts:\n${table([head, ...rows], "    ")}`] : [];
}

function describeTerms(
  { policy }: Configured["cards"][number],
  { cameras, prompt }: Configured,
): string | undefined {
  if (!policy) return undefined;
  const { wants, actions, columns, chunks, vectors } = policy;
  const sent = [
    ...Object.entries(vectors).map(([key, names]) => [key, names.join(", ")]),
    ...Object.entries(cameras).map(([camera, { key, size, channels, layout }]) => [
      key ?? camera,
      `camera ${camera}, ${size?.join("×") ?? "as taken"}, ${channels}, ${layout}`,
    ]),
    ["prompt", JSON.stringify(prompt)],
  ];
  const rows = columns.map(({ name: column, drives, anchor, gain, unit }) =>
    drives && gain ? [column, drives, `${anchor}`, `${short(gain)} ${unit}`] : [column, "nothing"],
  );
  const reply =
    wants === "poses"
      ? "  It answers with candidate tool poses."
      : `  It answers with ${actions.rateHz} actions a second, each of ${actions.width ?? columns.length} numbers and at most ${actions.maxStep} from the last:\n${table([["name", "drives", "anchor", "1 is worth"], ...rows], "    ")}`;
  const ages = `  An observation may be ${chunks.maxObservationAgeMs} ms old when its chunk arrives, and ${chunks.maxActionAgeMs} ms when an action is sent.`;
  return `${table(sent, "    ")}\n${reply}\n${ages}`;
}

/** Cards with the same terms share one paragraph. */
function describeAllTerms(configured: Configured): string[] {
  const cardsByTerms = new Map<string, string[]>();
  for (const card of configured.cards) {
    const terms = describeTerms(card, configured);
    if (terms) cardsByTerms.set(terms, [...(cardsByTerms.get(terms) ?? []), card.name]);
  }
  return [...cardsByTerms].map(([terms, cards]) => `  On ${cards.join(", ")}, the policy is sent:\n${terms}`);
}

function describeAssumed({ assumed }: Configured): string {
  if (assumed.length === 0) return "  No limit is marked as assumed.";
  const rows = [...new Set(assumed.map(({ joint }) => joint))].map((name) => [
    name,
    assumed
      .flatMap(({ joint, limit, value }) => (joint === name ? `${limit} ${short(value)}` : []))
      .join(", "),
  ]);
  return `  Limits that are only assumed. Confirm each, then take it out of the joint's \`assumed\`:\n${table(rows, "    ")}`;
}

function describeFirstActions({ firstActions }: PolicyReport["cards"][number]): string[] {
  if (firstActions.length === 0) return [];
  const fixed = (value: number): string => String(Number(value.toFixed(3)));
  const rows = firstActions.flatMap((joints, at) => [
    [at === 0 ? "start" : `other pose ${at}`, "state", ...joints.map(({ state }) => fixed(state))],
    ["", "first action", ...joints.map(({ action }) => fixed(action))],
  ]);
  return [table([["at", "", ...firstActions[0].map(({ name }) => name)], ...rows])];
}

function describeTrials(trials: PolicyReport["cards"][number]): string {
  const { card, verdicts, chunk, seam, budget, latencyMs, firstCallMs, proposedYaml } = trials;
  const spreads = Object.entries({ latency: latencyMs, ...budget.stages, whole: budget.whole }).flatMap(
    ([name, spread]) => (spread ? [[name, ms(spread.p50), ms(spread.p95), ms(spread.max)]] : []),
  );
  const facts = [
    [
      "Verdicts",
      Object.entries(verdicts)
        .map(([verdict, count]) => `${count} ${verdict}`)
        .join(", "),
    ],
    [
      "Chunk",
      `${chunk.count} × ${chunk.width}${chunk.durationMs === null ? "" : `, played for ${ms(chunk.durationMs)}`}`,
    ],
    seam && [
      "Motion",
      `${seam.unbroken ? "unbroken" : "stop and go"}: a chunk lasts ${ms(seam.lastsMs)}, and asking for the next and joining it on takes ${ms(seam.neededMs)}`,
    ],
    ["First call", ms(firstCallMs)],
    [
      "Budget",
      `${ms(budget.neededMs)} of ${ms(budget.limitMs)}, ${budget.passed ? `a margin of ${ms(budget.marginMs)}, which must also cover sensing` : "no margin"}`,
    ],
  ].filter((row) => row !== null);
  const body = [
    table(facts),
    ...describeFirstActions(trials),
    table([["", "p50", "p95", "max"], ...spreads]),
    "  Age limits that suit these figures:",
  ];
  return indented([`On ${card}:`, ...body, indented(proposedYaml, "    ")].join("\n"));
}

function describePolicy({ label, handshake, pose, cards }: PolicyReport): string[] {
  const greeting = handshake
    ? `Checkpoint ${JSON.stringify(handshake.checkpoint)}, config ${JSON.stringify(handshake.configHash)}. The handshake took ${ms(handshake.tookMs)}.`
    : "No handshake.";
  return [
    `MEASURED: ${label}, from an arm that stands at ${pose.map(short).join(", ")}\n  ${greeting}`,
    ...cards.map(describeTrials),
  ];
}

function describeMotion({
  source,
  episodes,
  samples,
  binds,
  servos,
  proposedYaml,
  stillBinds,
}: MotionReport): string[] {
  const rows = binds.map(({ code, subject, share, limit, needed, unit, episode, atS }) => [
    ...[
      code,
      subject,
      `${short(Number((100 * share).toPrecision(2)))}%`,
      short(limit),
      `${short(needed)} ${unit}`,
    ],
    `episode ${episode}, ${atS.toFixed(2)} s`,
  ]);
  const trailing = servos.map(({ joint, lagMs, sag }) => [
    joint,
    lagMs === null ? "not shown" : ms(lagMs),
    sag.toFixed(4),
  ]);
  const left = stillBinds.map(({ code, subject }) => `${code} (${subject})`).join(", ");
  return [
    `MEASURED: ${source}, ${counted(samples, "sample")} in ${counted(episodes, "episode")}`,
    rows.length > 0
      ? table([["would bind", "on", "how often", "limit", "needs", "worst in"], ...rows])
      : "  No limit would bind.",
    servos.length > 0 && table([["joint", "lag", "sag"], ...trailing]),
    proposedYaml &&
      `  What this motion needs, which says nothing of what the robot can take:\n${indented(proposedYaml, "    ")}`,
    proposedYaml && `  With these settings, ${left ? `these still bind: ${left}` : "no limit binds"}.`,
  ].filter((part) => typeof part === "string");
}

function describeRobot({ device, identity, unchecked, readingsHz, joints, toolM }: RobotReport): string {
  const rows = joints.map(({ name, kind, position, read, unit }) => [
    name,
    `${short(read)} ${unit}`,
    kind === "hinge"
      ? `${position.toFixed(3)} rad (${((180 * position) / Math.PI).toFixed(0)}°)`
      : `${position.toFixed(4)} m`,
  ]);
  const [x, y, z] = toolM.map((metres) => metres.toFixed(3));
  return [
    `MEASURED: ${device}, ${readingsHz.toFixed(0)} readings a second`,
    identity
      ? `  Robot ${identity.id}, calibration ${identity.calibration}, driver ${identity.driver}.`
      : "  It has no identity.",
    table([["joint", "the driver reads", "in the model"], ...rows]),
    `  That puts the tool at x ${x}, y ${y}, z ${z} m. If it is not there, correct each joint's \`driver\`.`,
    ...unchecked.map((sentence) => `  Unchecked: ${sentence}`),
  ].join("\n");
}

function describeRemark({ level, code, card, message, advice, fix }: CheckResult["remarks"][number]): string {
  const head = `${level === "problem" ? "Problem" : "Warning"}${card ? ` on ${card}` : ""}: ${code}. ${message}`;
  return [head, `  ${advice}`, ...(fix ? ["  In the cell:", indented(fix, "    ")] : [])].join("\n");
}

export function describeCheck({ cell, skill, passed, remarks, configured, measured }: CheckResult): string {
  const problems = remarks.filter(({ level }) => level === "problem").length;
  const tried = [
    measured.robot && "the robot",
    measured.policy && "the policy",
    measured.motion && "the recorded motion",
  ].filter(Boolean);
  const fits =
    tried.length > 0
      ? `, and fits ${tried.join(" and ")}`
      : ". Add --policy URL to try a server, or --motion DIR to try recorded motion";
  return [
    `CONFIGURED: cell ${cell}, skill ${skill}, ${configured.rateHz} commands a second`,
    ...describeOwners(configured),
    describeCards(configured),
    ...describeAllTerms(configured),
    ...describeGraph(configured),
    describeAssumed(configured),
    ...(measured.robot ? [describeRobot(measured.robot)] : []),
    ...(measured.policy ? describePolicy(measured.policy) : []),
    ...(measured.motion ? describeMotion(measured.motion) : []),
    ...remarks.map(describeRemark),
    passed ? `The cell is valid${fits}.` : `The check failed, with ${counted(problems, "problem")}.`,
  ].join("\n\n");
}
