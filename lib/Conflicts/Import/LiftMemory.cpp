//===- LiftMemory.cpp - Loads, stores, copies and atomics -----------------===//

#include "Conflicts/Import/Lifter.h"

#include "Layout/Hardware.h"
#include "MlirVersions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::swz::ptx {

static constexpr StringLiteral kPartlyUsed =
    "only a part of the value is used, so ptxas may narrow the load";

Operation *Lifter::name(Operation *op) {
  if (step && step->maySink)
    op->setAttr(kGuessAttrName, b.getStringAttr(kSinkingReason));
  if (step && (getOpcode().isOrdered() || getOpcode().has("shared::cluster")))
    op->setAttr(kIrregularAttrName, b.getUnitAttr());
  if (step && step->role == Role::Memory && slice.mayBeRemote(*step))
    op->setAttr(kMayBeRemoteAttrName, b.getUnitAttr());
  op->setAttr(kSpellingAttrName,
              b.getStringAttr(step ? getOpcode().text : "a register"));
  return op;
}

/// Marks the count of `op` as an estimate.
Operation *Lifter::guess(Operation *op, StringRef reason) {
  op->setAttr(kGuessAttrName, b.getStringAttr("an estimate: " + reason));
  return op;
}

Value Lifter::getPointer(const Operand &address, Space space) {
  // A shared address has 32 bits, whatever register holds it.
  bool isShared = space == Space::Shared;
  return make<LLVM::IntToPtrOp>(
      LLVM::LLVMPointerType::get(b.getContext(), isShared ? kSharedSpace
                                                 : space == Space::Generic
                                                     ? kGenericSpace
                                                     : kGlobalSpace),
      read(address, {isShared ? 32U : 64U}));
}

/// The type of an access that moves `count` values of `bits` each. It is made
/// of integers, since only its size matters.
static Type getMovedType(Builder &b, unsigned bits, int64_t count) {
  if (bits > 64) {
    count *= bits / 64;
    bits = 64;
  }
  Type element = b.getIntegerType(bits);
  return count == 1 ? element : VectorType::get({count}, element);
}

/// Whether a load into register `number` can extend its value on the way.
bool Lifter::isWidened(unsigned number) const {
  return kernel.registerBits[number] > 16 ||
         llvm::any_of(slice.readers[number], [&](unsigned reader) {
           const Opcode &user = kernel.steps[reader].getOpcode();
           return user.has("wide") || (user.name == "cvt" && !user.has("f16"));
         });
}

/// Lifts a load. Returns the new op if it gives all of the instruction's
/// results.
Operation *Lifter::liftLoad(Value pointer, bool isSite) {
  auto [type, count] = getMoved(getOpcode());
  ArrayRef<Operand> results = getOperand(0).getElements();
  unsigned bytes = type.bits / CHAR_BIT;
  if (static_cast<int64_t>(results.size()) != count) {
    reject("has the wrong number or kind of operands");
    return nullptr;
  }
  // The words of the value that are used, or all if the load stays whole.
  bool staysWhole = file.isDebug || getOpcode().has("volatile");
  int64_t words = llvm::divideCeil(bytes * count, kBankBytes);
  llvm::SmallBitVector used(words, !isSite || staysWhole || type.bits > 64);
  bool isAnyHalfUnused = false;
  unsigned position = 0;
  for (auto [index, result] : llvm::enumerate(results)) {
    if (result.kind != Operand::Kind::Register)
      continue;
    auto [low, high] = step->unusedHalves;
    bool usesLow = !(low >> position & 1), usesHigh = !(high >> position & 1);
    ++position;
    size_t word = index * bytes / kBankBytes;
    if (bytes <= kBankBytes) {
      used[word] = used[word] || usesLow || usesHigh;
      continue;
    }
    used[word] = used[word] || usesLow;
    used[word + 1] = used[word + 1] || usesHigh;
    isAnyHalfUnused |= usesLow != usesHigh;
  }
  // `ptxas` drops the elements that are not used. It narrows a single value of
  // 64 bits too.
  bool isPredictable = bytes >= kBankBytes && !isAnyHalfUnused;
  if (used.all() || (!isPredictable && count > 1)) {
    Operation *load =
        name(LLVM::LoadOp::create(b, getMovedType(b, type.bits, count), pointer,
                                  bytes * count, staysWhole));
    if (bytes < kBankBytes && count == 1 && position &&
        isWidened(step->results[0]))
      load->setAttr(kWidenedAttrName, b.getUnitAttr());
    return used.all() ? load : guess(load, kPartlyUsed);
  }
  Value address = pointer.getDefiningOp()->getOperand(0);
  int64_t partBytes = isPredictable ? bytes : kBankBytes;
  for (int64_t first = 0; first < words * kBankBytes; first += partBytes) {
    if (!used[first / kBankBytes])
      continue;
    Operation *part = name(LLVM::LoadOp::create(
        b, getMovedType(b, partBytes * CHAR_BIT, 1),
        make<LLVM::IntToPtrOp>(pointer.getType(),
                               apply<arith::AddIOp>(address, first)),
        partBytes));
    if (!isPredictable)
      guess(part, kPartlyUsed);
  }
  return nullptr;
}

