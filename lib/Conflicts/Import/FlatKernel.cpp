//===- FlatKernel.cpp - A kernel with its calls inlined -------------------===//

#include "Conflicts/Import/FlatKernel.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz::ptx {

/// Limits on inlining. The largest real kernels have a few hundred thousand
/// instructions.
static constexpr size_t kMaxSteps = 2'000'000, kMaxCallDepth = 64;

const Operand *Step::getAddress() const {
  auto found = llvm::find_if(instruction->operands, [](const Operand &operand) {
    return operand.kind == Operand::Kind::Address;
  });
  return found == instruction->operands.end() ? nullptr : &found->parts.front();
}

std::pair<ScalarType, int64_t> getMoved(const Opcode &opcode) {
  return {opcode.getType(), opcode.has("v2")   ? 2
                            : opcode.has("v4") ? 4
                            : opcode.has("v8") ? 8
                                               : 1};
}

namespace {

class Inliner {
public:
  Inliner(const File &file, FlatKernel &flat) : file(file), flat(flat) {}

  /// Returns false if the kernel grows too large.
  bool add(Frame &frame);
  Frame &addFrame(const Function &function);

private:
  Step makeStep(const Instruction &instruction, Frame &frame);
  void bindParameter(Step &step, Frame &frame);
  unsigned getStorage(Frame &frame, unsigned variable);
  bool addCall(Step step, Frame &frame);
  bool isWrittenOnce(const Function &function, unsigned number);

  const File &file;
  FlatKernel &flat;
  DenseSet<const Function *> active;
  unsigned storages = 0;
  DenseMap<std::pair<unsigned, int64_t>, unsigned> words;
  /// How many instructions of a function write each of its registers.
  DenseMap<const Function *, DenseMap<unsigned, unsigned>> writes;
};

} // namespace

static void collectRegisters(const Operand &operand, unsigned first,
                             SmallVectorImpl<unsigned> &registers) {
  if (operand.kind == Operand::Kind::Register)
    registers.push_back(first + operand.number);
  for (const Operand &part : operand.parts)
    collectRegisters(part, first, registers);
}

Frame &Inliner::addFrame(const Function &function) {
  flat.frames.push_back(
      Frame{&function, static_cast<unsigned>(flat.registerBits.size())});
  llvm::append_range(flat.registerBits, function.registerBits);
  return flat.frames.back();
}

unsigned Inliner::getStorage(Frame &frame, unsigned variable) {
  return frame.storage.try_emplace(variable, storages++).first->second;
}

/// A call's parameters become registers of a word each.
void Inliner::bindParameter(Step &step, Frame &frame) {
  const Operand *address = step.getAddress();
  if (!address)
    return;
  unsigned variable = address->number;
  if (auto alias = frame.aliases.find(variable);
      address->kind == Operand::Kind::Register && alias != frame.aliases.end())
    variable = alias->second;
  else if (address->kind != Operand::Kind::Variable)
    return;
  auto [type, count] = getMoved(step.getOpcode());
  int64_t offset = address->value, bytes = type.bits / CHAR_BIT;
  if (offset < 0 || offset >= file.variables[variable].bytes ||
      !llvm::is_contained({1, 2, 4, 8}, bytes) || offset % bytes)
    return;
  bool isOfKernel =
      llvm::binary_search(flat.frames.front().function->parameters, variable);
  step.parameter = std::make_unique<Step::Parameter>(
      Step::Parameter{variable, offset, isOfKernel});
  step.role = Role::Arithmetic;
  for (int64_t word = offset / kWordBytes;
       !isOfKernel && word * kWordBytes < offset + count * bytes; ++word) {
    auto [entry, isNew] = words.try_emplace({getStorage(frame, variable), word},
                                            flat.registerBits.size());
    if (isNew)
      flat.registerBits.push_back(kWordBytes * CHAR_BIT);
    step.parameter->words.push_back(entry->second);
  }
  bool isStore = step.getOpcode().name == "st";
  llvm::append_range(isStore ? step.results : step.inputs,
                     step.parameter->words);
  // A narrow store writes only part of a word. List the word twice, so that it
  // is never taken for a register that is written once.
  if (isStore && bytes < kWordBytes)
    llvm::append_range(step.results, step.parameter->words);
}

