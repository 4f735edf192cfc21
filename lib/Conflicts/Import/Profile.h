//===- Profile.h - What lifting leaves out of a kernel ----------*- C++ -*-===//
//
// A lifted kernel has only its addresses. Advice needs two more facts, which
// are kept as attributes: how much other work each block of code does, and
// which arrays the hardware reaches by addresses that it computes itself.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_PROFILE_H
#define SWZ_LIB_CONFLICTS_IMPORT_PROFILE_H

#include "Layout/TimeModel.h"
#include "mlir/IR/Operation.h"

namespace mlir::swz {

/// On a lifted array: the opcode of an instruction that depends on its layout,
/// and whose addresses no index decides, such as a bulk copy or a wgmma.
inline constexpr StringLiteral kFixedByAttrName = "swz.fixed_by";

/// On a lifted kernel: its symbol in the PTX.
inline constexpr StringLiteral kKernelSymbolAttrName = "swz.symbol";

/// On a lifted kernel with `.minnctapersm`: that number of blocks. `ptxas` then
/// takes all the registers that they leave it.
inline constexpr StringLiteral kLeastBlocksAttrName = "swz.least_blocks";

/// The work of one warp in one run of `block` of a lifted kernel, without its
/// shared accesses. Only the first block has `liveWords`.
Work getProfiledWork(Block *block);

namespace ptx {
struct File;
struct FlatKernel;

/// Adds the attributes to `lifted`, the function that was made of `kernel`.
void addProfile(const File &file, const FlatKernel &kernel, Operation *lifted);
} // namespace ptx

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_IMPORT_PROFILE_H
