//===- Addresses.cpp - Addresses from 32-bit offsets ----------------------===//
//
// The variable part of an address is computed in 32 bits if it provably fits.
// A shared offset always does, and a global one by its range or by the size of
// its array.
//
//===----------------------------------------------------------------------===//

#include "Target/Serializer/Indices/Indices.h"
#include "Target/Serializer/Indices/LinearAddress.h"
#include "Target/Serializer/Indices/Synthesis.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

#include <numeric>

namespace mlir::swz::indices {

namespace {

/// A word, and what to multiply it by.
using Summand = std::pair<Value *, uint32_t>;

/// The sum of `forms`, `products` and `constant`, in 32 bits.
struct WordSum {
  llvm::SmallVector<BitForm, 2> forms;
  llvm::SmallVector<Summand> products;
  uint32_t constant = 0;

  /// Orders the sums by their variable parts.
  bool operator<(const WordSum &other) const {
    return std::tie(forms, products) < std::tie(other.forms, other.products);
  }
};

class AddressRebuilder {
public:
  explicit AddressRebuilder(const AnalyzedFunction &code)
      : code(code), emitter(code), forms(code.ranges),
        synthesizer(forms, emitter) {}

  /// The new value for the pointer in `use`, or null.
  Value *rebuild(llvm::Use &use);

private:
  WordSum gather(const LinearAddress &address);
  Value *emitSum(llvm::MutableArrayRef<Summand> summands);
  Value *addConstant(Value *pointer, int64_t bytes) const;
  Value *emitShared(const LinearAddress &address);
  Value *emitInSmallArray(const LinearAddress &address, uint64_t arrayBytes,
                          llvm::Use &use);
  Value *emitGlobal(const LinearAddress &address, uint64_t arrayBytes);

