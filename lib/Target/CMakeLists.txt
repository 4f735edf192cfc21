swz_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name=SwzTarget)
swz_tablegen(Passes.td docs/target-passes.md -gen-pass-doc)

swz_add_library(Target
  Compile.cpp
  Convention.cpp
  Dialects.cpp
  GridFormula.cpp
  Host/PrepareHost.cpp
  InlinePtx.cpp
  Instructions.cpp
  KernelInfoAttr.cpp
  Limits.cpp
  Manifest.cpp
  Pipelines.cpp
  Resources.cpp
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
  Serializer/PtxasBugs.cpp
  Serializer/Serialize.cpp
  Serializer/Serializer.cpp
  Serializer/SmallDivisions.cpp
  Serializer/Toolkit.cpp
  Serializer/WmmaLoads.cpp
  SharedBytes.cpp
  TensorMaps.cpp
  ToNVVM/AlignSharedMemory.cpp
  ToNVVM/BindClusterSizes.cpp
  ToNVVM/CarryMatrices.cpp
  ToNVVM/CheckArch.cpp
  ToNVVM/CheckConverted.cpp
  ToNVVM/CheckKernels.cpp
  ToNVVM/CountSharedMemory.cpp
  ToNVVM/DensifyBuffers.cpp
  ToNVVM/DescribeKernels.cpp
  ToNVVM/ExpandAccesses.cpp
  ToNVVM/ExpandAllReduce.cpp
  ToNVVM/ExtractKernels.cpp
  ToNVVM/FlattenArguments.cpp
  ToNVVM/LocalizeTma.cpp
  ToNVVM/MakeSharedArrays.cpp
  ToNVVM/NumberAddressSpaces.cpp
  ToNVVM/PadSharedArrays.cpp
  ToNVVM/PinTensorMaps.cpp
  ToNVVM/RelaxMath.cpp
  ToNVVM/RewriteUnconverted.cpp
  ToNVVM/SeparateBlocks.cpp
  ToNVVM/UnifyPools.cpp
  VectorWork.cpp
  Warpgroups.cpp
  UPSTREAM LLVMObject
  LINK SwzAutoLayout)
target_include_directories(SwzTarget SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/lib")
