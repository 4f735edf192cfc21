//===- Hardware.h - Sizes that NVIDIA's GPUs fix ----------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_HARDWARE_H
#define SWZ_LIB_LAYOUT_HARDWARE_H

#include <cstdint>

namespace mlir::swz {

/// The address spaces of NVVM that swz tells apart.
inline constexpr unsigned kGenericSpace = 0, kGlobalSpace = 1, kSharedSpace = 3,
                          kLocalSpace = 5, kTensorSpace = 6, kClusterSpace = 7;

/// Where swz takes shared memory to lie among generic addresses: far from any
/// other pointer.
inline constexpr int64_t kSharedWindow = int64_t{0x5357} << 48;

/// The address of a block's first array: the driver keeps what is below.
inline constexpr int64_t kFirstSharedAddress = 1024;

inline constexpr int64_t kMaxBlockThreads = 1024;

/// The shared memory that a block has without asking the driver for more.
/// Static arrays can never exceed it.
inline constexpr int64_t kMaxStaticSharedBytes = int64_t{48} * 1024;

/// The most shared memory that any GPU gives a block.
inline constexpr int64_t kMaxSharedBytes = int64_t{227} * 1024;

/// The most shared memory for a block on the GPUs that have less.
inline constexpr int64_t kTuringSharedBytes = int64_t{64} * 1024,
                         kDesktopSharedBytes = int64_t{99} * 1024,
                         kAmpereSharedBytes = int64_t{163} * 1024;

/// One row of banks, which is also the widest swizzle mode of TMA and wgmma.
inline constexpr int64_t kBankRowBytes = 128;

/// The units in which the L2 cache is tagged and filled.
inline constexpr int64_t kLineBytes = 128, kSectorBytes = 32;

/// The rows of a matrix of `ldmatrix`, and those after which a hardware swizzle
/// repeats.
inline constexpr int64_t kMatrixRows = 8;

/// Where dynamic shared memory starts: at a multiple of the longest period of
/// any hardware swizzle.
inline constexpr int64_t kPoolAlignment = kMatrixRows * kBankRowBytes;

/// What TMA needs of a tile's address, and the longest side of its box.
inline constexpr int64_t kTmaAlignment = 128, kMaxBoxSide = 256;

/// An alignment beyond any that matters.
inline constexpr unsigned kAnyAlignmentBits = 30;
inline constexpr int64_t kAnyAlignment = int64_t{1} << kAnyAlignmentBits;

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_HARDWARE_H
