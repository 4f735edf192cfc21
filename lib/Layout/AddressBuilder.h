//===- AddressBuilder.h - A layout's arithmetic -----------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_ADDRESSBUILDER_H
#define SWZ_LIB_LAYOUT_ADDRESSBUILDER_H

#include "swz/Layout/Layout.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::swz {

/// Computes physical offsets in any type `T` that has the integer operators and
/// converts from `int64_t`. Numbers, IR and C source all come from this one
/// formula, so they cannot disagree.
template <typename T>
class AddressBuilder {
public:
  /// `dynamicExtent` is asked for those dynamic extents that matter.
  explicit AddressBuilder(const Layout &layout,
                          llvm::function_ref<T(int64_t)> dynamicExtent = {})
      : layout(layout), dynamicExtent(dynamicExtent) {}

  /// The physical offset of the element at in-bounds `coordinates`.
  T fromCoordinates(llvm::ArrayRef<T> coordinates) const {
    llvm::ArrayRef<int64_t> order = layout.order;
    if (order.size() < 2)
      return applyMap(order.empty() ? T(0) : coordinates[0]);

    T column = coordinates[order[0]];
    const T &row = coordinates[order[1]];
    T width = extent(order[0]);
    std::optional<T> slice;
    auto append = [&](const T &index, auto getExtent) {
      slice = slice ? *slice * getExtent() + index : index;
    };
    for (int64_t dim : llvm::reverse(order.drop_front(2)))
      append(coordinates[dim], [&] { return extent(dim); });
    if (int64_t panel = layout.panelWidth) {
      append(column / T(panel), [&] { return width / T(panel); });
      column = column % T(panel);
      width = T(panel);
    }
    append(row, [&] { return extent(order[1]); });

    T start = *slice * width;
    if (layout.rowTerm.mask)
      return start + (column ^ applyTerm(layout.rowTerm, row));
    return applyMap(start + column);
  }

  /// A number of columns, less than a row, that moves any element by as many
  /// places; or 0.
  int64_t getColumnGroup() const {
    int64_t group = int64_t{1} << llvm::bit_width(layout.rowTerm.mask);
    return layout.isRowMajor() && group > 1 && group < layout.shape.back()
               ? group
               : 0;
  }

  /// Whether `fromOffset(a ^ b)` is always `fromOffset(a) ^ fromOffset(b)`.
  bool isLinear() const { return layout.offsetMap.has_value(); }

  /// The physical offset of the element at logical `offset`.
  T fromOffset(T offset) const {
    if (layout.offsetMap)
      return applyMap(offset);
    int64_t rank = static_cast<int64_t>(layout.shape.size());
    if (layout.isRowMajor()) {
      T row = offset / extent(rank - 1);
      if (rank > 2)
        row = row % extent(rank - 2);
      return offset ^ applyTerm(layout.rowTerm, row);
    }
    llvm::SmallVector<T, 4> coordinates(rank, T(0));
    for (int64_t dim = rank - 1; dim > 0; --dim) {
      T size = extent(dim);
      coordinates[dim] = offset % size;
      offset = offset / size;
    }
    coordinates[0] = offset;
    return fromCoordinates(coordinates);
  }

private:
  T extent(int64_t dim) const {
    int64_t size = layout.shape[dim];
    return size == Layout::kDynamic ? dynamicExtent(dim) : T(size);
  }

  static T applyTerm(XorTerm term, const T &source) {
    T moved =
        term.shift >= 0 ? source >> T(term.shift) : source << T(-term.shift);
    return moved & T(static_cast<int64_t>(term.mask));
  }

  T applyMap(const T &offset) const {
    T result = offset;
    if (!layout.offsetMap)
      return result;
    // A bit that flips three or more others is cheaper as one product.
    llvm::ArrayRef<XorTerm> terms = layout.offsetMap->getTerms();
    llvm::ArrayRef<int64_t> bases = layout.offsetMap->getBases();
    uint64_t multiplied = 0;
    for (size_t bit = 0; terms.size() > 2 && bit < bases.size(); ++bit)
      if (int64_t flips = bases[bit] ^ int64_t{1} << bit;
          llvm::popcount<uint64_t>(flips) > 2) {
        result =
            result ^ applyTerm({static_cast<int>(bit), 1}, offset) * T(flips);
        multiplied |= uint64_t{1} << bit;
      }
    for (XorTerm term : terms) {
      term.mask &= ~(term.shift >= 0 ? multiplied >> term.shift
                                     : multiplied << -term.shift);
      if (term.mask)
        result = result ^ applyTerm(term, offset);
    }
    return result;
  }

  const Layout &layout;
  llvm::function_ref<T(int64_t)> dynamicExtent;
};

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_ADDRESSBUILDER_H
