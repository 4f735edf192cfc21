//===- Problem.cpp - A permutation in its simplest form -------------------===//

#include "Kernels/Permute/Problem.h"

#include "IR/MemRefs.h"
#include "Kernels/Permute/Methods.h"
#include "Layout/Hardware.h"
#include "Target/Serializer/Names.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <numeric>

using llvm::Error;

namespace mlir::swz::permute {

/// The planner optimizes for dynamic extents of at least `kLongExtent`, and an
/// input of at least `kLargeBytes`. It also charges for the tiles that are
/// partly empty at `kShortExtent`, unless the input would then be smaller than
/// `kSmallBytes`, and take hardly longer than its launch.
static constexpr double kLongExtent = 1000, kShortExtent = 32;
static constexpr double kLargeBytes = 1 << 28, kSmallBytes = 1 << 22;

double Size::assume(double extent) const {
  return static_cast<double>(factor) * std::pow(extent, symbols.size());
}

std::string Size::str() const {
  return isStatic() ? std::to_string(factor) : "?";
}

Size Size::operator*(const Size &other) const {
  Size product(factor * other.factor);
  if (product.factor)
    std::merge(symbols.begin(), symbols.end(), other.symbols.begin(),
               other.symbols.end(), std::back_inserter(product.symbols));
  return product;
}

int64_t Axis::getInputStep() const {
  int64_t step = inStride.factor;
  for (const Carry &carry : carries)
    step = std::gcd(step, carry.inStride.factor);
  return step;
}

static Size getSize(int64_t number, unsigned symbol) {
  if (ShapedType::isStatic(number))
    return number;
  Size size;
  size.symbols = {symbol};
  return size;
}

static Error checkShape(const PermuteOptions &options) {
  constexpr size_t kMaxRank = 32;
  constexpr uint64_t kMaxElements = uint64_t{1} << 40;
  size_t rank = options.shape.size();
  if (rank > kMaxRank)
    return fail("the shape has {0} axes, but the limit is {1}", rank, kMaxRank);
  if (!options.strides.empty() && options.strides.size() != rank)
    return fail("the shape has {0} axes, but there are {1} strides", rank,
                options.strides.size());
  auto isNegative = [](int64_t n) { return n < 0 && ShapedType::isStatic(n); };
  if (llvm::any_of(options.shape, isNegative) ||
      llvm::any_of(options.strides, isNegative))
    return fail("no extent and no stride can be negative");
  uint64_t elements = 1, span = 0;
  for (auto [dim, extent] : llvm::enumerate(options.shape)) {
    uint64_t least = std::max<int64_t>(extent, 1);
    elements = llvm::SaturatingMultiply(elements, least);
    if (!options.strides.empty() && extent != 1)
      span = llvm::SaturatingMultiplyAdd<uint64_t>(
          std::max<uint64_t>(least - 1, 1),
          std::max<int64_t>(options.strides[dim], 0), span);
  }
  if (std::max(elements, span) > kMaxElements)
    return fail("the input {0} more than 2^40 elements",
                elements > kMaxElements ? "has" : "spans");
  return Error::success();
}

/// Checks that `perm` is a permutation of `rank` axes, and replaces its
/// negative axes by their non-negative equivalents.
static Error checkPermutation(MutableArrayRef<int64_t> perm, int64_t rank) {
  if (static_cast<int64_t>(perm.size()) != rank)
    return fail("the shape has {0} axes, but the permutation lists {1}", rank,
                perm.size());
  for (auto [index, axis] : llvm::enumerate(perm)) {
    if (axis < -rank || axis >= rank)
      return fail("there is no axis {0}; they count from 0 to {1}", axis,
                  rank - 1);
    axis += axis < 0 ? rank : 0;
    if (llvm::is_contained(perm.take_front(index), axis))
      return fail("the permutation lists axis {0} twice", axis);
  }
  return Error::success();
}

static Error chooseTypes(PermuteProblem &problem) {
  Type type = problem.elementType;
  auto complex = dyn_cast_if_present<ComplexType>(type);
  Type part = complex ? complex.getElementType() : type;
  if (type && type.isInteger(1))
    part = IntegerType::get(type.getContext(), CHAR_BIT);
  if (!part || !part.isIntOrFloat() || !packsLikeMemory(part) ||
      getElementBytes(type) > kMaxAccessBytes)
    return fail("the element type must be i1, or an integer, a float or a "
                "complex number of 1, 2, 4, 8 or 16 bytes");
  problem.source = problem.target = part;
  if (problem.resultType && problem.resultType != type) {
    auto isConvertible = [](Type real) {
      return isa<Float64Type, Float32Type, Float16Type, BFloat16Type,
                 Float8E4M3FNType, Float8E5M2Type, Float8E4M3FNUZType,
                 Float8E5M2FNUZType>(real);
    };
    bool isInteger = type.isInteger() && type.getIntOrFloatBitWidth() <= 64;
    if (!(isInteger || isConvertible(type)) ||
        !isConvertible(problem.resultType))
      return fail("cannot convert {0} to {1}; the result must be f64, f32, "
                  "f16, bf16 or an fp8 type, and the input one of those or an "
                  "integer of up to 64 bits",
                  type, problem.resultType);
    // The `arith` dialect takes only signless integers.
    if (isInteger)
      problem.source =
          IntegerType::get(type.getContext(), part.getIntOrFloatBitWidth());
    problem.target = problem.resultType;
  } else if (problem.saturates) {
    return fail("only a conversion can saturate; give another result type");
  }
  problem.sourceBytes = getElementBytes(problem.source);
  problem.targetBytes = getElementBytes(problem.target);
  for (auto [alignment, bytes] :
       {std::pair{problem.alignment, problem.sourceBytes},
        {problem.outputAlignment, problem.targetBytes}})
    if (alignment < bytes || !llvm::isPowerOf2_64(alignment))
      return fail("the alignment must be a power of two of at least {0} bytes, "
                  "but is {1}",
                  bytes, alignment);
  return Error::success();
}

static void mergeAxes(PermuteProblem &problem) {
  int64_t parts = isa<ComplexType>(problem.elementType) ? 2 : 1;
  SmallVector<Axis> given(problem.shape.size());
  Size dense = parts;
  for (unsigned dim = given.size(); dim-- > 0;) {
    given[dim].extent = getSize(problem.shape[dim], 2 * dim);
    given[dim].inStride =
        problem.strides.empty() || given[dim].extent == 1
            ? dense
            : getSize(problem.strides[dim], 2 * dim + 1) * parts;
    dense = dense * given[dim].extent;
  }
  problem.elements = dense;

  SmallVector<Axis> &axes = problem.axes = {{parts, 1, 1}};
  for (int64_t dim : llvm::reverse(problem.perm)) {
    Axis next = given[dim], &last = axes.back();
    next.outStride = last.outStride * last.extent;
    if (next.extent == 1)
      continue;
    if (last.extent == 1)
      last = next;
    else if (next.inStride == last.inStride * last.extent)
      last.extent = last.extent * next.extent;
    else
      axes.push_back(next);
  }

  problem.inputOrder = llvm::to_vector(llvm::seq<unsigned>(axes.size()));
  llvm::sort(problem.inputOrder, [&](unsigned a, unsigned b) {
    auto getKey = [&](unsigned axis) {
      const Size &stride = axes[axis].inStride;
      return std::tuple(!stride.factor, stride.assume(kLongExtent), axis);
    };
    return getKey(a) < getKey(b);
  });
  const Size &least = axes[problem.inputOrder.front()].inStride;
  if (least.isStatic() && least.factor * problem.sourceBytes <= kSectorBytes)
    problem.step = std::max<int64_t>(least.factor, 1);
  problem.span = 1;
  for (const Axis &axis : axes) {
    problem.hasStaticSpan &= (axis.extent * axis.inStride).isStatic();
    problem.span += (axis.extent.factor - 1) * axis.inStride.factor;
  }
  if (!problem.hasStaticSpan)
    problem.span = problem.strides.empty() ? dense.factor : 1;
}

/// Undoes the simplification of a batch of matrices, so that axes 0 and 1 are
/// the rows and the columns even if their extent is 1.
static void restoreMatrixAxes(PermuteProblem &problem) {
  int64_t rows = problem.shape.end()[-2], cols = problem.shape.back();
  problem.axes = {{rows, cols, 1}, {cols, 1, rows}};
  problem.inputOrder = {1, 0};
  if (int64_t matrices = problem.elements.factor / (rows * cols);
      matrices > 1) {
    problem.axes.push_back({matrices, rows * cols, rows * cols});
    problem.inputOrder.push_back(2);
  }
}

llvm::Expected<PermuteProblem>
PermuteProblem::get(const PermuteOptions &options, bool keepsMatrices) {
  PermuteProblem problem{options};
  problem.keepsMatrices = keepsMatrices;
  if (Error error = checkShape(options))
    return error;
  if (Error error = checkPermutation(
          problem.perm, static_cast<int64_t>(options.shape.size())))
    return error;
  if (Error error = chooseTypes(problem))
    return error;
  StringRef name = options.name;
  if (name.empty() || !llvm::isAlpha(name.front()) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return fail("a kernel's name starts with a letter, and has only letters, "
                "digits and '_'");
  if (Error error = checkPtxName("a kernel's", name))
    return error;
  if (options.bandHeight < 0)
    return fail("a band is at least one tile high");
  if (!options.layout.empty() &&
      !llvm::is_contained({PermuteMethod::Staged, PermuteMethod::Blocks,
                           PermuteMethod::Swizzled},
                          options.method))
    return fail("a layout needs the method 'staged', 'blocks' or 'swizzled'");
  mergeAxes(problem);
  if (keepsMatrices)
    restoreMatrixAxes(problem);
  if (Error error =
          CostModel::get(options.gpu, problem.isCached(), options.weights)
              .moveInto(problem.model))
    return error;
  if (problem.hasFixedTile())
    if (Error error = fixMatrixTile(problem))
      return error;

  Type type = options.elementType;
  MemRefLayoutAttrInterface layout;
  if (!options.strides.empty())
    layout = StridedLayoutAttr::get(type.getContext(), 0, options.strides);
  problem.inputType = MemRefType::get(options.shape, type, layout);
  problem.outputType = MemRefType::get(
      llvm::map_to_vector(problem.perm,
                          [&](int64_t dim) { return options.shape[dim]; }),
      options.resultType ? options.resultType : type);
  return problem;
}

std::string PermuteProblem::describeShape() const {
  return llvm::join(
      llvm::map_range(llvm::reverse(inputOrder),
                      [&](unsigned axis) { return axes[axis].extent.str(); }),
      "x");
}

bool PermuteProblem::isTranspose() const {
  return (axes.size() == 2 ||
          (axes.size() == 3 && axes[2].inStride == axes[2].outStride)) &&
         axes[1].inStride == 1 && axes[0].inStride == axes[1].extent &&
         elements.isStatic() && source == target &&
         sourceBytes < kMaxAccessBytes;
}

double PermuteProblem::getTypical(const Size &size) const {
  if (size.isStatic() || elements.isStatic())
    return size.assume(kLongExtent);
  double product = kLargeBytes / (elements * sourceBytes).assume(1);
  return size.assume(std::max(
      std::pow(product, 1 / static_cast<double>(elements.symbols.size())),
      kLongExtent));
}

double PermuteProblem::getShort(const Size &extent) const {
  double least = extent.assume(kShortExtent);
  if (extent.isStatic() || extent.symbols != elements.symbols)
    return least;
  return std::max(least, extent.assume(1) * kSmallBytes /
                             (elements * sourceBytes).assume(1));
}

int64_t PermuteProblem::getFetchedBytes() const {
  const Size &stride = axes[inputOrder.front()].inStride;
  return stride == step || stride == 0 ? step * sourceBytes : kSectorBytes;
}

bool PermuteProblem::isCached() const {
  // The cache has two partitions, and keeps some of its data in both.
  return elements.isStatic() &&
         elements.factor * (getFetchedBytes() + targetBytes) <=
             Gpu::getH100().cacheBytes * 2 / 3;
}

bool PermuteProblem::allows(PermuteMethod other) const {
  if (method == PermuteMethod::Auto)
    return allowsBlocks || other != PermuteMethod::Blocks;
  return other ==
         (method == PermuteMethod::Tma ? PermuteMethod::Blocks : method);
}

Error PermuteProblem::checkTileBytes(ArrayRef<int64_t> extents) const {
  int64_t bytes = ShapedType::getNumElements(extents) * sourceBytes;
  if (bytes > kMaxSharedBytes)
    return fail("the tile needs {0} bytes of shared memory; the limit is {1}",
                bytes, kMaxSharedBytes);
  return Error::success();
}

llvm::Expected<Layout> PermuteProblem::getSharedLayout(
    ArrayRef<int64_t> extents,
    const std::optional<SharedParams> &fallback) const {
  if (Error error = checkTileBytes(extents))
    return error;
  if (layout.empty())
    return fallback ? Layout::get(extents, *fallback)
                    : Layout::getIdentity(extents);
  llvm::Expected<Layout> parsed = parseLayout(layout, extents, 8 * sourceBytes);
  if (!parsed)
    return fail("for the {0:$[x]} shared tile: {1}",
                llvm::iterator_range(extents),
                llvm::toString(parsed.takeError()));
  if (Error error = checkTileBytes(ShapedType::getNumElements(extents) +
                                   parsed->getExtraElements()))
    return error;
  return parsed;
}

const PermuteProblem &PermuteProblem::join(unsigned first,
                                           unsigned count) const {
  if (count <= 1)
    return *this;
  std::shared_ptr<PermuteProblem> &result = joined[{first, count}];
  if (result)
    return *result;
  PermuteProblem problem = *this;
  problem.whole = this;
  problem.joined.clear();
  Axis *axis = &problem.axes[first];
  Size radix = axis->extent;
  for (const Axis &part : ArrayRef(axes).slice(first + 1, count - 1)) {
    axis->carries.push_back(
        {axis->extent, part.inStride, std::exchange(radix, part.extent)});
    axis->extent = axis->extent * part.extent;
  }
  problem.axes.erase(axis + 1, axis + count);
  problem.inputOrder.clear();
  for (unsigned number : inputOrder)
    if (number <= first || number >= first + count)
      problem.inputOrder.push_back(number > first ? number - count + 1
                                                  : number);
  result = std::make_shared<PermuteProblem>(std::move(problem));
  return *result;
}

} // namespace mlir::swz::permute
