//===- CarryMatrices.cpp - The swz-carry-matrices pass --------------------===//

#include "Target/Passes.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::swz {

#define GEN_PASS_DEF_CARRYMATRICESPASS
#include "Target/Passes.h.inc"

namespace {

struct CarryMatricesPass : impl::CarryMatricesPassBase<CarryMatricesPass> {
  using Base::Base;

  void runOnOperation() override {
    unsigned carried = 0;
    getOperation().walk([&](RegionBranchOpInterface op) {
      carried += llvm::count_if(op->getResultTypes(),
                                llvm::IsaPred<gpu::MMAMatrixType>);
    });
    numMatrices += carried;

    TypeConverter converter;
    converter.addConversion([](Type type) {
      auto matrix = dyn_cast<gpu::MMAMatrixType>(type);
      return matrix ? convertMMAToLLVMType(matrix) : type;
    });
    auto cast = [](OpBuilder &b, Type type, ValueRange values, Location loc) {
      return UnrealizedConversionCastOp::create(b, loc, type, values)
          .getResult(0);
    };
    converter.addSourceMaterialization(cast);
    converter.addTargetMaterialization(cast);
    RewritePatternSet patterns(&getContext());
    ConversionTarget target(getContext());
    scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                         target);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz
