# yaml-language-server: $schema=cell.schema.json
# An arm wipes a tilted plate with a set force. The plate's true height and tilt are not quite those below.
version: 1
name: wipe

robot:
  model: models/pad/robot.xml
  tool: tool
  rateHz: 1000
  commands: [position, torque] # Torque when contact.controller is impedance.
  compensatesGravity: false
  speedFilterMs: 0 # Simulated readings are exact. Real encoders need a filter.
  maxStateAgeMs: 20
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
  home: [0, 0.1, 0.1, 0, 1.37, 0]
  hasWrench: true
  toolSpeedMps: 1

# What the guard believes. The simulated world is in the scene file.
world:
  clearanceM: 0.005
  workspace: { minM: [0.1, -0.3, 0.02], maxM: [0.6, 0.3, 0.55] }
  obstacles:
    table: { shape: plane }
    plate: { shape: box, sizeM: [0.2, 0.24, 0.02], atM: [0.36, 0.0017, 0.0601], rpyRad: [0.17, 0, 0] }
  frames: # The tool, square on the plate.
    low: { atM: [0.34, -0.0591, 0.0598], rpyRad: &square [3.31159265, 0, 0] }
    high: { atM: [0.34, 0.0591, 0.0802], rpyRad: *square }
    across: { atM: [0.39, -0.0591, 0.0598], rpyRad: *square }

# Tuned for this simulation. They are not gains for hardware.
contact:
  controller: admittance
  maxForceN: 40
  maxTorqueNm: 3
  retreatM: 0.03
  retreatSpeedMps: 0.03
  wrench: { maxAgeMs: 20, filterMs: 4, tareMs: 8 }
  touch: { forceN: 1.5, confirmMs: 15 }
  demand: { maxForceN: 25, maxTorqueNm: 2, forceRateNPerS: 60, torqueRateNmPerS: 5, stiffnessRatePerS: 4 }
  admittance:
    frame: tool
    maxStoredJ: 0.3
    linear:
      massKg: 3
      dampingNsPerM: 500
      stiffnessNPerM: 3000
      maxOffsetM: 0.025
      maxSpeedMps: 0.05
      maxAccelerationMps2: 4
    angular:
      inertiaKgM2: 0.1
      dampingNmsPerRad: 10
      stiffnessNmPerRad: 60
      maxOffsetRad: 0.05
      maxSpeedRadps: 0.3
      maxAccelerationRadps2: 20
  impedance:
    frame: tool
    linear: { stiffnessNPerM: 3000, dampingNsPerM: 160, maxOffsetM: 0.025, maxForceN: 30, maxRateNPerS: 2000 }
    angular:
      { stiffnessNmPerRad: 60, dampingNmsPerRad: 2, maxOffsetRad: 0.1, maxTorqueNm: 2.5, maxRateNmPerS: 200 }
  force: { integralPerS: 3, linear: { dampingNsPerM: 420, maxCorrectionN: 4 } }
  hybrid: { refineOverM: 0.008, maxTiltRad: 0.2 }

simulation:
  scene: models/pad/wipe-scene.xml
  surface: { body: plate, errorM: 0.003, errorRad: 0.05 }
  surfaceStiffnessNPerM: 10000

policy:
  standIn: { latencyMs: [40, 120] }

skills:
  wipe:
    version: 1.0.0
    prompt: wipe the plate
    deadlineS: 60
    actions: { space: cartesian, anchor: previous, rateHz: 30, maxStep: 0.005 }
    cards:
      - name: reach
        holder: task
        moves: [{ to: low, offsetM: [0, 0, 0.025], speed: 0.4 }]
        timeoutS: 6

      - name: approach
        state: PRE_CONTACT
        mode: compliant
        toolSpeedMps: 0.06
        touch: &onPlate [{ links: [pad], surfaces: [plate], depthM: 0.015 }]
        goal: { frame: low, offsetM: [0, 0, 0.009] }
        until: [poseInTolerance]
        timeoutS: 5

      - name: press
        state: CONTACT
        mode: hybrid
        press:
          &tenNewtons {
            frame: low,
            direction: [0, 0, 1],
            forceN: 10,
            rampMs: 200,
            toleranceN: 0.7,
            settledAfterMs: 150,
          }
        chunks: &trimLate { late: trim } # The force is the law's business, so a late stroke is still a good one.
        toolSpeedMps: 0.06
        touch: *onPlate
        goal: { frame: low, toleranceM: 0.01 } # Wide enough for the error in the plate's height.
        until: [touchConfirmed, forceHeld]
        timeoutS: 4

      - name: wipe-up
        state: CONTACT
        mode: hybrid
        press: *tenNewtons
        chunks: *trimLate
        toolSpeedMps: 0.08
        touch: *onPlate
        goal: { frame: high, toleranceM: 0.01 }
        while: [touchConfirmed]
        until: [poseInTolerance, forceHeld]
        timeoutS: 12

      - name: wipe-down
        state: CONTACT
        mode: hybrid
        press: *tenNewtons
        chunks: *trimLate
        toolSpeedMps: 0.08
        touch: *onPlate
        goal: { frame: across, toleranceM: 0.01 }
        while: [touchConfirmed]
        until: [poseInTolerance, forceHeld]
        timeoutS: 12

      - name: lift
        state: RETREAT
        holder: task
        touch: *onPlate
        moves: [{ to: tool, offsetM: [0, 0, 0.04], straight: true, speed: 0.25 }]
        timeoutS: 4
