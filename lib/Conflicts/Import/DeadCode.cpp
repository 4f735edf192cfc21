//===- DeadCode.cpp - The results that nothing uses -----------------------===//
//
// `ptxas` drops a load whose value reaches no store and no branch, and narrows
// one of which only a part does:
//
//     ld.shared.b64 %rd1, [%r1];
//     cvt.u32.u64 %r2, %rd1;           =>    ld.shared.b32 %r2, [%r1];
//     st.global.b32 [%rd2], %r2;             st.global.b32 [%rd2], %r2;
//
//===----------------------------------------------------------------------===//

#include "Conflicts/Import/FlatKernel.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::swz::ptx {

static constexpr uint64_t kAllBits = ~uint64_t{0};

static uint64_t getLowBits(unsigned count) {
  return llvm::maskTrailingOnes<uint64_t>(std::min(count, 64U));
}

/// Whether `step` has to run even if nothing uses its results.
static bool mustRun(const Step &step) {
  const Opcode &opcode = step.getOpcode();
  if (opcode.isPure)
    return opcode.has("cc");
  bool isLoad = opcode.name == "ld" || opcode.name == "ldu" ||
                opcode.name == "ldmatrix" || opcode.has("load");
  return opcode.role != Role::Memory || !isLoad || opcode.has("volatile");
}

/// The bits of operand `index` of the arithmetic `step` that the `wanted` bits
/// of its result depend on.
static uint64_t getInputBits(const Step &step, size_t index, uint64_t wanted) {
  const Opcode &opcode = step.getOpcode();
  ArrayRef<Operand> operands = step.instruction->operands;
  auto is = [&](auto... names) { return ((opcode.name == names) || ...); };
  bool hasConstant = operands.size() == 3 && index == 1 &&
                     operands[2].kind == Operand::Kind::Constant;
  uint64_t constant = operands.back().value;
  if (is("and") && hasConstant && opcode.getType().bits > 1)
    return wanted & constant;
  if (is("and", "or", "xor", "not") || (is("selp") && index < 3))
    return wanted;
  if (is("add", "sub", "neg") || (is("mul", "mad") && opcode.has("lo")))
    return getLowBits(llvm::bit_width(wanted));
  if (is("shl") && hasConstant && constant < 64)
    return wanted >> constant;
  if (is("shr") && hasConstant && constant < 64 && !opcode.getType().isSigned)
    return wanted << constant;
  if (is("cvt"))
    return getLowBits(
        std::min(opcode.types.front().bits, opcode.getType().bits));
  return kAllBits;
}

namespace {

/// Finds the bits of each register that are used. Within a block it knows where
/// a register is overwritten, and across blocks it does not.
class UsedBits {
public:
  explicit UsedBits(FlatKernel &kernel)
      : kernel(kernel), anywhere(kernel.registerBits.size()) {}

  /// Goes backwards through the kernel. Returns whether it found more bits.
  bool sweep();

  /// Whether a sweep records its results in the steps.
  bool isFinal = false;

private:
  uint64_t get(unsigned number) const {
    return beforeWrite.lookup_or(number, anywhere[number]);
  }
  void use(unsigned number, uint64_t bits);
  void useOperands(const Step &step, uint64_t wanted);
  void visit(Step &step);

  FlatKernel &kernel;
  std::vector<uint64_t> anywhere;
  /// For each register that a later step of the block overwrites, the bits that
  /// are used before that.
  DenseMap<unsigned, uint64_t> beforeWrite;
  bool hasChanged = false;
};

} // namespace

void UsedBits::use(unsigned number, uint64_t bits) {
  bits &= getLowBits(kernel.registerBits[number]);
  if (auto found = beforeWrite.find(number); found != beforeWrite.end()) {
    found->second |= bits;
  } else if (bits & ~anywhere[number]) {
    anywhere[number] |= bits;
    hasChanged = true;
  }
}

