# yaml-language-server: $schema=cell.schema.json
# A six-joint arm over a table. The policy drives until it is stopped.
version: 1
name: follow

robot:
  model: models/bare/robot.xml
  tool: tool
  rateHz: 1000
  joints: # Ranges come from the model.
    waist: &arm { velocity: 2, acceleration: 10, jerk: 500 }
    shoulder: *arm
    elbow: *arm
    wrist_roll: *arm
    wrist_pitch: *arm
    flange_roll: *arm
  home: [0, -0.2, -0.1, 0, 1, 0]
  toolSpeedMps: 2
  lagMs: 20 # These servos trail their commands by 15 ms.
  collisionError: 0.01 # A joint this much further behind has hit something, and the arm stops.

world:
  workspace: { minM: [-0.7, -0.7, 0], maxM: [0.7, 0.7, 0.85] }
  obstacles:
    table: { shape: plane }

actions: { space: joint, anchor: absolute, rateHz: 30 }

recovery: { resumeWindowS: 30 }
