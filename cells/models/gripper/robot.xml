<mujoco model="arm with gripper">
  <include file="../arm.xml"/>

  <equality>
    <joint joint1="grip_follower" joint2="grip"/>
  </equality>
  <actuator>
    <position joint="grip" kp="12000" kv="240" forcerange="-80 80"/>
  </actuator>
  <!-- These measure what passes between flange and gripper, about the tool point and in its frame. -->
  <sensor>
    <force site="tool"/>
    <torque site="tool"/>
  </sensor>
</mujoco>