/// Uses the inputs of a `mov`, a `st` or arithmetic. `wanted` has the bits of
/// the result.
void UsedBits::useOperands(const Step &step, uint64_t wanted) {
  const Opcode &opcode = step.getOpcode();
  unsigned bits = opcode.getType().bits;
  for (auto [index, operand] : llvm::enumerate(step.instruction->operands)) {
    bool isAddress = operand.kind == Operand::Kind::Address;
    if (!index && !isAddress)
      continue;
    ArrayRef<Operand> parts =
        isAddress ? ArrayRef(operand.parts) : operand.getElements();
    for (auto [position, part] : llvm::enumerate(parts)) {
      if (part.kind != Operand::Kind::Register)
        continue;
      uint64_t used = kAllBits;
      if (isAddress || part.value)
        used = opcode.space == Space::Shared ? UINT32_MAX : kAllBits;
      else if (opcode.name == "st")
        used = index == 1 ? getLowBits(bits) : kAllBits;
      else if (opcode.name == "mov")
        used = wanted >> position * bits / parts.size();
      else if (opcode.role == Role::Arithmetic)
        used = getInputBits(step, index, wanted);
      use(step.frame->firstRegister + part.number, used);
    }
  }
}

void UsedBits::visit(Step &step) {
  const Opcode &opcode = step.getOpcode();
  bool hasUse = mustRun(step);
  std::array<uint32_t, 2> unusedHalves{};
  for (auto [index, result] : llvm::enumerate(step.results)) {
    uint64_t used = get(result);
    hasUse |= used != 0;
    if (index < 32) {
      unusedHalves[0] |= static_cast<uint32_t>(!llvm::Lo_32(used)) << index;
      unusedHalves[1] |= static_cast<uint32_t>(!llvm::Hi_32(used)) << index;
    }
  }
  // A `mov` may unpack its value into several registers, lowest part first.
  bool isScalar = step.role == Role::Arithmetic && !step.parameter &&
                  getMoved(opcode).second == 1 && !step.results.empty();
  uint64_t wanted = 0;
  for (auto [index, part] : llvm::enumerate(
           isScalar ? step.instruction->operands.front().getElements()
                    : ArrayRef<Operand>()))
    if (part.kind == Operand::Kind::Register)
      wanted |= get(step.frame->firstRegister + part.number)
                << index * opcode.getType().bits /
                       step.instruction->operands.front().getElements().size();
  // A wgmma adds to its results, and a store to a parameter may keep a part.
  if (!step.guard && !mustRun(step))
    for (unsigned result : step.results)
      beforeWrite[result] = 0;

  if (hasUse && step.guard)
    use(*step.guard, 1);
  bool isAccess =
      step.role == Role::Memory && (opcode.name == "ld" || opcode.name == "st");
  if (hasUse && ((isScalar && !mustRun(step)) || isAccess))
    useOperands(step, wanted);
  else if (hasUse)
    for (unsigned input : step.role == Role::Product
                              ? llvm::to_vector<2>(llvm::concat<unsigned>(
                                    step.inputs, step.results))
                              : step.inputs)
      use(input, kAllBits);

  if (isFinal && hasUse)
    step.unusedHalves = unusedHalves;
  else if (isFinal)
    step = {step.instruction, step.frame, Role::Dead};
}

bool UsedBits::sweep() {
  hasChanged = false;
  for (const BasicBlock &block : llvm::reverse(kernel.blocks)) {
    for (unsigned at = block.end; at-- > block.begin;)
      visit(kernel.steps[at]);
    for (auto [number, bits] :
         std::exchange(beforeWrite, DenseMap<unsigned, uint64_t>()))
      use(number, bits);
  }
  return hasChanged;
}

void findDeadCode(FlatKernel &kernel) {
  // Each sweep follows values through one more iteration of a loop. If that
  // does not end, all code counts as used.
  constexpr int kMaxSweeps = 128;
  UsedBits used(kernel);
  for (int sweep = 0; sweep < kMaxSweeps && !used.isFinal; ++sweep)
    used.isFinal = !used.sweep();
  if (used.isFinal)
    used.sweep();
}

} // namespace mlir::swz::ptx
