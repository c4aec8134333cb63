# yaml-language-server: $schema=cell.schema.json
# An arm picks up a peg, carries it past a wall and inserts it in a hole that is not quite where it should be.
version: 1
name: insert

robot:
  model: models/gripper/robot.xml
  tool: tool
  rateHz: 1000
  commands: [position, torque] # Torque under impedance control.
  compensatesGravity: false
  speedFilterMs: 0 # Simulated readings are exact. Real encoders need a filter.
  joints: # Ranges come from the model.
    waist:
      &arm {
        velocity: 2,
        acceleration: 10,
        jerk: 500,
        torque: 60,
        torqueRate: 6000,
        stiffness: 2000,
        damping: 50,
      }
    shoulder: *arm
    elbow: *arm
    wrist_roll:
      &wrist {
        velocity: 2,
        acceleration: 10,
        jerk: 500,
        torque: 15,
        torqueRate: 1500,
        stiffness: 300,
        damping: 6,
      }
    wrist_pitch: *wrist
    flange_roll: *wrist
    # Half the gap. The peg stops it at 0.01, and 3.3 mm more is just under half of the servo's 80 N.
    grip:
      {
        velocity: 0.1,
        acceleration: 2,
        jerk: 100,
        gripper: { open: 0.022, closed: 0.005, squeeze: 0.0033, gentle: true },
      }
  home: [-0.3, 0.1, 0.1, 0, 1.37, -0.3, 0.022]
  hasWrench: true
  toolSpeedMps: 1

# What the guard believes. The simulated world is in the scene file.
world:
  clearanceM: 0.005
  workspace: { minM: [0.1, -0.45, 0.02], maxM: [0.6, 0.45, 0.55] }
  obstacles:
    table: { shape: plane }
    wall: { shape: box, sizeM: [0.16, 0.02, 0.12], atM: [0.38, 0, 0.06] }
    fixture: { shape: box, sizeM: [0.08, 0.08, 0.04], atM: [0.36, 0.16, 0.02] }
  frames:
    mouth: { atM: [0.36, 0.16, 0.095], rpyRad: [3.14159265, 0, 0] } # The tool, with the peg's tip at the hole.
    seat: { atM: [0.36, 0.16, 0.055] } # The peg, once it is home.
  parts:
    peg:
      {
        shape: box,
        sizeM: [0.02, 0.02, 0.07],
        massKg: 0.076,
        grasp: { atM: [0, 0, 0.02], rpyRad: [3.14159265, 0, 0] },
      }

# Tuned for this simulation. They are not gains for hardware.
contact:
  controller: admittance
  maxForceN: 40
  maxTorqueNm: 3
  retreatM: 0.04
  retreatSpeedMps: 0.03
  wrench: { maxAgeMs: 20, filterMs: 4, tareMs: 8 } # A longer tare would take in the last move's braking.
  touch: { forceN: 1.5, confirmMs: 15 }
  demand: { maxForceN: 25, maxTorqueNm: 2, forceRateNPerS: 60, torqueRateNmPerS: 5, stiffnessRatePerS: 4 }
  admittance:
    maxStoredJ: 0.3
    linear:
      {
        massKg: 4,
        dampingNsPerM: 500,
        stiffnessNPerM: 1500,
        maxOffsetM: 0.015,
        maxSpeedMps: 0.05,
        maxAccelerationMps2: 4,
      }
    angular:
      {
        inertiaKgM2: 0.1,
        dampingNmsPerRad: 10,
        stiffnessNmPerRad: 60,
        maxOffsetRad: 0.05,
        maxSpeedRadps: 0.3,
        maxAccelerationRadps2: 20,
      }
  impedance:
    linear: { stiffnessNPerM: 1500, dampingNsPerM: 120, maxOffsetM: 0.02, maxForceN: 30, maxRateNPerS: 2000 }
    angular:
      {
        stiffnessNmPerRad: 40,
        dampingNmsPerRad: 1.5,
        maxOffsetRad: 0.1,
        maxTorqueNm: 2.5,
        maxRateNmPerS: 200,
      }

simulation:
  scene: models/gripper/insert-scene.xml
  hole: { fixture: fixture, part: peg, plug: plug }
  holeErrorM: 0.004
  holeErrorRad: 0.035 # 2°
  partErrorM: 0.02

policy:
  standIn: { latencyMs: [40, 120] }

