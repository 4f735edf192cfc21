//===- NamedLayouts.cpp - Setting a buffer's layout by its name -----------===//
//
// The named buffers first lose their encodings. They are then plain buffers as
// `swz-auto-swizzle` knows them, so whatever would stop that pass from changing
// a layout is an error here.
//
//===----------------------------------------------------------------------===//

#include "swz/Transforms/NamedLayouts.h"

#include "Analysis/Accesses.h"
#include "Analysis/BufferNames.h"
#include "AutoLayout/ApplyFunction.h"
#include "AutoLayout/Candidates.h"
#include "AutoLayout/SetEncoding.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "mlir/IR/Verifier.h"
#include "swz/IR/SwzOps.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/StringMap.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// The roots of the buffers that `listSharedBuffers` lists.
static SmallVector<Value> findSharedRoots(const BufferAnalysis &buffers,
                                          StringRef kernel) {
  DenseSet<Operation *> others;
  for (const Launch &launch : buffers.getLaunches())
    if (launch.name != kernel)
      others.insert(launch.kernel);
  if (others.size() == buffers.getLaunches().size())
    others.clear();
  SmallVector<Value> roots;
  for (const Buffer &buffer : buffers.getBuffers()) {
    auto isReinterpreted = [](OpOperand *use) {
      return isa<memref::ViewOp, ViewOp>(use->getOwner());
    };
    bool isPool = llvm::any_of(buffer.uses, isReinterpreted) &&
                  llvm::all_of(buffer.uses, [&](OpOperand *use) {
                    return isReinterpreted(use) || touchesNoElement(*use);
                  });
    for (Value root : buffer.roots)
      if (!isPool && isa<MemRefType>(root.getType()) &&
          isShared(root.getType()) && !others.contains(buffers.getKernel(root)))
        roots.push_back(root);
  }
  return roots;
}

std::vector<SharedBuffer> listSharedBuffers(ModuleOp module, StringRef kernel) {
  BufferAnalysis buffers(module);
  SetVector<std::pair<StringRef, Type>> distinct;
  for (Value root : findSharedRoots(buffers, kernel))
    distinct.insert({getBufferName(root, buffers), root.getType()});
  std::vector<SharedBuffer> list;
  for (auto [name, type] : distinct)
    list.push_back({name.str(), cast<MemRefType>(type)});
  return list;
}

/// The layout that `text` gives a buffer of `type`.
static Expected<Layout> parseLayoutFor(StringRef text, MemRefType type) {
  if (!type.hasStaticShape())
    return fail("its shape is dynamic");
  return parseLayout(text, type.getShape(),
                     getElementBytes(type.getElementType()) * CHAR_BIT);
}

/// Whether a buffer of `type` has the layout `text` already.
static bool hasLayout(MemRefType type, StringRef text) {
  std::optional<Layout> own = llvm::expectedToOptional(getLayout(type));
  std::optional<Layout> wanted =
      llvm::expectedToOptional(parseLayoutFor(text, type));
  return own && wanted && dropEncoding(type).getLayout().isIdentity() &&
         own->isEquivalentTo(*wanted);
}

namespace {

class LayoutSetter {
public:
  LayoutSetter(ModuleOp module, StringRef kernel, const Arch &arch)
      : module(module), kernel(kernel), arch(arch),
        rewriter(module.getContext()) {}

  Error run(ArrayRef<NamedLayout> layouts);

private:
  Error checkNames(ArrayRef<NamedLayout> layouts);
  Error clear(Value &root);
  Error set(Value root);

  ModuleOp module;
  StringRef kernel;
  Arch arch;
  IRRewriter rewriter;
  /// Made again after each change.
  std::optional<BufferAnalysis> buffers;
  llvm::StringMap<const NamedLayout *> byName;
  /// The roots that have their new layouts.
  DenseSet<Value> finished;
  /// The functions that no encoding expresses, each with its roots.
  SmallVector<std::pair<IndexFunction, SmallVector<Value>>, 0> functions;
};

} // namespace

Error LayoutSetter::checkNames(ArrayRef<NamedLayout> layouts) {
  SetVector<StringRef> names;
  for (Value root : findSharedRoots(*buffers, kernel))
    if (StringRef name = getBufferName(root, *buffers); !name.empty())
      names.insert(name);
  for (const NamedLayout &layout : layouts) {
    if (!names.contains(layout.buffer))
      return fail("no shared buffer is called '{0}'; {1}{2}", layout.buffer,
                  names.empty() ? "none has a name" : "the names are ",
                  llvm::iterator_range(names));
    if (!byName.try_emplace(layout.buffer, &layout).second)
      return fail("'{0}' is given two layouts", layout.buffer);
  }
  return Error::success();
}

