//===- RowCuts.cpp - Cutting unaligned output rows into tiles -------------===//

#include "Kernels/Transpose/RowCuts.h"

#include <numeric>

namespace mlir::swz {

int64_t getMaxLead(int64_t step, int64_t unit) {
  return unit - std::gcd(unit, step);
}

void forEachRowEnd(KernelBuilder &b, const TransposeShape &shape,
                   const RowCuts &cuts, const Int &thread,
                   function_ref<void(Int r, Int c, Int row)> copy) {
  int64_t rows = shape.rows, width = cuts.width;
  if (rows % width == 0)
    return;
  for (bool isTail : {false, true}) {
    Int holdsEnd = isTail ? cuts.top + shape.tileRows >= rows - width + 1
                          : equal(cuts.top, 0);
    b.when(holdsEnd, [&] {
      b.share(thread, shape.threads, shape.tileCols * width, [&](Int item) {
        Int c = item / width;
        Int start = cuts.target + c.to(cuts.wide) * rows;
        Int lead = start.to(b.getI32Type()) & (cuts.unit - 1);
        Int end = isTail ? rows : 0;
        Int run = end - ((start + end) & (width - 1));
        Int row = run + (item % width).to(cuts.wide);
        Int r = (row - cuts.top).to(b.getI32Type());
        Int exists = isTail ? row < rows : both(run < 0, row >= 0);
        // A run can reach past both ends of a short row.
        if (rows < width)
          exists = both(exists, isTail ? row >= 0 : row < rows);
        Int isMine = both(r + lead >= 0, r + lead < shape.tileRows);
        b.when(both(both(exists, isMine), c < cuts.columns),
               [&] { copy(r, c, row); });
      });
    });
  }
}

} // namespace mlir::swz
