swz_add_library(Analysis
  AccessPlanner.cpp
  Accesses.cpp
  Buffers.cpp
  CompoundOps.cpp
  FlowGraph.cpp
  HardwareTile.cpp
  IndexBits.cpp
  IndexSums.cpp
  Launch.cpp
  Legality.cpp
  Lifetimes.cpp
  MatrixUses.cpp
  Overlap.cpp
  Position.cpp
  SharedArrays.cpp
  Views.cpp
  LINK SwzArithmetic)
