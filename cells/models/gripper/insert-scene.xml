<mujoco model="insert">
  <include file="robot.xml"/>

  <worldbody>
    <geom name="table" type="plane" size="1 1 0.1"/>
    <geom name="wall" type="box" pos="0.38 0 0.06" size="0.08 0.01 0.06"/>

    <body name="peg" pos="0.36 -0.16 0.035">
      <freejoint/>
      <geom type="box" size="0.01 0.01 0.035" density="2700"/>
    </body>

    <!-- A square hole, 20 mm deep, with 1 mm of clearance on each side and a 3 mm chamfer.
         It is built of boxes because a mesh collides as its convex hull. -->
    <body name="fixture" pos="0.36 0.16 0.04" mocap="true">
      <site name="block" type="box" pos="0 0 -0.02" size="0.04 0.04 0.02"/>
      <site name="bore" type="box" pos="0 0 -0.0115" size="0.011 0.011 0.0085"/>
      <geom type="box" pos="0 0 -0.03" size="0.04 0.04 0.01"/>
      <replicate count="4" euler="0 0 1.5707963267948966">
        <!-- Set back 0.1 mm, or the peg catches on its top edge, which lies inside the chamfer. -->
        <geom type="box" pos="0.02555 0 -0.0115" size="0.01445 0.04 0.0085"/>
        <geom type="box" pos="0.027 0 -0.0015" size="0.013 0.04 0.0015"/>
        <geom type="box" pos="0.014 0 -0.003" size="0.00212132 0.014 0.00212132" euler="0 0.7853981633974483 0"/>
      </replicate>
    </body>

    <!-- On some seeds the simulator lifts this into the fixture, to block the hole or to fill it. -->
    <body name="plug" pos="0.36 0.16 -0.5" mocap="true">
      <geom type="box" pos="0 0 -0.01" size="0.04 0.04 0.01"/>
    </body>
  </worldbody>
</mujoco>