/// `wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {...}, [address], pitch`.
Operation *Lifter::liftFragment(Value pointer) {
  const Opcode &opcode = getOpcode();
  static constexpr std::array<StringRef, 3> kLetters = {"m", "n", "k"};
  std::array<unsigned, 3> shape{};
  std::optional<NVVM::MMAFrag> fragment;
  for (StringRef modifier : opcode.modifiers) {
    if (modifier.size() == 1)
      fragment = NVVM::symbolizeMMAFrag(modifier == "d" ? "c" : modifier);
    std::array<unsigned, 3> sizes{};
    bool isShape = true;
    for (auto [letter, size] : llvm::zip(kLetters, sizes))
      isShape = isShape && modifier.consume_front(letter) &&
                !modifier.consumeInteger(10, size);
    shape = isShape ? sizes : shape;
  }
  auto element = NVVM::symbolizeMMATypes(opcode.modifiers.back());
  auto [m, n, k] = shape;
  if (!fragment || !element || !m)
    return nullptr;
  auto layout = opcode.has("row") ? NVVM::MMALayout::row : NVVM::MMALayout::col;
  unsigned rows = fragment == NVVM::MMAFrag::b ? k : m;
  unsigned columns = fragment == NVVM::MMAFrag::a ? k : n;
  Value pitch = step->instruction->operands.size() > 2
                    ? readWord(2)
                    : constant(opcode.has("row") ? columns : rows, 32);
  if (opcode.has("store"))
    return NVVM::WMMAStoreOp::create(b, pointer, m, n, k, layout, *element,
                                     ValueRange(), pitch);
  Operation *load = NVVM::WMMALoadOp::create(
      b, b.getF64Type(), pointer, pitch, m, n, k, layout, *element, *fragment);
  auto [low, high] = step->unusedHalves;
  return low & high ? guess(load, kPartlyUsed) : load;
}

