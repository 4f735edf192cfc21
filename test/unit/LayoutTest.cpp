//===- LayoutTest.cpp - Layouts against their defining formulas -----------===//

#include "swz/Layout/Layout.h"

#include "gtest/gtest.h"

#include <numeric>

using namespace mlir::swz;
using Shape = llvm::SmallVector<int64_t, 4>;

namespace {

struct Case {
  Layout layout;
  std::vector<int64_t> table;
};

} // namespace

static int64_t placeByFormula(const Shape &shape, const SharedParams &p,
                              int64_t offset) {
  Shape at = {offset / shape[2] / shape[1], offset / shape[2] % shape[1],
              offset % shape[2]};
  int64_t cols = shape[p.order[0]], rows = shape[p.order[1]];
  int64_t c = at[p.order[0]], r = at[p.order[1]], panel = p.vec * p.maxPhase;
  int64_t mask = p.vec * (r / p.perPhase % p.maxPhase) % cols;
  return at[p.order[2]] * rows * cols +
         (p.hasLeadingOffset
              ? c / panel * rows * panel + r * panel + (c % panel ^ mask)
              : r * cols + (c ^ mask));
}

static void addCase(const Shape &shape, const SharedParams &params,
                    std::vector<Case> &cases) {
  std::optional<Layout> layout =
      llvm::expectedToOptional(Layout::get(shape, params));
  if (!layout)
    return;
  std::vector<int64_t> table(shape[0] * shape[1] * shape[2]);
  for (size_t offset = 0; offset < table.size(); ++offset)
    table[offset] = placeByFormula(shape, params, static_cast<int64_t>(offset));
  cases.push_back({*layout, table});
}

static std::vector<Case> listCases() {
  std::vector<Case> cases;
  for (const Shape &shape :
       {Shape{2, 8, 16}, Shape{3, 5, 24}, Shape{4, 6, 4}, Shape{1, 8, 16}}) {
    Shape order = {0, 1, 2};
    do
      for (int bits = 0; bits < 64; ++bits)
        addCase(shape,
                {1 << bits % 4, 1 << bits / 4 % 2, 1 << bits / 8 % 4, order,
                 bits >= 32},
                cases);
    while (std::next_permutation(order.begin(), order.end()));
  }
  return cases;
}

TEST(Layout, FollowsTheFormulaAndKeepsChunks) {
  std::vector<Case> cases = listCases();
  ASSERT_GT(cases.size(), 500U);
  for (const auto &[layout, table] : cases) {
    std::vector<int64_t> all(table.size());
    std::iota(all.begin(), all.end(), 0);
    ASSERT_TRUE(std::is_permutation(table.begin(), table.end(), all.begin()));
    int64_t chunk = layout.getChunk();
    for (int64_t offset : all) {
      ASSERT_EQ(layout.apply(offset), table[offset]);
      ASSERT_EQ(table[offset] % chunk, offset % chunk);
      ASSERT_EQ(table[offset] / chunk, table[offset - offset % chunk] / chunk);
    }
  }
}

TEST(Layout, EquivalentLayoutsPlaceAlike) {
  std::vector<Case> cases = listCases();
  for (const Case &a : cases) {
    ASSERT_TRUE(a.layout.isEquivalentTo(a.layout));
    for (const Case &b : cases)
      if (a.table.size() <= b.table.size() &&
          a.layout.isEquivalentTo(b.layout)) {
        ASSERT_TRUE(
            std::equal(a.table.begin(), a.table.end(), b.table.begin()));
      }
  }
}

TEST(XorMap, MatchesCute) {
  for (int64_t bits = 1; bits < 4; ++bits)
    for (int64_t base = 0; base < 3; ++base)
      for (int64_t shift : {-4, -3, 3, 4}) {
        XorMap map =
            llvm::cantFail(XorMap::get(CuteSwizzle{bits, base, shift}));
        CuteSwizzle back = map.getAsCute().value_or(CuteSwizzle());
        EXPECT_EQ(std::tie(back.bits, back.base, back.shift),
                  std::tie(bits, base, shift));
        Layout layout = llvm::cantFail(Layout::get({1024}, map));
        int64_t field = ((1 << bits) - 1) << base;
        for (int64_t x = 0; x < 1024; ++x)
          ASSERT_EQ(layout.apply(x), x ^ (shift > 0 ? x >> shift & field
                                                    : (x & field) << -shift));
      }
}

TEST(XorMap, AcceptsExactlyTheInvertibleMatrices) {
  int accepted = 0;
  for (int64_t bits = 0; bits < 512; ++bits)
    accepted += !llvm::errorToBool(
        XorMap::get(Shape{bits % 8, bits / 8 % 8, bits / 64}).takeError());
  // The order of GL(3, 2).
  EXPECT_EQ(accepted, 168);
}
