//===- Demo.h - A dialect with a memory op of its own -----------*- C++ -*-===//

#ifndef EMBED_DEMO_H
#define EMBED_DEMO_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "swz/IR/SwzInterfaces.h"

namespace demo {

/// `demo.fetch` loads `memref[indices]`. With swz's interface it can be lowered
/// and analysed like any load. In ODS, the interface is a trait:
/// `DeclareOpInterfaceMethods<Swz_AccessOpInterface>`.
class FetchOp : public mlir::Op<FetchOp, mlir::OpTrait::OneResult,
                                mlir::OpTrait::VariadicOperands,
                                mlir::swz::AccessOpInterface::Trait> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FetchOp)
  using Op::Op;

  static llvm::StringRef getOperationName() { return "demo.fetch"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }

  static mlir::Value create(mlir::ImplicitLocOpBuilder &b, mlir::Value memref,
                            mlir::ValueRange indices) {
    mlir::OperationState state(b.getLoc(), getOperationName());
    state.addOperands(memref);
    state.addOperands(indices);
    state.addTypes(
        llvm::cast<mlir::MemRefType>(memref.getType()).getElementType());
    return b.OpBuilder::create(state)->getResult(0);
  }

  std::optional<mlir::swz::MemoryAccess> describeAccess(mlir::OpOperand &) {
    return mlir::swz::MemoryAccess(
        mlir::swz::AccessKind::Load,
        mlir::MutableOperandRange(*this, 1, getNumOperands() - 1));
  }
};

class DemoDialect : public mlir::Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DemoDialect)

  explicit DemoDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context,
                mlir::TypeID::get<DemoDialect>()) {
    addOperations<FetchOp>();
  }

  static llvm::StringRef getDialectNamespace() { return "demo"; }
};

} // namespace demo

#endif // EMBED_DEMO_H
