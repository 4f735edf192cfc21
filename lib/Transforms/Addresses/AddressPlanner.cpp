//===- AddressPlanner.cpp - Cheap arithmetic for any layout ---------------===//

#include "Transforms/Addresses/AddressPlanner.h"

#include "IR/MemRefs.h"
#include "Layout/AddressBuilder.h"
#include "Layout/Seams.h"
#include "Transforms/Addresses/Gaps.h"
#include "Transforms/Addresses/Splitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-addresses"

namespace mlir::swz {

void AddressPlanner::dropUnprovedCoordinates(Position &position, int64_t reach,
                                             Operation *op, unsigned lanes) {
  ArrayRef<int64_t> shape = getMemRefType(position.base).getShape();
  for (size_t dim = 1; position.coordinates && dim < shape.size(); ++dim) {
    AffineExpr index = (*position.coordinates)[dim];
    int64_t end = ShapedType::isDynamic(shape[dim])
                      ? 0
                      : shape[dim] - (dim + 1 == shape.size() ? reach : 0);
    if (planner.getRanges().isInside(index, position, op, end))
      continue;
    // Try the index as a sum, which also sees terms that cancel, as in `t * 8 -
    // t / 4 * 32`.
    BitSum sum = sums.get(index, position);
    llvm::erase_if(sum.terms, [&](BitTerm term) {
      const std::optional<Symbol> &input = sums.formulas[term.atom].input;
      return input && input->value.getDefiningOp<gpu::LaneIdOp>() &&
             1U << term.bit >= lanes;
    });
    auto bounds = sum.getRange();
    if (!bounds || bounds->first < 0 || bounds->second >= end) {
      LDBG() << "dropping the coordinates at " << op->getLoc() << ": index "
             << dim << " may leave its dimension";
      position.coordinates.reset();
    }
  }
}

/// Whether `position` has indices into the shape that the layout applies to.
bool AddressPlanner::hasCoordinates(const Position &position) {
  return position.coordinates &&
         planner.getBuffers().getLayoutSource(position.base) == position.base;
}

/// Coordinates need no division, and show that no column carries into the row.
/// But if they were all computed from one flat index, the offset is cheaper.
bool AddressPlanner::usesCoordinates(const Layout &layout,
                                     const Position &position) {
  Seams seams(layout);
  if (!hasCoordinates(position) || seams.ofCoordinates.empty())
    return false;
  if (!seams.ofOffset || !(seams.isLinear || !layout.getGaps().empty()))
    return true;
  constexpr unsigned kWidth = 32;
  size_t fields = 0, divisions = 0;
  for (AffineExpr expr : *position.coordinates) {
    BitSum index = sums.get(expr, position);
    divisions += sums.countDivisions(index);
    fields += sums.getFields(index.terms, kWidth).size();
  }
  BitSum offset = sums.get(position.offset, position);
  return sums.countDivisions(offset) >= divisions &&
         (!seams.isLinear ||
          sums.getFields(offset.terms, kWidth).size() >= fields);
}

/// The strides that `layout` would have without its XOR, if it is a shared
/// encoding with a static shape and no panels.
static std::optional<SmallVector<int64_t, 4>>
getStridesBeforeXor(const Layout &layout) {
  std::optional<SharedParams> params = layout.getSharedParams();
  if (!params || params->hasLeadingOffset)
    return std::nullopt;
  params->vec = params->maxPhase = 1;
  return llvm::cantFail(Layout::get(layout.getShape(), *params)).getStrides();
}

/// `layout` must have no gaps.
SplitOffset AddressPlanner::swizzle(const Layout &layout,
                                    const Position &position, unsigned width) {
  auto getExtent = [&](int64_t dim) {
    return Formula(sums.formulas.getInput({Symbol::Kind::Size, position.base,
                                           static_cast<unsigned>(dim)}))
        .resize(width);
  };
  AddressBuilder<Formula> builder(layout, getExtent);
  Seams seams(layout);
  Moves moves;
  auto finish = [&](Formula physical) {
    for (Formula field :
         sums.getFields(moves.flips.terms, width, IntegerOp::Xor))
      physical = physical ^ field;
    return SplitOffset{physical ^ moves.flips.constant, moves.distance};
  };

  if (usesCoordinates(layout, position)) {
    LDBG() << "mapping " << position.offset << " through " << layout.str()
           << " from its coordinates";
    auto indices =
        llvm::map_to_vector<4>(*position.coordinates, [&](AffineExpr expr) {
          return sums.get(expr, position);
        });
    unsigned depth = getLeastDepth(sums.formulas, indices);
    auto split = [&](size_t dim) {
      auto toPhysical = [&](int64_t part) {
        SmallVector<Formula, 4> alone(indices.size());
        alone[dim] = part;
        return builder.fromCoordinates(alone);
      };
      Splitter(indices[dim], seams.ofCoordinates[dim], /*isDivided=*/false,
               seams.flipped, toPhysical, moves)
          .run(sums.formulas, depth);
      return sums.getFormula(indices[dim], width);
    };
    auto strides = getStridesBeforeXor(layout);
    if (!strides)
      return finish(builder.fromCoordinates(
          llvm::map_to_vector<4>(llvm::seq(indices.size()), split)));

    // A line starts at a multiple of the bits that the XOR changes. So the XOR
    // can come last, and accesses to several lines share the sum before it.
    const SharedParams &params = *layout.getSharedParams();
    int64_t column = params.order[0], row = params.order[1];
    Formula flips = seams.flipped ? builder.getRowFlips(split(row)) : 0;
    BitSum offset;
    for (auto [index, stride] : llvm::zip_equal(indices, *strides))
      offset = add(offset, scale(index, stride));
    offset = sums.undoDivisions(offset);
    if (!seams.flipped)
      return {0, offset};
    auto keep = [](int64_t part) { return Formula(part); };
    Splitter(offset, seams.ofCoordinates[column], /*isDivided=*/false,
             seams.flipped, keep, moves)
        .run(sums.formulas, depth);
    return finish(sums.getFormula(offset, width) ^ flips);
  }

  LDBG() << "mapping " << position.offset << " through " << layout.str()
         << " from its logical offset";
  BitSum offset = sums.get(position.offset, position);
  if (layout.isIdentity())
    return {0, offset};
  auto toPhysical = [&](int64_t part) { return builder.fromOffset(part); };
  auto mapRest = [&] {
    if (seams.ofOffset)
      Splitter(offset, *seams.ofOffset, seams.dividesOffset, seams.flipped,
               toPhysical, moves)
          .run(sums.formulas, getLeastDepth(sums.formulas, offset));
    return builder.fromOffset(sums.getFormula(offset, width));
  };
  Formula rest = mapRest();
  // A linear layout distributes over XOR. So an index such as `first ^ span`,
  // the partner in a butterfly, is mapped one operand at a time.
  Value whole = seams.isLinear ? sums.getWhole(offset) : Value();
  auto partner = whole ? whole.getDefiningOp<arith::XOrIOp>() : nullptr;
  if (!partner || getIntegerWidth(whole.getType()) < width)
    return finish(rest);
  Formula span = sums.getFormula(sums.get(partner.getRhs()), width);
  if (span.getNode() && !span.getNode()->isUnrolled)
    return finish(rest);
  Moves outer = std::exchange(moves, {});
  offset = sums.get(partner.getLhs());
  rest = sums.getFormula(finish(mapRest()), width) ^ builder.fromOffset(span);
  moves = outer;
  return finish(rest);
}

Formula AddressPlanner::getOffset(const Layout &layout, const Position &start,
                                  int64_t distance, unsigned width) {
  Position position = start;
  position.offset = position.offset + distance;
  if (!hasCoordinates(position) || position.coordinates->empty())
    position.coordinates.reset();
  else
    position.coordinates->back() = position.coordinates->back() + distance;
  if (layout.getGaps().empty())
    return sums.getFormula(swizzle(layout, position, width), width);
  return addGaps(sums, layout, position,
                 swizzle(removeGaps(layout), position, width), width);
}

} // namespace mlir::swz

#undef DEBUG_TYPE
