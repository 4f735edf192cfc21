//===- Slice.cpp - The part of a kernel that addresses depend on ----------===//

#include "Conflicts/Import/Slice.h"

#include "Conflicts/Import/BlockFacts.h"
#include "Conflicts/Import/Floats.h"

namespace mlir::swz::ptx {

/// The registers in the first part of each operand in brackets.
static SmallVector<unsigned, 4> getAddressRegisters(const Step &step) {
  SmallVector<unsigned, 4> registers;
  for (const Operand &operand : step.instruction->operands)
    if (operand.kind == Operand::Kind::Address &&
        operand.parts.front().kind == Operand::Kind::Register)
      registers.push_back(step.frame->firstRegister +
                          operand.parts.front().number);
  return registers;
}

bool Slice::isSite(const Step &step) const {
  if (llvm::is_contained({Role::Call, Role::Product, Role::Unknown},
                         step.role) ||
      step.commitsNothing || step.getOpcode().name == kSpillPragma)
    return true;
  const Opcode &opcode = step.getOpcode();
  // A fence is a site if it can fault, or if `ptxas` makes accesses of it.
  if (step.role == Role::Fence)
    return step.getAddress() && !opcode.has("prefetch") &&
           (opcode.has("bulk") || opcode.name == "tensormap" ||
            ((opcode.name == "mbarrier" || opcode.has("mbarrier")) &&
             (opcode.has("init") || !file.getRules().hasMbarrierUnit())));
  // The lifter refuses an access that has no address.
  if (step.role == Role::Memory && !step.getAddress())
    return true;
  if ((step.role != Role::Memory && step.role != Role::Other) ||
      !step.getAddress() || opcode.name.starts_with("prefetch"))
    return false;
  if (opcode.space != Space::Generic)
    return opcode.space == Space::Shared;
  // A generic access counts if its address may be shared. An address of 32 bits
  // can only be a shared one.
  const Operand &address = *step.getAddress();
  return address.kind == Operand::Kind::Variable
             ? file.variables[address.number].space == Space::Shared
             : llvm::any_of(getAddressRegisters(step), [&](unsigned number) {
                 return shared[number] || (step.role == Role::Memory &&
                                           kernel.registerBits[number] == 32);
               });
}

bool Slice::mayBeRemote(const Step &step) const {
  return step.getOpcode().has("shared::cluster") ||
         (mapsAddresses && step.getOpcode().space == Space::Generic);
}

SmallVector<unsigned, 4> Slice::getReads(const Step &step) const {
  SmallVector<unsigned, 4> reads;
  if (step.role == Role::Arithmetic || step.role == Role::Jump ||
      computesKnownFloat(step))
    llvm::append_range(reads, step.inputs);
  if (step.role == Role::Memory || (step.role == Role::Fence && isSite(step)))
    reads = getAddressRegisters(step);
  if (readsLocalTable(step))
    for (const Step *store : localTable)
      reads.append(store->inputs.begin(), store->inputs.end());
  // Two more operands matter: the row pitch of a wmma access, and the source
  // size of a copy.
  ArrayRef<Operand> operands = step.instruction->operands;
  StringRef name = step.getOpcode().name;
  if (size_t extra = name == "cp" ? 3 : 2;
      step.role == Role::Memory && (name == "wmma" || name == "cp") &&
      extra < operands.size() &&
      operands[extra].kind == Operand::Kind::Register)
    reads.push_back(step.frame->firstRegister + operands[extra].number);
  if (step.guard && step.role != Role::Trap)
    reads.push_back(*step.guard);
  return reads;
}

bool Slice::computesKnownFloat(const Step &step) const {
  return step.role == Role::Other && step.results.size() == 1 &&
         llvm::all_of(step.inputs,
                      [&](unsigned number) {
                        return !data[number] || arguments[number];
                      }) &&
         computesFloats(step.getOpcode());
}

std::optional<int64_t> Slice::getConstant(const Step &step,
                                          const Operand &operand) const {
  const Operand *source = &operand;
  constexpr int kMaxMoves = 8;
  for (int move = 0; move < kMaxMoves && !source->value &&
                     source->kind == Operand::Kind::Register;
       ++move) {
    ArrayRef<unsigned> all =
        writers[step.frame->firstRegister + source->number];
    const Step *writer = all.size() == 1 ? &kernel.steps[all.front()] : nullptr;
    if (!writer || writer->getOpcode().name != "mov" ||
        writer->instruction->operands.front().kind != Operand::Kind::Register)
      break;
    source = &writer->instruction->operands.back();
  }
  if (source->kind != Operand::Kind::Constant)
    return std::nullopt;
  return source->value;
}

bool Slice::isLive(const Step &step) const {
  return step.role == Role::Jump || step.role == Role::Exit || isSite(step) ||
         llvm::any_of(step.results,
                      [&](unsigned number) { return needed[number]; });
}

/// Propagates forwards. Adds to `set` the results of each step that `isSource`,
/// and of each step that `passes` and has an input in `set`.
void Slice::spread(llvm::BitVector &set,
                   function_ref<bool(const Step &)> isSource,
                   function_ref<bool(const Step &)> passes) {
  SmallVector<unsigned> pending;
  llvm::BitVector done(kernel.steps.size());
  auto add = [&](size_t step) {
    if (done[step])
      return;
    done.set(step);
    for (unsigned result : kernel.steps[step].results)
      if (!set[result]) {
        set.set(result);
        pending.push_back(result);
      }
  };
  for (auto [number, step] : llvm::enumerate(kernel.steps))
    if (isSource(step))
      add(number);
  while (!pending.empty())
    for (unsigned reader : readers[pending.pop_back_val()])
      if (passes(kernel.steps[reader]))
        add(reader);
}

/// Propagates backwards. Adds `pending` to `set`, and then the `getSources` of
/// each step that writes a register in `set`.
void Slice::gather(
    llvm::BitVector &set, SmallVector<unsigned> pending,
    function_ref<SmallVector<unsigned, 4>(const Step &)> getSources) {
  llvm::BitVector done(kernel.steps.size());
  while (!pending.empty()) {
    unsigned number = pending.pop_back_val();
    if (set[number])
      continue;
    set.set(number);
    for (unsigned writer : writers[number])
      if (!done[writer]) {
        done.set(writer);
        pending.append(getSources(kernel.steps[writer]));
      }
  }
}

void Slice::findShared() {
  auto makesGeneric = [](const Step &step) {
    const Opcode &opcode = step.getOpcode();
    return opcode.name == "cvta" && opcode.space == Space::Shared &&
           !opcode.has("to");
  };
  auto passes = [](const Step &step) {
    return step.role == Role::Arithmetic || !step.getAddress();
  };
  spread(shared, makesGeneric, passes);
  // Once a shared address has been stored, any loaded pointer may be one.
  bool escapes = llvm::any_of(kernel.steps, [&](const Step &step) {
    auto isShared = [&](unsigned number) { return shared[number]; };
    return step.role == Role::Memory &&
           llvm::count_if(step.inputs, isShared) >
               llvm::count_if(getAddressRegisters(step), isShared);
  });
  if (escapes)
    spread(
        shared.reset(),
        [&](const Step &step) {
          // A pointer may also be loaded in halves, which a `mov` joins.
          bool joins = step.getOpcode().name == "mov" && step.inputs.size() > 1;
          return makesGeneric(step) || ((step.role == Role::Memory || joins) &&
                                        step.getOpcode().getType().bits >= 64);
        },
        passes);
}

void Slice::findReassigned() {
  std::vector<unsigned> blockOf(kernel.steps.size());
  for (auto [number, block] : llvm::enumerate(kernel.blocks))
    std::fill(blockOf.begin() + block.begin, blockOf.begin() + block.end,
              number);
  BlockFacts facts(kernel.blocks);
  for (auto [number, all] : llvm::enumerate(writers)) {
    if (all.size() != 1 || !needed[number]) {
      reassigned[number] = all.size() > 1;
      continue;
    }
    unsigned writer = all.front(), block = blockOf[writer];
    auto mayMissWrite = [&](unsigned reader) {
      return blockOf[reader] == block
                 ? reader <= writer
                 : !facts.dominates(block, blockOf[reader]);
    };
    reassigned[number] = facts.mayRepeat(block) &&
                         (kernel.steps[writer].guard ||
                          llvm::any_of(readers[number], mayMissWrite) ||
                          llvm::any_of(guarded[number], mayMissWrite));
  }
}

Slice::Slice(const File &file, const FlatKernel &kernel)
    : file(file), kernel(kernel) {
  size_t registers = kernel.registerBits.size();
  readers.resize(registers);
  writers.resize(registers);
  guarded.resize(registers);
  for (llvm::BitVector *set : {&needed, &reassigned, &data, &shared, &pointers})
    set->resize(registers);
  for (auto [number, step] : llvm::enumerate(kernel.steps)) {
    for (unsigned input : step.inputs)
      readers[input].push_back(number);
    if (step.guard)
      guarded[*step.guard].push_back(number);
    for (unsigned result : step.results)
      writers[result].push_back(number);
  }
  findShared();
  spread(
      data,
      [](const Step &step) {
        return step.role == Role::Memory || step.role == Role::Fence ||
               step.role == Role::Product ||
               (step.role == Role::Other && step.getAddress());
      },
      [](const Step &) { return true; });

  arguments.resize(registers);
  spread(
      arguments,
      [](const Step &step) {
        return step.getOpcode().name == "ld" &&
               step.getOpcode().space == Space::Parameter &&
               (!step.parameter || step.parameter->isOfKernel);
      },
      [](const Step &step) { return step.getOpcode().name == "mov"; });
  findLocalTable();

  SmallVector<unsigned> roots, addresses;
  for (const Step &step : kernel.steps) {
    anySite |= isSite(step);
    mapsAddresses |= step.getOpcode().name == "mapa";
    if (isLive(step))
      roots.append(getReads(step));
    if (step.role != Role::Dead && (step.getOpcode().space != Space::Shared ||
                                    step.getOpcode().name == "cp"))
      addresses.append(getAddressRegisters(step));
  }
  gather(needed, roots, [&](const Step &step) { return getReads(step); });
  findReassigned();
  gather(pointers, addresses, [](const Step &step) {
    StringRef name = step.getOpcode().name;
    ArrayRef<unsigned> inputs = step.inputs;
    bool adds = step.parameter ||
                llvm::is_contained({"add", "mov", "cvta", "selp"}, name);
    return llvm::to_vector<4>(adds            ? inputs
                              : name == "mad" ? inputs.take_back()
                                              : ArrayRef<unsigned>());
  });
}

} // namespace mlir::swz::ptx
