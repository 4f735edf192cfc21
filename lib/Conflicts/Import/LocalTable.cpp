//===- LocalTable.cpp - Local memory that is written only once ------------===//
//
// To index a small struct parameter or a constant array, nvcc first copies it
// to local memory. If that is all that a kernel stores there, a load picks one
// of the stored registers:
//
//     st.local.u32 [%rd1], %r1;
//     st.local.u32 [%rd1+4], %r2;
//     ld.local.u32 %r3, [%rd5];      %r3 = %rd5 == %rd1 + 4 ? %r2
//                                        : %rd5 == %rd1 ? %r1 : random data
//
//===----------------------------------------------------------------------===//

#include "Conflicts/Import/BlockFacts.h"
#include "Conflicts/Import/Lifter.h"
#include "Layout/Hardware.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::swz::ptx {

static bool isLocalStore(const Step &step) {
  return step.role == Role::Memory && step.getOpcode().name == "st" &&
         step.getOpcode().space == Space::Local;
}

static bool movesPlainNumbers(const Step &step) {
  auto [type, count] = getMoved(step.getOpcode());
  ArrayRef<Operand> operands = step.instruction->operands;
  size_t moved = step.getOpcode().name == "st";
  return llvm::is_contained({8U, 16U, 32U, 64U}, type.bits) &&
         operands.size() == 2 &&
         operands[1 - moved].kind == Operand::Kind::Address &&
         static_cast<int64_t>(operands[moved].getElements().size()) == count;
}

void Slice::findLocalTable() {
  local.resize(kernel.registerBits.size());
  if (llvm::none_of(kernel.steps, isLocalStore))
    return;
  spread(
      local,
      [](const Step &step) {
        return step.getOpcode().name == "cvta" &&
               step.getOpcode().space == Space::Local;
      },
      [](const Step &step) { return step.role == Role::Arithmetic; });
  auto isLocal = [&](unsigned number) { return local[number]; };
  auto isFixed = [&](unsigned number) {
    return writers[number].size() == 1 && !data[number];
  };
  constexpr int64_t kMaxEntries = 64;
  int64_t entries = 0;
  std::optional<size_t> home;
  SmallVector<const Step *, 0> stores;
  for (auto [number, block] : llvm::enumerate(kernel.blocks))
    for (const Step &step :
         ArrayRef(kernel.steps).slice(block.begin, block.end - block.begin)) {
      if (!isLocalStore(step)) {
        // Anything but a load may write through a generic address.
        if (step.role != Role::Arithmetic && step.getOpcode().name != "ld" &&
            llvm::any_of(step.inputs, isLocal))
          return;
        continue;
      }
      entries += getMoved(step.getOpcode()).second;
      if (step.guard || !movesPlainNumbers(step) || entries > kMaxEntries ||
          home.value_or(number) != number ||
          !llvm::all_of(step.inputs, isFixed))
        return;
      // A stored address could come back as one that is not known to be local.
      for (const Operand &value : step.instruction->operands[1].getElements())
        if (value.kind == Operand::Kind::Register &&
            isLocal(step.frame->firstRegister + value.number))
          return;
      home = number;
      stores.push_back(&step);
    }
  if (home && !BlockFacts(kernel.blocks).mayRepeat(*home))
    localTable = std::move(stores);
}

bool Slice::readsLocalTable(const Step &step) const {
  if (localTable.empty() || &step < localTable.back() ||
      step.role != Role::Memory || step.getOpcode().name != "ld" ||
      !movesPlainNumbers(step) || isSite(step))
    return false;
  return step.getOpcode().space == Space::Local ||
         (step.getOpcode().space == Space::Generic &&
          llvm::any_of(step.inputs,
                       [&](unsigned number) { return local[number]; }));
}

Value Lifter::readLocalTable(size_t element, Value otherwise) {
  unsigned bits = getBits(otherwise);
  auto getAddress = [&](size_t index, unsigned elementBits) {
    return apply<arith::AddIOp>(
        read(*step->getAddress(), {64}),
        static_cast<int64_t>(index * elementBits / CHAR_BIT));
  };
  auto isWithin = [&](Value distance, unsigned extentBits) {
    return make<arith::CmpIOp>(arith::CmpIPredicate::ult, distance,
                               constant(extentBits / CHAR_BIT, 64));
  };
  Value address = getAddress(element, bits);
  if (getOpcode().space == Space::Generic)
    address = apply<arith::SubIOp>(address, kSharedWindow + kWindowBytes);
  Value found = constant(0, bits), isFound = constant(0, 1);
  llvm::SaveAndRestore load(step);
  for (const Step *store : slice.localTable) {
    step = store;
    ScalarType type = getMoved(getOpcode()).first;
    for (auto [index, stored] : llvm::enumerate(getOperand(1).getElements())) {
      Value start = getAddress(index, type.bits);
      // Accesses are aligned, so the narrower one lies inside the other or
      // apart from it. A load that spans several stores is left as data.
      if (type.bits < bits) {
        isFound = make<arith::SelectOp>(
            isWithin(make<arith::SubIOp>(start, address), bits), constant(0, 1),
            isFound);
        continue;
      }
      Value distance = make<arith::SubIOp>(address, start);
      Value isInside = isWithin(distance, type.bits),
            value = read(stored, type);
      if (type.bits > bits)
        value = make<arith::ShRUIOp>(
            convert(value, 64),
            apply<arith::AndIOp>(apply<arith::MulIOp>(distance, CHAR_BIT), 63));
      found = make<arith::SelectOp>(isInside, convert(value, bits), found);
      isFound = make<arith::OrIOp>(isFound, isInside);
    }
  }
  return make<arith::SelectOp>(isFound, found, otherwise);
}

} // namespace mlir::swz::ptx
