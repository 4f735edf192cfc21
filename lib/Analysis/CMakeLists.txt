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
  Tracer.cpp
  TracerBlocks.cpp
  TracerLoops.cpp
  WarpAggregates.cpp
  WarpValues.cpp
  LINK SwzIR)
