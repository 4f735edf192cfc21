//===- AddressPlanner.cpp - Cheap arithmetic for any layout ---------------===//

#include "Transforms/Addresses/AddressPlanner.h"

#include "IR/MemRefs.h"
#include "Layout/AddressBuilder.h"
#include "Layout/Seams.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <numeric>

namespace mlir::swz {

namespace {

/// What the parts that left the indices do to the place of the rest.
struct Moves {
  BitSum flips, distance;
};

/// Takes parts out of one index.
class Splitter {
public:
  /// `place` is the layout's formula for this index alone.
  Splitter(BitSum &index, ArrayRef<int64_t> seams, bool isDivided,
           int64_t flipped, function_ref<Formula(int64_t)> place, Moves &moves)
      : index(index), seams(seams), isDivided(isDivided), flipped(flipped),
        place(place), moves(moves) {}

  /// Atoms in more than `depth` loops change faster than the rest.
  void run(unsigned depth);

private:
  std::optional<int64_t> getPlace(int64_t part) const;
  bool carries(const BitSum &rest, int64_t part) const;
  bool takeTerms(function_ref<bool(BitTerm)> isChosen);
  bool takePart(int64_t part);
  bool takeConstant();

  BitSum &index;
  ArrayRef<int64_t> seams;
  /// No bit of a multiple of this is read or changed.
  int64_t period = seams.empty() ? 1 : 2 * seams.back();
  bool isDivided;
  int64_t flipped;
  function_ref<Formula(int64_t)> place;
  Moves &moves;
};

} // namespace

static int64_t getMostRemainder(const BitSum &sum, int64_t modulus) {
  int64_t most = llvm::mod(sum.constant, modulus), divisor = modulus;
  for (BitTerm term : sum.terms)
    if (int64_t weight = llvm::mod(term.weight, modulus)) {
      most += weight;
      divisor = std::gcd(divisor, weight);
    }
  // Terms that pass the modulus can leave any multiple of their divisor.
  return std::min(most, modulus - divisor + most % divisor);
}

/// Whether adding `part` to `rest` can carry across a seam.
bool Splitter::carries(const BitSum &rest, int64_t part) const {
  // The formula divides numbers of 32 bits, without a sign.
  if (auto range = isDivided ? rest.getRange() : std::pair<int64_t, int64_t>();
      !range || range->first < 0 || !llvm::isInt<32>(range->second))
    return true;
  if (llvm::all_of(seams, [&](int64_t seam) { return part % seam == 0; }))
    return false;
  // The greatest remainder of `rest` at any divisor of a seam bounds that at
  // the seam.
  int64_t lower = 1, lowerMost = 0;
  return llvm::any_of(seams, [&](int64_t seam) {
    int64_t most = getMostRemainder(rest, seam);
    int64_t room = seam - llvm::mod(part, seam);
    if (seam % lower == 0)
      most = std::min(most, seam - lower + lowerMost);
    for (int64_t unit = 2 * lower; most >= room && seam % unit == 0; unit *= 2)
      most = std::min(most, seam - unit + getMostRemainder(rest, unit));
    lower = seam;
    lowerMost = most;
    return most >= room;
  });
}

std::optional<int64_t> Splitter::getPlace(int64_t part) const {
  // A larger part is placed differently in 32 bits than it is here.
  constexpr unsigned kMaxBits = 31;
  if (part > 0 && llvm::isInt<kMaxBits>(part))
    return place(part).getConstant();
  // Whole periods move an element in proportion.
  if (part % period || !llvm::isInt<kMaxBits>(period) ||
      llvm::any_of(seams, [&](int64_t seam) { return period % seam; }))
    return std::nullopt;
  return (place(period) * (part / period)).getConstant();
}

/// On a diagonal, one bit comes out of several indices.
static void join(BitSum &sum, BitTerm term, IntegerOp op) {
  for (BitTerm &known : sum.terms)
    if (known.atom == term.atom && known.bit == term.bit)
      return computeNumbers(op, known.weight, term.weight);
  sum.terms.push_back(term);
}

bool Splitter::takeTerms(function_ref<bool(BitTerm)> isChosen) {
  size_t before = index.terms.size();
  for (size_t next = before; next--;) {
    BitTerm term = index.terms[next];
    std::optional<int64_t> to =
        isChosen(term) ? getPlace(term.weight) : std::nullopt;
    if (!to)
      continue;
    index.terms.erase(index.terms.begin() + next);
    if (carries(index, term.weight)) {
      index.terms.insert(index.terms.begin() + next, term);
      continue;
    }
    join(moves.flips, {term.atom, term.bit, *to & flipped}, IntegerOp::Xor);
    join(moves.distance, {term.atom, term.bit, *to & ~flipped}, IntegerOp::Add);
  }
  return index.terms.size() < before;
}

bool Splitter::takePart(int64_t part) {
  std::optional<int64_t> to = getPlace(part);
  if (!to)
    return false;
  index.constant -= part;
  if (carries(index, part)) {
    index.constant += part;
    return false;
  }
  moves.flips.constant ^= *to & flipped;
  computeNumbers(IntegerOp::Add, moves.distance.constant, *to & ~flipped);
  return true;
}

/// Tries each digit of the constant, from one seam up to the next. Of one that
/// carries, the low bits may still fit in a gap between the terms.
bool Splitter::takeConstant() {
  int64_t before = index.constant, lower = before;
  auto take = [&](int64_t seam) {
    int64_t digit = lower / seam;
    lower %= seam;
    while (digit && !takePart(digit * seam) && digit > 0)
      digit -= int64_t{1} << llvm::Log2_64(digit);
  };
  if (!llvm::isInt<32>(before))
    return false;
  take(period);
  llvm::for_each(llvm::reverse(seams), take);
  take(1);
  return index.constant != before;
}

void Splitter::run(unsigned depth) {
  // Taking only some bits of a number that is never a constant costs masks.
  llvm::SmallPtrSet<const Step *, 4> tangled;
  for (BitTerm term : index.terms)
    if (term.weight % period)
      tangled.insert(term.atom);
  auto isChosen = [&](BitTerm term) {
    return term.atom->isUnrolled ||
           (term.atom->depth > depth && !tangled.contains(term.atom));
  };
  // Each part that goes leaves more room for the others.
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = takeConstant();
    hasChanged |= takeTerms(isChosen);
  }
}

