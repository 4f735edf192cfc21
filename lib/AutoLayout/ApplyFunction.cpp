//===- ApplyFunction.cpp - Layouts that no encoding expresses -------------===//

#include "AutoLayout/ApplyFunction.h"

#include "Analysis/Arithmetic/Affine.h"
#include "AutoLayout/SetEncoding.h"
#include "IR/MemRefs.h"
#include "Transforms/Aligner.h"
#include "Transforms/Expansion/Expand.h"
#include "Transforms/Pieces.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/Failure.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using FunctionNode = IndexFunction::Node;

/// Python's `//`, or its `%` if `node` is one. Both round down.
static Value emitDivision(IntBuilder &b, const FunctionNode &node, Value lhs,
                          Value rhs, bool isNonNegative) {
  bool isModulo = node.op == IndexFunction::Op::Modulo;
  if (isNonNegative)
    return b.createBinary(isModulo ? IntegerOp::RemU : IntegerOp::DivU, lhs,
                          rhs);
  Value quotient = arith::FloorDivSIOp::create(b, lhs, rhs);
  if (!isModulo)
    return quotient;
  return arith::SubIOp::create(b, lhs, arith::MulIOp::create(b, quotient, rhs));
}

/// The value of `function` for `indices`, which lie inside the tile.
static Value emitFunction(IntBuilder &b, const IndexFunction &function,
                          ArrayRef<Int> indices) {
  using Op = IndexFunction::Op;
  using Predicate = arith::CmpIPredicate;
  constexpr int64_t kNarrowBits = 32;
  bool isNarrow = llvm::all_of(function.nodes, [&](const FunctionNode &node) {
    bool shifts = node.op == Op::ShiftLeft || node.op == Op::ShiftRight;
    return llvm::isInt<kNarrowBits>(node.least) &&
           llvm::isInt<kNarrowBits>(node.most) &&
           !(shifts && function.nodes[node.operands[1]].most >= kNarrowBits);
  });
  Type type = isNarrow ? b.getI32Type() : b.getI64Type();
  SmallVector<Value> values;
  auto emit = [&](const FunctionNode &node) -> Value {
    if (node.op == Op::Number || node.op == Op::Index)
      return b.get(node.op == Op::Number ? node.number : indices[node.number],
                   type);
    auto [first, second, third] = node.operands;
    Value lhs = values[first], rhs = values[second];
    auto compare = [&](Predicate predicate) -> Value {
      return arith::ExtUIOp::create(
          b, type, arith::CmpIOp::create(b, predicate, lhs, rhs));
    };
    switch (node.op) {
    case Op::Equal:
      return compare(Predicate::eq);
    case Op::NotEqual:
      return compare(Predicate::ne);
    case Op::Less:
      return compare(Predicate::slt);
    case Op::LessEqual:
      return compare(Predicate::sle);
    case Op::Greater:
      return compare(Predicate::sgt);
    case Op::GreaterEqual:
      return compare(Predicate::sge);
    case Op::Or:
      return arith::OrIOp::create(b, lhs, rhs);
    case Op::Xor:
      return arith::XOrIOp::create(b, lhs, rhs);
    case Op::And:
      return arith::AndIOp::create(b, lhs, rhs);
    case Op::ShiftLeft:
      return arith::ShLIOp::create(b, lhs, rhs);
    case Op::ShiftRight:
      return arith::ShRSIOp::create(b, lhs, rhs);
    case Op::Add:
      return arith::AddIOp::create(b, lhs, rhs);
    case Op::Subtract:
      return arith::SubIOp::create(b, lhs, rhs);
    case Op::Multiply:
      return arith::MulIOp::create(b, lhs, rhs);
    case Op::Select:
      return arith::SelectOp::create(
          b,
          arith::CmpIOp::create(b, Predicate::ne, values[third],
                                b.getConstant(0, type)),
          lhs, rhs);
    default:
      return emitDivision(b, node, lhs, rhs,
                          function.nodes[first].least >= 0 &&
                              function.nodes[second].least >= 0);
    }
  };
  for (const FunctionNode &node : function.nodes)
    values.push_back(emit(node));
  return values.back();
}

static Int emitLogicalOffset(IntBuilder &b, const Position &position) {
  auto emitSymbol = [&](unsigned number) {
    auto [kind, value, dim] = position.symbols[number];
    if (kind != Symbol::Kind::Index) {
      auto metadata = memref::ExtractStridedMetadataOp::create(b, value);
      value = kind == Symbol::Kind::Offset ? Value(metadata.getOffset())
                                           : metadata.getStrides()[dim];
    }
    return b.wrap(value);
  };
  return foldAffineExpr(
      position.offset, /*dims=*/0, [](int64_t number) { return Int(number); },
      emitSymbol, Int::combine);
}

static SmallVector<OpOperand *> listUses(ArrayRef<Value> roots,
                                         const BufferAnalysis &buffers) {
  SetVector<OpOperand *> uses;
  for (Value root : roots)
    uses.insert_range(buffers.getBuffer(root).uses);
  uses.remove_if([](OpOperand *use) { return touchesNoElement(*use); });
  return uses.takeVector();
}

