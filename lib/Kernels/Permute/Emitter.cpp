//===- Emitter.cpp - A planned permutation as IR --------------------------===//

#include "Kernels/Permute/Emitter.h"

#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"
#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Places.h"
#include "Target/GridFormula.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>

namespace mlir::swz {

/// `array`, as a memref of the `element` that is moved. Only the pointer
/// counts, and the cast goes away with the conversion to LLVM.
static Value withElements(ImplicitLocOpBuilder &b, Value array, Type element) {
  MemRefType type = getMemRefType(array);
  if (type.getElementType() == element)
    return array;
  return UnrealizedConversionCastOp::create(b, type.clone(element), array)
      .getResult(0);
}

namespace {

class Emitter {
public:
  explicit Emitter(const PermuteGeometry &g);
  OwningOpRef<ModuleOp> run();

private:
  Int read(const Size &size);
  Value flatten(StringRef name, Value array, Type element, const Int &length);
  Value loadIf(const Int &condition, Value memref, const Int &offset,
               int64_t elements);
  Value convert(Value vector);

  /// Calls `body` with `count` numbers for each run of `side` that exists, and
  /// with the run's offsets in its array and in the source.
  void forEachRun(const TileSide &side, int64_t count,
                  function_ref<void(Int, Int, Int)> body);

  void stage();
  void stageVectors();
  void storeVectors();
  void storeEnds();

