<!-- The six-joint arm. At zero the upper arm stands upright and the forearm points along x.
     Its flange carries the tool.xml that lies beside the file being loaded. -->
<mujocoinclude>
  <compiler angle="radian" autolimits="true"/>
  <!-- With MuJoCo's default solver settings a peg sinks through the wall of its hole. -->
  <option timestep="0.001" integrator="implicitfast" cone="elliptic" impratio="10" noslip_iterations="3"/>

  <default>
    <geom solref="0.004 1" solimp="0.95 0.99 0.001" friction="0.3"/>
    <equality solref="0.004 1" solimp="0.95 0.99 0.001"/>
    <!-- A servo lags by kv / kp, which is 15 ms. -->
    <default class="large">
      <joint armature="0.1"/>
      <position kp="4000" kv="60" forcerange="-60 60"/>
    </default>
    <default class="small">
      <joint armature="0.02"/>
      <position kp="600" kv="9" forcerange="-15 15"/>
    </default>
  </default>

  <worldbody>
    <body name="base">
      <geom type="cylinder" fromto="0 0 0 0 0 0.04" size="0.07" contype="0" conaffinity="0"/>
      <body name="turret" pos="0 0 0.16" gravcomp="1">
        <joint name="waist" class="large" axis="0 0 1" range="-3.1 3.1"/>
        <geom type="capsule" fromto="0 0 -0.08 0 0 0" size="0.05" mass="2"/>
        <body name="upper_arm" gravcomp="1">
          <joint name="shoulder" class="large" axis="0 1 0" range="-2.2 2.2"/>
          <geom type="capsule" fromto="0 0 0 0 0 0.28" size="0.036" mass="1.5"/>
          <body name="forearm" pos="0 0 0.28" gravcomp="1">
            <joint name="elbow" class="large" axis="0 1 0" range="-2.8 2.2"/>
            <geom type="capsule" fromto="0 0 0 0.1 0 0" size="0.032" mass="0.8"/>
            <body name="wrist_tube" pos="0.26 0 0" gravcomp="1">
              <joint name="wrist_roll" class="small" axis="1 0 0" range="-3.1 3.1"/>
              <geom type="capsule" fromto="-0.13 0 0 0 0 0" size="0.028" mass="0.5"/>
              <body name="wrist" gravcomp="1">
                <joint name="wrist_pitch" class="small" axis="0 1 0" range="-2.2 2.2"/>
                <geom type="capsule" fromto="0 0 0 0.03 0 0" size="0.026" mass="0.3"/>
                <body name="flange" pos="0.08 0 0" xyaxes="0 0 1 0 -1 0" gravcomp="1">
                  <joint name="flange_roll" class="small" axis="0 0 1" range="-3.1 3.1"/>
                  <geom type="box" pos="0 0 -0.01" size="0.022 0.022 0.01" mass="0.1"/>
                  <include file="tool.xml"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <actuator>
    <position class="large" joint="waist"/>
    <position class="large" joint="shoulder"/>
    <position class="large" joint="elbow"/>
    <position class="small" joint="wrist_roll"/>
    <position class="small" joint="wrist_pitch"/>
    <position class="small" joint="flange_roll"/>
  </actuator>
</mujocoinclude>
