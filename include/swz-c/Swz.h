//===- Swz.h - The C API of swz -----------------------------------*- C -*-===//
//
// Follows the conventions of MLIR's C API. Functions that can refuse their
// input emit a diagnostic at a location and return a null object or a failure.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_C_SWZ_H
#define SWZ_C_SWZ_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Swz, swz);

/// Adds swz and everything that `swzCompileToPtx` needs.
MLIR_CAPI_EXPORTED void swzRegisterDialects(MlirDialectRegistry registry);

//===----------------------------------------------------------------------===//
// Encodings
//===----------------------------------------------------------------------===//

MLIR_CAPI_EXPORTED bool swzAttributeIsAShared(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute swzSharedAttrGetChecked(
    MlirLocation loc, int64_t vec, int64_t perPhase, int64_t maxPhase,
    intptr_t rank, const int64_t *order, bool hasLeadingOffset);
MLIR_CAPI_EXPORTED int64_t swzSharedAttrGetVec(MlirAttribute attr);
MLIR_CAPI_EXPORTED int64_t swzSharedAttrGetPerPhase(MlirAttribute attr);
MLIR_CAPI_EXPORTED int64_t swzSharedAttrGetMaxPhase(MlirAttribute attr);
MLIR_CAPI_EXPORTED intptr_t swzSharedAttrGetRank(MlirAttribute attr);
MLIR_CAPI_EXPORTED int64_t swzSharedAttrGetOrder(MlirAttribute attr,
                                                 intptr_t pos);
MLIR_CAPI_EXPORTED bool swzSharedAttrGetHasLeadingOffset(MlirAttribute attr);

MLIR_CAPI_EXPORTED bool swzAttributeIsAXor(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute swzXorAttrGetChecked(MlirLocation loc,
                                                      intptr_t numBases,
                                                      const int64_t *bases);
/// CuTe's `Swizzle<bits, base, shift>`.
MLIR_CAPI_EXPORTED MlirAttribute swzXorAttrGetCuteChecked(MlirLocation loc,
                                                          int64_t bits,
                                                          int64_t base,
                                                          int64_t shift);
MLIR_CAPI_EXPORTED intptr_t swzXorAttrGetNumBases(MlirAttribute attr);
MLIR_CAPI_EXPORTED int64_t swzXorAttrGetBasis(MlirAttribute attr, intptr_t pos);

MLIR_CAPI_EXPORTED bool swzAttributeIsAPadded(MlirAttribute attr);
/// `inner` is the encoding under the gaps, or null.
MLIR_CAPI_EXPORTED MlirAttribute swzPaddedAttrGetChecked(
    MlirLocation loc, intptr_t numGaps, const int64_t *intervals,
    const int64_t *paddings, MlirAttribute inner);
MLIR_CAPI_EXPORTED intptr_t swzPaddedAttrGetNumGaps(MlirAttribute attr);
MLIR_CAPI_EXPORTED int64_t swzPaddedAttrGetInterval(MlirAttribute attr,
                                                    intptr_t pos);
MLIR_CAPI_EXPORTED int64_t swzPaddedAttrGetPadding(MlirAttribute attr,
                                                   intptr_t pos);
MLIR_CAPI_EXPORTED MlirAttribute swzPaddedAttrGetInner(MlirAttribute attr);

//===----------------------------------------------------------------------===//
// Passes and compilation
//===----------------------------------------------------------------------===//

/// Makes the passes and pipelines available to `mlirParsePassPipeline`, which
/// is how to give them options.
MLIR_CAPI_EXPORTED void swzRegisterPasses(void);

MLIR_CAPI_EXPORTED MlirPass swzCreateLowerPass(void);
MLIR_CAPI_EXPORTED MlirPass swzCreateAutoSwizzlePass(void);
MLIR_CAPI_EXPORTED MlirPass swzCreateReportConflictsPass(void);

/// Compiles the kernels in `module`, which is not changed, for `arch`, such as
/// "sm_90". Calls `ptx` with the code and, unless it is null, `manifest` with
/// the manifest as JSON.
MLIR_CAPI_EXPORTED MlirLogicalResult
swzCompileToPtx(MlirModule module, MlirStringRef arch, MlirStringCallback ptx,
                MlirStringCallback manifest, void *userData);

#ifdef __cplusplus
}
#endif

#endif // SWZ_C_SWZ_H
