# yaml-language-server: $schema=cell.schema.json
# An arm on wheels drives to a table, picks up a carton, stows it, drives on and puts it in a bin.
version: 1
name: deliver

robot:
  model: models/gripper/robot.xml
  tool: tool
  rateHz: 100
  joints: # Ranges come from the model.
    waist: &arm { velocity: 1.2, acceleration: 8, jerk: 200 } # Faster needs a shorter step in the scene.
    shoulder: *arm
    elbow: *arm
    wrist_roll: *arm
    wrist_pitch: *arm
    flange_roll: *arm
    # Half the gap. The carton stops it at 0.015.
    grip:
      { velocity: 0.1, acceleration: 2, jerk: 100, gripper: { open: 0.028, closed: 0.012, squeeze: 0.002 } }
  home: &stowed [0, -0.6, 0.6, 0, 1.57, 0, 0.028]
  toolSpeedMps: 1

base:
  armAt: { atM: [0.05, 0, 0.25] }
  speedMps: 0.3
  extendedSpeedMps: 0.05
  yawRateRadps: 1.2
  accelerationMps2: 0.6
  yawAccelerationRadps2: 3
  body:
    chassis: { shape: box, sizeM: [0.26, 0.26, 0.21], atM: [0, 0, 0.145] }
  stow:
    joints: *stowed
    payload: { minM: [0.08, -0.07, 0.36], maxM: [0.22, 0.07, 0.52] }

mission:
  stations:
    pick: { pose: [0.4, 0, 0], target: shelf }
    place:
      pose: [0.4, 0.5, 1.5708]
      target: drop
      holding: carton
      touch: [{ links: [carton], surfaces: [place_table] }]
  basin:
    camera: { atM: [0.1, 0.12, 0.7], rpyRad: [0, 0.85, -0.33], fovRad: [0.9, 0.7] }
    pan: { joint: waist, limitRad: 0.3 }

# What the guard believes: obstacles and frames in the map, and the workspace in the arm's frame.
world:
  clearanceM: 0.005
  workspace: { minM: [0.05, -0.45, 0.02], maxM: [0.6, 0.45, 0.55] }
  obstacles:
    pick_table: { shape: box, sizeM: [0.3, 0.4, 0.25], atM: [0.92, 0, 0.125] }
    place_table: { shape: box, sizeM: [0.4, 0.3, 0.25], atM: [0.4, 1.02, 0.125] }
    bin_near: { shape: box, sizeM: [0.156, 0.008, 0.03], atM: [0.4, 0.876, 0.265] }
    bin_far: { shape: box, sizeM: [0.156, 0.008, 0.03], atM: [0.4, 1.024, 0.265] }
    bin_left: { shape: box, sizeM: [0.008, 0.156, 0.03], atM: [0.326, 0.95, 0.265] }
    bin_right: { shape: box, sizeM: [0.008, 0.156, 0.03], atM: [0.474, 0.95, 0.265] }
  frames: # Both are poses of the tool.
    shelf: { atM: [0.85, 0, 0.285], rpyRad: [3.14159265, 0, 0] }
    drop: { atM: [0.4, 0.95, 0.288], rpyRad: [3.14159265, 0, 1.5708] }
  parts:
    carton:
      {
        shape: box,
        sizeM: [0.03, 0.03, 0.05],
        massKg: 0.06,
        grasp: { atM: [0, 0, 0.01], rpyRad: [3.14159265, 0, 0] },
      }

simulation:
  scene: models/gripper/deliver-scene.xml
  base: { joints: [base_x, base_y, base_yaw], wheels: [left_wheel, right_wheel] }
  delivery: { part: carton, region: region, lookAlike: twin }
  arrivalError: { distanceM: 0.12, yawRad: 0.2 }
  partErrorM: 0.015

policy:
  standIn: { latencyMs: [40, 120] }

skills:
  deliver:
    version: 1.0.0
    prompt: take the carton to the bin
    part: carton
    deadlineS: 120
    cards:
      - { name: to-pick, drive: { to: pick } }

      - { name: acquire, holder: nobody, until: [partSeen], timeoutS: 1, tries: 2 }

      - name: grasp
        holder: task
        offer: true
        moves:
          - { gripper: open }
          - { to: offer, offsetM: [0, 0, 0.05], speed: 0.9 }
          - { to: offer, straight: true, speed: 0.4 }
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
          - { to: carton, offsetM: [0, 0, 0.05], speed: 0.9 }
          - { to: carton, straight: true, speed: 0.4 }
          - { gripper: closed }
        until: [movesDone, gripped]
        timeoutS: 6

      - name: lift
        holder: task
        holding: carton
        while: [gripped]
        touch: [{ links: [carton], surfaces: [pick_table], depthM: 0.003 }]
        moves: [{ to: tool, offsetM: [0, 0, 0.03], straight: true, speed: 0.4 }]
        timeoutS: 3

      - name: stow
        holder: task
        holding: carton
        while: [gripped]
        moves: [{ to: home, speed: 0.9 }]
        timeoutS: 6

      - { name: to-place, drive: { to: place }, holding: carton }

      - name: reach
        holder: task
        holding: carton
        while: [gripped]
        moves: [{ to: drop, offsetM: [0, 0, 0.05], speed: 0.9 }]
        timeoutS: 6

      - name: lower
        holder: task
        holding: carton
        while: [gripped]
        touch: [{ links: [carton], surfaces: [place_table], depthM: 0.003 }]
        moves: [{ to: drop, straight: true, speed: 0.4 }]
        timeoutS: 3

      - name: release
        holder: task
        moves: [{ gripper: open }]
        until: [movesDone, gripperOpen]
        timeoutS: 2

      # Only once the gripper has moved away can anyone see that the carton does not come along.
      - name: retreat
        state: RETREAT
        holder: task
        moves: [{ to: tool, offsetM: [0, 0, 0.06], straight: true, speed: 0.4 }]
        timeoutS: 3

      - { name: verify, state: VERIFY, holder: nobody, until: [placed] }
