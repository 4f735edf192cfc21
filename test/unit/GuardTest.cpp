//===- GuardTest.cpp - The guard, and an embedder's own passes ------------===//

#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "swz/IR/EncodingGuard.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <atomic>

using namespace mlir;
using namespace mlir::swz;

namespace {

/// A pass with no name that calls a function.
struct OwnPass : PassWrapper<OwnPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OwnPass)
  explicit OwnPass(void (*work)(Operation *)) : work(work) {}
  void runOnOperation() override { work(getOperation()); }

  void (*work)(Operation *);
};

/// Only the dialect is loaded, and no guard is asked for.
class Guard : public testing::Test {
protected:
  Guard() {
    context.loadDialect<func::FuncDialect, memref::MemRefDialect, SwzDialect>();
  }

  /// Runs `pm` on many functions with a tile each. Returns the first error.
  std::string run() {
    std::string text = "!t = memref<8x8xi32, #swz.xor<Swizzle<3, 0, 3>>>\n";
    for (int number = 0; number < 32; ++number)
      text += llvm::formatv(R"(
        func.func @f{0}(%i: index, %j: index, %v: i32) -> i32 {{
          %t = memref.alloca() : !t
          memref.store %v, %t[%i, %j] : !t
          %x = memref.load %t[%j, %i] : !t
          return %x : i32
        })",
                            number);
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    SmallVector<std::string> errors;
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &error) { errors.push_back(error.str()); });
    bool isAccepted = succeeded(pm.run(*module));
    EXPECT_EQ(isAccepted, errors.empty());
    return errors.empty() ? "" : errors.front();
  }

  MLIRContext context;
  PassManager pm{&context};
};

} // namespace

static void makePlain(Operation *top) {
  top->walk([](memref::AllocaOp tile) {
    OpBuilder b(tile);
    Operation *plain = memref::AllocaOp::create(
        b, b.getUnknownLoc(), MemRefType::get({8, 8}, b.getI32Type()));
    tile->replaceAllUsesWith(plain);
    tile.erase();
  });
}

static bool isLoss(StringRef error) {
  return error.contains("depends on a swz layout");
}

TEST_F(Guard, IsThereUnasked) {
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  EXPECT_TRUE(isLoss(run()));
}

TEST_F(Guard, JudgesOwnPassOnEachThread) {
  pm.nest<func::FuncOp>().addPass(std::make_unique<OwnPass>(makePlain));
  EXPECT_TRUE(isLoss(run()));
}

TEST_F(Guard, NeedsNoLocations) {
  pm.addPass(createStripDebugInfoPass());
  pm.addPass(std::make_unique<OwnPass>(makePlain));
  EXPECT_TRUE(isLoss(run()));
}

TEST_F(Guard, AcceptsADeclaredChange) {
  pm.nest<func::FuncOp>().addPass(std::make_unique<OwnPass>([](Operation *top) {
    LayoutChange change(top);
    makePlain(top);
  }));
  EXPECT_EQ(run(), "");
}

TEST_F(Guard, AcceptsLoweringWithinOwnPass) {
  // Dialects cannot be loaded while a pass runs.
  OpPassManager loader;
  loader.addPass(createLowerPass());
  DialectRegistry registry;
  loader.getDependentDialects(registry);
  context.appendDialectRegistry(registry);
  context.loadAllAvailableDialects();
  pm.addPass(std::make_unique<OwnPass>([](Operation *top) {
    PassManager inner(top->getContext());
    inner.nest<func::FuncOp>().addPass(createLowerPass());
    inner.addPass(createFinalizeMemRefToLLVMConversionPass());
    EXPECT_TRUE(succeeded(inner.run(top)));
  }));
  EXPECT_EQ(run(), "");
}

TEST_F(Guard, InstrumentationNeedsNeitherHandlerNorVerifier) {
  context.registerActionHandler(nullptr);
  pm.enableVerifier(false);
  pm.addInstrumentation(createEncodingGuard());
  pm.nest<func::FuncOp>().addPass(std::make_unique<OwnPass>(makePlain));
  EXPECT_TRUE(isLoss(run()));
}

TEST_F(Guard, PassesActionsOn) {
  std::atomic<int> actions = 0;
  guardEncodings(&context,
                 [&](function_ref<void()> work, const tracing::Action &) {
                   ++actions;
                   work();
                 });
  pm.addPass(std::make_unique<OwnPass>(makePlain));
  EXPECT_TRUE(isLoss(run()));
  EXPECT_EQ(actions, 1);
}
