<!-- Stands for any arm whose simulator takes steps of its tool: the joints are the tool's own coordinates, in
     the simulator's world frame. With the hinges at zero the tool points down. It has no shape. -->
<mujoco model="gantry">
  <compiler angle="radian" autolimits="true"/>
  <worldbody>
    <body name="x" gravcomp="1">
      <joint name="x" type="slide" axis="1 0 0" range="-5 5"/>
      <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
      <body name="y" gravcomp="1">
        <joint name="y" type="slide" axis="0 1 0" range="-5 5"/>
        <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
        <body name="z" gravcomp="1">
          <joint name="z" type="slide" axis="0 0 1" range="-5 5"/>
          <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
          <body name="yaw" gravcomp="1">
            <joint name="yaw" axis="0 0 1" range="-7 7"/>
            <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
            <body name="pitch" gravcomp="1">
              <joint name="pitch" axis="0 1 0" range="-1.5 1.5"/>
              <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
              <body name="roll" gravcomp="1">
                <joint name="roll" axis="1 0 0" range="-7 7"/>
                <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
                <site name="tool" quat="0 1 0 0"/>
                <body name="finger" gravcomp="1">
                  <joint name="finger" type="slide" axis="0 1 0" range="0 0.1"/>
                  <inertial pos="0 0 0" mass="0.1" diaginertia="0.001 0.001 0.001"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
