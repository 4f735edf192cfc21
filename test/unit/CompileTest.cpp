//===- CompileTest.cpp - The library inside another program ---------------===//

#include "swz/Target/Compile.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/Pass/PassManager.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Kernels/Transpose.h"
#include "swz/Transforms/Passes.h"
#include "gtest/gtest.h"

#include <future>

using namespace mlir;
using namespace mlir::swz;

static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerDialects(registry);
  return registry;
}

static OwningOpRef<ModuleOp> makeTranspose(MLIRContext &context) {
  TransposeOptions options{100, 300, std::nullopt, Float32Type::get(&context),
                           TransposeVariant::Conflicted};
  return llvm::cantFail(generateTranspose(options));
}

static std::string print(Operation *op) {
  std::string text;
  llvm::raw_string_ostream(text) << *op;
  return text;
}

TEST(Compile, GivesTheSameCodeOnManyThreads) {
  auto compileOne = [] {
    MLIRContext context(getRegistry());
    OwningOpRef<ModuleOp> module = makeTranspose(context);
    std::string before = print(*module);
    std::optional<CompiledModule> compiled =
        compile(*module, {"sm_80", OutputFormat::Ptx, true});
    EXPECT_EQ(print(*module), before);
    return compiled ? compiled->code : "";
  };
  std::vector<std::future<std::string>> results(6);
  for (std::future<std::string> &result : results)
    result = std::async(std::launch::async, compileOne);
  std::string expected = compileOne();
  EXPECT_NE(expected.find("xor.b"), std::string::npos);
  for (std::future<std::string> &result : results)
    EXPECT_EQ(result.get(), expected);
}

TEST(Passes, RunOnNestedModulesInParallel) {
  MLIRContext context(getRegistry());
  OwningOpRef<ModuleOp> outer = ModuleOp::create(UnknownLoc::get(&context));
  for (int count = 0; count < 16; ++count)
    outer->push_back(makeTranspose(context).release());
  PassManager pm(&context);
  OpPassManager &nested = pm.nest<ModuleOp>();
  nested.addPass(createAutoSwizzlePass());
  buildToNvvmPipeline(nested);
  ASSERT_TRUE(succeeded(pm.run(*outer)));
  std::string expected = print(&outer->getBody()->front());
  EXPECT_NE(expected.find("llvm.xor"), std::string::npos);
  for (Operation &module : *outer->getBody())
    EXPECT_EQ(print(&module), expected);
}

// MemRefType::get checks nothing in a build without assertions.
TEST(Passes, RefuseAnEncodingThatDoesNotFit) {
  MLIRContext context(getRegistry());
  context.loadDialect<SwzDialect, func::FuncDialect>();
  Builder b(&context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getUnknownLoc());
  Type tile = MemRefType::get(
      {32, 33}, b.getF32Type(),
      getEncodingAttr(&context, SharedParams{1, 1, 32, {1, 0}}));
  auto function =
      func::FuncOp::create(b.getUnknownLoc(), "f", b.getFunctionType(tile, {}));
  function.addEntryBlock();
  module->push_back(function);
  std::string message;
  ScopedDiagnosticHandler handler(&context,
                                  [&](Diagnostic &d) { message = d.str(); });
  PassManager pm(&context);
  pm.addPass(createLowerPass());
  EXPECT_TRUE(failed(pm.run(*module)));
  EXPECT_NE(message.find("rows of 33 elements"), std::string::npos);
}