  const AnalyzedFunction &code;
  Emitter emitter;
  BitForms forms;
  Synthesizer synthesizer;
  /// For each small global array and variable offset, an access's pointer.
  std::map<std::pair<Value *, WordSum>, llvm::Use *> anchors;
};

} // namespace

/// Adds the slowest to change first, so that their sum can leave the loops.
Value *AddressRebuilder::emitSum(llvm::MutableArrayRef<Summand> summands) {
  for (Summand summand : summands)
    emitter.getNumber(summand.first);
  auto getRank = [&](Summand summand) {
    return std::tuple{emitter.getDepth(summand.first), summand.second != 1,
                      emitter.getNumber(summand.first), summand.second};
  };
  llvm::sort(summands,
             [&](Summand a, Summand b) { return getRank(a) < getRank(b); });
  Value *sum = nullptr;
  for (auto [value, factor] : summands)
    sum = emitter.get(
        Instruction::Add, sum,
        emitter.multiply(emitter.resize(value, kWordBits, /*isSigned=*/true),
                         factor));
  return sum;
}

/// The offset of `address` modulo 2^32. Terms join into one form as long as
/// they do not carry into each other.
WordSum AddressRebuilder::gather(const LinearAddress &address) {
  WordSum sum{{}, {}, static_cast<uint32_t>(address.constant)};
  for (auto [value, factor] : address.factors) {
    auto scale = static_cast<uint32_t>(factor);
    bool isExtended = value->getType()->getIntegerBitWidth() < kWordBits &&
                      !code.ranges.get(value).isAllNonNegative();
    if (isExtended || !llvm::isPowerOf2_32(scale)) {
      sum.products.emplace_back(value, scale);
      continue;
    }
    BitForm form =
        forms.get(value).transform([&](uint32_t mask) { return mask * scale; });
    auto join = [&](BitForm &other) {
      std::optional<BitForm> both = addForms(other, form);
      if (both)
        other = std::move(*both);
      return both.has_value();
    };
    if (llvm::none_of(sum.forms, join))
      sum.forms.push_back(std::move(form));
  }
  for (BitForm &form : sum.forms)
    sum.constant += form.takeConstantBits();
  return sum;
}

Value *AddressRebuilder::addConstant(Value *pointer, int64_t bytes) const {
  llvm::IRBuilder<> b(emitter.getUser());
  return bytes ? b.CreatePtrAdd(pointer, b.getInt64(bytes)) : pointer;
}

Value *AddressRebuilder::emitShared(const LinearAddress &address) {
  WordSum sum = gather(address);
  for (BitForm &form : sum.forms) {
    auto [word, constant] = synthesizer.emit(std::move(form));
    sum.constant += constant;
    if (word)
      sum.products.emplace_back(word, 1);
  }
  Value *offset = emitSum(sum.products);
  // The whole offset is small. So if the constant is too, the rest has its true
  // sign.
  constexpr unsigned kMaxConstantBits = 24;
  auto constant = static_cast<int32_t>(sum.constant);
  if (!llvm::isInt<kMaxConstantBits>(constant))
    offset = emitter.get(Instruction::Add, offset,
                         emitter.getWord(std::exchange(constant, 0)));
  Value *pointer = address.base;
  if (offset)
    pointer = emitter.advance(pointer,
                              emitter.resize(offset, 64, /*isSigned=*/true), 1);
  return addConstant(pointer, constant);
}

/// Null if the offset may need 64 bits. The address is within `arrayBytes` of
/// the base, unless that is 0.
Value *AddressRebuilder::emitGlobal(const LinearAddress &address,
                                    uint64_t arrayBytes) {
  // One instruction multiplies the 32-bit index by `unit` and adds the base.
  int64_t unit = 0;
  for (auto [value, factor] : address.factors) {
    if (!llvm::isInt<48>(static_cast<int64_t>(factor)))
      return nullptr;
    unit = std::gcd(unit, static_cast<int64_t>(factor));
  }
  if (!unit || !llvm::isInt<kWordBits>(unit))
    return nullptr;
  ConstantRange range(llvm::APInt(64, 0));
  llvm::SmallVector<Summand> summands;
  for (auto [value, factor] : address.factors) {
    int64_t times = static_cast<int64_t>(factor) / unit;
    range = range.add(code.ranges.get(value, emitter.getUser())
                          .sextOrTrunc(64)
                          .multiply(llvm::APInt(64, times, /*isSigned=*/true)));
    summands.emplace_back(value, times);
  }
  // The array bounds `index * unit` modulo 2^64. If that product can wrap, the
  // index's sign says nothing, and its low word is determined only if `unit` is
  // a power of two.
  bool mayWrap = !fits(range, 63 - llvm::bit_width<uint64_t>(unit));
  auto constant = static_cast<int64_t>(address.constant);
  bool isBounded = arrayBytes && llvm::isInt<48>(constant) &&
                   (!mayWrap || llvm::isPowerOf2_64(unit)) &&
                   llvm::isInt<kWordBits>(static_cast<int64_t>(
                       (arrayBytes + std::abs(constant)) / unit));
  if (!fits(range) && !isBounded)
    return nullptr;
  bool isNatural = range.isAllNonNegative() && (fits(range) || !mayWrap);
  Value *index = emitter.resize(emitSum(summands), 64, /*isSigned=*/!isNatural);
  return addConstant(emitter.advance(address.base, index, unit), constant);
}

/// Two accesses to an array of less than 2 GiB are as far apart as the low
/// words of their offsets. That finds neighbours which LLVM has spelled in
/// different ways, such as the rows `t & 14` and `t & 15 | 1`.
Value *AddressRebuilder::emitInSmallArray(const LinearAddress &address,
                                          uint64_t arrayBytes, llvm::Use &use) {
  WordSum sum = gather(address);
  llvm::sort(sum.products);
  auto [anchor, isNew] = anchors.try_emplace({address.base, sum}, &use);
  if (isNew || !code.dominators.dominates(
                   llvm::cast<Instruction>(anchor->second->getUser()),
                   emitter.getUser()))
    return emitGlobal(address, arrayBytes);
  return addConstant(
      anchor->second->get(),
      static_cast<int32_t>(sum.constant - anchor->first.second.constant));
}

Value *AddressRebuilder::rebuild(llvm::Use &use) {
  auto *user = llvm::cast<Instruction>(use.getUser());
  if (!llvm::isa<llvm::GetElementPtrInst>(use) ||
      !use->getType()->isPointerTy())
    return nullptr;
  // Only these are sure to access the memory at their pointer.
  bool isAccess =
      llvm::isa<llvm::LoadInst>(user) ||
      (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1) ||
      (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) &&
       use.getOperandNo() == 0);
  unsigned space = use->getType()->getPointerAddressSpace();
  bool isShared = space == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
  if (code.function.getDataLayout().getIndexSizeInBits(space) != 64 ||
      !(isAccess || llvm::isa<llvm::IntrinsicInst>(user) ||
        (!isShared && llvm::isa<llvm::AddrSpaceCastInst>(user))))
    return nullptr;
  std::optional<LinearAddress> address =
      linearize(use, isShared ? kWordBits : 64, code.ranges,
                code.function.getDataLayout());
  if (!address)
    return nullptr;
  emitter.setUser(user);
  if (isShared)
    return emitShared(*address);
  auto *array = llvm::dyn_cast<llvm::Argument>(address->base);
  if (!array)
    return nullptr;
  uint64_t arrayBytes = isAccess ? code.function.getFnAttributeAsParsedInteger(
                                       getArrayBytesAttrName(array->getArgNo()))
                                 : 0;
  return arrayBytes && arrayBytes <= INT32_MAX
             ? emitInSmallArray(*address, arrayBytes, use)
             : emitGlobal(*address, arrayBytes);
}

void rebuildAddresses(const AnalyzedFunction &code) {
  AddressRebuilder rebuilder(code);
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (BasicBlock *block :
       llvm::ReversePostOrderTraversal<llvm::Function *>(&code.function))
    for (Instruction &op : *block)
      for (llvm::Use &use : op.operands())
        if (Value *pointer = rebuilder.rebuild(use)) {
          replaced.emplace_back(use.get());
          use.set(pointer);
        }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

} // namespace mlir::swz::indices
