//===- LiftCollectives.cpp - Instructions that span a warp ----------------===//

#include "Conflicts/Import/Lifter.h"

namespace mlir::swz::ptx {

void Lifter::liftCollective() {
  const Opcode &opcode = getOpcode();
  ArrayRef<Operand> results = getOperand(0).getElements();
  Value all = constant(-1, 32);
  auto findKind = [&](auto kind) {
    for (StringRef modifier : opcode.modifiers)
      kind = kind ? kind
                  : NVVM::symbolizeEnum<typename decltype(kind)::value_type>(
                        modifier);
    return kind;
  };
  // The lanes of `members` that run the instruction.
  auto findActive = [&](Value members) {
    return make<NVVM::VoteSyncOp>(b.getI32Type(), members,
                                  step->guard ? getGuard() : constant(1, 1),
                                  NVVM::VoteSyncKind::ballot);
  };
  if (opcode.name == "activemask")
    return write(findActive(all));
  if (opcode.name == "elect" && results.size() == 2) {
    // The GPU picks the first of the members.
    Value active = findActive(readWord(1));
    Value leader = make<LLVM::CountLeadingZerosOp>(
        b.getI32Type(), make<LLVM::BitReverseOp>(active), false);
    write(results[0], leader);
    return write(results[1],
                 make<arith::CmpIOp>(arith::CmpIPredicate::eq, leader,
                                     getSpecial("%laneid")));
  }
  if (auto kind = findKind(std::optional<NVVM::VoteSyncKind>());
      kind && opcode.name == "vote")
    return write(make<NVVM::VoteSyncOp>(
        b.getIntegerType(kind == NVVM::VoteSyncKind::ballot ? 32 : 1),
        opcode.has("sync") ? readWord(2) : all, read(getOperand(1), {1}),
        *kind));
  auto kind = findKind(std::optional<NVVM::ShflKind>());
  if (!kind || opcode.name != "shfl" || results.empty())
    return writeUnknown();
  std::array inputs = {readWord(1), readWord(2), readWord(3)};
  auto shuffle = [&](Value value) {
    return make<NVVM::ShflOp>(b.getI32Type(), all, value, inputs[1], inputs[2],
                              *kind, UnitAttr());
  };
  write(results[0], shuffle(inputs[0]));
  // The predicate says whether the source lane was in range, which does not
  // depend on the shuffled value.
  if (results.size() > 1 && results[1].kind == Operand::Kind::Register &&
      slice.needed[step->results.back()])
    write(results[1],
          make<LLVM::ExtractValueOp>(
              make<NVVM::ShflOp>(
                  LLVM::LLVMStructType::getLiteral(
                      b.getContext(), {b.getI32Type(), b.getI1Type()}),
                  all, all, inputs[1], inputs[2], *kind, b.getUnitAttr()),
              ArrayRef<int64_t>{1}));
}

} // namespace mlir::swz::ptx
