//===- GatherMethods.cpp - The direct and the staged method ---------------===//

#include "Kernels/Permute/Methods.h"

#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"
#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Offsets.h"
#include "Target/GridFormula.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include <map>

namespace mlir::swz::permute {

namespace {

class GatherEmitter {
public:
  explicit GatherEmitter(const PermuteGeometry &g);
  OwningOpRef<ModuleOp> run();

private:
  Int read(const Size &size);
  Value flatten(StringRef name, Value array, Type element, const Int &length);
  Value loadIf(const Int &condition, Value memref, const Int &offset,
               int64_t elements);
  Value convert(Value vector);

  void stage();
  void stageVector(Value vector, const Int &offset);
  void stageLastElements();
  void store(const Int &offset, ArrayRef<Value> units);
  void storeAll(ArrayRef<ThreadWalk::Vector> vectors, int64_t elements);
  void storeVectors();
  void storeEnds(const TileSide &ends);

  const PermuteGeometry &g;
  const PermuteProblem &problem;
  KernelBuilder b;
  Value input, output, tile;
  Type wide;
  DenseMap<unsigned, Int> symbols;
  std::map<std::pair<int64_t, SmallVector<unsigned, 2>>, Int> products;
  Int thread, span;
  BlockTile blockTile;
};

} // namespace

static int64_t countBlocks(const PermuteGeometry &g) {
  int64_t blocks = 1;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    blocks *= ceilDiv(axis.extent.factor, side);
  return blocks;
}

GatherEmitter::GatherEmitter(const PermuteGeometry &g)
    : g(g), problem(*g.problem), b(problem.source.getContext(), problem.name,
                                   countBlocks(g), {g.threads, 1}),
      input(b.addArray("input", problem.inputType)),
      output(b.addArray("output", problem.outputType)),
      wide(BlockTile::getWideType(g)),
      thread(b.name("thread", b.getThreadId(b.getI32Type()))),
      blockTile(g, b.name("block", b.getBlockId(b.getI32Type())),
                [&](const Size &size) { return read(size); }) {
  b.getContext()->loadDialect<ub::UBDialect>();
  b.name("from", blockTile.input.origin);
  b.name("to", blockTile.output.origin);
  b.name("shift", blockTile.shared.origin);
  span = 1;
  for (const Axis &axis : problem.getWhole().axes)
    span = span + (read(axis.extent) - 1) * read(axis.inStride);
  std::vector<GridFactor> grid;
  for (auto [axis, side] : llvm::zip(problem.axes, g.tile)) {
    GridFactor &factor =
        grid.emplace_back(GridFactor{axis.extent.factor, {}, side});
    for (unsigned symbol : axis.extent.symbols)
      factor.parameters.push_back(symbol / 2);
  }
  if (!problem.elements.isStatic()) {
    setGridFormula(b.getKernel(), grid);
    setEqualSizes(b.getKernel(),
                  llvm::filter_to_vector(problem.perm, [&](int64_t dim) {
                    return problem.inputType.isDynamicDim(dim);
                  }));
  }
  Int elements = read(problem.elements);
  input = flatten("flat_input", input, problem.source, span);
  output = flatten("flat_output", output, problem.target, elements);
  if (g.isStaged())
    tile = b.addShared("tile", g.getSharedLayout(), problem.source);
}

Int GatherEmitter::read(const Size &size) {
  auto [known, isNew] =
      products.try_emplace({size.factor, size.symbols}, size.factor);
  Int &product = known->second;
  if (!isNew)
    return product;
  for (unsigned symbol : size.symbols) {
    Int &number = symbols[symbol];
    if (number.is(0))
      number = b.wrap(
          symbol % 2
              ? b.name("stride",
                       memref::ExtractStridedMetadataOp::create(b, input)
                           .getStrides()[symbol / 2])
              : b.name("extent",
                       Value(memref::DimOp::create(b, input, symbol / 2))));
    product = product * number;
  }
  return product;
}

Value GatherEmitter::flatten(StringRef name, Value array, Type element,
                             const Int &length) {
  std::optional<int64_t> known = length.getConstant();
  OpFoldResult size =
      known ? OpFoldResult(b.getIndexAttr(*known)) : b.getIndex(length);
  return b.name(
      name,
      memref::ReinterpretCastOp::create(
          b, MemRefType::get({known.value_or(ShapedType::kDynamic)}, element),
          b.castElements(array, element), b.getIndexAttr(0), {size},
          {b.getIndexAttr(1)}));
}

/// Loads only if `condition` holds. Each load gets its own branch, so that no
/// load waits for another.
Value GatherEmitter::loadIf(const Int &condition, Value memref,
                            const Int &offset, int64_t elements) {
  if (condition.is(1))
    return b.loadVector(memref, {offset}, elements);
  Type type = VectorType::get({elements}, problem.source);
  Value nothing = ub::PoisonOp::create(b, type);
  auto branch = scf::IfOp::create(b, type, b.get(condition, b.getI1Type()),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, b.loadVector(memref, {offset}, elements));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, nothing);
  return branch.getResult(0);
}

