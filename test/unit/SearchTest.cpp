//===- SearchTest.cpp - The solver against brute force --------------------===//

#include "Search/Solvers.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::swz;

static double countWavefronts(const SearchProblem &problem,
                              const Layout &layout) {
  return countWavefronts(problem,
                         [&](int64_t offset) { return layout.apply(offset); });
}

/// Six patterns on 32 words and 4 or 8 banks: subspaces, or arbitrary lanes.
static SearchProblem drawProblem(unsigned seed) {
  std::mt19937 random(seed);
  unsigned banks = seed % 2 ? 4 : 8;
  SearchProblem problem{{4, 8}, 4, 1, {}, BankModel::get(banks, banks)};
  for (int count = 0; count < 6; ++count) {
    WarpRequest request{AccessKind::Load, 4, (1U << banks) - 1};
    for (unsigned lane = 0; lane < banks; ++lane) {
      unsigned lowest = lane & -lane;
      request.offsets[lane] = lane == lowest || seed % 3 == 0
                                  ? static_cast<int64_t>(random() % 32 * 4)
                                  : request.offsets[lowest] ^
                                        request.offsets[lane ^ lowest] ^
                                        request.offsets[0];
    }
    problem.patterns.push_back(
        {request, static_cast<double>(1 + random() % 5)});
  }
  return problem;
}

/// Tries every linear map from 5 offset bits to a bank. Words keep their own
/// number above the bank, so that different words stay different.
static double findByBruteForce(const SearchProblem &problem) {
  int64_t banks = problem.model.banks;
  double best = std::numeric_limits<double>::infinity();
  for (int64_t matrix = 0; matrix < banks * banks * banks * banks * banks;
       ++matrix) {
    auto toPhysical = [&](int64_t offset) {
      int64_t bank = 0;
      for (int64_t bit = 0, rest = matrix; bit < 5; ++bit, rest /= banks)
        bank ^= (offset >> bit & 1) * (rest % banks);
      return offset * banks + bank;
    };
    best = std::min(best, countWavefronts(problem, toPhysical));
  }
  return best;
}

TEST(Search, MatchesBruteForce) {
  int improved = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    SearchProblem problem = drawProblem(seed);
    double best = findByBruteForce(problem);
    Layout solved =
        llvm::cantFail(Layout::get(problem.shape, solveXorMap(problem).map));
    EXPECT_EQ(countWavefronts(problem, solved), best) << "seed " << seed;
    SearchResult choice = llvm::cantFail(findBestLayout(problem));
    EXPECT_EQ(choice.wavefronts, best) << "seed " << seed;
    improved += !choice.layout.isIdentity();
  }
  EXPECT_GT(improved, 60);
}

TEST(Search, KeepsChunksForEveryElementSize) {
  for (int64_t bytes : {1, 2, 4, 8, 16}) {
    SearchProblem problem{{4096 / bytes}, bytes, 16 / bytes};
    for (int64_t stride : {16, 128}) {
      WarpRequest request{AccessKind::Store, 16, ~0U};
      for (unsigned lane = 0; lane < kWarpLanes; ++lane)
        request.offsets[lane] = lane * stride;
      problem.patterns.push_back({request});
    }
    Layout solved =
        llvm::cantFail(Layout::get(problem.shape, solveXorMap(problem).map));
    EXPECT_GE(solved.getChunk(), problem.minChunk);
    EXPECT_EQ(countWavefronts(problem, solved), 8);
  }
}

TEST(Search, PrefersFewShifts) {
  // A butterfly's lanes span five of the six lowest bits, in every way, and its
  // bit reversal spans the five highest.
  SearchProblem problem{{1024}};
  for (unsigned skipped = 0; skipped <= 6; ++skipped) {
    WarpRequest request{AccessKind::Load, 4, ~0U};
    for (int64_t lane = 0; lane < kWarpLanes; ++lane)
      request.offsets[lane] =
          4 * (skipped < 6 ? lane + (lane >> skipped << skipped) : lane * 32);
    problem.patterns.push_back({request});
  }
  XorMap map = solveXorMap(problem).map;
  EXPECT_EQ(map.getTerms().size(), 2U);
  EXPECT_EQ(
      countWavefronts(problem, llvm::cantFail(Layout::get(problem.shape, map))),
      7);
}