/// A copy must move no more at a time than the function keeps together. So
/// while copies are planned, the buffer has a swizzle of the same `chunk`.
static Error expandCopiesInChunks(RewriterBase &rewriter, Operation *top,
                                  MutableArrayRef<Value> roots, int64_t chunk,
                                  CopyOptions options) {
  MemRefType type = getMemRefType(roots.front());
  std::optional<Layout> standIn;
  if (auto map = llvm::expectedToOptional(
          XorMap::get(CuteSwizzle{1, llvm::Log2_64(chunk), 1})))
    standIn = llvm::expectedToOptional(Layout::get(type.getShape(), *map));
  if (standIn && standIn->getExtraElements())
    standIn.reset();
  if (BufferAnalysis buffers(top); standIn)
    for (Value &root : roots)
      root = setEncoding(rewriter, root,
                         getEncodingAttr(top->getContext(), *standIn), buffers);
  options.ignoresConflicts = true;
  if (Error error = expandCopies(rewriter, top, options).takeError())
    return error;
  for (Value &root : roots)
    if (Error error =
            clearEncoding(rewriter, root, BufferAnalysis(top)).moveInto(root))
      return error;
  return Error::success();
}

/// Leaves `roots` with only uses that have an access description.
static Error expandUses(RewriterBase &rewriter, Operation *top,
                        MutableArrayRef<Value> roots, int64_t chunk,
                        const CopyOptions &copies) {
  if (llvm::any_of(listUses(roots, BufferAnalysis(top)),
                   [](OpOperand *use) { return isa<CopyOp>(use->getOwner()); }))
    if (Error error = expandCopiesInChunks(rewriter, top, roots, chunk, copies))
      return error;
  BufferAnalysis buffers(top);
  DenseSet<const Buffer *> own;
  for (Value root : roots)
    own.insert(&buffers.getBuffer(root));
  expandCompoundOps(rewriter, top, [&](OpOperand &use) {
    return own.contains(&buffers.getBuffer(use.get()));
  });
  return Error::success();
}

Error applyIndexFunction(RewriterBase &rewriter, Operation *top,
                         SmallVector<Value> roots,
                         const IndexFunction &function,
                         const CopyOptions &copies) {
  MemRefType type = getMemRefType(roots.front());
  int64_t chunk = function.getChunk();
  int64_t span = *llvm::max_element(function.offsets) + 1;
  if (Error error = expandUses(rewriter, top, roots, chunk, copies))
    return error;
  if (Error error = growRoots(rewriter, roots, span - type.getNumElements(),
                              BufferAnalysis(top)))
    return error;

  AccessPlanner planner(top);
  Aligner aligner(planner.getBuffers());
  SmallVector<std::tuple<OpOperand *, Access, AccessPlan>, 0> rewrites;
  for (OpOperand *use : listUses(roots, planner.getBuffers())) {
    OperationName name = use->getOwner()->getName();
    std::optional<Access> access = describeAccess(*use);
    if (!access)
      return fail("'{0}' needs a layout that an encoding can express", name);
    AccessPlan plan = planner.plan(*use, *access, chunk);
    if (plan.pieces.size() > 1 && !access->isSplittable)
      return fail("'{0}' moves {1} elements at a time, but the function keeps "
                  "only aligned runs of {2} together",
                  name, access->elements, chunk);
    aligner.require(use->get(), access->alignment);
    for (const Piece &piece : plan.pieces)
      if (piece.elements > 1)
        aligner.require(use->get(), piece.alignment);
    rewrites.emplace_back(use, *access, std::move(plan));
  }

  IntRewriter b(rewriter);
  for (const auto &[use, access, plan] : rewrites) {
    b.moveTo(use->getOwner());
    Value base = plan.position.base;
    Value flat = memref::ReinterpretCastOp::create(
        b, getFlatType(getMemRefType(base), span), base, 0, span, 1);
    Int start = emitLogicalOffset(b, plan.position).to(b.getI32Type());
    auto getStart = [&](const Piece &piece) {
      // The outermost index wraps too, since an element that is masked off may
      // lie outside the tile.
      Int rest = start + piece.first;
      SmallVector<Int> indices;
      for (int64_t extent : llvm::reverse(type.getShape())) {
        indices.insert(indices.begin(), rest % extent);
        rest = rest / extent;
      }
      return IndexedMemRef{
          flat, {b.getIndex(b.wrap(emitFunction(b, function, indices)))}};
    };
    if (plan.pieces.size() > 1)
      splitAccess(b, use->getOwner(), access, plan.pieces, getStart);
    else
      redirectAccess(rewriter, *use, access, plan.pieces.front(),
                     getStart(plan.pieces.front()));
  }
  aligner.apply(rewriter);
  return Error::success();
}

} // namespace mlir::swz
