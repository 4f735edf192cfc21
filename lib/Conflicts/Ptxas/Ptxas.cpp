//===- Ptxas.cpp - What ptxas does to shared accesses ---------------------===//
//
// `ptxas` merges a thread's accesses whose addresses it knows to lie in one
// aligned run of up to 4 elements and 16 bytes. These are its rules, as read
// from the SASS of small kernels, for a run of four words:
//
//     loads of words 0 1 2 3, or any three      one load of 16 bytes
//     loads of words 0 1, or 2 3                one load of 8 bytes
//     stores of words 0 1 2                     stores of 8 and 4 bytes
//
// Loads gather at the first, also from the blocks that it dominates, until any
// store to shared memory comes between, whatever its address. Stores gather at
// the last, and only while no other shared access comes between. A load of what
// the last store wrote is dropped. Single bytes are never merged.
//
// Rules.h has what differs between architectures.
//
// Nothing is rewritten: the models of the accesses are changed.
//
//===----------------------------------------------------------------------===//

#include "Conflicts/Ptxas/KnownZeros.h"
#include "Conflicts/Ptxas/Rules.h"
#include "Conflicts/Ptxas/SeenSums.h"
#include "Conflicts/SiteModels.h"
#include "IR/MemRefs.h"
#include "Transforms/Merging/Grouping.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

#include <deque>

namespace mlir::swz {

namespace {

class Merger {
public:
  Merger(Operation *top, SiteModels &models)
      : top(top), models(models), rules(ArchRules::get(top)),
        isLifted(models.getBackEnd() == BackEnd::Ptxas),
        sums(models.getPlanner().getBits(),
             isLifted ? std::optional(rules) : std::nullopt) {}

  void run();

private:
  BitSum getAddress(Value value) {
    return truncate(sums.get(value), kSharedAddressBits);
  }
  void findWitnesses();
  std::optional<LineAccess> describe(Operation *op);
  unsigned scan(Region &region, unsigned epoch);
  unsigned scan(Block &block, unsigned epoch);
  void addLoad(const LineAccess &load, unsigned epoch);
  void dropIfRepeated(Operation *load, unsigned epoch);
  bool isCertain(const AccessRun &run) const;
  void merge(const AccessRun &run);

  Operation *top;
  SiteModels &models;
  ArchRules rules;
  /// Whether `top` was lifted from PTX, so that LLVM no longer changes it.
  bool isLifted;
  SeenSums sums;
  DominanceInfo dominance;
  Families families;
  /// For each family, the best alignment that one of its addresses is known to
  /// have, and the constant of that address.
  DenseMap<unsigned, std::pair<int64_t, int64_t>> witnesses;
  /// An *epoch* is a state of shared memory: each write starts a new one.
  unsigned epochs = 0;
  std::deque<AccessGroup> groups;
  /// The loads of each line in each epoch, and the stores that began the epoch.
  std::map<std::tuple<unsigned, unsigned, int64_t, int64_t>, AccessGroup *>
      loads;
  DenseMap<unsigned, AccessGroup *> stores;
  /// The first load of a matrix, by its epoch, its form and its operands.
  std::map<std::tuple<unsigned, const void *, SmallVector<BitSum, 2>>,
           Operation *>
      matrices;
};

} // namespace

static bool mayBeShared(Value value) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType());
  return pointer ? llvm::is_contained({kGenericSpace, kSharedSpace},
                                      pointer.getAddressSpace())
                 : isShared(value.getType());
}

static bool isGenericPointer(Value value) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType());
  return pointer && pointer.getAddressSpace() == kGenericSpace;
}

/// Whether no load of shared memory moves across `op`.
static bool startsEpoch(Operation *op) {
  if (isa<LLVM::FenceOp>(op))
    return getMergesAcross(op) > MergesAcross::Loads;
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described)
    return !isa<NVVM::ShflOp, NVVM::VoteSyncOp, NVVM::ElectSyncOp,
                gpu::ShuffleOp>(op) &&
           !op->hasTrait<OpTrait::IsTerminator>();
  SmallVector<MemoryEffects::EffectInstance> writes;
  described.getEffects<MemoryEffects::Write>(writes);
  return llvm::any_of(writes, [&](const MemoryEffects::EffectInstance &write) {
    return write.getValue() ? mayBeShared(write.getValue())
                            : llvm::any_of(op->getOperands(), mayBeShared) ||
                                  !op->getNumOperands();
  });
}