bool Inliner::isWrittenOnce(const Function &function, unsigned number) {
  auto [entry, isNew] = writes.try_emplace(&function);
  if (isNew)
    for (const Instruction &instruction : function.body)
      if (instruction.opcode->hasResult && !instruction.operands.empty())
        for (const Operand &result : instruction.operands[0].getElements())
          if (result.kind == Operand::Kind::Register)
            ++entry->second[result.number];
  return entry->second.lookup(number) == 1;
}

Step Inliner::makeStep(const Instruction &instruction, Frame &frame) {
  const Opcode &opcode = *instruction.opcode;
  Step step{&instruction, &frame, opcode.role};
  if (instruction.guard)
    step.guard = frame.firstRegister + *instruction.guard;
  step.isGuardNegated = instruction.isGuardNegated;
  ArrayRef<Operand> operands = instruction.operands;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    bool isResult =
        !index && opcode.hasResult && operand.kind != Operand::Kind::Address &&
        (opcode.role != Role::Call || operand.kind == Operand::Kind::List);
    collectRegisters(operand, frame.firstRegister,
                     isResult ? step.results : step.inputs);
  }
  if (opcode.name == "mov" && operands.size() == 2 &&
      operands[0].kind == Operand::Kind::Register &&
      operands[1].kind == Operand::Kind::Variable && !operands[1].value &&
      file.variables[operands[1].number].space == Space::Parameter &&
      isWrittenOnce(*frame.function, operands[0].number))
    frame.aliases[operands[0].number] = operands[1].number;
  if (opcode.space == Space::Parameter &&
      (opcode.name == "ld" || opcode.name == "st"))
    bindParameter(step, frame);
  return step;
}

/// `call (results), name, (arguments)`.
bool Inliner::addCall(Step step, Frame &frame) {
  ArrayRef<Operand> operands = step.instruction->operands, results, arguments;
  if (!operands.empty() && operands.front().kind == Operand::Kind::List) {
    results = operands.front().parts;
    operands = operands.drop_front();
  }
  if (operands.size() > 1)
    arguments = operands[1].parts;
  StringRef name = operands.empty() ? "" : operands.front().name;
  auto found = file.functionNumbers.find(name);
  const Function *callee = found == file.functionNumbers.end()
                               ? nullptr
                               : &file.functions[found->second];
  auto areVariables = [](ArrayRef<Operand> list, size_t count) {
    return list.size() == count && llvm::all_of(list, [](const Operand &each) {
             return each.kind == Operand::Kind::Variable;
           });
  };
  if (!callee || !callee->hasBody || callee->isKernel ||
      !callee->usesParameterSpace || active.contains(callee) ||
      active.size() > kMaxCallDepth ||
      !areVariables(results, callee->results.size()) ||
      !areVariables(arguments, callee->parameters.size())) {
    if (name == "__assertfail")
      step.role = Role::Trap;
    if (llvm::is_contained({"vprintf", "malloc", "free"}, name))
      step.role = Role::Fence;
    flat.steps.push_back(std::move(step));
    return true;
  }

  Frame &inner = addFrame(*callee);
  inner.caller = &frame;
  inner.call = step.instruction;
  for (auto [own, given] : llvm::zip(callee->results, results))
    inner.storage[own] = getStorage(frame, given.number);
  for (auto [own, given] : llvm::zip(callee->parameters, arguments))
    inner.storage[own] = getStorage(frame, given.number);
  size_t skip = flat.steps.size();
  if (step.guard)
    flat.steps.push_back(
        {inner.call, &frame, Role::Jump, step.guard, !step.isGuardNegated});
  flat.steps.push_back({inner.call, &frame, Role::Fence});
  bool fits = add(inner);
  if (step.guard)
    flat.steps[skip].targets = {static_cast<unsigned>(flat.steps.size())};
  flat.steps.push_back({inner.call, &frame, Role::Fence});
  return fits;
}

bool Inliner::add(Frame &frame) {
  ArrayRef<Instruction> body = frame.function->body;
  if (flat.steps.size() + body.size() > kMaxSteps ||
      flat.registerBits.size() > 2 * kMaxSteps)
    return false;
  active.insert(frame.function);
  // The step at which each instruction starts, and then the end.
  std::vector<unsigned> starts;
  for (const Instruction &instruction : body) {
    starts.push_back(flat.steps.size());
    Step step = makeStep(instruction, frame);
    if (step.role != Role::Call)
      flat.steps.push_back(std::move(step));
    else if (!addCall(std::move(step), frame))
      return false;
  }
  starts.push_back(flat.steps.size());
  for (auto [instruction, start] : llvm::zip(body, starts)) {
    Step &step = flat.steps[start];
    for (unsigned target : instruction.targets)
      step.targets.push_back(starts[target]);
    if (step.role == Role::Return) {
      step.role = Role::Jump;
      step.targets = {starts.back()};
    }
  }
  active.erase(frame.function);
  return true;
}

