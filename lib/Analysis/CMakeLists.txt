swz_add_library(Analysis
  AccessPlanner.cpp
  Accesses.cpp
  Alignment.cpp
  Arithmetic/Affine.cpp
  Arithmetic/BitSum.cpp
  Arithmetic/Int.cpp
  Arithmetic/IntegerOps.cpp
  Arithmetic/TypeSizes.cpp
  Assertions.cpp
  BufferNames.cpp
  Buffers.cpp
  Clones.cpp
  CompoundOps.cpp
  Effects.cpp
  FlowGraph.cpp
  HardwareTile.cpp
  Ids.cpp
  IndexBits.cpp
  IndexRanges.cpp
  IndexRelations.cpp
  IndexSums.cpp
  Launch.cpp
  Legality.cpp
  Lifetimes.cpp
  Loops.cpp
  MatrixUses.cpp
  Overlap.cpp
  Pointers.cpp
  Position.cpp
  SelfContained.cpp
  SharedArrays.cpp
  ThreadNumber.cpp
  Uniformity.cpp
  Views.cpp
  UPSTREAM LLVMCore MLIRAffineDialect MLIRControlFlowDialect MLIRDialectUtils MLIRIndexDialect MLIRLinalgDialect
           MLIRLLVMDialect MLIRMathDialect MLIRNVVMDialect MLIRPresburger MLIRSCFDialect MLIRUBDialect MLIRVectorDialect
  LINK SwzIR)