/// Finds the best known alignment in each family of addresses. `ptxas` learns
/// alignment only from an address's own register, and from registers that
/// differ from it by a constant.
void Merger::findWitnesses() {
  SmallVector<Value> addresses;
  top->walk([&](LLVM::IntToPtrOp pointer) {
    if (!mayBeShared(pointer))
      return;
    addresses.push_back(pointer.getArg());
    families.get(nullptr, getAddress(pointer.getArg()));
  });
  if (families.size() == addresses.size())
    return;
  KnownZeros zeros(top);
  for (Value value : addresses) {
    constexpr int kMaxSteps = 4;
    for (int step = 0; value && step < kMaxSteps; ++step) {
      BitSum address = getAddress(value);
      auto &[aligned, origin] = witnesses[families.get(nullptr, address)];
      if (int64_t own = int64_t{1} << zeros.get(value);
          own > aligned && !address.terms.empty()) {
        aligned = own;
        origin = address.constant;
      }
      auto add = value.getDefiningOp<arith::AddIOp>();
      auto number =
          add ? add.getRhs().getDefiningOp<arith::ConstantOp>() : nullptr;
      value = number && !number->hasAttr(kSpellingAttrName) ? add.getLhs()
                                                            : Value();
    }
  }
}

std::optional<LineAccess> Merger::describe(Operation *op) {
  OpOperand *use = llvm::find_if(op->getOpOperands(), [](OpOperand &operand) {
    return mayBeShared(operand.get());
  });
  if (use == op->getOpOperands().end() || isMemoryEffectFree(op))
    return std::nullopt;
  SiteModel &model = models.get(*use);
  bool isLoad = model.kind == AccessKind::Load;
  if (!model.isPlain || model.instructions.size() != 1 || model.pitch ||
      (!isLoad && model.kind != AccessKind::Store))
    return std::nullopt;

  int64_t unit = model.elementBytes, bytes = model.instructions.front().bytes;
  // Short vectors merge as the words that they fill.
  if (isLifted && unit < kBankBytes && bytes >= kBankBytes)
    unit = kBankBytes;
  int64_t length = unit == 1 ? bytes : kPtxasRules.maxSlots * unit;
  void *base = nullptr;
  BitSum address;
  if (isa<MemRefType>(use->get().getType())) {
    // A layout keeps neighbours together only inside its chunks.
    AccessPlanner &planner = models.getPlanner();
    length = std::min(length, planner.getLayout(use->get()).getChunk() * unit);
    Position position = locate(use->get(), model.indices);
    base = position.base.getAsOpaquePointer();
    address = truncate(scale(sums.get(position.offset, position), unit),
                       kSharedAddressBits);
    length = std::min(length, planner.getBaseAlignment(use->get()).guaranteed);
  } else {
    address = getAddress(use->get());
  }
  unsigned family = families.get(base, address);
  auto &[aligned, origin] = witnesses.try_emplace(family, 1, 0).first->second;
  if (!isLifted || address.terms.empty())
    aligned = std::max<int64_t>(aligned, origin ? 1 : address.getDivisor());
  if (bytes > aligned) {
    aligned = bytes;
    origin = address.constant;
  }
  if (!model.address)
    model.address = {family, address.constant, aligned, origin};
  const KnownAddress &known = *model.address;
  if (op->hasAttr(kWidenedAttrName) ||
      (isLifted && isGenericPointer(use->get()) &&
       !(isLoad && rules.mergesGenericLoads())))
    length = bytes;
  length =
      std::max(std::min({length, known.alignment, kMaxAccessBytes}), bytes);
  int64_t inner = (known.constant - known.origin) & (length - 1);
  if (inner % bytes || bytes < unit)
    return std::nullopt;
  // A vector of narrow elements has become a vector of words by the time that
  // `ptxas` merges.
  if (bytes / unit > kPtxasRules.maxSlots ||
      (unit < kBankBytes && bytes > unit))
    unit = std::min(bytes, kBankBytes);
  return LineAccess{
      use,          isLoad,       known.family, known.constant - inner,
      inner / unit, bytes / unit, unit};
}

void Merger::addLoad(const LineAccess &load, unsigned epoch) {
  AccessGroup *stored = stores.lookup(epoch);
  if (const LineAccess *source = stored ? stored->findSource(load) : nullptr) {
    SiteModel &model = models.get(*load.use);
    model.instructions.clear();
    model.absorbedBy = source->getOp();
    model.reason = reasons::kGuessedMerge;
    return;
  }
  AccessGroup *&group =
      loads[std::tuple_cat(std::tuple{epoch}, load.getLine())];
  if (!group ||
      !dominance.dominates(group->getMembers().front().getOp(), load.getOp()))
    group = &groups.emplace_back();
  group->add(load);
}

void Merger::dropIfRepeated(Operation *load, unsigned epoch) {
  SiteModel &model = models.get(load->getOpOperand(0));
  // LLVM drops any repeated matrix. `ptxas` treats an `ldmatrix` unlike the
  // plain loads that other fragments take.
  bool isPtxasMatrix = isLifted && model.kind == AccessKind::LdMatrix;
  if (isPtxasMatrix && !rules.dropsRepeatedMatrices())
    model.isPlain = false;
  if (isPtxasMatrix && !(model.isPlain && top->hasAttr(kHasMmaAttrName)))
    return;
  auto operands = llvm::map_to_vector<2>(
      load->getOperands(), [&](Value operand) { return getAddress(operand); });
  Operation *&first = matrices[{
      epoch, load->getAttrDictionary().getAsOpaquePointer(), operands}];
  if (!first || (isLifted ? first->getBlock() != load->getBlock()
                          : !dominance.dominates(first, load))) {
    first = load;
    return;
  }
  model.instructions.clear();
  model.absorbedBy = first;
}

