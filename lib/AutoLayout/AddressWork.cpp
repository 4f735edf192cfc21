//===- AddressWork.cpp - The instructions of a layout's addresses ---------===//

#include "AutoLayout/AddressWork.h"

#include "Analysis/Effects.h"
#include "Analysis/Launch.h"
#include "Analysis/Loops.h"
#include "Analysis/MatrixUses.h"
#include "AutoLayout/KernelWork.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <map>

namespace mlir::swz {

AddressCounter::AddressCounter(TracedModule &traced, const BufferTrace &buffer)
    : planner(traced.getPlanner()), addresses(planner) {
  std::map<const TracedKernel *, BlockRuns> kernels;
  DenseSet<Operation *> scopes;
  for (const BufferTrace::Use &use : buffer.uses) {
    if (Operation *scope = getLaunchScope(use.operand->getOwner());
        scope && scopes.insert(scope).second)
      addressOps.insert_range(findAddressOps(scope));
    BlockRuns &blocks =
        kernels.try_emplace(use.kernel, *use.kernel).first->second;
    Operation *op = use.operand->getOwner();
    SmallVector<double, 4> runs = {blocks.get(op->getBlock())};
    SmallVector<bool, 4> isRolled;
    while ((op = op->getParentOfType<LoopLikeOpInterface>())) {
      isRolled.push_back(!isFullyUnrolled(op));
      runs.push_back(
          std::min(runs.back(), use.kernel->launch.kernel->isAncestor(op)
                                    ? blocks.get(op->getBlock())
                                    : blocks.getWarps()));
    }
    isRolled.push_back(false);
    uses.push_back({use.operand, llvm::to_vector<4>(llvm::reverse(runs)),
                    llvm::to_vector<4>(llvm::reverse(isRolled))});
    auto root = dyn_cast<Value>(use.requests.front()->root);
    if (Type original =
            root ? TracedModule::getOriginalRoot(root).getType() : Type();
        root && original != root.getType())
      dimensions = getStoredDimensions(
          llvm::cantFail(getLayout(cast<MemRefType>(original))));
  }
}

static bool isFree(Formula formula) {
  return !formula.getNode() || formula.getNode()->isUnrolled;
}

/// The instructions that `node` adds to those of its operands.
static double getLength(const FormulaNode &node) {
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
  if (node.op == Op::Xor)
    return !has(Op::And);
  if (node.op == Op::Add)
    return !has(Op::Shl) && !has(Op::Mul);
  return node.op != Op::CastS && node.op != Op::CastU;
}

/// Whether `formula` grows by a constant in each iteration of the loop at
/// `depth`.
static bool hasConstantStep(Formula formula, unsigned depth) {
  using Op = IntegerOp;
  const FormulaNode *node = formula.getNode();
  if (!node || node->depth < depth)
    return true;
  if (node->input)
    return LoopBounds::get(node->input->value).has_value();
  bool isLinear =
      llvm::is_contained({Op::Add, Op::Sub, Op::CastS, Op::CastU}, node->op) ||
      (llvm::is_contained({Op::Mul, Op::Shl}, node->op) &&
       !node->rhs.getNode());
  return isLinear && hasConstantStep(node->lhs, depth) &&
         hasConstantStep(node->rhs, depth);
}

/// The arithmetic by which the program computes `value`, as far as only
/// addresses use it.
Formula AddressCounter::expand(Value value, int depthLeft) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  if (auto known = expansions.find(value); known != expansions.end())
    return known->second;
  auto result = dyn_cast<OpResult>(value);
  if (!result || !depthLeft || !addressOps.contains(result.getOwner()))
    return programFormulas.getInput({Symbol::Kind::Index, value});
  auto follow = [&](Value operand) { return expand(operand, depthLeft - 1); };
  OperandRange operands = result.getOwner()->getOperands();
  Formula formula = operands.empty() ? 0 : follow(operands.front());
  if (std::optional<AffineForm> form = getAffineForm(result))
    formula = foldAffineExpr(
        form->map.getResult(0), form->map.getNumDims(),
        [](int64_t number) { return Formula(number); },
        [&](unsigned number) { return follow(form->operands[number]); },
        Formula::combine);
  else if (std::optional<IntegerOp> op = getIntegerOp(result);
           op && operands.size() == 2)
    formula = Formula::combine(*op, formula, follow(operands.back()));
  return expansions[value] = formula;
}

bool AddressCounter::comesFromSharedMemory(Value value) {
  auto [entry, isNew] = loaded.try_emplace(value, false);
  if (!isNew)
    return entry->second;
  constexpr size_t kMaxValues = 128;
  SetVector<Value> inputs;
  inputs.insert(value);
  for (size_t next = 0; next < std::min(inputs.size(), kMaxValues); ++next) {
    for (OpOperand *source :
         planner.getBuffers().getFlow().getSources(inputs[next]))
      inputs.insert(source->get());
    Operation *op = inputs[next].getDefiningOp();
    if (!op)
      continue;
    Effects effects = getEffects(op);
    if (llvm::any_of(effects.reads,
                     [](Value memory) { return isShared(memory.getType()); }))
      return entry->second = true;
    if (effects.isEmpty())
      inputs.insert_range(op->getOperands());
  }
  return false;
}