  const PermuteGeometry &g;
  const PermuteProblem &problem;
  KernelBuilder b;
  Value input, output, tile;
  Type wide;
  DenseMap<unsigned, Int> symbols;
  std::map<std::pair<int64_t, SmallVector<unsigned, 2>>, Int> products;
  Int thread, span;
  TilePlace place;
};

} // namespace

static int64_t countBlocks(const PermuteGeometry &g) {
  int64_t blocks = 1;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    blocks *= ceilDiv(axis.extent.factor, side);
  return blocks;
}

Emitter::Emitter(const PermuteGeometry &g)
    : g(g), problem(*g.problem), b(problem.source.getContext(), problem.name,
                                   countBlocks(g), {g.threads, 1}),
      input(b.addArray("input", problem.inputType)),
      output(b.addArray("output", problem.outputType)),
      wide(TilePlace::getWideType(problem)),
      thread(b.name("thread", b.getThreadId(b.getI32Type()))),
      place(g, b.name("block", b.getBlockId(b.getI32Type())),
            [&](const Size &size) { return read(size); }) {
  b.getContext()->loadDialect<ub::UBDialect>();
  b.name("from", place.input.origin);
  b.name("to", place.output.origin);
  b.name("shift", place.shared.origin);
  span = 1;
  std::vector<GridFactor> grid;
  for (auto [axis, side, stride] :
       llvm::zip(problem.axes, g.tile, place.input.strides)) {
    span = span + (read(axis.extent) - 1) * stride;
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
  if (g.isStaged)
    tile = b.addShared("tile", {g.sharedElements}, problem.source, g.encoding);
}

Int Emitter::read(const Size &size) {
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

Value Emitter::flatten(StringRef name, Value array, Type element,
                       const Int &length) {
  std::optional<int64_t> known = length.getConstant();
  OpFoldResult size =
      known ? OpFoldResult(b.getIndexAttr(*known)) : b.getIndex(length);
  return b.name(
      name,
      memref::ReinterpretCastOp::create(
          b, MemRefType::get({known.value_or(ShapedType::kDynamic)}, element),
          withElements(b, array, element), b.getIndexAttr(0), {size},
          {b.getIndexAttr(1)}));
}

/// Each load has a branch of its own, so that none waits for another.
Value Emitter::loadIf(const Int &condition, Value memref, const Int &offset,
                      int64_t elements) {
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

/// Like PyTorch, it goes by way of f32.
Value Emitter::convert(Value vector) {
  if (problem.source == problem.target)
    return vector;
  for (Type element : {Type(b.getF32Type()), problem.target}) {
    auto type = cast<VectorType>(vector.getType());
    if (type.getElementTypeBitWidth() < element.getIntOrFloatBitWidth())
      vector = arith::ExtFOp::create(b, type.clone(element), vector);
    else if (type.getElementType() != element)
      vector = arith::TruncFOp::create(b, type.clone(element), vector);
  }
  return vector;
}

void Emitter::forEachRun(const TileSide &side, int64_t count,
                         function_ref<void(Int, Int, Int)> body) {
  SmallVector<TileDigit> digits{{g.getVectorAxis(), count}};
  for (unsigned axis : side.rows)
    digits.push_back({axis, g.tile[axis]});
  const TilePlace::Frame &array = &side == &g.in ? place.input : place.output,
                         &source = place.getSource();
  b.share(thread, g.threads, count * side.rowCount, [&](Int item) {
    SmallVector<Int> at = getCoordinates(g, digits, item);
    Int exists = 1;
    for (unsigned axis : side.rows)
      if (g.hasEdge(axis))
        exists = both(exists, at[axis] < place.extents[axis]);
    b.when(exists, [&] {
      Int start = b.name("start", array.origin + array.getStep(at));
      body(at.back(), start, b.name("row", source.origin + source.getStep(at)));
    });
  });
}

void Emitter::stageVectors() {
  Walk walk(place, g.in, thread);
  SmallVector<std::pair<Walk::Vector, Value>> loaded;
  for (int64_t step = 0; step < g.in.steps; ++step) {
    Walk::Vector vector = walk.get(step);
    loaded.emplace_back(vector,
                        b.name("loaded", loadIf(vector.exists, input,
                                                vector.offset, g.in.width)));
  }
  for (const std::pair<Walk::Vector, Value> &entry : loaded)
    b.when(entry.first.exists, [&] {
      b.store(entry.second, tile, {entry.first.row + entry.first.position});
    });
}

/// The input may end in the middle of a vector. A block that has that one goes
/// by elements.
void Emitter::stage() {
  Int isClear = 1;
  if (g.overhangs) {
    SmallVector<Int> last;
    for (const Int &extent : place.extents)
      last.push_back(extent - 1);
    isClear =
        place.input.origin + place.input.getStep(last) < (span & -g.in.width);
  }
  if (!problem.hasStaticSpan || problem.span >= g.in.width)
    b.when(isClear, [&] { stageVectors(); });
  b.when(isClear ^ 1, [&] {
    forEachRun(g.in, g.in.length, [&](Int position, Int start, Int row) {
      b.when(position < place.getLength(g.in), [&] {
        b.store(b.load(input, {start + position.to(wide)}), tile,
                {row + position});
      });
    });
  });
  b.barrier();
}

void Emitter::storeVectors() {
  Walk walk(place, g.out, thread);
  auto store = [&](const Walk::Vector &vector, ArrayRef<Value> units) {
    Value run = units.front();
    if (units.size() > 1) {
      SmallVector<Value> elements;
      for (Value unit : units)
        llvm::append_range(elements,
                           vector::ToElementsOp::create(b, unit).getResults());
      run = vector::FromElementsOp::create(
          b, VectorType::get({g.out.width}, problem.source), elements);
    }
    b.store(convert(run), output, {vector.offset});
  };
  SmallVector<std::pair<Walk::Vector, SmallVector<Value>>> loaded;
  for (int64_t step = 0; step < g.out.steps; ++step) {
    Walk::Vector vector = walk.get(step);
    SmallVector<Int> sources = walk.getSources(vector);
    auto gather = [&](const Int &condition) {
      return llvm::map_to_vector(sources, [&](const Int &source) {
        return b.name("unit", loadIf(condition, g.isStaged ? tile : input,
                                     source, g.unit));
      });
    };
    // Global memory is slow enough for all loads to go before the first store.
    if (g.isStaged)
      b.when(vector.exists, [&] { store(vector, gather(1)); });
    else
      loaded.emplace_back(vector, gather(vector.exists));
  }
  for (const std::pair<Walk::Vector, SmallVector<Value>> &entry : loaded)
    b.when(entry.first.exists, [&] { store(entry.first, entry.second); });
}

/// What lies before a run's first aligned vector, and after its last.
void Emitter::storeEnds() {
  int64_t width = g.out.width;
  Int length = place.getLength(g.out);
  forEachRun(g.out, 2 * width, [&](Int slot, Int start, Int row) {
    Int head = b.name("head", (0 - start.to(place.narrow)) & (width - 1));
    Int tail = b.name("tail", head + (max(length - head, 0) & -width));
    Int isTail = slot / width, position = isTail * tail + slot % width;
    b.when(both(position < length, equal(isTail, 1) | (position < head)), [&] {
      Value element = b.loadVector(g.isStaged ? tile : input,
                                   {row + place.getDistance(position)}, 1);
      b.store(convert(element), output, {start + position.to(wide)});
    });
  });
}

OwningOpRef<ModuleOp> Emitter::run() {
  if (g.isStaged)
    stage();
  storeVectors();
  if (!g.out.isAligned())
    storeEnds();
  return b.finish();
}

OwningOpRef<ModuleOp> emitPermute(const PermuteGeometry &geometry) {
  return Emitter(geometry).run();
}

OwningOpRef<ModuleOp> emitNothing(const PermuteProblem &problem) {
  KernelBuilder b(problem.source.getContext(), problem.name, 1, {1, 1});
  b.addArray("input", problem.inputType);
  b.addArray("output", problem.outputType);
  return b.finish();
}

void adoptTranspose(ModuleOp transpose, const PermuteProblem &problem) {
  transpose.walk([&](gpu::GPUFuncOp kernel) {
    auto b =
        ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
    SmallVector<Type, 2> types{problem.inputType, problem.outputType};
    kernel.setName(problem.name);
    kernel.setFunctionType(b.getFunctionType(types, {}));
    for (auto [argument, type] : llvm::zip(kernel.getArguments(), types)) {
      MemRefType matrices = getMemRefType(argument);
      if (matrices == type)
        continue;
      auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
      BlockArgument(argument).setType(type);
      Value merged = memref::ReinterpretCastOp::create(
          b, matrices, withElements(b, argument, problem.source), 0,
          matrices.getShape(), computeStrides(matrices.getShape()));
      merged.setLoc(NameLoc::get(b.getStringAttr("matrices")));
      for (OpOperand *use : uses)
        use->set(merged);
    }
  });
}

} // namespace mlir::swz
