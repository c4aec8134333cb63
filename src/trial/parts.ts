export const PARTS = [
  "checkpoint",
  "skill",
  "cameras",
  "calibration",
  "normalisation",
  "actionContract",
  "modeAndRate",
  "driver",
  "watermarks",
  "ageLimits",
  "replacementRule",
  "divergenceRule",
  "limits",
  "fallbackTable",
  "evaluators",
  "prompt",
  "tuning",
] as const;
export type Part = (typeof PARTS)[number];

const CARD = String.raw`skill\.cards\.\d+\.`;
/** The skill, or one of its cards. */
const SKILL = String.raw`skill\.(cards\.\d+\.)?`;
/** The cell, the skill or a card. */
const ANY = `(${SKILL})?`;
const SCALING = String.raw`actions\.(gripper\.|dimensions\..+\.)?(unit|range|sign|offset|scale|clip|threshold)`;

/** Each part's settings, as dotted paths. The first match wins. */
const SETTINGS: readonly [Part, ...string[]][] = [
  ["checkpoint", "skill.(checkpoint|configHash)", "policy.(allow|lerobot.(type|checkpoint))"],
  ["prompt", "skill.prompt", "episodes.prompts"],
  [
    "tuning",
    `${ANY}chunks.blendWeight`,
    "episodes.timeLimitS",
    "policy.(connectTimeoutMs|lerobot.(device|actionsPerChunk|loadTimeoutMs))",
  ],
  [
    "calibration",
    "robot.(calibrationEpoch|gravityMps2|payload|joints.[^.]+.driver)",
    "cameras.[^.]+.calibration",
    "world.frames",
    "base.armAt",
    "mission.basin.camera",
  ],
  [
    "ageLimits",
    `${ANY}chunks.max(Observation|Action)AgeMs`,
    "(cameras.[^.]+|world.parts.[^.]+|contact.wrench).maxAgeMs",
    "robot.(maxStateAgeMs|leaseTtlMs|maxLateMs|ackTimeoutMs|startTimeoutS)",
    "policy.replyTimeoutMs",
    "mission.(holdingMaxAgeMs|navigation.proposalMs)",
  ],
  ["cameras", "cameras", "cameraOrder", "policy.lerobot.rename"],
  ["normalisation", `${ANY}${SCALING}`, "policy.openvla"],
  ["actionContract", `${ANY}actions`, "observation", "vectorOrder"],
  [
    "modeAndRate",
    `${SKILL}mode`,
    "robot.(rateHz|lockstep|commands|speedFilterMs|joints.[^.]+.(stiffness|damping))",
    "contact.(admittance|impedance|force|hybrid)",
  ],
  ["driver", "driver", "robot.(hasWrench|compensatesGravity|lagMs)", "policy.(apiKeyEnv|allowClearKey)"],
  ["watermarks", `${ANY}chunks.(playFirst|synchronous)`],
  ["replacementRule", `${ANY}chunks.(merge|late|onLoss)`],
  [
    "divergenceRule",
    `${ANY}chunks.(maxSpliceGap|maxBend)`,
    "robot.(maxFollowingError|collisionError|stillTolerance)",
  ],
  [
    "fallbackTable",
    "responses",
    "recovery",
    "skill.fallbacks",
    `${CARD}(tries|otherwise|resumeAt)`,
    "contact.retreat\\w+",
  ],
  [
    "evaluators",
    "extension",
    `${ANY}chunks.(minConfidence|maxOutOfDistribution)`,
    "skill.(preconditions|success|failure|part|target)",
    `${CARD}(while|until|exits|goal)`,
    `${CARD}insertion.(seat\\w+|depthM|toleranceM|stillBelowMps)`,
    "contact.(touch|wrench)",
  ],
  ["limits", `${SKILL}(toolSpeedMps|workspace|maxForceN|touch)`],
  ["skill", "skill", "name", "version", "episodes.start"],
];

const RULES = SETTINGS.map(([part, ...paths]): [Part, RegExp] => [
  part,
  new RegExp(`^(${paths.join("|")})(\\.|$)`),
]);

/** What no rule names is a limit, so a new setting can never vary under an old signature. */
export function partOf(path: string): Part {
  return RULES.find(([, pattern]) => pattern.test(path))?.[0] ?? "limits";
}
