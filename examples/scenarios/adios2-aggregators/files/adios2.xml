<?xml version="1.0"?>
<adios-config>
  <!-- Fields U and V, every plotgap steps -->
  <io name="SimulationOutput">
    <engine type="BP5">
      <!-- One data file is easier to copy home. -->
      <parameter key="NumAggregators" value="1"/>
      <parameter key="OpenTimeoutSecs" value="30"/>
    </engine>
  </io>

  <io name="PDFAnalysisOutput">
    <engine type="BP5"/>
  </io>
</adios-config>
