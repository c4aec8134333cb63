<mujocoinclude>
  <site name="tool"/>
</mujocoinclude>
