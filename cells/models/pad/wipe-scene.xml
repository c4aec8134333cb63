<mujoco model="wipe">
  <include file="robot.xml"/>

  <worldbody>
    <geom name="table" type="plane" size="1 1 0.1"/>
    <!-- The body's origin is the middle of the top face, and its z axis the normal. -->
    <body name="plate" pos="0.36 0 0.07" euler="0.17 0 0" mocap="true">
      <geom type="box" pos="0 0 -0.01" size="0.1 0.12 0.01"/>
    </body>
  </worldbody>
</mujoco>
