//===- embed.cpp - swz inside another compiler ----------------------------===//
//
// Builds a 32x32 transpose with a swizzled tile and an op of its own, runs
// swz's passes in its own pass manager, and prints the PTX. With --mlir it
// prints the lowered IR, which `swz run` takes.
//
//===----------------------------------------------------------------------===//

#include "Demo.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"
#include "swz/Transforms/Passes.h"

using namespace mlir;

static OwningOpRef<ModuleOp> buildTranspose(MLIRContext *context) {
  ImplicitLocOpBuilder b(UnknownLoc::get(context), context);
  auto matrix = MemRefType::get({32, 32}, b.getF32Type());
  auto tileType = MemRefType::get(
      {32, 32}, b.getF32Type(),
      swz::getEncodingAttr(context, swz::SharedParams{/*vec=*/1, /*perPhase=*/1,
                                                      /*maxPhase=*/32,
                                                      /*order=*/{1, 0}}),
      gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup));

  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  b.setInsertionPointToStart(gpu::GPUModuleOp::create(b, "kernels").getBody());
  auto kernel = gpu::GPUFuncOp::create(b, "transpose",
                                       b.getFunctionType({matrix, matrix}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel.setKnownGridSize({{1, 1, 1}});
  kernel.setKnownBlockSize({{32, 32, 1}});
  Value tile = kernel.addWorkgroupAttribution(tileType, b.getLoc());

  b.setInsertionPointToStart(&kernel.front());
  Value x = gpu::ThreadIdOp::create(b, gpu::Dimension::x);
  Value y = gpu::ThreadIdOp::create(b, gpu::Dimension::y);
  Value element =
      memref::LoadOp::create(b, kernel.getArgument(0), ValueRange{y, x});
  memref::StoreOp::create(b, element, tile, ValueRange{y, x});
  gpu::BarrierOp::create(b);
  element = demo::FetchOp::create(b, tile, {x, y});
  memref::StoreOp::create(b, element, kernel.getArgument(1), ValueRange{y, x});
  gpu::ReturnOp::create(b);
  return module;
}

/// This compiler's own lowering. By now the indices are physical.
static void lowerFetches(ModuleOp module) {
  module.walk([](demo::FetchOp fetch) {
    IRRewriter(fetch).replaceOpWithNewOp<memref::LoadOp>(
        fetch, fetch->getOperand(0), fetch->getOperands().drop_front());
  });
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  swz::registerDialects(registry);
  MLIRContext context(registry);
  context.loadDialect<demo::DemoDialect, gpu::GPUDialect, memref::MemRefDialect,
                      swz::SwzDialect>();
  ScopedDiagnosticHandler printer(
      &context, [](Diagnostic &d) { llvm::errs() << d << '\n'; });
  OwningOpRef<ModuleOp> module = buildTranspose(&context);

  PassManager pm(&context);
  pm.addPass(swz::createReportConflictsPass());
  pm.addPass(swz::createLowerPass());
  if (failed(pm.run(*module)))
    return 1;
  lowerFetches(*module);
  if (argc > 1 && StringRef(argv[1]) == "--mlir") {
    module->print(llvm::outs());
    return 0;
  }

  std::optional<swz::CompiledModule> compiled =
      swz::compile(*module, {"sm_90"});
  if (!compiled)
    return 1;
  llvm::outs() << compiled->code;
  return 0;
}
