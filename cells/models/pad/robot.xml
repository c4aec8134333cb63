<mujoco model="arm with pad">
  <include file="../arm.xml"/>

  <!-- These measure what passes between flange and pad, about the tool point and in its frame. -->
  <sensor>
    <force site="tool"/>
    <torque site="tool"/>
  </sensor>
</mujoco>
