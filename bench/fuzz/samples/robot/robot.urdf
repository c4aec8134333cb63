<robot name="sample">
  <link name="base"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
  <link name="arm">
    <inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.1" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.2"/></geometry></collision>
  </link>
  <link name="finger"><collision><geometry><mesh filename="file://text.stl" scale="1 1 1"/></geometry></collision></link>
  <link name="tool"><collision><geometry><mesh filename="package://sample/corner.dae"/></geometry></collision></link>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="arm"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-1" upper="1" velocity="2" effort="5"/>
  </joint>
  <joint name="slide" type="prismatic">
    <parent link="arm"/><child link="finger"/><limit lower="0" upper="0.1" velocity="1" effort="5"/>
    <mimic joint="waist" multiplier="0.05" offset="0.05"/>
  </joint>
  <joint name="flange" type="fixed"><parent link="arm"/><child link="tool"/><origin xyz="0 0 0.2"/></joint>
</robot>
