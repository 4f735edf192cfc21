swz_tablegen(TransformOps/TransformOps.td TransformOps.h.inc -gen-op-decls)
swz_tablegen(TransformOps/TransformOps.td TransformOps.cpp.inc -gen-op-defs)
swz_tablegen(TransformOps/TransformOps.td docs/transform-ops.md -gen-op-doc)

swz_add_library(AutoLayout
  AddressWork.cpp
  Advice.cpp
  Apply.cpp
  ApplyFunction.cpp
  Arrays/ArrayAdvice.cpp
  Arrays/Declaration.cpp
  Arrays/Edits.cpp
  Arrays/Occupancy.cpp
  Arrays/PoolGroups.cpp
  Arrays/Proposals.cpp
  Arrays/Recount.cpp
  Arrays/Regions.cpp
  Arrays/SourceText.cpp
  Arrays/Triton.cpp
  Arrays/Wording.cpp
  AutoSwizzle.cpp
  Budget.cpp
  BufferTrace.cpp
  Candidates.cpp
  Choice.cpp
  Coverage.cpp
  Interleaving.cpp
  Inventory.cpp
  KernelWork.cpp
  LiveWords.cpp
  ModuleCost.cpp
  NamedLayouts.cpp
  Options.cpp
  PoolViews.cpp
  Records.cpp
  Remarks.cpp
  Report.cpp
  ReportConflicts.cpp
  SetEncoding.cpp
  TransformOps/Allocations.cpp
  TransformOps/Bounds.cpp
  TransformOps/CopyAsTma.cpp
  TransformOps/PipelineCopies.cpp
  TransformOps/TransformOps.cpp
  Variants.cpp
  WrittenElements.cpp
  UPSTREAM MLIRArithUtils MLIRMemRefTransforms MLIRTransformDialect MLIRTransformDialectInterfaces
           MLIRValueBoundsOpInterface
  LINK SwzTracing)
target_include_directories(SwzAutoLayout SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/lib")
# In an object of their own, the transform ops are linked only into programs that register them.
set_source_files_properties(TransformOps/TransformOps.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# With assertions, registering a transform op calls checks that only such a libMLIR has.
if(NOT LLVM_ENABLE_ASSERTIONS)
  set_source_files_properties(TransformOps/TransformOps.cpp PROPERTIES COMPILE_OPTIONS -DNDEBUG SKIP_PRECOMPILE_HEADERS ON)
endif()

# Everything that swz/Transforms/*.h and swz/Conflicts/*.h declare. The report takes its layouts from the choice.
foreach(name Conflicts Transforms)
  add_library(Swz${name} INTERFACE)
  add_library(Swz::${name} ALIAS Swz${name})
  set_target_properties(Swz${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(Swz${name} INTERFACE SwzAutoLayout)
endforeach()
