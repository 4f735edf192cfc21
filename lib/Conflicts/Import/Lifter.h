//===- Lifter.h - From PTX instructions to MLIR ops -------------*- C++ -*-===//
//
// The lifted kernel has only what the interpreter needs: the integer arithmetic
// behind addresses and branches, and the accesses to shared memory. A register
// becomes a value, and a block argument where paths meet.
//
//     mov.u32 %r1, %tid.x;            %0 = nvvm.read.ptx.sreg.tid.x
//     shl.b32 %r2, %r1, 7;            %1 = arith.shli %0, %c7
//     mov.u32 %r3, tile;
//     add.s32 %r4, %r3, %r2;          %2 = arith.addi %c1024, %1
//     ld.shared.f32 %f1, [%r4];       %3 = llvm.inttoptr %2
//                                     llvm.load %3
//     add.f32 %f2, %f1, %f1;          (left out: no address needs it)
//
// It stands for the kernel's accesses, not for its results: what is stored is
// left out.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_LIFTER_H
#define SWZ_LIB_CONFLICTS_IMPORT_LIFTER_H

#include "Conflicts/Import/Import.h"
#include "Conflicts/Import/Slice.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace mlir::swz::ptx {

/// Local memory's generic addresses start this far after shared memory's.
inline constexpr int64_t kWindowBytes = int64_t{1} << 48;

class Lifter {
public:
  Lifter(const File &file, const FlatKernel &kernel, const Slice &slice,
         ArrayRef<ArgumentValue> arguments, gpu::GPUFuncOp function)
      : file(file), kernel(kernel), slice(slice), arguments(arguments),
        function(function), b(function.getLoc(), function.getContext()) {}

  llvm::Error run();

private:
  /// What a block is given, and how it ends.
  struct Edges {
    Block *block = nullptr;
    /// The registers that are its arguments.
    SmallVector<unsigned, 0> registers;
    /// For each successor, the values of that one's arguments.
    SmallVector<SmallVector<Value, 0>, 2> passed;
    Value condition;
  };

  // These are in Lifter.cpp: blocks, and registers that live across them.
  void declareArrays();
  bool addBlockArguments();
  void addFence();
  void liftStep();
  void endBlock();
  void dropNeedlessArguments();
  void addTerminator(unsigned number);
  Value getRegister(unsigned number);
  void setRegister(unsigned number, Value value);

  // These are in LiftOperands.cpp: what instructions read and write.
  Location getLocation(const Instruction &instruction, const Frame *frame);
  Location getLocation(unsigned source, unsigned depth = 0);
  void reject(const Twine &message);
  const Operand &getOperand(size_t index);
  Value constant(int64_t number, unsigned bits);
  Value convert(Value value, unsigned bits, bool isSigned = false);
  Value makeUnknown(unsigned bits, bool isData);
  Value getSpecial(StringRef name);
  Value getKernelParameter(int64_t offset, unsigned bits, bool isPointer);
  Value getGuard();
  Value read(const Operand &operand, ScalarType type);
  Value read(size_t index) {
    return read(getOperand(index), getOpcode().getType());
  }
  Value readWord(size_t index) { return read(getOperand(index), {32}); }
  void write(const Operand &operand, Value value, bool isSigned = false);
  void write(Value value) { write(getOperand(0), value); }
  void writeUnknown();
  void liftParameter();

  // These are in LiftArithmetic.cpp.
  void liftArithmetic();
  void liftFloat();
  void liftMove();
  void liftComparison();
  Value liftProduct();
  Value liftShift();
  Value liftBitField();
  Value liftPermute();
  Value liftLookUp();
  Value liftUnary();
  Value liftAddressSpace();
  Value liftMapAddress();

  // This is in LiftCollectives.cpp.
  void liftCollective();

  // These are in LiftMemory.cpp.
  void liftMemory();
  Value getPointer(const Operand &address, Space space);
  bool isWidened(unsigned number) const;
  Operation *liftLoad(Value pointer, bool isSite);
  Operation *liftAccess(Value pointer);
  Operation *liftAtomic(Value pointer);
  Operation *liftFragment(Value pointer);
  void addPlaceholder();
  Operation *guess(Operation *op, StringRef reason);
  Operation *name(Operation *op);

  /// What an `element` of this load gets from `Slice::localTable`, or else
  /// `otherwise`. This is in LocalTable.cpp.
  Value readLocalTable(size_t element, Value otherwise);

  const Opcode &getOpcode() const { return step->getOpcode(); }
  template <typename OpT, typename... Args>
  Value make(Args &&...args) {
    return OpT::create(b, std::forward<Args>(args)...)->getResults().back();
  }
  /// `lhs OpT number`.
  template <typename OpT>
  Value apply(Value lhs, int64_t number) {
    return make<OpT>(lhs, constant(number, getBits(lhs)));
  }
  static unsigned getBits(Value value) {
    return value.getType().getIntOrFloatBitWidth();
  }

  const File &file;
  const FlatKernel &kernel;
  const Slice &slice;
  ArrayRef<ArgumentValue> arguments;
  gpu::GPUFuncOp function;
  ImplicitLocOpBuilder b;
  std::optional<std::pair<TextLocation, std::string>> problem;

  unsigned block = 0;
  const Step *step = nullptr;
  std::vector<Edges> edges;
  /// `fixed` has the value of each register that is not reassigned. `latest`
  /// has the value of any other register at the end of each block lifted so
  /// far.
  std::vector<Value> fixed;
  DenseMap<std::pair<unsigned, unsigned>, Value> latest;
  DenseMap<Value, Value> replacements;

  /// For each argument of the function.
  SmallVector<Attribute> argumentAttributes;
  DenseMap<unsigned, Value> sharedAddresses;
  DenseMap<std::pair<int64_t, unsigned>, Value> constants;
  DenseMap<std::tuple<unsigned, int64_t, unsigned>, Value> parameters;
  llvm::StringMap<Value> specials;
  DenseMap<unsigned, LocationAttr> locations;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_LIFTER_H
