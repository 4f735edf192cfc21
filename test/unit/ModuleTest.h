//===- ModuleTest.h - A context for tests that parse a module ---*- C++ -*-===//

#ifndef SWZ_TEST_UNIT_MODULETEST_H
#define SWZ_TEST_UNIT_MODULETEST_H

#include "mlir/Parser/Parser.h"
#include "swz/Target/Compile.h"
#include "gtest/gtest.h"

namespace mlir::swz {

class ModuleTest : public testing::Test {
protected:
  ModuleTest() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
  }

  /// 32 threads store to a column, run `between`, and read the column
  /// backwards.
  OwningOpRef<ModuleOp> parseReversal(const std::string &between) {
    return parseSourceString<ModuleOp>(R"(
      gpu.module @m { gpu.func @reverse(%out: memref<32xi32>) workgroup(%tile: memref<32x32xi32, 3>) kernel
          attributes {known_block_size = array<i32: 32, 1, 1>} {
        %t = gpu.thread_id x
        %x = arith.index_cast %t : index to i32
        affine.store %x, %tile[%t, 0] : memref<32x32xi32, 3>
        )" + between + R"(
        %y = affine.load %tile[31 - %t, 0] : memref<32x32xi32, 3>
        memref.store %y, %out[%t] : memref<32xi32>
        gpu.return
      } })",
                                       &context, "reverse.mlir");
  }

  MLIRContext context;
};

} // namespace mlir::swz

#endif // SWZ_TEST_UNIT_MODULETEST_H
