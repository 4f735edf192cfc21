//===- Lifter.cpp - Blocks, and registers across them ---------------------===//

#include "Conflicts/Import/Lifter.h"

#include "Analysis/SharedArrays.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace mlir::swz::ptx {

/// A limit on the pairs of a register and a block that it is live in. Real
/// kernels stay under a hundredth of it.
static constexpr int64_t kMaxLiveness = 4'000'000;

static void collectVariables(const Operand &operand,
                             std::set<unsigned> &found) {
  if (operand.kind == Operand::Kind::Variable)
    found.insert(operand.number);
  for (const Operand &part : operand.parts)
    collectVariables(part, found);
}

/// `ptxas` lays out the arrays that a kernel names in the order of their
/// declarations: first those that other modules can see, then those of
/// functions, and then the rest.
void Lifter::declareArrays() {
  std::set<unsigned> named;
  for (const Step &each : kernel.steps)
    for (const Operand &operand : each.instruction->operands)
      collectVariables(operand, named);
  b.setInsertionPoint(function);
  SmallVector<std::pair<unsigned, StringAttr>> declared;
  auto getRank = [](const Variable &array) {
    if (array.isVisible)
      return 0;
    return array.isInFunction ? 1 : 2;
  };
  for (int rank : {0, 1, 2})
    for (unsigned number : named) {
      const Variable &array = file.variables[number];
      if (array.space != Space::Shared || getRank(array) != rank)
        continue;
      auto global = LLVM::GlobalOp::create(
          b, LLVM::LLVMArrayType::get(b.getI8Type(), array.bytes),
          /*isConstant=*/false, LLVM::Linkage::Internal,
          "array" + std::to_string(number), Attribute(),
          std::max(array.alignment, array.bytes ? 1 : kMaxAccessBytes),
          kSharedSpace);
      global->setAttr(kSpellingAttrName, b.getStringAttr(demangle(array.name)));
      declared.emplace_back(number, global.getSymNameAttr());
    }
  SharedArrays arrays(function);
  b.setInsertionPointToStart(&function.getBody().front());
  for (auto [number, symbol] : declared) {
    auto address = arith::ConstantOp::create(
        b, b.getIntegerAttr(b.getI32Type(), arrays.find(symbol)->address));
    address->setAttr(kSpellingAttrName, symbol);
    sharedAddresses[number] = address;
  }
}

/// A register that is reassigned becomes an argument of each block
/// that it is live into, if several lead there. Returns false past the limit.
bool Lifter::addBlockArguments() {
  DenseMap<unsigned, SmallVector<unsigned, 2>> exposed;
  DenseSet<std::pair<unsigned, unsigned>> overwritten;
  for (auto [number, each] : llvm::enumerate(kernel.blocks))
    for (const Step &inner :
         ArrayRef(kernel.steps).slice(each.begin, each.end - each.begin)) {
      if (!slice.isLive(inner))
        continue;
      SmallVector<unsigned, 4> reads = slice.getReads(inner);
      if (inner.guard)
        reads.append(inner.results);
      for (unsigned read : reads)
        if (slice.needed[read] && slice.reassigned[read] &&
            !overwritten.contains({number, read}))
          exposed[read].push_back(number);
      for (unsigned result : inner.results)
        if (slice.reassigned[result])
          overwritten.insert({number, result});
    }

  int64_t work = 0;
  std::vector<unsigned> seenFor(kernel.blocks.size(), ~0U);
  for (unsigned number : slice.needed.set_bits())
    for (SmallVector<unsigned, 2> pending = exposed.lookup(number);
         !pending.empty();) {
      unsigned live = pending.pop_back_val();
      if (std::exchange(seenFor[live], number) == number)
        continue;
      ArrayRef<unsigned> before = kernel.blocks[live].predecessors;
      work += static_cast<int64_t>(before.size());
      if (work > kMaxLiveness)
        return false;
      if (before.size() > 1) {
        edges[live].registers.push_back(number);
        latest[{live, number}] = edges[live].block->addArgument(
            b.getIntegerType(kernel.registerBits[number]), function.getLoc());
      }
      for (unsigned from : before)
        if (!overwritten.contains({from, number}))
          pending.push_back(from);
    }
  return true;
}

Value Lifter::getRegister(unsigned number) {
  Value value = fixed[number];
  for (unsigned at = block; slice.reassigned[number];
       at = kernel.blocks[at].predecessors.front()) {
    value = latest.lookup({at, number});
    if (value || kernel.blocks[at].predecessors.size() != 1)
      break;
  }
  // Before the first iteration that writes it, a register's value is not used.
  if (!value && slice.reassigned[number] && slice.writers[number].size() == 1)
    value = constant(0, kernel.registerBits[number]);
  if (!value)
    value = makeUnknown(kernel.registerBits[number], slice.data[number]);
  if (slice.reassigned[number])
    latest[{block, number}] = value;
  return value;
}

void Lifter::setRegister(unsigned number, Value value) {
  if (!slice.needed[number])
    return;
  if (!slice.reassigned[number]) {
    fixed[number] = value;
    return;
  }
  if (step->guard)
    value = make<arith::SelectOp>(getGuard(), value, getRegister(number));
  latest[{block, number}] = value;
}

