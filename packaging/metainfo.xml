<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.tensorscope.Tensorscope</id>
  <name>Tensorscope</name>
  <summary>Find where two runs of an ML model differ</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Tensorscope compares the tensor dumps, training logs and profiler traces of two runs. It leads to the layer and
      the element where an error enters, names its kind, and writes a report for the review.
    </p>
  </description>
  <launchable type="desktop-id">tensorscope.desktop</launchable>
  <provides>
    <binary>tensorscope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
