//===- AddressBuilder.h - A layout's arithmetic -----------------*- C++ -*-===//
//
// The one formula from an element's indices to its physical offset. It is a
// template on the type of a number, so that the same code computes offsets,
// builds IR and prints C, and the three cannot disagree.
//
// Take an 8x32 tile under vec = 4, perPhase = 2 and maxPhase = 4. Its phase is
// `row / 2 % 4`, and moves whole chunks of 4. `Layout` folds the division, the
// remainder and the product into one shift and one mask:
//
//     row * 32 + (col ^ ((row << 1) & 12))
//
// So element (5, 6) is at 160 + (6 ^ 8) = 174. That is `fromCoordinates`. After
// a view has flattened the tile, only the logical offset 166 is left, and
// `fromOffset` finds the row's bits in it:
//
//     offset ^ ((offset >> 4) & 12)  =  166 ^ 8  =  174
//
// The second form needs rows whose length is a power of two. For other rows, or
// with panels or another order, `fromOffset` divides to get the indices back.
//
// Gaps come last: `[32:+4]` makes that 174 + 174 / 32 * 4 = 194.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_LAYOUT_ADDRESSBUILDER_H
#define SWZ_LIB_LAYOUT_ADDRESSBUILDER_H

#include "swz/Layout/Layout.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::swz {

/// `T` has the integer operators, and converts from `int64_t`.
template <typename T>
class AddressBuilder {
public:
  /// `dynamicExtent` is called for each dynamic extent that the formula needs.
  explicit AddressBuilder(const Layout &layout,
                          llvm::function_ref<T(int64_t)> dynamicExtent = {})
      : layout(layout), dynamicExtent(dynamicExtent) {}

  /// The physical offset of the element at in-bounds `coordinates`.
  T fromCoordinates(llvm::ArrayRef<T> coordinates) const {
    assert(coordinates.size() == layout.order.size() &&
           "one index for each dimension");
    auto strides = layout.gaps.empty() ? std::nullopt : layout.getStrides();
    if (!strides || strides->empty())
      return addGaps(swizzleCoordinates(coordinates));
    T sum = coordinates.front() * T(strides->front());
    for (size_t dim = 1; dim < coordinates.size(); ++dim)
      sum = sum + coordinates[dim] * T((*strides)[dim]);
    return sum;
  }

  /// The physical offset of the element at logical `offset`.
  T fromOffset(T offset) const { return addGaps(swizzleOffset(offset)); }

  /// What a shared encoding XORs into the columns of `row`.
  T getRowFlips(const T &row) const { return applyTerm(layout.rowTerm, row); }

private:
  T addGaps(const T &swizzled) const {
    T result = swizzled;
    for (Gap gap : layout.gaps)
      result = result + swizzled / T(gap.interval) * T(gap.padding);
    return result;
  }

  T swizzleCoordinates(llvm::ArrayRef<T> coordinates) const {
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
      return start + (column ^ getRowFlips(row));
    return applyMap(start + column);
  }

  T swizzleOffset(T offset) const {
    if (layout.offsetMap)
      return applyMap(offset);
    int64_t rank = static_cast<int64_t>(layout.shape.size());
    if (layout.isRowMajor()) {
      T row = offset / extent(rank - 1);
      if (rank > 2)
        row = row % extent(rank - 2);
      return offset ^ getRowFlips(row);
    }
    llvm::SmallVector<T, 4> coordinates(rank, T(0));
    for (int64_t dim = rank - 1; dim > 0; --dim) {
      T size = extent(dim);
      coordinates[dim] = offset % size;
      offset = offset / size;
    }
    coordinates[0] = offset;
    return swizzleCoordinates(coordinates);
  }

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
    // A term is a shift, a mask and an XOR. A bit that flips more than this
    // many others is cheaper as one product.
    constexpr int kMaxCheapTerms = 2;
    llvm::ArrayRef<XorTerm> terms = layout.offsetMap->getTerms();
    llvm::ArrayRef<int64_t> bases = layout.offsetMap->getBases();
    uint64_t multiplied = 0;
    for (size_t bit = 0; terms.size() > kMaxCheapTerms && bit < bases.size();
         ++bit)
      if (int64_t flips = bases[bit] ^ int64_t{1} << bit;
          llvm::popcount<uint64_t>(flips) > kMaxCheapTerms) {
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
