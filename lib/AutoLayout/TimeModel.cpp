//===- TimeModel.cpp - What a layout costs in time ------------------------===//

#include "AutoLayout/TimeModel.h"

#include "Analysis/MatrixUses.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <cmath>

namespace mlir::swz {

/// The fitted constants a and b of the formula in TimeModel.h.
static constexpr double kInstructionCost = 0.15, kOccupancyPower = 0.25;

int64_t getOccupancy(const Surroundings &kernel, int64_t extraBytes) {
  return kernel.gpu->countResidentBlocks(
      kernel.threads, kernel.sharedBytes + extraBytes * kernel.allocations);
}

double estimateTime(const BufferWork &work, const Surroundings &kernel) {
  double crowding = static_cast<double>(getOccupancy(kernel, 0)) /
                    static_cast<double>(getOccupancy(kernel, work.extraBytes));
  return (kernel.otherWavefronts + work.wavefronts +
          kInstructionCost * work.instructions) *
         std::pow(crowding, kOccupancyPower);
}

/// How often each loop depth around `op` is reached, outermost first, given
/// that `op` runs `times` times. A loop with an unknown trip count is taken to
/// account for all the repetition that is left.
static SmallVector<double, 4> countRuns(Operation *op, double times,
                                        double warps) {
  SmallVector<double, 4> runs = {times};
  while ((op = op->getParentOfType<LoopLikeOpInterface>())) {
    std::optional<Value> inductionVar =
        cast<LoopLikeOpInterface>(op).getSingleInductionVar();
    std::optional<CountedLoop> loop =
        inductionVar ? CountedLoop::get(*inductionVar) : std::nullopt;
    int64_t iterations =
        loop ? llvm::divideCeilSigned(
                   loop->end - std::clamp<int64_t>(
                                   getConstantIntValue(loop->start).value_or(0),
                                   0, loop->end),
                   loop->step)
             : 0;
    double outer =
        iterations ? runs.back() / static_cast<double>(iterations) : 0;
    runs.push_back(std::min(runs.back(), std::max(outer, warps)));
  }
  std::reverse(runs.begin(), runs.end());
  return runs;
}

InstructionCounter::InstructionCounter(TracedModule &traced,
                                       ArrayRef<Value> roots)
    : planner(traced.getPlanner()), addresses(planner) {
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses) {
      double requests = 0;
      for (const TracedRequest &request : access.requests)
        if (llvm::is_contained(roots, dyn_cast_if_present<Value>(request.root)))
          requests += request.weight;
      if (requests <= 0)
        continue;
      auto *use = cast<OpOperand *>(site);
      auto each =
          static_cast<double>(traced.getModels().get(*use).instructions.size());
      int64_t threads =
          llvm::product_of(kernel.launch.block.value_or(Dim3{1, 1, 1}));
      uses.push_back({use, countRuns(use->getOwner(), requests / each,
                                     static_cast<double>(llvm::divideCeil(
                                         threads, kWarpLanes)))});
    }
}

static bool isFree(Formula formula) {
  return !formula.getNode() || formula.getNode()->isUnrolled;
}

static double getCost(const FormulaNode &node) {
  using Op = IntegerOp;
  // A division by a constant is a product and a shift or two.
  constexpr double kDivision = 3;
  if (llvm::is_contained({Op::DivU, Op::RemU, Op::FloorDiv, Op::Mod}, node.op))
    return kDivision;
  // An AND and an XOR fuse into one instruction, as do a shift or a product and
  // an add.
  auto has = [&](Op op) {
    return llvm::any_of(std::array{node.lhs, node.rhs}, [&](Formula operand) {
      return !isFree(operand) && operand.getNode()->op == op;
    });
  };
  bool isFused = node.op == Op::Xor   ? has(Op::And)
                 : node.op == Op::Add ? has(Op::Shl) || has(Op::Mul)
                                      : false;
  return isFused || node.op == Op::CastS || node.op == Op::CastU ? 0 : 1;
}

double InstructionCounter::count(const Layout &layout) {
  double total = 0;
  DenseMap<const FormulaNode *, double> counted;
  auto addAddress = [&](Formula address, ArrayRef<double> runs) {
    total += runs.back();
    // Constants that are added last become the access's immediate offset.
    while (!isFree(address) && address.getNode()->op == IntegerOp::Add &&
           isFree(address.getNode()->rhs))
      address = address.getNode()->lhs;
    for (SmallVector<Formula> worklist = {address}; !worklist.empty();) {
      Formula next = worklist.pop_back_val();
      if (isFree(next))
        continue;
      const FormulaNode &node = *next.getNode();
      double times = runs[std::min<size_t>(node.depth, runs.size() - 1)];
      if (double &before = counted[&node]; times > before) {
        total += getCost(node) * (times - std::exchange(before, times));
        worklist.append({node.lhs, node.rhs});
      }
    }
  };

  constexpr unsigned kWidth = 32;
  for (const auto &[use, runs] : uses) {
    if (isMatrixUse(*use)) {
      Position position =
          locate(use->get(), getMatrixIndices(*use).getAsOperandRange());
      addresses.dropUnprovedCoordinates(position, /*reach=*/0, use->getOwner());
      addAddress(addresses.getOffset(layout, position, 0, kWidth), runs);
    } else if (std::optional<Access> access = describeAccess(*use)) {
      AccessPlan plan = planner.plan(*use, *access, layout.getChunk());
      addresses.dropUnprovedCoordinates(plan.position, plan.reach,
                                        use->getOwner(),
                                        llvm::bit_width(access->lanes));
      for (const Piece &piece : plan.pieces)
        addAddress(
            addresses.getOffset(layout, plan.position, piece.first, kWidth),
            runs);
    }
  }
  return total;
}

} // namespace mlir::swz
