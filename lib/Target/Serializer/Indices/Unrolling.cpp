//===- Unrolling.cpp - Loops that LLVM would wrongly keep -----------------===//

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace mlir::swz::indices {

/// The size up to which LLVM unrolls a loop in full, at its highest level.
static constexpr uint64_t kMaxUnrolledSize = 300;

namespace {

/// One iteration of a loop, with its inner loops unrolled.
struct LoopBody {
  /// An estimate of its instructions if its buffers were plain.
  uint64_t size = 0;
  /// Whether it computes a shared address with an XOR or a quotient.
  bool hasLayout = false;
};

} // namespace

/// Whether all threads run `loop` equally often, but for one iteration.
static bool isShortAndStrided(const llvm::Loop &loop,
                              llvm::ScalarEvolution &evolution) {
  // LLVM unrolls by a greatest trip count only up to this many times.
  constexpr unsigned kMaxIterations = 8;
  const llvm::SCEV *count = evolution.getBackedgeTakenCount(&loop);
  if (llvm::isa<llvm::SCEVCouldNotCompute, llvm::SCEVConstant>(count))
    return false;
  ConstantRange counts = evolution.getUnsignedRange(count);
  return counts.getUnsignedMax().ule(kMaxIterations) &&
         !counts.isSizeLargerThan(2);
}

static bool isLayoutOp(const Instruction &op) {
  return op.getOpcode() == Instruction::Xor || op.isIntDivRem() ||
         (op.isShift() && op.getOpcode() != Instruction::Shl);
}

/// Measures the blocks of `loop` that are in no inner loop.
static LoopBody measure(const llvm::Loop &loop, const llvm::LoopInfo &loops) {
  // A plain address takes a product and a sum.
  constexpr uint64_t kAddressSize = 2;
  // Most of a callee is gone once it is inlined and simplified.
  constexpr uint64_t kCalleeShrinks = 4;
  LoopBody body;
  // The instructions that serve only addresses, and whether one is shared.
  llvm::DenseMap<const llvm::User *, bool> addressing;
  for (BasicBlock *block : llvm::reverse(loop.getBlocks())) {
    if (loops.getLoopFor(block) != &loop)
      continue;
    for (Instruction &op : llvm::reverse(*block)) {
      auto isAddressing = [&](llvm::User *user) {
        return addressing.contains(user);
      };
      auto isShared = [&](llvm::User *user) { return addressing.lookup(user); };
      if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&op)) {
        addressing[&op] =
            address->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED;
        body.size += kAddressSize;
      } else if (llvm::isa<llvm::BinaryOperator, llvm::CastInst>(op) &&
                 llvm::all_of(op.users(), isAddressing)) {
        bool feedsShared = llvm::any_of(op.users(), isShared);
        addressing[&op] = feedsShared;
        body.hasLayout |= feedsShared && isLayoutOp(op);
      } else if (!llvm::isa<llvm::PHINode, llvm::ExtractValueInst,
                            llvm::InsertValueInst>(op)) {
        auto *call = llvm::dyn_cast<llvm::CallInst>(&op);
        llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
        body.size +=
            1 + (callee ? callee->getInstructionCount() / kCalleeShrinks : 0);
      }
    }
  }
  // The increment, the test and the two branches go when the loop is unrolled.
  constexpr uint64_t kControlSize = 4;
  body.size -= std::min(body.size, kControlSize);
  return body;
}

/// Marks `loop` and its inner loops. Returns all its iterations as one body, if
/// the loop will be unrolled in full.
static std::optional<LoopBody> mark(llvm::Loop &loop,
                                    const AnalyzedFunction &code) {
  LoopBody body = measure(loop, code.loops);
  bool isFlat = true;
  for (llvm::Loop *inner : loop) {
    std::optional<LoopBody> unrolled = mark(*inner, code);
    isFlat &= unrolled.has_value();
    body.size += unrolled ? unrolled->size : 0;
    body.hasLayout |= unrolled && unrolled->hasLayout;
  }
  if (!isFlat || loop.getLoopID())
    return std::nullopt;
  // The last test of the condition counts as a trip.
  unsigned trips = code.evolution.getSmallConstantMaxTripCount(&loop);
  body.size *= trips - 1;
  if (!trips || body.size > kMaxUnrolledSize)
    return std::nullopt;
  if (isShortAndStrided(loop, code.evolution))
    llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.enable", 1);
  else if (!code.evolution.getSmallConstantTripCount(&loop))
    return std::nullopt;
  else if (body.hasLayout)
    llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
  return body;
}

void markLoopsToUnroll(const AnalyzedFunction &code) {
  for (llvm::Loop *loop : code.loops)
    mark(*loop, code);
}

} // namespace mlir::swz::indices
