//===- ModuleCost.h - The kernels' times under the buffers' layouts -*- C++
//-*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_MODULECOST_H
#define SWZ_LIB_AUTOLAYOUT_MODULECOST_H

#include "AutoLayout/Budget.h"
#include "AutoLayout/Options.h"

namespace mlir::swz {

/// One block of a kernel, under the layouts that are picked now.
struct KernelCost {
  Work work;
  int64_t threads = 1;
  /// `usedBytes` includes what the picks add.
  SharedMemoryBudget budget;
};

/// Estimates what a change of one buffer's layout does to the time of the
/// kernels that access it, and picks the layouts of all buffers.
class ModuleCost {
public:
  ModuleCost() = default;
  ModuleCost(std::vector<KernelCost> kernels, const Gpu &gpu)
      : kernels(std::move(kernels)), gpu(&gpu) {}

  /// The kernels with every buffer as it is.
  ArrayRef<KernelCost> getKernels() const { return kernels; }

  /// The estimated time of a block of the kernel with this index.
  double getTime(size_t kernel) const;

  /// Changes the layout of `choice` in every kernel.
  void change(const LayoutChoice &choice, const LayoutOption &from,
              const LayoutOption &to);

  /// The time of the kernels if `choice` changes from `from`, which it has
  /// here, to `to`, as a share of their time with `from`. It is under 1 only if
  /// the gain is more than chance and the model's error can explain.
  double compare(const LayoutChoice &choice, const LayoutOption &from,
                 const LayoutOption &to) const;

  /// Whether the kernels have the shared memory for that change.
  bool fits(const LayoutChoice &choice, const LayoutOption &from,
            const LayoutOption &to) const;

  /// The blocks of `kernel` that fit on a multiprocessor with `moreBytes`.
  int64_t getOccupancy(const KernelCost &kernel, int64_t moreBytes = 0) const;

  /// Sets `unpadded`, `best` and `denied` of each choice, whose first options
  /// this object has. With `tracedOnly`, predicted options are passed over.
  void pick(MutableArrayRef<LayoutChoice> choices, int64_t maxPaddingBytes,
            bool tracedOnly) const;

private:
  std::vector<KernelCost> kernels;
  const Gpu *gpu = nullptr;
};

/// The wavefronts that `to` saves over `from`, less those that chance explains.
double getSaving(const LayoutChoice &choice, const LayoutOption &from,
                 const LayoutOption &to);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_MODULECOST_H
