//===- SpecialRequestsTest.cpp - Copies and atomics, as measured ----------===//

#include "Layout/SpecialRequests.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace mlir::swz;

static std::array<int64_t, kWarpLanes> getLanes(const json::Object &record,
                                                StringRef key) {
  std::array<int64_t, kWarpLanes> lanes{};
  if (const json::Array *list = record.getArray(key))
    for (auto [lane, number] : zip(lanes, *list))
      lane = number.getAsInteger().value_or(0);
  return lanes;
}

static RequestCost getCost(const json::Object &record) {
  StringRef variant = record.getString("variant").value_or("");
  WarpRequest request{
      AccessKind::Atomic, record.getInteger("bytes").value_or(0),
      static_cast<uint32_t>(record.getInteger("mask").value_or(0)),
      getLanes(record, "offsets")};
  if (record.getString("op") == "atomic")
    return getAtomicCost({}, request,
                         variant == "add_one_unused"  ? AtomicForm::Counts
                         : variant.starts_with("cas") ? AtomicForm::Swaps
                                                      : AtomicForm::Loops);
  request.kind = AccessKind::AsyncCopy;
  bool hasSizes = record.getArray("source_sizes");
  CopySource source{variant == "ca" ? CopyForm::Cached
                    : hasSizes      ? CopyForm::BypassingWithSize
                                    : CopyForm::Bypassing,
                    getLanes(record, "source_offsets"), 0};
  for (auto [lane, size] : enumerate(getLanes(record, "source_sizes")))
    source.lanes |= static_cast<uint32_t>(size || !hasSizes) << lane;
  return getCopyCost({}, request, source);
}

TEST(SpecialRequests, OnlyWideLoadsWithGapsAreErratic) {
  WarpRequest request{AccessKind::Load, kMaxAccessBytes, 0x0f0f};
  EXPECT_TRUE(hasErraticCost({}, request));
  request.mask = 0x0fff;
  EXPECT_FALSE(hasErraticCost({}, request));
  EXPECT_FALSE(
      hasErraticCost({}, {AccessKind::Store, kMaxAccessBytes, 0x0f0f}));
}

TEST(SpecialRequests, CostWhatTheH100Counted) {
  auto file =
      MemoryBuffer::getFile(SWZ_TEST_DIR "/Inputs/copies_and_swaps.jsonl");
  ASSERT_TRUE(file);
  int count = 0;
  for (line_iterator line(**file); !line.is_at_end(); ++line, ++count) {
    json::Value record = cantFail(json::parse(*line));
    RequestCost cost = getCost(*record.getAsObject());
    EXPECT_EQ(cost.wavefronts, record.getAsObject()->getInteger("wavefronts"))
        << line->str();
    EXPECT_LE(cost.ideal, cost.wavefronts);
  }
  EXPECT_EQ(count, 260);
}
