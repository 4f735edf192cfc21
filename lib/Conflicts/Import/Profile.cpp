//===- Profile.cpp - What lifting leaves out of a kernel ------------------===//

#include "Conflicts/Import/Profile.h"

#include "Conflicts/Import/FlatKernel.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "swz/Layout/BankModel.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

/// On the terminator of a lifted block: its work, in the order of the fields.
static constexpr StringLiteral kWorkAttrName = "swz.work";

Work getProfiledWork(Block *block) {
  Work work;
  if (auto counts =
          block->back().getAttrOfType<DenseF64ArrayAttr>(kWorkAttrName))
    for (auto [field, count] :
         llvm::zip(Work::getFields(), counts.asArrayRef()))
      work.*field.second = count;
  return work;
}

namespace ptx {

/// The machine instructions that `step` becomes, roughly.
static double countMachineInstructions(const Step &step) {
  const Opcode &opcode = step.getOpcode();
  constexpr double kSubroutine = 10;
  if (step.parameter || llvm::is_contained({"mov", "cvta"}, opcode.name) ||
      (step.role == Role::Memory && opcode.space == Space::Shared))
    return 0;
  // A tensor core takes as long as two instructions for each register that it
  // writes.
  if (opcode.name == "mma" || opcode.has("mma") || step.role == Role::Product)
    return 2 * static_cast<double>(step.results.size());
  return opcode.callsSubroutine() ? kSubroutine : 1;
}

/// The lanes of an access to global memory are taken to be neighbours.
static Work countBlockWork(ArrayRef<Step> steps) {
  Work work;
  bool isLoading = false;
  for (const Step &step : steps) {
    const Opcode &opcode = step.getOpcode();
    double length = countMachineInstructions(step);
    work.instructions += length;
    work.integerInstructions += step.role == Role::Arithmetic ? length : 0;
    if (llvm::is_contained({"bar", "barrier"}, opcode.name) &&
        !opcode.has("warp")) {
      ++work.barriers;
      isLoading = false;
    }
    if (step.role != Role::Memory || !opcode.has("global"))
      continue;
    auto [type, count] = getMoved(opcode);
    int64_t bytes = type.bits / CHAR_BIT * count;
    if (opcode.name == "cp" && step.instruction->operands.size() > 2)
      bytes = step.instruction->operands[2].value;
    if (opcode.name == "wmma")
      bytes = kMaxAccessBytes;
    work.sectors += static_cast<double>(bytes) * kWarpLanes / kSectorBytes;
    if (!step.results.empty() && !std::exchange(isLoading, true))
      ++work.roundTrips;
  }
  return work;
}

/// The most words that are between their first write and their last read.
static double countMostLiveWords(const FlatKernel &kernel) {
  std::vector<std::pair<size_t, size_t>> spans(kernel.registerBits.size(),
                                               {SIZE_MAX, 0});
  for (auto [number, step] : llvm::enumerate(kernel.steps)) {
    for (unsigned result : step.results)
      spans[result].first = std::min(spans[result].first, number);
    for (unsigned input : step.inputs)
      spans[input].second = number;
  }
  std::vector<int64_t> changes(kernel.steps.size());
  for (auto [span, bits] : llvm::zip(spans, kernel.registerBits))
    if (span.first < span.second) {
      changes[span.first] += bits;
      changes[span.second] -= bits;
    }
  int64_t live = 0, most = 0;
  for (int64_t change : changes)
    most = std::max(most, live += change);
  return static_cast<double>(most) / (kWordBytes * CHAR_BIT);
}

static bool namesVariable(const Operand &operand, unsigned variable) {
  return (operand.kind == Operand::Kind::Variable &&
          operand.number == variable) ||
         llvm::any_of(operand.parts, [&](const Operand &part) {
           return namesVariable(part, variable);
         });
}

/// Whether `step` reaches more shared memory than each lane's own address says.
static bool isFixedUse(const Step &step) {
  const Opcode &opcode = step.getOpcode();
  return step.role == Role::Product || step.role == Role::Call ||
         opcode.has("bulk") || opcode.name == "mapa" ||
         (opcode.name == "tcgen05" &&
          (opcode.has("mma") || opcode.has("cp"))) ||
         (opcode.has("async") &&
          llvm::is_contained({"st", "red"}, opcode.name));
}

/// The steps that get an address or a descriptor made from `variable`.
static llvm::BitVector findUsers(const FlatKernel &kernel, unsigned variable,
                                 ArrayRef<SmallVector<unsigned, 1>> readers) {
  llvm::BitVector users(kernel.steps.size());
  SmallVector<unsigned> pending;
  for (auto [number, step] : llvm::enumerate(kernel.steps))
    if (llvm::any_of(step.instruction->operands, [&](const Operand &operand) {
          return namesVariable(operand, variable);
        }))
      pending.push_back(number);
  while (!pending.empty()) {
    unsigned number = pending.pop_back_val();
    const Step &step = kernel.steps[number];
    if (users[number])
      continue;
    users.set(number);
    if (step.parameter || (!step.getAddress() && step.role != Role::Product))
      for (unsigned result : step.results)
        pending.append(readers[result]);
  }
  return users;
}

static void markFixedArrays(const File &file, const FlatKernel &kernel,
                            Operation *lifted) {
  if (llvm::none_of(kernel.steps, isFixedUse))
    return;
  std::vector<SmallVector<unsigned, 1>> readers(kernel.registerBits.size());
  for (auto [number, step] : llvm::enumerate(kernel.steps))
    for (unsigned input : step.inputs)
      readers[input].push_back(number);
  auto mark = [](LLVM::GlobalOp array, const Step &step) {
    if (!array->hasAttr(kFixedByAttrName))
      array->setAttr(kFixedByAttrName, StringAttr::get(array.getContext(),
                                                       step.getOpcode().text));
  };
  auto arrays = lifted->getBlock()->getOps<LLVM::GlobalOp>();
  llvm::BitVector explained(kernel.steps.size());
  for (LLVM::GlobalOp array : arrays) {
    // An array's symbol ends in the number of its variable.
    unsigned variable = 0;
    if (array.getSymName()
            .drop_while(llvm::isAlpha)
            .getAsInteger(10, variable) ||
        variable >= file.variables.size())
      continue;
    llvm::BitVector users = findUsers(kernel, variable, readers);
    explained |= users;
    for (unsigned number : users.set_bits())
      if (isFixedUse(kernel.steps[number]))
        mark(array, kernel.steps[number]);
  }
  // A shared address that went through memory may be that of any array.
  for (auto [number, step] : llvm::enumerate(kernel.steps))
    if (!explained[number] && isFixedUse(step) &&
        (step.role == Role::Product || step.getOpcode().name == "tcgen05" ||
         step.getOpcode().text.contains(".shared")))
      for (LLVM::GlobalOp array : arrays)
        mark(array, step);
}

void addProfile(const File &file, const FlatKernel &kernel, Operation *lifted) {
  MLIRContext *context = lifted->getContext();
  lifted->setAttr(
      kKernelSymbolAttrName,
      StringAttr::get(context, kernel.frames.front().function->name));
  if (int64_t blocks = kernel.frames.front().function->leastBlocks)
    lifted->setAttr(kLeastBlocksAttrName,
                    Builder(context).getI64IntegerAttr(blocks));
  for (auto [own, block] : llvm::zip(kernel.blocks, lifted->getRegion(0))) {
    Work work = countBlockWork(
        ArrayRef(kernel.steps).slice(own.begin, own.end - own.begin));
    if (block.isEntryBlock())
      work.liveWords = countMostLiveWords(kernel);
    block.back().setAttr(
        kWorkAttrName,
        DenseF64ArrayAttr::get(
            context, llvm::map_to_vector(Work::getFields(),
                                         [&](const Work::Field &field) {
                                           return work.*field.second;
                                         })));
  }
  markFixedArrays(file, kernel, lifted);
}

} // namespace ptx
} // namespace mlir::swz
