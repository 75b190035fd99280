<?xml version="1.0"?>
<benchmark tool="toolinfo.sygus_alchemist" timelimit="120 s" walltimelimit="60 s" memlimit="8 GB" cpuCores="2">
  <rundefinition name="auto"/>
  <propertyfile>../../../chc-comp-benchmarks/properties/check-sat.prp</propertyfile>

  <tasks name="LIA-Lin">
    <includesfile>../../../chc-comp-benchmarks/LIA-Lin.set</includesfile>
  </tasks>
  <tasks name="LIA">
    <includesfile>../../../chc-comp-benchmarks/LIA.set</includesfile>
  </tasks>
  <tasks name="LIA-Lin-Arrays">
    <includesfile>../../../chc-comp-benchmarks/LIA-Lin-Arrays.set</includesfile>
  </tasks>
  <tasks name="LIA-Arrays">
    <includesfile>../../../chc-comp-benchmarks/LIA-Arrays.set</includesfile>
  </tasks>
  <tasks name="ADT-LIA">
    <includesfile>../../../chc-comp-benchmarks/ADT-LIA.set</includesfile>
  </tasks>
  <tasks name="ADT-LIA-Arrays">
    <includesfile>../../../chc-comp-benchmarks/ADT-LIA-Arrays.set</includesfile>
  </tasks>
  <tasks name="LRA-Lin">
    <includesfile>../../../chc-comp-benchmarks/LRA-Lin.set</includesfile>
  </tasks>
  <tasks name="BV">
    <includesfile>../../../chc-comp-benchmarks/BV.set</includesfile>
  </tasks>
</benchmark>