/// Takes the encoding off the buffer of `root`, which may get another root.
Error LayoutSetter::clear(Value &root) {
  if (!buffers->getBuffer(root).isSwizzled)
    return Error::success();
  if (Error error = clearEncoding(rewriter, root, *buffers).moveInto(root))
    return error;
  buffers.emplace(module);
  return Error::success();
}

/// Gives its layout to the plain buffer of `root`, and to all that must have
/// the same one.
Error LayoutSetter::set(Value root) {
  const NamedLayout &given = *byName.at(getBufferName(root, *buffers));
  // A buffer that nothing accesses is no candidate.
  Candidate group{{root}};
  for (Candidate &candidate : findCandidates(*buffers))
    if (llvm::is_contained(candidate.roots, root))
      group = std::move(candidate);
  if (!group.obstacle.empty())
    return fail("{0}", group.obstacle);
  for (Value peer : group.roots)
    if (const NamedLayout *other = byName.lookup(getBufferName(peer, *buffers));
        other && other->layout != given.layout)
      return fail("it must have the same layout as '{0}'", other->buffer);
  finished.insert_range(group.roots);
  if (given.isAuto())
    return Error::success();

  MemRefType type = getMemRefType(root);
  if (IndexFunction::isOne(given.layout) && type.hasStaticShape()) {
    Expected<IndexFunction> function =
        IndexFunction::parse(given.layout, type.getShape());
    if (!function)
      return function.takeError();
    if (!findLayoutWithOffsets(type.getShape(), function->offsets)) {
      functions.emplace_back(std::move(*function), group.roots);
      return Error::success();
    }
  }
  Expected<Layout> layout = parseLayoutFor(given.layout, type);
  if (!layout)
    return layout.takeError();
  if (layout->isIdentity())
    return Error::success();
  for (Value member : group.roots)
    if (Error error = reserveElements(rewriter, member,
                                      layout->getExtraElements(), *buffers))
      return error;
  for (Value member : group.roots)
    setEncoding(rewriter, member, getEncodingAttr(module.getContext(), *layout),
                *buffers);
  buffers.emplace(module);
  return Error::success();
}

Error LayoutSetter::run(ArrayRef<NamedLayout> layouts) {
  buffers.emplace(module);
  if (Error error = checkNames(layouts))
    return error;
  SmallVector<std::pair<Value, StringRef>> named;
  for (Value root : findSharedRoots(*buffers, kernel)) {
    const NamedLayout *given = byName.lookup(getBufferName(root, *buffers));
    if (given && !hasLayout(getMemRefType(root), given->layout))
      named.emplace_back(root, given->buffer);
  }
  auto explain = [](Location loc, StringRef name, Error error) {
    return failAt(loc, "cannot set the layout of '{0}': {1}", name,
                  llvm::toString(std::move(error)));
  };
  for (auto &[root, name] : named)
    if (Error error = clear(root))
      return explain(root.getLoc(), name, std::move(error));
  for (auto [root, name] : named)
    if (Error error = finished.contains(root) ? Error::success() : set(root))
      return explain(root.getLoc(), name, std::move(error));
  // These come last, since they expand copies for the layouts of that moment.
  for (const auto &[function, roots] : functions) {
    Location loc = roots.front().getLoc();
    StringRef name = getBufferName(roots.front(), buffers.emplace(module));
    if (Error error = applyIndexFunction(rewriter, module, roots, function,
                                         {arch.version}))
      return explain(loc, name, std::move(error));
  }
  return Error::success();
}

LogicalResult setNamedLayouts(ModuleOp module, ArrayRef<NamedLayout> layouts,
                              StringRef kernel, StringRef arch) {
  if (layouts.empty())
    return success();
  loadCreatedDialects(module.getContext());
  Expected<Arch> target = Arch::get(arch);
  if (failed(report(target ? LayoutSetter(module, kernel, *target).run(layouts)
                           : target.takeError(),
                    UnknownLoc::get(module.getContext()))))
    return failure();
  return verify(module);
}

} // namespace mlir::swz