/// `vector`, limited to the finite numbers of `range`. NaN stays NaN.
static Value clamp(ImplicitLocOpBuilder &b, Value vector, FloatType range) {
  auto type = cast<VectorType>(vector.getType());
  auto most = APFloat::getLargest(range.getFloatSemantics()).convertToDouble();
  auto splat = [&](double limit) -> Value {
    Attribute number = b.getFloatAttr(type.getElementType(), limit);
    return arith::ConstantOp::create(b, DenseElementsAttr::get(type, number));
  };
  Value raised = arith::MaximumFOp::create(b, vector, splat(-most));
  return arith::MinimumFOp::create(b, raised, splat(most));
}

/// `vector`, whose signless elements hold values of the type `integer`, as
/// floats. A bool is true if any bit of its byte is set.
static Value convertInteger(ImplicitLocOpBuilder &b, Value vector, Type integer,
                            Type real) {
  auto type = cast<VectorType>(vector.getType());
  if (integer.isInteger(1))
    vector = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ne, vector,
        arith::ConstantOp::create(b, b.getZeroAttr(type)));
  if (integer.isInteger(1) || integer.isUnsignedInteger())
    return arith::UIToFPOp::create(b, type.clone(real), vector);
  return arith::SIToFPOp::create(b, type.clone(real), vector);
}

/// Converts `vector` to the output type, by way of f32 as PyTorch does.
Value GatherEmitter::convert(Value vector) {
  if (problem.source == problem.target)
    return vector;
  auto resize = [&](Type element) {
    auto type = cast<VectorType>(vector.getType());
    if (type.getElementTypeBitWidth() < element.getIntOrFloatBitWidth())
      vector = arith::ExtFOp::create(b, type.clone(element), vector);
    else if (type.getElementType() != element)
      vector = arith::TruncFOp::create(b, type.clone(element), vector);
  };
  Type between = problem.target.isF64() ? problem.target : b.getF32Type();
  if (problem.source.isInteger())
    vector = convertInteger(b, vector, problem.elementType, between);
  resize(between);
  if (problem.saturates)
    vector = clamp(b, vector, cast<FloatType>(problem.target));
  resize(problem.target);
  return vector;
}

/// The furthest that an element can be from the end of `axis`, and still lie
/// within `width` elements of the input's end. Nothing if there is no bound.
static std::optional<int64_t> countNearEnd(const PermuteProblem &problem,
                                           const Axis &axis, int64_t width) {
  int64_t count = 0;
  Carry first{1, axis.inStride, 1};
  for (const Carry &part :
       llvm::concat<const Carry>(ArrayRef(first), axis.carries)) {
    // A dynamic stride can be 0.
    if (!part.inStride.factor ||
        (!part.inStride.isStatic() && !problem.strides.empty()))
      return std::nullopt;
    int64_t steps = (width - 1) / part.inStride.factor;
    if (steps && !part.period.isStatic())
      return std::nullopt;
    count += steps * part.period.factor;
  }
  return count;
}

/// Copies the input's last elements to shared memory one by one, since a vector
/// load would read past the end. Each block near the end checks whether any of
/// its runs contains them.
void GatherEmitter::stageLastElements() {
  Int isLast = 1;
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (std::optional<int64_t> near = countNearEnd(problem, axis, g.in.width))
      isLast =
          both(isLast, blockTile.indices[number].to(wide) * g.tile[number] >=
                           read(axis.extent) - (g.box[number] + *near));
  SmallVector<TileDigit> digits{{g.getVectorAxis(), g.in.width}};
  for (unsigned axis : g.in.rows)
    digits.push_back({axis, g.box[axis]});
  auto copy = [&](const Int &item) {
    SmallVector<Int> at = getCoordinates(g, digits, item);
    auto locate = [&](const BlockTile::Frame &frame) {
      return frame.origin + frame.getStep(at) +
             frame.getJump(blockTile.getCarries(at[g.out.run.back()]));
    };
    Int offset = (span & -g.in.width) + at.back().to(wide);
    Int position = offset - locate(blockTile.input).to(wide);
    Int exists =
        both(position >= 0, position < blockTile.getLength(g.in).to(wide));
    for (unsigned axis : g.in.rows)
      if (g.hasEdge(axis))
        exists = both(at[axis] < blockTile.extents[axis], exists);
    b.when(exists, [&] {
      Value element = b.load(input, {offset});
      b.store(element, tile,
              {locate(blockTile.shared) +
               position.to(blockTile.narrow) * g.getSpacing()});
    });
  };
  b.when(isLast, [&] {
    b.barrier();
    b.share(thread, g.threads, g.in.width * g.in.rowCount, copy);
  });
}

void GatherEmitter::stageVector(Value vector, const Int &offset) {
  if (!g.scatters)
    return b.store(vector, tile, {offset});
  Int next = 0;
  for (Value element : vector::ToElementsOp::create(b, vector).getResults()) {
    b.store(element, tile, {offset + next});
    next = next + g.getSpacing();
  }
}

