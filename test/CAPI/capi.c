//===- capi.c - The C API, from C -----------------------------------------===//

#include "swz-c/Swz.h"

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(bool holds, int line) {
  if (!holds) {
    printf("the check on line %d failed\n", line);
    ++failures;
  }
}
#define EXPECT(condition) expect(condition, __LINE__)

static bool contains(MlirStringRef text, const char *part) {
  for (size_t at = 0; at + strlen(part) <= text.length; ++at)
    if (memcmp(text.data + at, part, strlen(part)) == 0)
      return true;
  return false;
}

static void checkPtx(MlirStringRef ptx, void *found) {
  *(int *)found += contains(ptx, ".entry kernel") && contains(ptx, "xor.b");
}

static void checkManifest(MlirStringRef json, void *found) {
  *(int *)found += contains(json, "\"name\": \"kernel\"");
}

static void testAttributes(MlirContext context) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  int64_t order[] = {1, 0};
  MlirAttribute shared = swzSharedAttrGetChecked(loc, 8, 2, 4, 2, order, true);
  EXPECT(swzAttributeIsAShared(shared) && !swzAttributeIsAXor(shared));
  EXPECT(swzSharedAttrGetVec(shared) == 8 &&
         swzSharedAttrGetPerPhase(shared) == 2);
  EXPECT(swzSharedAttrGetMaxPhase(shared) == 4 &&
         swzSharedAttrGetHasLeadingOffset(shared));
  EXPECT(swzSharedAttrGetRank(shared) == 2 &&
         swzSharedAttrGetOrder(shared, 0) == 1);
  EXPECT(mlirAttributeIsNull(
      swzSharedAttrGetChecked(loc, 3, 1, 1, 2, order, false)));

  int64_t bases[] = {1, 2, 5, 10};
  MlirAttribute map = swzXorAttrGetChecked(loc, 4, bases);
  EXPECT(swzXorAttrGetNumBases(map) == 4 && swzXorAttrGetBasis(map, 3) == 10);
  EXPECT(mlirAttributeEqual(map, swzXorAttrGetCuteChecked(loc, 2, 0, 2)));
  EXPECT(mlirAttributeIsNull(swzXorAttrGetCuteChecked(loc, 2, 0, 1)));

  int64_t intervals[] = {32, 32}, paddings[] = {4, 1};
  MlirAttribute padded =
      swzPaddedAttrGetChecked(loc, 1, intervals, paddings, map);
  EXPECT(swzAttributeIsAPadded(padded) && swzPaddedAttrGetNumGaps(padded) == 1);
  EXPECT(swzPaddedAttrGetInterval(padded, 0) == 32 &&
         swzPaddedAttrGetPadding(padded, 0) == 4);
  EXPECT(mlirAttributeEqual(swzPaddedAttrGetInner(padded), map));
  EXPECT(mlirAttributeIsNull(swzPaddedAttrGetChecked(
      loc, 2, intervals, paddings, (MlirAttribute){NULL})));
}

static void testCompilation(MlirContext context) {
  MlirModule module = mlirModuleCreateParse(
      context, mlirStringRefCreateFromCString(
                   "gpu.module @m { gpu.func @kernel(%out: memref<32xf32>)"
                   "  workgroup(%t: memref<32x32xf32, 3>) kernel"
                   "  attributes {known_block_size = array<i32: 32, 1, 1>} {"
                   "    %x = gpu.thread_id x"
                   "    %v = affine.load %out[%x] : memref<32xf32>"
                   "    affine.store %v, %t[%x, 1] : memref<32x32xf32, 3>"
                   "    %w = affine.load %t[1, %x] : memref<32x32xf32, 3>"
                   "    affine.store %w, %out[%x] : memref<32xf32>"
                   "    gpu.return } }"));
  MlirPassManager pm = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(pm, swzCreateAutoSwizzlePass());
  mlirPassManagerAddOwnedPass(pm, swzCreateLowerPass());
  mlirPassManagerAddOwnedPass(pm, swzCreateReportConflictsPass());
  swzRegisterPasses();
  EXPECT(mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(pm),
      mlirStringRefCreateFromCString("swz-report-conflicts{fail-on-conflict}"),
      checkPtx, &failures)));
  EXPECT(mlirLogicalResultIsSuccess(
      mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(module))));

  int found = 0;
  EXPECT(mlirLogicalResultIsSuccess(
      swzCompileToPtx(module, mlirStringRefCreateFromCString("sm_80"), checkPtx,
                      checkManifest, &found)));
  EXPECT(found == 2);
  EXPECT(mlirLogicalResultIsFailure(swzCompileToPtx(
      module, mlirStringRefCreateFromCString("sm_1"), checkPtx, NULL, &found)));
  mlirPassManagerDestroy(pm);
  mlirModuleDestroy(module);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  swzRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  EXPECT(!mlirDialectIsNull(
      mlirDialectHandleLoadDialect(mlirGetDialectHandle__swz__(), context)));
  testAttributes(context);
  testCompilation(context);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return failures != 0;
}
