<!-- A parallel gripper. `grip` is half the gap between the fingers.
     In MuJoCo a gripped part creeps outwards while the arm swings, in proportion to the fingers' solref. -->
<mujocoinclude>
  <body name="gripper" gravcomp="1">
    <geom type="box" pos="0 0 0.025" size="0.02 0.04 0.025" mass="0.4"/>
    <site name="tool" pos="0 0 0.09"/>
    <body name="left_finger" pos="0 0.004 0.075" gravcomp="1">
      <joint name="grip" type="slide" axis="0 1 0" range="0.002 0.03" armature="0.5"/>
      <geom type="box" size="0.008 0.004 0.025" mass="0.04" friction="1.2" solref="0.002 1" priority="1"/>
    </body>
    <body name="right_finger" pos="0 -0.004 0.075" gravcomp="1">
      <joint name="grip_follower" type="slide" axis="0 -1 0" armature="0.5"/>
      <geom type="box" size="0.008 0.004 0.025" mass="0.04" friction="1.2" solref="0.002 1" priority="1"/>
    </body>
  </body>
</mujocoinclude>
