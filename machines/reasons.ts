export const OWNERS = ["task", "proposer", "feasibility", "contact", "fallback", "safety", "human"] as const;
export type Owner = (typeof OWNERS)[number];

interface ResponseRow {
  /** A fault moves fallback only to a more severe response. */
  readonly severity: number;
  readonly queue: string;
  readonly command: string;
  readonly recovery: string;
}

/** What fallback does. Each response starts on the tick that its trigger is seen. */
export const RESPONSES = {
  DEGRADED: {
    severity: 1,
    queue: "drained or purged, as the card says",
    command: "stop, then hold",
    recovery: "a handshake, inside the resume window, a bounded number of times",
  },
  REPLAN_OR_RETREAT: {
    severity: 2,
    queue: "purged",
    command: "stop, then hold",
    recovery: "a feasible plan or chunk, a bounded number of times",
  },
  SAFE_HOLD: {
    severity: 3,
    queue: "purged",
    command: "stop, then hold",
    recovery: "a person, or a fresh observation at rest where the reason allows",
  },
  HUMAN_RECOVERY: { severity: 4, queue: "purged", command: "stop, then hold or jog", recovery: "a person" },
  CONTACT_FALLBACK: {
    severity: 5,
    queue: "purged",
    command: "retreat along the way in",
    recovery: "a person, after the retreat",
  },
  CONTROLLER_STOP: {
    severity: 6,
    queue: "purged",
    command: "the gate's stop, with no lease",
    recovery: "a reset, then a resume",
  },
  E_STOP: {
    severity: 7,
    queue: "purged",
    command: "the gate's stop, with no lease",
    recovery: "the input cleared, a reset, then a resume",
  },
} as const satisfies Record<string, ResponseRow>;
export type Response = keyof typeof RESPONSES;

export interface ReasonRow {
  readonly owner: Owner;
  /** `NOTE` is counted and recorded, and stops nothing. */
  readonly response: Response | "NOTE";
  readonly trigger: string;
  readonly advice: string;
  /** `queue`: a chunk refused for this is only dropped while good actions remain. */
  readonly debounce: "none" | "queue";
  /** A hold for this reason may end without a person. */
  readonly selfRecovers: boolean;
}

type Extras = Partial<Pick<ReasonRow, "debounce" | "selfRecovers">>;

const rowsOf =
  (owner: Owner, response: ReasonRow["response"], extras: Extras = {}) =>
  (trigger: string, advice: string): ReasonRow => ({
    owner,
    response,
    trigger,
    advice,
    debounce: "none",
    selfRecovers: false,
    ...extras,
  });

const badChunk = rowsOf("proposer", "DEGRADED", { debounce: "queue", selfRecovers: true });
const lostPolicy = rowsOf("proposer", "DEGRADED", { selfRecovers: true });
const infeasible = rowsOf("feasibility", "REPLAN_OR_RETREAT", { debounce: "queue", selfRecovers: true });
const contactAnomaly = rowsOf("contact", "CONTACT_FALLBACK");
const watchdog = rowsOf("safety", "CONTROLLER_STOP");
const taskHold = rowsOf("task", "SAFE_HOLD");
const fallbackHold = rowsOf("fallback", "SAFE_HOLD");
const byPerson = rowsOf("human", "HUMAN_RECOVERY");

const CHECK_ECHO = "Check what the server sends back in its `reins` fields.";
const SLOW_DOWN = "Slow the motion, or raise the limit if the robot can take it.";
const REPORT_CRASH = "Look at the error. If it is not from your own code, report it with the record.";

