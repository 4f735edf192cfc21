swz_add_library(Analysis
  AccessPlanner.cpp
  Accesses.cpp
  Buffers.cpp
  FlowGraph.cpp
  HardwareTile.cpp
  IndexBits.cpp
  IndexParts.cpp
  Launch.cpp
  Position.cpp
  Recorder.cpp
  Trace.cpp
  WarpAggregates.cpp
  WarpValues.cpp
  LINK SwzIR)