skills:
  insert:
    version: 1.0.0
    prompt: put the peg in the hole
    deadlineS: 60
    part: peg
    target: { frame: seat, toleranceM: 0.001, sidewaysM: 0.015 }
    success: [partAtTarget]
    cards:
      - { name: acquire, holder: nobody, until: [partSeen], timeoutS: 1, tries: 2 }

      - name: grasp
        holder: task
        offer: true
        moves:
          - { gripper: open }
          - { to: offer, offsetM: [0, 0, 0.05] }
          - { to: offer, straight: true, speed: 0.25 }
          - { gripper: closed }
        until: [movesDone, gripped]
        next: lift
        timeoutS: 6
        tries: 2
        otherwise: scripted-grasp

      - name: scripted-grasp
        holder: task
        moves:
          - { gripper: open }
          - { to: peg, offsetM: [0, 0, 0.05] }
          - { to: peg, straight: true, speed: 0.25 }
          - { gripper: closed }
        until: [movesDone, gripped]
        timeoutS: 6

      - name: lift
        holder: task
        holding: peg
        while: [gripped]
        touch: [{ links: [peg], surfaces: [table], depthM: 0.003 }]
        moves: [{ to: tool, offsetM: [0, 0, 0.03], straight: true, speed: 0.25 }]
        timeoutS: 3

      - name: transport
        holder: task
        holding: peg
        while: [gripped]
        moves: [{ to: mouth, offsetM: [0, 0, 0.025], speed: 0.4 }]
        goal: { frame: mouth, offsetM: [0, 0, 0.025] }
        until: [movesDone, poseInTolerance]
        timeoutS: 10
        tries: 2

      - name: approach
        state: PRE_CONTACT
        holder: proposer
        mode: compliant
        holding: peg
        while: [gripped]
        actions: { space: cartesian, anchor: previous, rateHz: 30, maxStep: 0.005 }
        toolSpeedMps: 0.06
        touch: &intoFixture [{ links: [peg], surfaces: [fixture], depthM: 0.04 }]
        goal: { frame: mouth, offsetM: [0, 0, 0.004], toleranceM: 0.0007 }
        until: [poseInTolerance]
        timeoutS: 5

      - name: insert
        state: CONTACT
        holder: contact
        holding: peg
        while: [gripped]
        touch: *intoFixture
        goal: { frame: mouth } # Where the depth counts from.
        insertion:
          depthM: 0.0198 # The peg creeps a little way out of the fingers while it is carried.
          toleranceM: 0.0012
          speedMps: 0.02
          slowSpeedMps: 0.012
          rampMs: 50
          pushN: 12
          alignAboveN: 1.5
          seatedAboveN: 6
          seatedBelowNm: 0.4
          stillBelowMps: 0.001
          seatedAfterMs: 80
          jammedAfterMs: 1500
          seatingRule: 1
          give: { mpsPerN: 0.0015, maxM: 0.02 }
          search:
            rimM: 0.002
            afterMs: 150
            radiusM: 0.012
            pitchM: 0.004
            speedMps: 0.025
            pressN: 3.5
            mpsPerN: 0.002
            maxSidewaysN: 5
            dropM: 0.001
            timeoutS: 7
          wedge: { afterMs: 400, backOffM: 0.002, turnRad: 0.025, turnRadps: 0.1, tries: 3 }
        timeoutS: 20

      - name: verify
        state: VERIFY
        holder: task
        moves: [{ gripper: open }]
        until: [movesDone, gripperOpen, partAtTarget]
        timeoutS: 2
        otherwise: human

      - name: retreat
        state: RETREAT
        holder: task
        moves: [{ to: tool, offsetM: [0, 0, 0.06], straight: true, speed: 0.25 }]
        timeoutS: 4

# For `reins up`: the same task, with each part in a process of its own.
bringup:
  nodes:
    ports: # Free ones, for the two programs that are only probed.
      command: ["{node}", "{example}/free-ports.js", policy, dashboard]
      once: true
      evidence: { schema: { policy: { type: integer }, dashboard: { type: integer } } }
    robot:
      role: bridge
      command: ["{node}", "{reins}", serve, "{cell}", --port, "0", --rate-hz, "{rateHz}"]
    estimator:
      role: estimator
      needs: [robot]
      command: ["{node}", "{example}/estimator.js", "{robot.endpoint}"]
      evidence: { schema: { tickEpoch: { sameAs: robot.tickEpoch } } }
    policy:
      role: policy
      needs: [ports]
      command: ["{node}", "{example}/policy-server.js", "{ports.policy}", "{cell}", "3"] # 3 s to load.
      probe: { policy: "ws://127.0.0.1:{ports.policy}" }
    runtime:
      role: runtime
      needs: [robot, estimator, policy]
    dashboard:
      role: dashboard
      needs: [ports, robot]
      command: ["{node}", "{example}/dashboard.js", "{ports.dashboard}", "{robot.endpoint}"]
      probe: { http: "http://127.0.0.1:{ports.dashboard}" }