/// Any access but a plain load. There is no result if swz has no model of it.
Operation *Lifter::liftAccess(Value pointer) {
  const Opcode &opcode = getOpcode();
  auto [type, count] = getMoved(opcode);
  if (opcode.name == "wmma")
    return liftFragment(pointer);
  if (opcode.name == "tensormap")
    return guess(LLVM::LoadOp::create(b, b.getI32Type(), pointer, kBankBytes,
                                      /*isVolatile=*/true),
                 "ptxas expands it into several loads and stores");
  if (opcode.name == "cp") {
    const Operand &source = getOperand(1), &size = getOperand(2);
    if (source.kind != Operand::Kind::Address ||
        !llvm::is_contained({4, 8, 16}, size.value))
      return nullptr;
    // The copy's size may be followed by the source's size, or by a predicate
    // that says to ignore the source.
    Value given;
    if (step->instruction->operands.size() >
        (opcode.has("L2::cache_hint") ? 4 : 3)) {
      const Operand &extra = getOperand(3);
      bool isPredicate = extra.kind == Operand::Kind::Register &&
                         step->frame->function->registerBits[extra.number] == 1;
      given = isPredicate
                  ? make<arith::SelectOp>(read(extra, {1}), constant(0, 32),
                                          constant(size.value, 32))
                  : readWord(3);
      if (getConstantIntValue(given) == size.value)
        given = {};
    }
    return NVVM::CpAsyncOp::create(
        b, pointer, getPointer(source.parts.front(), Space::Global), size.value,
        opcode.has("cg") ? NVVM::LoadCacheModifierKind::CG
                         : NVVM::LoadCacheModifierKind::CA,
        given);
  }
  if (opcode.name.ends_with("matrix")) {
    int matrices = opcode.has("x4") ? 4 : opcode.has("x2") ? 2 : 1;
    auto layout =
        opcode.has("trans") ? NVVM::MMALayout::col : NVVM::MMALayout::row;
    if (!opcode.has("m8n8") || type.bits != 16)
      return nullptr;
    if (opcode.name == "ldmatrix")
      return createMatrixOp<NVVM::LdMatrixOp>(b, b.getF64Type(), pointer,
                                              matrices, layout);
    return createMatrixOp<NVVM::StMatrixOp>(
        b, pointer, SmallVector<Value>(matrices, constant(0, 32)), layout);
  }

  if (opcode.name != "st")
    return liftAtomic(pointer);
  return LLVM::StoreOp::create(
      b, make<LLVM::PoisonOp>(getMovedType(b, type.bits, count)), pointer,
      type.bits / CHAR_BIT * count, file.isDebug || opcode.has("volatile"));
}

/// All that matters of an atomic is how the hardware runs it: as an exchange,
/// an increment, an add or a compare-and-swap loop.
Operation *Lifter::liftAtomic(Value pointer) {
  const Opcode &opcode = getOpcode();
  auto [type, count] = getMoved(opcode);
  Value value = make<LLVM::PoisonOp>(getMovedType(b, type.bits, count));
  auto order = LLVM::AtomicOrdering::monotonic;
  if (opcode.has("cas"))
    return LLVM::AtomicCmpXchgOp::create(b, pointer, value, value, order,
                                         order);
  std::optional<int64_t> given =
      slice.getConstant(*step, step->instruction->operands.back());
  bool addsOne = given && (opcode.has("add") ? *given == 1
                                             : opcode.has("inc") &&
                                                   llvm::Lo_32(*given) == ~0U);
  bool isUnused = step->results.empty() || (step->unusedHalves[0] & 1);
  bool isOwnBlock = opcode.has("shared") || opcode.has("shared::cta");
  if (addsOne && isUnused && isOwnBlock && opcode.has("u32"))
    value = constant(1, type.bits);
  return LLVM::AtomicRMWOp::create(b,
                                   opcode.has("exch") ? LLVM::AtomicBinOp::xchg
                                   : type.isInteger   ? LLVM::AtomicBinOp::add
                                                      : LLVM::AtomicBinOp::nand,
                                   pointer, value, order);
}