/// The loops around the atom that changes most slowly.
static unsigned getLeastDepth(ArrayRef<BitSum> indices) {
  unsigned depth = ~0U;
  for (const BitSum &index : indices)
    for (BitTerm term : index.terms)
      if (!term.atom->isUnrolled)
        depth = std::min(depth, term.atom->depth);
  return depth;
}

void AddressPlanner::dropUnprovedCoordinates(Position &position, int64_t reach,
                                             Operation *op, unsigned lanes) {
  ArrayRef<int64_t> shape = getMemRefType(position.base).getShape();
  for (size_t dim = 1; position.coordinates && dim < shape.size(); ++dim) {
    AffineExpr index = (*position.coordinates)[dim];
    auto isInside = [&](int64_t least, int64_t most) {
      return least >= 0 && ShapedType::isStatic(shape[dim]) &&
             most < shape[dim] - (dim + 1 == shape.size() ? reach : 0);
    };
    llvm::ConstantRange range = ranges.get(index, position, op);
    if (!range.isEmptySet() && isInside(range.getSignedMin().getSExtValue(),
                                        range.getSignedMax().getSExtValue()))
      continue;
    // A sum also sees terms that cancel, as in `t * 8 - t / 4 * 32`.
    BitSum sum = sums.get(index, position);
    llvm::erase_if(sum.terms, [&](BitTerm term) {
      const std::optional<Symbol> &input = term.atom->input;
      return input && input->value.getDefiningOp<gpu::LaneIdOp>() &&
             1U << term.bit >= lanes;
    });
    auto bounds = sum.getRange();
    if (!bounds || !isInside(bounds->first, bounds->second))
      position.coordinates.reset();
  }
}

/// Coordinates need no division, and show that no column carries into the row.
/// But they may be only the pieces of one number.
bool AddressPlanner::usesCoordinates(const Layout &layout,
                                     const Position &position) {
  Seams seams(layout);
  if (!position.coordinates || seams.ofCoordinates.empty() ||
      planner.getBuffers().getLayoutSource(position.base) != position.base)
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

Formula AddressPlanner::getOffset(const Layout &layout,
                                  const Position &position, int64_t step,
                                  unsigned width) {
  auto getExtent = [&](int64_t dim) {
    return Formula(sums.formulas.getInput({Symbol::Kind::Size, position.base,
                                           static_cast<unsigned>(dim)}))
        .resize(width);
  };
  AddressBuilder<Formula> builder(layout, getExtent);
  Seams seams(layout);
  Moves moves;
  auto finish = [&](Formula place) {
    for (Formula field :
         sums.getFields(moves.flips.terms, width, IntegerOp::Xor))
      place = place ^ field;
    place = place ^ moves.flips.constant;
    return llvm::sum_of(sums.getFields(moves.distance.terms, width), place) +
           moves.distance.constant;
  };

  if (position.coordinates && usesCoordinates(layout, position)) {
    SmallVector<AffineExpr, 4> at = *position.coordinates;
    at.back() = at.back() + step;
    auto indices = llvm::map_to_vector<4>(
        at, [&](AffineExpr expr) { return sums.get(expr, position); });
    unsigned depth = getLeastDepth(indices);
    SmallVector<Formula, 4> coordinates;
    for (size_t dim = 0; dim < indices.size(); ++dim) {
      auto place = [&](int64_t part) {
        SmallVector<Formula, 4> alone(indices.size());
        alone[dim] = part;
        return builder.fromCoordinates(alone);
      };
      Splitter(indices[dim], seams.ofCoordinates[dim], /*isDivided=*/false,
               seams.flipped, place, moves)
          .run(depth);
      coordinates.push_back(sums.getFormula(indices[dim], width));
    }
    return finish(builder.fromCoordinates(coordinates));
  }

  BitSum offset = sums.get(position.offset + step, position);
  auto place = [&](int64_t part) { return builder.fromOffset(part); };
  auto placeRest = [&] {
    if (seams.ofOffset)
      Splitter(offset, *seams.ofOffset, seams.dividesOffset, seams.flipped,
               place, moves)
          .run(getLeastDepth(offset));
    return builder.fromOffset(sums.getFormula(offset, width));
  };
  Formula rest = placeRest();
  // An XOR never carries: this is a butterfly's partner, `first ^ span`.
  Value whole = seams.isLinear ? sums.getWhole(offset) : Value();
  auto partner = whole ? whole.getDefiningOp<arith::XOrIOp>() : nullptr;
  if (!partner || getIntegerWidth(whole.getType()) < width)
    return finish(rest);
  Formula span = sums.getFormula(sums.get(partner.getRhs()), width);
  if (span.getStep() && !span.getStep()->isUnrolled)
    return finish(rest);
  Moves outer = std::exchange(moves, {});
  offset = sums.get(partner.getLhs());
  rest = finish(placeRest()) ^ builder.fromOffset(span);
  moves = outer;
  return finish(rest);
}

} // namespace mlir::swz
