# yaml-language-server: $schema=../../cells/cell.schema.json
# For an environment with LIBERO's actions, in lockstep. See docs/lockstep.md.
version: 1
name: libero

robot:
  model: ../../cells/models/gantry.xml
  tool: tool
  lockstep: true
  rateHz: 20
  joints: # Wide enough for any action of the environment's. Lower them to bound the policy.
    x: &axis { velocity: 4, acceleration: 400, jerk: 40000 }
    y: *axis
    z: *axis
    yaw: &hinge { velocity: 60, acceleration: 6000, jerk: 600000, sag: 1 } # The arm never gets as far as it is asked.
    pitch: *hinge
    roll: *hinge
    finger: { <<: *axis, upper: 0.04, gripper: { open: 0.04, closed: 0 } }
  home: [0, 0, 1, 0, 0, 0, 0.04]
  toolSpeedMps: 8

actions: { preset: libero }

cameras:
  front: { key: observation/image, size: [224, 224], rotateDeg: 180 }
