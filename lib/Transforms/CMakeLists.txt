swz_tablegen(TransformOps/TransformOps.td TransformOps.h.inc -gen-op-decls)
swz_tablegen(TransformOps/TransformOps.td TransformOps.cpp.inc -gen-op-defs)
swz_tablegen(TransformOps/TransformOps.td docs/transform-ops.md -gen-op-doc)

swz_add_library(Transforms
  Aligner.cpp
  AutoSwizzle/Apply.cpp
  AutoSwizzle/AutoSwizzle.cpp
  AutoSwizzle/Candidates.cpp
  AutoSwizzle/Choice.cpp
  AutoSwizzle/Room.cpp
  AutoSwizzle/Shortlist.cpp
  AutoSwizzle/TimeModel.cpp
  AutoSwizzle/Variants.cpp
  EncodeTensors/EncodeTensors.cpp
  EncodingGuard.cpp
  Lower/Addresses.cpp
  Lower/Aliases.cpp
  Lower/DropEncodings.cpp
  Lower/Lower.cpp
  Lower/PlainFormula.cpp
  Lower/RewriteAccess.cpp
  Lower/RewriteHardwareUse.cpp
  Lower/UseRewriter.cpp
  MergeAccesses/MergeAccesses.cpp
  PackSharedMemory/Arrays.cpp
  PackSharedMemory/PackSharedMemory.cpp
  PackSharedMemory/Sink.cpp
  PackSharedMemory/Timeline.cpp
  ReportConflicts/ReportConflicts.cpp
  SetEncoding.cpp
  TransformOps/Allocations.cpp
  TransformOps/TransformOps.cpp
  LINK SwzAddresses SwzConflicts)
target_include_directories(SwzTransforms SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/lib")
# With assertions, registering a transform op calls checks that only such a libMLIR has.
if(NOT LLVM_ENABLE_ASSERTIONS)
  set_source_files_properties(TransformOps/TransformOps.cpp PROPERTIES
    COMPILE_OPTIONS -DNDEBUG SKIP_PRECOMPILE_HEADERS ON)
endif()