/// Adds inline PTX that stands for a site which is no plain access. Its text
/// has what the cost of a wgmma depends on, or `[]` if swz has no model of it.
void Lifter::addPlaceholder() {
  const Opcode &opcode = getOpcode();
  bool hasModel = step->role == Role::Product || step->role == Role::Fence;
  std::string text = opcode.text.str() + (hasModel ? "" : " []");
  // A bulk copy names the space of each address but that of its mbarrier.
  SmallVector<Space> spaces;
  for (StringRef modifier : opcode.modifiers)
    if (std::optional<Space> space = parseSpace(modifier))
      spaces.push_back(*space);
  SmallVector<Value> addresses;
  SmallVector<int64_t> alignments;
  size_t position = 0;
  for (const Operand &operand : step->instruction->operands) {
    text += operand.kind == Operand::Kind::List ? " {}" : "";
    if (operand.kind != Operand::Kind::Address || step->role != Role::Fence)
      continue;
    size_t index = position++;
    bool isCopied = opcode.has("bulk") && index < spaces.size();
    if (index < spaces.size() && spaces[index] != Space::Shared)
      continue;
    addresses.push_back(read(operand.parts.front(), {32}));
    if (!isCopied)
      alignments.push_back(sizeof(uint64_t));
    else
      alignments.push_back(opcode.has("tensor") ? kTmaAlignment
                                                : kMaxAccessBytes);
  }
  Operation *placeholder = name(LLVM::InlineAsmOp::create(
      b, TypeRange(), addresses, text, "", /*has_side_effects=*/true, false,
      LLVM::TailCallKind::None, {}, {}));
  auto [low, high] = step->unusedHalves;
  if (step->role == Role::Product && !step->results.empty() &&
      llvm::countr_one(low & high) >= std::min<int>(step->results.size(), 32))
    guess(placeholder, "ptxas drops it if none of its sums is used");
  if (step->role == Role::Fence)
    placeholder->setAttr(kAlignmentsAttrName,
                         b.getDenseI64ArrayAttr(alignments));
}

void Lifter::liftMemory() {
  const Opcode &opcode = getOpcode();
  const Operand *address = step->getAddress();
  bool isSite = slice.isSite(*step),
       isLoad = opcode.name == "ld" || opcode.name == "ldu";
  auto [type, count] = getMoved(opcode);
  bool needsType =
      !llvm::is_contained({"cp", "tensormap", "wmma"}, opcode.name);
  if (step->role == Role::Memory && !address)
    return reject("needs an address in brackets");
  bool isKnown =
      step->role == Role::Memory &&
      (!needsType || (type.bits >= CHAR_BIT && llvm::isPowerOf2_32(type.bits)));
  // An address that names a shared variable is in shared memory, whatever the
  // opcode says. For a register, the opcode decides.
  Space space = !isSite ? Space::Global
                : address && address->kind == Operand::Kind::Variable
                    ? Space::Shared
                    : opcode.space;
  isKnown =
      isKnown &&
      (space != Space::Generic || address->kind != Operand::Kind::Register ||
       step->frame->function->registerBits[address->number] == 64);
  if (!isSite && !(isLoad && isKnown))
    return writeUnknown();

  Value pointer = !isKnown ? Value() : getPointer(*address, space);
  Operation *load = nullptr;
  {
    OpBuilder::InsertionGuard guard(b);
    if (isSite && step->guard)
      b.setInsertionPointToStart(
          scf::IfOp::create(b, getGuard(), /*withElseRegion=*/false)
              .thenBlock());
    if (isKnown && isLoad) {
      load = liftLoad(pointer, isSite);
    } else if (Operation *access = isKnown ? liftAccess(pointer) : nullptr) {
      name(access);
    } else {
      addPlaceholder();
    }
  }
  if (!load || load->getBlock() != b.getBlock() || type.bits > 64)
    return writeUnknown();
  for (auto [index, result] : llvm::enumerate(getOperand(0).getElements()))
    if (result.kind == Operand::Kind::Register &&
        slice.needed[step->frame->firstRegister + result.number]) {
      Value value = count == 1
                        ? load->getResult(0)
                        : make<vector::ExtractOp>(load->getResult(0), index);
      write(result,
            slice.readsLocalTable(*step) ? readLocalTable(index, value) : value,
            type.isSigned);
    }
}

} // namespace mlir::swz::ptx
