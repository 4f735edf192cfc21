# This library brings the three before it, so it is the one that users link for the core.
swz_add_library(Core
  Addresses/AddressPlanner.cpp
  Addresses/FormulaSums.cpp
  Addresses/Formulas.cpp
  Addresses/Gaps.cpp
  Addresses/Splitter.cpp
  AlignAccesses.cpp
  Aligner.cpp
  EncodeTensors/EncodeTensors.cpp
  EncodingGuard.cpp
  Expansion/Expand.cpp
  Expansion/ExpandAccumulator.cpp
  Expansion/ExpandVectors.cpp
  Lower/Addresses.cpp
  Lower/Aliases.cpp
  Lower/DropEncodings.cpp
  Lower/ExpandClones.cpp
  Lower/Lower.cpp
  Lower/PlainFormula.cpp
  Lower/RewriteAccess.cpp
  Lower/RewriteHardwareUse.cpp
  Lower/UseRewriter.cpp
  Merging/Grouping.cpp
  Merging/Merge.cpp
  Merging/MergeAccesses.cpp
  Merging/MergeAnalysis.cpp
  Merging/MergeBlock.cpp
  Merging/Runs.cpp
  Merging/Unroll.cpp
  PackSharedMemory/Arrays.cpp
  PackSharedMemory/PackSharedMemory.cpp
  PackSharedMemory/Sink.cpp
  PackSharedMemory/Timeline.cpp
  UPSTREAM MLIRAffineUtils MLIRLinalgTransforms MLIRTensorDialect MLIRTensorUtils
  LINK SwzAnalysis)
