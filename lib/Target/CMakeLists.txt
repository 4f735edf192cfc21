swz_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=SwzTarget)
swz_tablegen(Passes.td docs/target-passes.md -gen-pass-doc)

swz_add_library(Target
  Arch.cpp
  Compile.cpp
  Convention.cpp
  Dialects.cpp
  GridFormula.cpp
  InlinePtx.cpp
  Instructions.cpp
  KernelInfoAttr.cpp
  Limits.cpp
  Manifest.cpp
  Pipelines.cpp
  SharedBytes.cpp
  TensorMaps.cpp
  VectorWork.cpp
  Warpgroups.cpp
  Passes/AlignSharedMemory.cpp
  Passes/BindClusterSizes.cpp
  Passes/CarryMatrices.cpp
  Passes/CheckArch.cpp
  Passes/CheckConverted.cpp
  Passes/CheckKernels.cpp
  Passes/CountSharedMemory.cpp
  Passes/DensifyBuffers.cpp
  Passes/DescribeKernels.cpp
  Passes/ExpandAccesses.cpp
  Passes/ExpandAllReduce.cpp
  Passes/ExtractKernels.cpp
  Passes/FlattenArguments.cpp
  Passes/LocalizeTma.cpp
  Passes/MakeSharedArrays.cpp
  Passes/NumberAddressSpaces.cpp
  Passes/PadSharedArrays.cpp
  Passes/PinTensorMaps.cpp
  Passes/PrepareHost.cpp
  Passes/RelaxMath.cpp
  Passes/RewriteUnconverted.cpp
  Passes/SeparateBlocks.cpp
  Passes/Serialize.cpp
  Rewrites/Math.cpp
  Rewrites/SmallArithmetic.cpp
  Rewrites/SmallFloats.cpp
  Rewrites/Subgroups.cpp
  Serializer/Assembler.cpp
  Serializer/IndexScaling.cpp
  Serializer/InlineForms.cpp
  Serializer/MaskedLoads.cpp
  Serializer/Names.cpp
  Serializer/Prefetch.cpp
  Serializer/Serializer.cpp
  Serializer/SmallDivisions.cpp
  Serializer/Toolkit.cpp
  LINK SwzTransforms)
target_include_directories(SwzTarget SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/lib")