/// The longest chain of instructions from a value that was loaded from shared
/// memory to `formula`, or a negative number if there is none.
double AddressCounter::getSerialLength(Formula formula) {
  if (isFree(formula))
    return -1;
  const FormulaNode &node = *formula.getNode();
  if (auto known = serialLengths.find(&node); known != serialLengths.end())
    return known->second;
  double length =
      std::max(getSerialLength(node.lhs), getSerialLength(node.rhs));
  if (node.input && comesFromSharedMemory(node.input->value))
    length = 0;
  return serialLengths[&node] = length < 0 ? length : length + getLength(node);
}

SmallVector<Formula, 1> AddressCounter::getAddresses(OpOperand &use,
                                                     const Layout &layout) {
  constexpr unsigned kWidth = 32;
  if (isMatrixUse(use)) {
    Position position =
        locate(use.get(), getMatrixIndices(use).getAsOperandRange());
    addresses.dropUnprovedCoordinates(position, /*reach=*/0, use.getOwner());
    return {addresses.getOffset(layout, position, 0, kWidth)};
  }
  std::optional<Access> access = describeAccess(use);
  if (!access)
    return {};
  AccessPlan plan = planner.plan(use, *access, layout.getChunk());
  addresses.dropUnprovedCoordinates(plan.position, plan.reach, use.getOwner(),
                                    llvm::bit_width(access->lanes));
  return llvm::map_to_vector<1>(plan.pieces, [&](const Piece &piece) {
    return addresses.getOffset(layout, plan.position, piece.first, kWidth);
  });
}

/// `layout`, for the shape that merging has given the traced buffer.
Layout AddressCounter::getTracedLayout(const Layout &layout) const {
  if (dimensions.empty())
    return layout;
  SharedParams params = layout.getSharedParams().value_or(
      SharedParams{1, 1, 1, getRowMajorOrder(dimensions.size())});
  for (int64_t &dim : params.order)
    dim = llvm::find(dimensions, dim) - dimensions.begin();
  Layout traced = llvm::cantFail(
      Layout::get(applyPermutation(layout.getShape(), dimensions), params));
  return layout.getGaps().empty()
             ? traced
             : llvm::cantFail(traced.withGaps(layout.getGaps()));
}

Work AddressCounter::count(const Layout &original) {
  Layout layout = getTracedLayout(original);
  double total = 0, serial = 0;
  DenseMap<const FormulaNode *, double> counted;
  // Each address that is computed before a loop keeps a register during it.
  DenseSet<const FormulaNode *> hoisted;
  for (const auto &[use, runs, isRolled] : uses) {
    for (Formula address : getAddresses(*use, layout)) {
      // Constants that are added last become the access's immediate offset.
      while (!isFree(address) && address.getNode()->op == IntegerOp::Add &&
             isFree(address.getNode()->rhs))
        address = address.getNode()->lhs;
      serial += std::max(getSerialLength(address), 0.0) * runs.back();
      if (!isFree(address) &&
          llvm::is_contained(
              llvm::drop_begin(isRolled,
                               std::min<size_t>(address.getNode()->depth + 1,
                                                isRolled.size())),
              true))
        hoisted.insert(address.getNode());
      // The back end unrolls a loop a few times, and advances an address with a
      // constant step once for all copies.
      constexpr double kCopies = 4;
      size_t loops = runs.size() - 1;
      bool isStepped = isRolled[loops] && hasConstantStep(address, loops);
      for (SmallVector<Formula> worklist = {address}; !worklist.empty();) {
        const FormulaNode *next = worklist.pop_back_val().getNode();
        if (!next)
          continue;
        const FormulaNode &node = *next;
        size_t depth = std::min<size_t>(node.depth, runs.size() - 1);
        if (node.isUnrolled && !isRolled[depth])
          continue;
        double times =
            runs[depth] / (isStepped && depth == loops ? kCopies : 1);
        double &before = counted[&node];
        if (times <= before)
          continue;
        total += getLength(node) * (times - std::exchange(before, times));
        worklist.append({node.lhs, node.rhs});
        constexpr int kMaxOps = 12;
        if (node.input && node.input->kind == Symbol::Kind::Index)
          worklist.push_back(expand(node.input->value, kMaxOps));
      }
    }
  }
  Work work;
  work.instructions = work.integerInstructions = total;
  work.serialInstructions = serial;
  work.liveWords = hoisted.size();
  return work;
}

bool AddressCounter::canLower(const Layout &original) {
  Layout layout = getTracedLayout(original);
  return llvm::all_of(uses, [&](const Use &use) {
    return !isMatrixUse(*use.operand) ||
           !llvm::errorToBool(
               describeMatrixUse(*use.operand, layout, planner).takeError());
  });
}

} // namespace mlir::swz
