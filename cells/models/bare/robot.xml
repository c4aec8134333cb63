<mujoco model="arm">
  <include file="../arm.xml"/>
</mujoco>