/// The blocks of `steps`, in their order. The first and the last are empty, and
/// the last stands for the kernel's end.
static std::vector<BasicBlock> cutIntoBlocks(ArrayRef<Step> steps) {
  auto count = static_cast<unsigned>(steps.size());
  auto isTerminator = [](const Step &step) {
    return llvm::is_contained({Role::Jump, Role::Exit, Role::Trap}, step.role);
  };
  std::vector<unsigned> blockAt(count + 1);
  blockAt.front() = blockAt.back() = 1;
  for (auto [number, step] : llvm::enumerate(steps)) {
    blockAt[number + 1] |= isTerminator(step);
    for (unsigned target : step.targets)
      blockAt[target] = 1;
  }
  std::vector<BasicBlock> blocks = {{0, 0, {1}}};
  for (unsigned step = 0; step <= count; ++step) {
    if (blockAt[step]) {
      blockAt[step] = blocks.size();
      blocks.push_back({step, step});
    }
    blocks.back().end = std::min(step + 1, count);
  }
  auto faults = [&](unsigned block) {
    unsigned end = blocks[block].end;
    return end > blocks[block].begin && steps[end - 1].role == Role::Trap &&
           !steps[end - 1].guard;
  };
  for (unsigned number = 1; number + 1 < blocks.size(); ++number) {
    const Step &last = steps[blocks[number].end - 1];
    SmallVector<unsigned, 2> &next = blocks[number].successors;
    for (unsigned target : last.targets)
      next.push_back(blockAt[target]);
    if (last.role == Role::Exit)
      next.push_back(blockAt.back());
    if (!isTerminator(last) || last.guard)
      next.push_back(number + 1);
    // Drop a branch to a trap. A kernel that faults has no count, so its
    // assertions are assumed to hold.
    if (next.size() == 2 && last.guard && (faults(next[0]) || faults(next[1])))
      next = {next[faults(next[0]) ? 1 : 0]};
  }
  return blocks;
}

/// Keeps the blocks that can be reached, in reverse post-order.
static std::vector<BasicBlock> sortBlocks(std::vector<BasicBlock> blocks) {
  std::vector<unsigned> order, numbers(blocks.size());
  SmallVector<std::pair<unsigned, size_t>> stack = {{0, 0}};
  while (!stack.empty()) {
    auto [block, next] = stack.back();
    if (next == blocks[block].successors.size()) {
      order.push_back(stack.pop_back_val().first);
      continue;
    }
    unsigned successor = blocks[block].successors[stack.back().second++];
    if (!std::exchange(numbers[successor], 1))
      stack.emplace_back(successor, 0);
  }
  std::vector<BasicBlock> sorted;
  for (unsigned block : llvm::reverse(order)) {
    numbers[block] = sorted.size();
    sorted.push_back(std::move(blocks[block]));
  }
  for (auto [number, block] : llvm::enumerate(sorted))
    for (unsigned &successor : block.successors) {
      successor = numbers[successor];
      sorted[successor].predecessors.push_back(number);
    }
  return sorted;
}

static void findEmptyGroups(FlatKernel &kernel) {
  for (const BasicBlock &block : kernel.blocks) {
    bool hasProduct = false;
    for (unsigned at = block.begin; at < block.end; ++at) {
      Step &step = kernel.steps[at];
      if (step.role == Role::Product)
        hasProduct = !step.guard;
      else if (step.getOpcode().text.starts_with("wgmma.commit_group"))
        step.commitsNothing = !std::exchange(hasProduct, false);
    }
  }
}

llvm::Expected<FlatKernel> flatten(const File &file, const Function &kernel) {
  FlatKernel flat;
  Inliner inliner(file, flat);
  if (!inliner.add(inliner.addFrame(kernel)))
    return llvm::make_error<SyntaxError>(
        kernel.location,
        llvm::formatv("with its calls inlined, the kernel has more than the "
                      "limit of {0} instructions",
                      kMaxSteps));
  flat.blocks = sortBlocks(cutIntoBlocks(flat.steps));
  findEmptyGroups(flat);
  if (!file.isDebug) {
    findDeadCode(flat);
    sinkLoads(flat);
  }
  return flat;
}

} // namespace mlir::swz::ptx
