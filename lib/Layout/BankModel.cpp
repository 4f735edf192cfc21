//===- BankModel.cpp - What a warp's shared-memory request costs ----------===//

#include "swz/Layout/BankModel.h"

#include "Layout/Lanes.h"
#include "Layout/SpecialRequests.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

static constexpr uint32_t kFirstQuarter = 0xff;
static constexpr std::array<StringLiteral, 6> kKindNames = {
    "load", "store", "atomic", "ldmatrix", "stmatrix", "cp.async"};

StringRef stringifyAccessKind(AccessKind kind) {
  return kKindNames[static_cast<size_t>(kind)];
}

std::optional<AccessKind> symbolizeAccessKind(StringRef name) {
  for (auto [index, known] : enumerate(kKindNames))
    if (known == name)
      return static_cast<AccessKind>(index);
  return std::nullopt;
}

Error BankModel::verify() const {
  if (!isPowerOf2_32(banks) || banks < 4 || banks > kMaxBanks)
    return fail("the bank count must be a power of two from 4 to {0}, but is "
                "{1}",
                kMaxBanks, banks);
  if (!isPowerOf2_32(groupLanes) || groupLanes > kWarpLanes)
    return fail("the group size must be a power of two from 1 to {0}, but is "
                "{1}",
                kWarpLanes, groupLanes);
  return Error::success();
}

/// Whether each active lane shares its address with lane `lane ^ distance`,
/// wherever that one is active too.
static bool pairsUp(const WarpRequest &request, unsigned distance) {
  return all_of(getLanes(request.mask), [&](unsigned lane) {
    unsigned other = lane ^ distance;
    return !(request.mask >> other & 1) ||
           request.offsets[lane] == request.offsets[other];
  });
}

SmallVector<uint32_t, 4>
BankModel::getGroups(const WarpRequest &request) const {
  unsigned words = std::max<int64_t>(request.bytes / kBankBytes, 1);
  unsigned size = std::max(groupLanes / words, 1U);
  if (pairsLoads && words > 1 && request.kind == AccessKind::Load &&
      (pairsUp(request, 1) || pairsUp(request, 2)))
    size *= 2;
  SmallVector<uint32_t, 4> groups;
  for (unsigned first = 0; first < kWarpLanes; first += size)
    if (uint32_t lanes = request.mask & maskTrailingOnes<uint32_t>(size)
                                            << first)
      groups.push_back(lanes);
  return groups;
}

RequestCost BankModel::getCost(const WarpRequest &request) const {
  // Accesses are aligned to their width, so two collide in all of their banks
  // or in none, and the first word of each decides.
  auto getWord = [&](unsigned lane) {
    return static_cast<uint64_t>(request.offsets[lane]) / kBankBytes;
  };
  RequestCost cost;
  SmallVector<uint32_t, 4> groups = getGroups(request);
  // The first two groups of lanes can share a wavefront, but only if the warp's
  // last lanes are idle.
  if (pairsLoads && request.mask != ~0U && isMask_32(request.mask) &&
      groups.size() > 1 && groups.front() == kFirstQuarter &&
      fitsOneWavefront(request, groups[0] | groups[1])) {
    groups[1] |= groups[0];
    groups.erase(groups.begin());
  }
  for (uint32_t group : groups) {
    std::array<uint32_t, kMaxBanks> lanes{};
    std::array<unsigned, kMaxBanks> depth{};
    for (unsigned lane : getLanes(group)) {
      unsigned bank = getWord(lane) & (banks - 1);
      // Atomics on one word are serialized; other accesses share a wavefront.
      bool shared = false;
      if (request.kind != AccessKind::Atomic)
        for (uint32_t rest = lanes[bank]; rest && !shared; rest &= rest - 1)
          shared = getWord(countr_zero(rest)) == getWord(lane);
      depth[bank] += !shared;
      lanes[bank] |= 1U << lane;
    }
    unsigned bank = max_element(depth) - depth.begin();
    cost.wavefronts += depth[bank];
    ++cost.ideal;
    if (depth[bank] > cost.ways) {
      cost.ways = depth[bank];
      cost.bank = bank;
      cost.lanes = lanes[bank];
    }
  }
  return cost;
}

} // namespace mlir::swz
