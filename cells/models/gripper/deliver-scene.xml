<mujoco model="deliver">
  <compiler angle="radian"/>
  <!-- One step a tick. At this step only the discrete integrator keeps a grip steady,
       and a large joint that turns faster than 1.4 rad/s chatters against its force limit. -->
  <option timestep="0.01" integrator="discrete">
    <flag sensor="disable"/>
  </option>
  <size memory="1M"/>
  <asset>
    <model name="arm" file="robot.xml"/>
  </asset>

  <default>
    <!-- Wheels meet only the floor. -->
    <default class="wheel">
      <geom type="sphere" size="0.06" mass="1" contype="2" conaffinity="0" priority="1" solimp="0.999 0.999 0.001"/>
      <joint axis="0 1 0" armature="0.005" solimpfriction="0.999 0.999 0.001"/>
      <!-- The motors take about 0.1 s to bring the robot's mass to a new speed. -->
      <velocity kv="0.55" forcerange="-4 4"/>
    </default>
    <default class="carton">
      <geom type="box" size="0.015 0.015 0.025" mass="0.06" priority="2" friction="1" solimp="0.99 0.99 0.001"/>
    </default>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="3 3 0.1" conaffinity="3"/>
    <geom name="pick_table" type="box" pos="0.92 0 0.125" size="0.15 0.2 0.125"/>
    <geom name="place_table" type="box" pos="0.4 1.02 0.125" size="0.2 0.15 0.125"/>

    <body name="bin" pos="0.4 0.95 0.25">
      <site name="region" type="box" pos="0 0 0.02" size="0.07 0.07 0.02"/>
      <replicate count="4" euler="0 0 1.5707963267948966">
        <geom type="box" pos="0.074 0 0.015" size="0.004 0.078 0.015"/>
      </replicate>
    </body>

    <body name="carton" pos="0.85 0 0.275">
      <freejoint/>
      <geom class="carton"/>
    </body>

    <!-- The fault look-alike lifts this into the bin. -->
    <body name="twin" pos="0 0 -1" mocap="true">
      <geom class="carton"/>
    </body>

    <!-- The wheels carry and drive it. In place of casters it has no joints to pitch or roll on. -->
    <body name="chassis">
      <joint name="base_x" type="slide" axis="1 0 0"/>
      <joint name="base_y" type="slide" axis="0 1 0"/>
      <joint name="base_z" type="slide" axis="0 0 1"/>
      <joint name="base_yaw" axis="0 0 1"/>
      <body name="left_wheel" pos="0 0.14 0.06">
        <joint name="left_wheel" class="wheel"/>
        <geom class="wheel"/>
      </body>
      <body name="right_wheel" pos="0 -0.14 0.06">
        <joint name="right_wheel" class="wheel"/>
        <geom class="wheel"/>
      </body>
      <geom type="box" pos="0 0 0.145" size="0.13 0.13 0.105" mass="20"/>
      <frame pos="0.05 0 0.25">
        <attach model="arm" body="base" prefix=""/>
      </frame>
    </body>
  </worldbody>

  <actuator>
    <velocity class="wheel" joint="left_wheel"/>
    <velocity class="wheel" joint="right_wheel"/>
  </actuator>
</mujoco>
