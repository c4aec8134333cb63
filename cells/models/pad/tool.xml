<!-- A rounded pad on a stem. The tool point is its tip. -->
<mujocoinclude>
  <body name="pad" gravcomp="1">
    <geom type="cylinder" fromto="0 0 0 0 0 0.06" size="0.012" mass="0.25"/>
    <geom type="sphere" pos="0 0 0.07" size="0.02" mass="0.05"/>
    <site name="tool" pos="0 0 0.09"/>
  </body>
</mujocoinclude>
