# yaml-language-server: $schema=../../cells/cell.schema.json
# Gymnasium's FetchReach, in lockstep. See docs/lockstep.md.
version: 1
name: fetch-reach

robot:
  model: ../../cells/models/gantry.xml
  tool: tool
  lockstep: true
  rateHz: 25
  joints: # Wide enough for any action of the environment's. Lower them to bound the policy.
    x: &axis { velocity: 4, acceleration: 400, jerk: 40000 }
    y: *axis
    z: *axis
  home: [1.34, 0.75, 0.53]
  toolSpeedMps: 8

world:
  workspace: { minM: [1, 0.4, 0.3], maxM: [1.7, 1.1, 0.9] }

actions: { anchor: measured, clip: [-1, 1], scale: 0.05, width: 4, rateHz: 25 }
chunks: { synchronous: true }

cameras:
  front: { key: image }
