//===- StoredProblem.cpp - A problem in the order of its storage ----------===//

#include "Search/StoredProblem.h"

#include "Layout/Requests.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

namespace mlir::swz {

Storage Storage::get(const Layout &layout) {
  const std::optional<SharedParams> &params = layout.getSharedParams();
  return {params ? params->order : getRowMajorOrder(layout.getShape().size())};
}

Layout Storage::getLayout(llvm::ArrayRef<int64_t> shape) const {
  Layout layout = Layout::getIdentity(shape);
  if (order != getRowMajorOrder(shape.size()))
    layout = llvm::cantFail(Layout::get(shape, SharedParams{1, 1, 1, order}));
  return rowPadding ? llvm::cantFail(layout.withGaps(
                          Gap{shape[order.front()], rowPadding}))
                    : layout;
}

int64_t Storage::getStep(llvm::ArrayRef<int64_t> shape) const {
  return order.empty() ? 1 : llvm::product_of(shape.drop_front(order[0] + 1));
}

StoredProblem::StoredProblem(const SearchProblem &original, Storage storage)
    : SearchProblem(original), originalShape(original.shape),
      storage(std::move(storage)) {
  if (isPlain())
    return;
  for (auto [size, dim] : llvm::zip(llvm::reverse(shape), this->storage.order))
    size = originalShape[dim];
  shape.back() += this->storage.rowPadding;
  Layout layout = this->storage.getLayout(originalShape);
  for (Pattern &pattern : patterns)
    pattern.request =
        getPhysicalRequest(pattern.request, elementBytes, [&](int64_t offset) {
          return layout.apply(offset);
        });
}

bool StoredProblem::isPlain() const {
  return !storage.rowPadding && storage.order == getRowMajorOrder(shape.size());
}

std::optional<int64_t> StoredProblem::getPaddedRow() const {
  return storage.rowPadding ? std::optional(shape.back()) : std::nullopt;
}

std::optional<Layout> StoredProblem::getOriginal(const Layout &stored) const {
  if (isPlain())
    return stored;
  if (stored.getXorMap() || (storage.rowPadding && stored.hasSwizzle()))
    return std::nullopt;
  std::optional<Layout> layout =
      Storage{storage.order}.getLayout(originalShape);
  if (std::optional<SharedParams> params = stored.getSharedParams()) {
    params->order = storage.order;
    layout = llvm::expectedToOptional(Layout::get(originalShape, *params));
  }

  int64_t pitch = shape.back(), row = pitch - storage.rowPadding;
  std::map<int64_t, int64_t> paddings;
  if (storage.rowPadding)
    paddings[row] = storage.rowPadding;
  for (Gap gap : stored.getGaps()) {
    if (storage.rowPadding && gap.interval % pitch)
      return std::nullopt;
    paddings[gap.interval * row / pitch] += gap.padding;
  }
  if (!layout || paddings.empty())
    return layout;
  llvm::SmallVector<Gap> gaps;
  for (auto [interval, padding] : paddings)
    gaps.push_back({interval, padding});
  return llvm::expectedToOptional(layout->withGaps(gaps));
}

} // namespace mlir::swz
