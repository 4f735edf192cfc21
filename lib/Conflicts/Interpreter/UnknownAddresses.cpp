//===- UnknownAddresses.cpp - Why an address is not known -----------------===//

#include "Conflicts/Interpreter/Recorder.h"

#include "llvm/ADT/SetVector.h"

namespace mlir::swz {

/// Follows an unknown value back to where it stopped being known.
InexactReason Recorder::explainUnknown(Value value) {
  SetVector<Value> unknown;
  unknown.insert(value);
  InexactReason reason = reasons::kLostAddress;
  bool isOpaque = false;
  // Bound the search. The cause is usually only a few ops away.
  constexpr size_t kMaxValues = 1024;
  for (size_t next = 0; next < std::min(unknown.size(), kMaxValues); ++next) {
    if (auto type = dyn_cast<MemRefType>(unknown[next].getType());
        type && !type.isStrided())
      return reasons::kMapLayout;
    Operation *op = unknown[next].getDefiningOp();
    if (op && !op->getNumRegions() && hasEffect<MemoryEffects::Read>(op))
      return reasons::kLoadedPointer;
    ArrayRef<OpOperand *> sources =
        models.getPlanner().getBuffers().getFlow().getSources(unknown[next]);
    SmallVector<Value> inputs = llvm::map_to_vector(
        sources, [](OpOperand *source) { return source->get(); });
    if (op)
      llvm::append_range(inputs, op->getOperands());
    bool hasKnownInputs = true;
    for (Value input : inputs)
      if (!values.get(input)) {
        unknown.insert(input);
        hasKnownInputs &= !WarpValues::isTracked(input.getType());
      }
    if (!hasKnownInputs || isOpaque)
      continue;
    isOpaque = op && sources.empty();
    reason =
        isOpaque ? reasons::kOpaqueAddress.blame(op) : reasons::kLostAddress;
  }
  return reason;
}

} // namespace mlir::swz