/** Every reason code, with its response. */
export const REASONS = {
  NON_FINITE: badChunk("An action is NaN or infinite.", "Check the policy's inputs and normalisation."),
  WRONG_SHAPE: badChunk("The actions do not have the contract's shape.", "Make `actions` match the policy."),
  TOO_LARGE: badChunk("A chunk has more actions than allowed.", "Shorten it, or raise actions.maxCount."),
  DISCONTINUOUS: badChunk(
    "Two successive actions are too far apart.",
    "Check the units and joint order, or raise actions.maxStep.",
  ),
  WRENCH_RANGE: badChunk(
    "An action asks for more force or torque than its contract allows.",
    "Check the columns and their scale, or raise the bound in actions.wrench or contact.demand.",
  ),
  WRENCH_RATE: badChunk(
    "The force or torque that is asked for changes too fast.",
    "Ramp it in the policy, or raise the rate in actions.wrench or contact.demand.",
  ),
  STIFFNESS_RANGE: badChunk(
    "An action asks for a stiffness outside its contract's shares.",
    "Check the columns and their scale, or lower actions.stiffness.minShare.",
  ),
  STIFFNESS_RATE: badChunk(
    "The stiffness that is asked for changes too fast.",
    "Ramp it in the policy, or raise the rate in actions.stiffness or contact.demand.",
  ),
  CONFLICTING_DUPLICATE: badChunk("A chunk id came again with other actions.", "Give each chunk its own id."),
  REORDERED: badChunk("A chunk arrived after a newer one.", "Check the link to the policy."),
  OLD_QUEUE_EPOCH: badChunk("A chunk was made for an epoch that is not live.", "None: it was dropped."),
  PHASE_MISMATCH: badChunk("A chunk was made for another phase.", CHECK_ECHO),
  MODE_MISMATCH: badChunk("A chunk was made for another controller mode.", CHECK_ECHO),
  CALIBRATION_MISMATCH: badChunk("A chunk was made for another calibration.", CHECK_ECHO),
  NOT_ALLOWLISTED: badChunk(
    "The checkpoint, skill and config are not an allowed tuple.",
    "Serve an allowed checkpoint, or allow this one: sign it, or add it to policy.allow.",
  ),
  STALE_OBSERVATION: badChunk(
    "A chunk's observation was too old when it arrived.",
    "Cut the policy's latency, or raise chunks.maxObservationAgeMs.",
  ),
  STALE_ACTION: badChunk(
    "Actions passed their age limit before they could be sent.",
    "Cut the policy's latency, or raise chunks.maxActionAgeMs.",
  ),
  LATE_CHUNK: badChunk(
    "A chunk came after its first action was due, on a card that does not trim.",
    "Cut the policy's latency, or make the card synchronous.",
  ),
  STATE_DIVERGED: rowsOf("proposer", "SAFE_HOLD", { debounce: "queue", selfRecovers: true })(
    "The robot is not in the state that the motion was made for.",
    "Look for a push, a blockage or a slipped grip. A servo that lags or sags needs lagMs and sag.",
  ),
  OUT_OF_DISTRIBUTION: rowsOf("proposer", "SAFE_HOLD", { selfRecovers: true })(
    "The policy reports an unfamiliar observation.",
    "Check the scene, or raise chunks.maxOutOfDistribution.",
  ),
  LOW_CONFIDENCE: rowsOf("proposer", "HUMAN_RECOVERY")(
    "The policy reports low confidence.",
    "Check the scene, or lower chunks.minConfidence.",
  ),
  POLICY_LOST: lostPolicy(
    "The connection to the policy is down.",
    "Check the policy's URL, and that its server is running.",
  ),
  POLICY_TIMEOUT: lostPolicy("The policy fell silent.", "Check the server, or raise policy.replyTimeoutMs."),
  POLICY_ERROR: lostPolicy("The policy failed on a request.", "Look at the policy's error."),
  PROPOSER_FAILED: rowsOf("proposer", "DEGRADED")("The proposer threw.", REPORT_CRASH),
  QUEUE_PURGED: rowsOf("proposer", "NOTE")("Queued actions were discarded at a stop.", "None."),
  QUEUE_DRY: rowsOf("proposer", "NOTE")(
    "The queue ran out, so the robot stopped until the next chunk.",
    "Use longer chunks, cut the policy's latency, or see why a chunk was refused.",
  ),

  POSITION_LIMIT: infeasible("A joint would leave its range.", "Check the units, or the joint's range."),
  VELOCITY_LIMIT: infeasible("A joint would move too fast.", SLOW_DOWN),
  ACCELERATION_LIMIT: infeasible("A joint would accelerate too hard.", SLOW_DOWN),
  JERK_LIMIT: infeasible("A joint's acceleration would change too fast.", SLOW_DOWN),
  TOOL_SPEED_LIMIT: infeasible("The tool would move too fast.", SLOW_DOWN),
  TOUCH_SPEED_LIMIT: infeasible("A link would meet a surface too fast.", SLOW_DOWN),
  WORKSPACE_LIMIT: infeasible("The tool would leave the workspace.", "Check the target or world.workspace."),
  OUTSIDE_BASIN: rowsOf("task", "NOTE")(
    "The base stands where the arm cannot see or reach the station's target.",
    "Check the station's pose and navigation's error against `reins basin`.",
  ),
  BASE_SLIPPED: watchdog(
    "The base left the pose by which the arm's world was placed, or had given none.",
    "Check the base's brakes and its localisation, or raise base.slipM and base.slipRad.",
  ),
  KEEP_OUT: infeasible("The robot would enter a keep-out volume.", "Check the target or the volume."),
  COLLISION: infeasible(
    "The robot would come too near an obstacle.",
    "Check the target and the obstacle. If they should touch, say so in the card's `touch`.",
  ),
  SELF_COLLISION: infeasible(
    "Two links would come too near each other.",
    "Check the target. If they touch by design, list them in robot.mayTouch.",
  ),
  UNREACHABLE: infeasible("No joint positions put the tool at a pose.", "Move the target within reach."),
  SINGULARITY: infeasible("A pose is too near a singularity.", "Move the target, or start elsewhere."),
  NO_PATH: infeasible("The planner found no free path.", "Clear the way, or add a move in between."),
  TORQUE_LIMIT: rowsOf("feasibility", "NOTE")("A joint's torque was cut to its limit.", SLOW_DOWN),
  TORQUE_RATE_LIMIT: rowsOf("feasibility", "NOTE")(
    "A joint's torque was kept from changing faster.",
    SLOW_DOWN,
  ),
  FEASIBILITY_FAILED: rowsOf("feasibility", "CONTROLLER_STOP")("Feasibility threw.", REPORT_CRASH),

  STALE_WRENCH: contactAnomaly("No new wrench has come for too long.", "Check the sensor and its link."),
  FROZEN_STAMP: contactAnomaly(
    "The wrench's numbers change and its stamp does not, or the reverse.",
    "Make the driver stamp each sample when it is taken, and only then.",
  ),
  WRENCH_DELAY: contactAnomaly(
    "Wrenches keep coming, but too late.",
    "Shorten the sensor's filter and link.",
  ),
  WRENCH_DROPPED: contactAnomaly("Too many of the wrench's samples are lost.", "Check the sensor's link."),
  WRENCH_SATURATED: contactAnomaly("An axis of the sensor clips.", "Check the sensor's range and its load."),
  WRENCH_DRIFT: contactAnomaly("The sensor's zero has drifted too far.", "Let it warm up, then zero it."),
  FORCE_AT_REST: contactAnomaly(
    "The untouched tool reads a force that its weight does not explain.",
    "Free the tool. Check robot.payload and robot.gravityMps2, and zero the sensor.",
  ),
  WRONG_FRAME: contactAnomaly("The wrench's axes are not the tool's.", "Check contact.wrench.sensor."),
  WRONG_NORMAL: contactAnomaly("The force points the wrong way.", "Check the sensor's frame and sign."),
  FORCE_LIMIT: contactAnomaly("The force or torque is too high.", "Check the fit, and slow the approach."),
  CONTACT_JAM: contactAnomaly("The part stopped short of its seat.", "Check the part and the hole."),
  CONTROLLER_SATURATED: contactAnomaly(
    "The contact controller has stayed at a bound for too long.",
    "See what holds the tool from its reference.",
  ),
  OSCILLATION: contactAnomaly("The force rings.", "Cut the wrench's delay, then add damping."),
  UNEXPLAINED_ENERGY: contactAnomaly(
    "The contact gains energy that nothing supplied, even with more damping.",
    "Look for a delay that the stamps do not show, then add damping.",
  ),
  SEARCH_EXHAUSTED: contactAnomaly(
    "The search found no hole within its radius and time.",
    "Check that the hole is there, and where the cell says.",
  ),
  CONTACT_FAILED: contactAnomaly("The contact controller threw.", REPORT_CRASH),

  EXTERNAL_STOP: rowsOf("safety", "E_STOP")("The stop input is on.", "Clear it, reset, then resume."),
  ROBOT_NOT_READY: watchdog("The robot gave no valid state in time.", "Power it, and check its driver."),
  STALE_STATE: watchdog("The robot's state is old, missing or not finite.", "Check the robot's driver."),
  LEASE_EXPIRED: watchdog(
    "The executor got no command within the lease's time to live.",
    "Look for a frozen or overloaded runtime, or a lost link. When embedding, run the core in a worker.",
  ),
  COMMANDS_LATE: rowsOf("safety", "NOTE")(
    "The executor began the stop by itself, and the lease carried on from there.",
    "If it is frequent, free the control thread and the link, or lower robot.rateHz.",
  ),
  LEASE_VIOLATION: watchdog(
    "The executor got a command out of sequence, or under another lease.",
    "Make sure that one runtime alone commands this robot.",
  ),
  CONTROLLER_REJECTED: watchdog(
    "The robot's controller refused a command.",
    "Look at the driver's error, reset, then resume.",
  ),
  SENSOR_FAULT: watchdog(
    "A joint's reading jumped by more than half a turn, or the readings are zeros or frozen.",
    "Check the robot's power and cable. If an encoder rolls over, set `wraps` on its joint.",
  ),
  RUNAWAY: watchdog(
    "A torque-controlled joint was measured too fast or leaving its range, or its torque was not finite.",
    "Look for a push. Check the servo gains, robot.payload and robot.compensatesGravity.",
  ),
  DRIVER_FAILED: watchdog(
    "The driver, or the connection to it, has failed.",
    "See what the driver or its bridge printed, mend that, and start it again.",
  ),
  LOG_LOST: watchdog("The record can no longer be written.", "Free some disk space, then run again."),
  LEDGER_FAILED: watchdog(
    "A write to the mission's ledger failed or hung, so its command was not sent.",
    "Free some disk space, or mend the disk. Then see `reins recover`.",
  ),
  INPUT_OVERFLOW: watchdog("Inputs came faster than the core takes them.", "Send fewer requests."),
  SAFETY_FAILED: rowsOf("safety", "E_STOP")("The safety owner threw.", REPORT_CRASH),
  ARM_DISPLACED: rowsOf("safety", "SAFE_HOLD")(
    "The arm is not where it was commanded: it has hit something, or was pushed.",
    "Free the arm, then resume. A servo that lags or sags needs lagMs and sag.",
  ),
  GRIPPER_STALLED: rowsOf("safety", "NOTE")(
    "A closing gripper has stopped short. It closes no further, and keeps its hold.",
    "None, if it holds something. The gripper's `squeeze` sets how hard.",
  ),
  BASE_SPEED_LIMIT: rowsOf("safety", "NOTE")("The base was asked to go too fast, or sideways.", SLOW_DOWN),
  BASE_ACCELERATION_LIMIT: rowsOf("safety", "NOTE")(
    "The base's velocity was kept from changing faster.",
    "None.",
  ),
  EXTENDED_SPEED_LIMIT: rowsOf("safety", "NOTE")(
    "The base was slowed, since the arm is out of its stow pose.",
    "Stow the arm.",
  ),
  BASE_REFUSED: rowsOf("safety", "SAFE_HOLD")(
    "A velocity for the base is NaN or infinite.",
    "Check what navigates.",
  ),
  BASE_MOVING: rowsOf("safety", "SAFE_HOLD")(
    "The base was measured moving while the arm had the lease.",
    "Look for a push, a slope or a weak brake. Noisy odometry needs a higher base.stillBelowMps.",
  ),
  OUT_OF_STOW: rowsOf("safety", "SAFE_HOLD")(
    "The arm was measured out of its stow pose in a mission's drive.",
    "See what moved the arm, stow it, then resume.",
  ),
  STALE_CAMERA: rowsOf("safety", "SAFE_HOLD")(
    "A camera has given no new picture for too long.",
    "Check the camera and what passes its frames on, then resume.",
  ),
  RECEIVE_ONLY: rowsOf("safety", "NOTE")(
    "The robot is hardware with no valid trial card, so nothing is sent to it.",
    "Mend what the message names. A new or changed deployment needs `reins promote`, then `reins sign`.",
  ),
  TRIAL_STEP: watchdog(
    "The run went beyond its trial card's step.",
    "Sign the next step, then start a new run.",
  ),
  TRIAL_EXPIRED: watchdog("The trial card ran out.", "Sign a new card, then start a new run."),

  PRECONDITION_FAILED: taskHold("A precondition of the skill is not known to hold.", "Meet it, then resume."),
  CARD_FAILED: taskHold(
    "A card ran out of tries without its evidence.",
    "See why the guard that is false or unknown did not hold, or raise the card's timeoutS or tries.",
  ),
  SKILL_FAILED: taskHold("A failure evaluator of the skill holds.", "See what the evaluator saw."),
  SKILL_DEADLINE: taskHold("The skill ran past its deadline.", "See what held it up, or raise deadlineS."),
  NOT_VERIFIED: rowsOf("task", "HUMAN_RECOVERY")("Success could not be shown.", "Look at the part."),
  NOT_STOWED: taskHold(
    "The arm or its load is not fit to travel.",
    "Stow the arm, then resume. If it comes again, add a move to base.stow.joints before the drive, or check base.stow.payload.",
  ),
  BASIN_MISSED: taskHold(
    "The base is outside the station's capture basin, and may not realign again.",
    "Check the station's pose, the base's localisation and where the navigator stops, then resume.",
  ),
  OBJECT_UNKNOWN: taskHold(
    "Nothing fresh says whether the gripper holds the part.",
    "Find the part, and clear perception's view of it. Then resume or abandon the mission.",
  ),
  OBJECT_MISPLACED: taskHold(
    "The gripper has lost the part on the way, or holds one that it should not.",
    "Find the part. Then resume or abandon the mission. A drive that should carry it needs `holding`.",
  ),
  PLACEMENT_UNVERIFIED: taskHold(
    "Neither of two observations showed all six signals of a placement.",
    "Look at the drop region and the gripper. Then resume or abandon the mission.",
  ),
  STATEMENT_DOUBTED: taskHold(
    "Perception does not bear out what a person stated of the object.",
    "Look again, or clear perception's view. Then state it anew with `reins recover`.",
  ),
  MISSION_INTERRUPTED: taskHold(
    "An earlier run left this mission unfinished.",
    "State what is true with `reins recover`, then resume or abandon it.",
  ),
  ACTION_FAILED: rowsOf("task", "NOTE")(
    "A navigator or an arm action threw, gave up, or went on after its goal was cancelled.",
    "Look at the action's error.",
  ),
  TASK_FAILED: taskHold("The task owner threw.", REPORT_CRASH),
  GUARD_ERROR: rowsOf("task", "NOTE")("A host's guard threw, and counts as unknown.", "Fix the guard."),

  ACK_TIMEOUT: fallbackHold("The executor did not acknowledge a handoff.", "Check the link to the robot."),
  NOT_AT_REST: fallbackHold("The robot did not come to rest for a handoff.", "Steady it, then resume."),
  RESUME_WINDOW_PASSED: fallbackHold(
    "The arm has stood still too long to start again by itself.",
    "Resume it, or raise recovery.resumeWindowS.",
  ),
  RECOVERIES_SPENT: fallbackHold(
    "The same run has recovered by itself as often as it may.",
    "Fix the cause before it, then resume.",
  ),
  PERMIT_ENDED: rowsOf("fallback", "HUMAN_RECOVERY")(
    "The supervisor revoked its permit, or did not renew it. The hold has no lease.",
    "If a node is named, look at its log. Resume once every node is ready again.",
  ),
  PERMIT_REFUSED: rowsOf("fallback", "NOTE")(
    "A permit was for another bring-up, config generation or robot epoch, or out of order.",
    "Start the bring-up again.",
  ),
  RETREAT_BLOCKED: rowsOf("fallback", "NOTE")("The retreat stopped early.", "Free the part by hand."),
  FALLBACK_FAILED: rowsOf("fallback", "CONTROLLER_STOP")("Fallback or authority threw.", REPORT_CRASH),

  HOLD_REQUESTED: byPerson("A person asked for a hold.", "Resume when ready."),
  TAKEOVER: byPerson("A person took over.", "Hand back when ready."),
  HUMAN_FAILED: rowsOf("human", "SAFE_HOLD")("The human owner threw.", REPORT_CRASH),
  INTERRUPTED: rowsOf("human", "NOTE")("The run was ended from outside.", "Nothing, if that was meant."),
  NO_PROGRESS: rowsOf("task", "NOTE")(
    "An unattended run stood still on one card, with nothing to end it.",
    "Give the card a timeoutS. If it waits for a person, run it attended.",
  ),
} as const satisfies Record<string, ReasonRow>;
export type ReasonCode = keyof typeof REASONS;

/** One occurrence of a reason. `message` names the subject, the value and the bound. */
export interface Finding {
  readonly code: ReasonCode;
  readonly message: string;
  /** The joint, link pair, card or device concerned. */
  readonly subject?: string;
  readonly value?: number;
  readonly bound?: number;
}

export function severityOf(code: ReasonCode): number {
  const { response } = REASONS[code];
  return response === "NOTE" ? 0 : RESPONSES[response].severity;
}