/// Copies the tile from the input to shared memory. A vector is stored even if
/// its load was skipped: with a condition on each store, ptxas would run out of
/// predicates and serialize the loads.
void GatherEmitter::stage() {
  ThreadWalk walk(blockTile, g.in, thread);
  SmallVector<std::tuple<Int, Int, Value>> loaded;
  Int whole = span & -g.in.width;
  for (int64_t step = 0; step < g.in.steps && !whole.is(0); ++step) {
    ThreadWalk::Vector vector = walk.get(step);
    Int exists = vector.exists();
    if (g.overhangs)
      exists = both(exists, vector.offset.to(wide) < whole);
    loaded.emplace_back(
        walk.isInBox(step), vector.sourceOffsets.front(),
        b.name("loaded", loadIf(exists, input, vector.offset, g.in.width)));
  }
  for (const std::tuple<Int, Int, Value> &entry : loaded)
    b.when(std::get<0>(entry),
           [&] { stageVector(std::get<2>(entry), std::get<1>(entry)); });
  if (g.overhangs)
    stageLastElements();
  b.barrier();
}

/// Transposes the gathered `units`, and stores a vector to each of
/// `transposedRows` rows.
void GatherEmitter::store(const Int &offset, ArrayRef<Value> units) {
  if (units.size() == 1 && g.transposedRows == 1)
    return b.store(convert(units.front()), output, {offset});
  SmallVector<SmallVector<Value>> rows(g.transposedRows);
  for (Value unit : units)
    for (auto [index, element] :
         llvm::enumerate(vector::ToElementsOp::create(b, unit).getResults()))
      rows[index % g.transposedRows].push_back(element);
  const Int &stride = blockTile.output.strides[problem.inputOrder.front()];
  for (auto [index, elements] : llvm::enumerate(rows)) {
    Value run = vector::FromElementsOp::create(
        b, VectorType::get({g.out.width}, problem.source), elements);
    b.store(convert(run), output,
            {offset + stride * static_cast<int64_t>(index)});
  }
}

/// Stores the in-bounds `vectors`, with one branch for each distinct `isInRun`.
void GatherEmitter::storeAll(ArrayRef<ThreadWalk::Vector> vectors,
                             int64_t elements) {
  auto gather = [&](const ThreadWalk::Vector &vector, const Int &condition) {
    return llvm::map_to_vector(vector.sourceOffsets, [&](const Int &source) {
      return b.name("unit", loadIf(condition, g.isStaged() ? tile : input,
                                   source, elements));
    });
  };
  // Without staging, all loads go before the first store, to overlap their
  // latencies.
  SmallVector<SmallVector<Value>> units(vectors.size());
  llvm::MapVector<Value, SmallVector<size_t>> groups;
  for (auto [step, vector] : llvm::enumerate(vectors)) {
    if (vector.isInRun.is(0))
      continue;
    groups[vector.isInRun.getValue()].push_back(step);
    if (!g.isStaged())
      units[step] = gather(vector, vector.exists());
  }
  for (ArrayRef<size_t> steps : llvm::make_second_range(groups))
    b.when(vectors[steps.front()].isInRun, [&] {
      for (size_t step : steps)
        b.when(vectors[step].hasRow, [&] {
          store(vectors[step].offset,
                g.isStaged() ? gather(vectors[step], 1) : units[step]);
        });
    });
}

void GatherEmitter::storeVectors() {
  ThreadWalk walk(blockTile, g.out, thread);
  storeAll(llvm::map_to_vector(llvm::seq(g.out.steps),
                               [&](int64_t step) { return walk.get(step); }),
           g.getGatherWidth());
}

/// Stores the elements at the ends of runs that no aligned vector covers.
void GatherEmitter::storeEnds(const TileSide &ends) {
  unsigned last = g.out.run.back();
  // With a halo, only the first and the last tile along the run's last axis
  // have partial vectors.
  Int rest = read(problem.axes[last].extent) -
             blockTile.indices[last].to(wide) * g.tile[last];
  Int hasEnds = !g.hasHalo          ? 1
                : &ends == &g.heads ? equal(blockTile.indices[last], 0)
                                    : rest < g.box[last] + 1;
  b.when(hasEnds, [&] {
    ThreadWalk walk(blockTile, ends, thread);
    storeAll(
        llvm::map_to_vector(llvm::seq(ends.steps),
                            [&](int64_t step) { return walk.getEnd(step); }),
        1);
  });
}

OwningOpRef<ModuleOp> GatherEmitter::run() {
  if (g.isStaged())
    stage();
  storeVectors();
  for (const TileSide *ends : {&g.heads, &g.tails})
    if (ends->steps)
      storeEnds(*ends);
  return b.finish();
}

OwningOpRef<ModuleOp> emitGather(const PermuteGeometry &g) {
  return GatherEmitter(g).run();
}

} // namespace mlir::swz::permute