unsigned Merger::scan(Block &block, unsigned epoch) {
  AccessGroup *open = nullptr;
  for (Operation &op : block) {
    if (op.getNumRegions()) {
      // A loop's body sees its own writes, so it starts afresh.
      bool isBranch = isa<scf::IfOp>(op), changes = false;
      for (Region &region : op.getRegions()) {
        unsigned entry = isBranch ? epoch : ++epochs;
        changes |= scan(region, entry) != entry;
      }
      epoch = changes ? ++epochs : epoch;
      open = nullptr;
    } else if (std::optional<LineAccess> member = describe(&op); !member) {
      if (isa<NVVM::LdMatrixOp, NVVM::WMMALoadOp>(op))
        dropIfRepeated(&op, epoch);
      else if (startsEpoch(&op))
        epoch = ++epochs;
      else if (!isa<LLVM::FenceOp>(op))
        continue;
      open = nullptr;
    } else if (member->isLoad) {
      addLoad(*member, epoch);
      open = nullptr;
    } else {
      const LineAccess *last = open ? &open->getMembers().back() : nullptr;
      if (!last || last->getLine() != member->getLine() ||
          last->elements != member->elements)
        open = &groups.emplace_back();
      open->add(*member);
      epoch = ++epochs;
      stores[epoch] = open;
    }
  }
  return epoch;
}

/// Returns the epoch at the end of `region`.
unsigned Merger::scan(Region &region, unsigned epoch) {
  if (region.empty() || region.hasOneBlock())
    return region.empty() ? epoch : scan(region.front(), epoch);
  DenseMap<Block *, unsigned> exits;
  for (Block *block : llvm::ReversePostOrderTraversal<Region *>(&region)) {
    auto entries =
        llvm::map_to_vector(block->getPredecessors(),
                            [&](Block *from) { return exits.lookup(from); });
    if (!entries.empty())
      epoch = entries.front() && llvm::all_equal(entries) ? entries.front()
                                                          : ++epochs;
    exits[block] = scan(*block, epoch);
  }
  return ++epochs;
}

/// Whether `ptxas` is sure to make one instruction of `run`. It is less
/// predictable for 16-bit elements, for vectors among scalars, and for stores
/// that overwrite a part of the run.
bool Merger::isCertain(const AccessRun &run) const {
  const LineAccess &leader = run.getAnchor();
  if (!isLifted || !rules.isChecked() ||
      (leader.isLoad && leader.slotBytes < kBankBytes))
    return false;
  bool overwrites =
      static_cast<int64_t>(run.members.size()) * leader.elements > run.elements;
  if (!leader.isLoad && overwrites && leader.elements < run.elements)
    return false;
  auto isPart = [](const LineAccess &member) {
    return getDisplayName(member.getOp()).contains(".v");
  };
  bool isWide = isComputedIn64Bits(leader.use->get());
  return llvm::all_of(run.members, [&](const LineAccess &member) {
    return member.getOp()->getBlock() == leader.getOp()->getBlock() &&
           member.elements == leader.elements &&
           isPart(member) == isPart(leader) &&
           !member.getOp()->hasAttr(kIrregularAttrName) &&
           !isGenericPointer(member.use->get()) &&
           isComputedIn64Bits(member.use->get()) == isWide;
  });
}

/// Makes one instruction of the members of `run`.
void Merger::merge(const AccessRun &run) {
  const LineAccess &leader = run.getAnchor();
  int64_t unit = leader.slotBytes;
  bool isSure = isCertain(run);
  for (const LineAccess &member : run.members) {
    SiteModel &model = models.get(*member.use);
    if (!isSure)
      model.reason = reasons::kGuessedMerge;
    if (&member == &leader) {
      for (const LineAccess &other : run.members)
        model.ownBytes = std::max(model.ownBytes, other.elements * unit);
      model.instructions.front().first = (run.first - member.first) * unit;
      model.instructions.front().bytes = run.elements * unit;
    } else {
      model.instructions.clear();
      model.absorbedBy = leader.getOp();
    }
  }
}

void Merger::run() {
  if (isLifted)
    findWitnesses();
  for (Region &region : top->getRegions())
    scan(region, ++epochs);
  std::vector<AccessRun> runs;
  for (const AccessGroup &group : groups)
    group.cut(kPtxasRules, runs);
  for (const AccessRun &run : runs)
    merge(run);
}

void mergeLikePtxas(Operation *top, SiteModels &models) {
  Merger(top, models).run();
}

} // namespace mlir::swz