/// Tells the model of `ptxas` which accesses cannot merge across the step.
void Lifter::addFence() {
  const Opcode &opcode = getOpcode();
  if (step->role == Role::Dead ||
      (step->role == Role::Memory && slice.isSite(*step)))
    return;
  MergesAcross merges = opcode.mergesAcross;
  // To `ptxas`, a guarded instruction with effects is a branch.
  if (step->guard && !opcode.isPure)
    merges = std::max(merges, MergesAcross::Loads);
  Operation *last = b.getBlock()->empty() ? nullptr : &b.getBlock()->back();
  if (merges == MergesAcross::All ||
      (isa_and_present<LLVM::FenceOp>(last) && getMergesAcross(last) >= merges))
    return;
  LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst)
      ->setAttr(kMergesAcrossAttrName,
                b.getI32IntegerAttr(static_cast<int32_t>(merges)));
}

void Lifter::liftStep() {
  b.setLoc(function.getLoc());
  addFence();
  if (!slice.isLive(*step))
    return;
  if (slice.isSite(*step))
    b.setLoc(getLocation(*step->instruction, step->frame));
  if (step->parameter)
    liftParameter();
  else if (step->role == Role::Arithmetic)
    liftArithmetic();
  else if (step->role == Role::Memory || slice.isSite(*step))
    liftMemory();
  else if (slice.computesKnownFloat(*step))
    liftFloat();
  else
    writeUnknown();
}

void Lifter::endBlock() {
  const BasicBlock &own = kernel.blocks[block];
  if (own.successors.size() > 1) {
    Value condition = step->guard ? getGuard() : Value();
    // If the guard of a `brx` is false, use an index past its table, which
    // stands for not jumping.
    if (step->role == Role::Jump && getOpcode().name == "brx")
      condition = !condition ? readWord(0)
                             : make<arith::SelectOp>(condition, readWord(0),
                                                     constant(-1, 32));
    edges[block].condition = condition;
  }
  for (unsigned next : own.successors)
    edges[block].passed.push_back(
        llvm::map_to_vector<0>(edges[next].registers, [&](unsigned number) {
          return getRegister(number);
        }));
}

/// Replaces each block argument that always receives the same value by that
/// value. Such arguments would hide that two addresses have the same base.
void Lifter::dropNeedlessArguments() {
  auto resolve = [&](Value value) {
    Value end = value;
    while (Value next = replacements.lookup(end))
      end = next;
    return end == value ? end : replacements[value] = end;
  };
  // Each round sees through one more level of loops.
  constexpr int kRounds = 8;
  for (int round = 0; round < kRounds; ++round) {
    size_t before = replacements.size();
    for (auto [number, own] : llvm::enumerate(edges))
      for (size_t index = 0; index < own.registers.size(); ++index) {
        Value argument = own.block->getArgument(index);
        llvm::SmallSetVector<Value, 2> given;
        for (unsigned from : kernel.blocks[number].predecessors) {
          ArrayRef<unsigned> next = kernel.blocks[from].successors;
          given.insert(resolve(edges[from].passed[llvm::find(next, number) -
                                                  next.begin()][index]));
        }
        given.remove(argument);
        if (given.size() == 1 && !replacements.contains(argument))
          replacements[argument] = given.front();
      }
    if (replacements.size() == before)
      break;
  }
  for (auto &[argument, value] : replacements)
    resolve(argument);
}

void Lifter::addTerminator(unsigned number) {
  Edges &own = edges[number];
  b.setInsertionPointToEnd(own.block);
  SmallVector<Block *> next;
  SmallVector<ValueRange> passed;
  for (auto [successor, values] :
       llvm::zip(kernel.blocks[number].successors, own.passed)) {
    next.push_back(edges[successor].block);
    SmallVector<Value, 0> kept;
    for (auto [argument, value] :
         llvm::zip(next.back()->getArguments(), values))
      if (!replacements.contains(argument))
        kept.push_back(value);
    passed.push_back(values = std::move(kept));
  }
  if (next.empty()) {
    gpu::ReturnOp::create(b);
  } else if (next.size() == 1) {
    cf::BranchOp::create(b, next[0], passed[0]);
  } else if (getBits(own.condition) == 1) {
    cf::CondBranchOp::create(b, own.condition, next[0], passed[0], next[1],
                             passed[1]);
  } else {
    cf::SwitchOp::create(
        b, own.condition, next.back(), passed.back(),
        llvm::to_vector(llvm::seq(static_cast<int32_t>(next.size() - 1))),
        ArrayRef(next).drop_back(), ArrayRef(passed).drop_back());
  }
}

llvm::Error Lifter::run() {
  declareArrays();
  fixed.resize(kernel.registerBits.size());
  edges.resize(kernel.blocks.size());
  Region &body = function.getBody();
  for (Edges &own : edges)
    own.block = &own == edges.data() ? &body.front() : &body.emplaceBlock();
  if (!addBlockArguments())
    return llvm::make_error<SyntaxError>(
        kernel.frames.front().function->location,
        "the kernel has too many registers live across too many branches");
  for (block = 0; block < edges.size() && !problem; ++block) {
    b.setInsertionPointToEnd(edges[block].block);
    for (unsigned at = kernel.blocks[block].begin;
         at < kernel.blocks[block].end; ++at) {
      step = &kernel.steps[at];
      liftStep();
    }
    endBlock();
  }
  if (problem)
    return llvm::make_error<SyntaxError>(problem->first, problem->second);

  dropNeedlessArguments();
  b.setLoc(function.getLoc());
  for (unsigned number = 0; number < edges.size(); ++number)
    addTerminator(number);
  for (auto [argument, value] : replacements)
    Value(argument).replaceAllUsesWith(value);
  for (Edges &own : llvm::drop_begin(edges))
    own.block->eraseArguments([&](BlockArgument argument) {
      return replacements.contains(argument);
    });
  function.setFunctionType(b.getFunctionType(body.getArgumentTypes(), {}));
  function.setAllArgAttrs(argumentAttributes);
  return llvm::Error::success();
}

} // namespace mlir::swz::ptx
