swz_add_library(Analysis
  AccessPlanner.cpp
  Accesses.cpp
  Buffers.cpp
  CompoundOps.cpp
  FlowGraph.cpp
  HardwareTile.cpp
  IndexBits.cpp
  IndexParts.cpp
  Launch.cpp
  Legality.cpp
  Lifetimes.cpp
  Position.cpp
  Views.cpp
  LINK SwzArithmetic)
