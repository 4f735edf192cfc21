//===- XorSolver.cpp - The best linear map from words to banks ------------===//
//
// Under an XOR map the bank is a linear function of the word number's bits: a
// matrix over GF(2) with a column for each bit. Only its kernel matters, so it
// is enough to try matrices in reduced row echelon form, where each column is a
// new pivot or a combination of the pivots before it.
//
// Columns are chosen from the lowest bit up. Words that differ only in chosen
// bits and share a bank will do so whatever follows, which bounds the cost from
// below and prunes the search.
//
// XORing a group's words with a constant does not change its cost, so groups
// are moved to the origin, where those of different warps and iterations mostly
// coincide. A group that is then a subspace costs 2^(its dimension - the rank
// of its image); any other is counted word by word.
//
// Many maps reach the optimum, and each shift in one costs two instructions for
// every address. So a second search looks for one with at most two shifts.
//
//===----------------------------------------------------------------------===//

#include "Layout/Lanes.h"
#include "Search/Solvers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;

namespace mlir::swz {
namespace {

/// Linearly independent vectors, each with a different leading bit.
class Basis {
public:
  /// Adds `vector`, unless it is already in the span.
  void insert(uint64_t vector) {
    for (uint64_t known : vectors)
      vector = std::min(vector, vector ^ known);
    if (vector)
      vectors.push_back(vector);
  }
  ArrayRef<uint64_t> get() const { return vectors; }

private:
  SmallVector<uint64_t, 8> vectors;
};

struct Group {
  /// Sorted words, or a basis if `isSubspace`.
  SmallVector<uint64_t, 8> words;
  bool isSubspace;
  double weight;
};

class Solver {
public:
  explicit Solver(const SearchProblem &problem);
  XorMap solve(int64_t work);
  bool isCutShort() const { return hasSkipped; }

private:
  void collectGroups();
  unsigned getBank(uint64_t word) const;
  unsigned getLowerBound(const Group &group) const;
  double getLowerBound();
  unsigned getArithmeticCost(unsigned column) const;
  void search(unsigned rank, bool movesLowBits);
  bool matchBest(ArrayRef<unsigned> shifts);
  XorMap buildMap() const;

  const SearchProblem &problem;
  std::vector<Group> groups;
  /// The bits of a bank number, the word bits inside a chunk, the word bits
  /// that vary in some group, and the word bits that the shape lets move.
  unsigned bankBits, chunkBits, wordBits = 0, movableBits = 0;
  SmallVector<unsigned> columns, bestColumns;
  double bestCost = std::numeric_limits<double>::infinity();
  double idealCost = 0;
  int64_t budget = 0;
  /// Whether the search left out a group of words, or a branch that could still
  /// have won.
  bool hasSkipped = false;
};

} // namespace

Solver::Solver(const SearchProblem &problem)
    : problem(problem), bankBits(Log2_32(problem.model.banks)),
      chunkBits(Log2_64(std::max<int64_t>(
          problem.minChunk * problem.elementBytes / kBankBytes, 1))) {
  unsigned byteBits = Log2_64(problem.elementBytes);
  for (int64_t size : problem.shape)
    byteBits += size > 0 ? countr_zero<uint64_t>(size) : 0;
  movableBits = std::max(byteBits, 2U) - 2;
  collectGroups();
}

void Solver::collectGroups() {
  std::map<SmallVector<uint64_t, 8>, double> weights;
  for (const Pattern &pattern : problem.patterns) {
    const WarpRequest &request = pattern.request;
    for (uint32_t lanes : problem.model.getGroups(request)) {
      SmallVector<uint64_t, 8> words;
      uint64_t origin = request.offsets[countr_zero(lanes)];
      for (unsigned lane : getLanes(lanes))
        words.push_back((request.offsets[lane] ^ origin) / kBankBytes);
      sort(words);
      if (request.kind != AccessKind::Atomic)
        words.erase(llvm::unique(words), words.end());
      // Offsets outside the buffer are the program's fault; skip them.
      if (words.size() > 1 && isUInt<32>(words.back()))
        weights[words] += pattern.weight;
    }
  }
  for (const auto &[words, weight] : weights) {
    Basis basis;
    for (uint64_t word : words)
      basis.insert(word);
    bool isSubspace =
        words.size() == uint64_t{1} << basis.get().size() &&
        std::adjacent_find(words.begin(), words.end()) == words.end();
    groups.push_back(
        {isSubspace ? to_vector<8>(basis.get()) : words, isSubspace, weight});
  }
  // Keep only the heaviest groups. They dominate the cost, and every node of
  // the search visits every group.
  constexpr size_t kMaxGroups = 256;
  sort(groups, [](const Group &a, const Group &b) {
    return std::tie(b.weight, a.words) < std::tie(a.weight, b.words);
  });
  hasSkipped = groups.size() > kMaxGroups;
  groups.resize(std::min(groups.size(), kMaxGroups));
  for (const Group &group : groups) {
    idealCost += group.weight;
    wordBits =
        std::max<unsigned>(wordBits, bit_width(*max_element(group.words)));
  }
}

unsigned Solver::getBank(uint64_t word) const {
  unsigned bank = 0;
  for (word &= maskTrailingOnes<uint64_t>(columns.size()); word;
       word &= word - 1)
    bank ^= columns[countr_zero(word)];
  return bank;
}

unsigned Solver::getLowerBound(const Group &group) const {
  size_t chosen = columns.size();
  if (group.isSubspace) {
    Basis image;
    unsigned dimension = 0;
    for (uint64_t word : group.words)
      if (!(word >> chosen)) {
        ++dimension;
        image.insert(getBank(word));
      }
    return 1U << (dimension - image.get().size());
  }
  std::array<uint8_t, 64> depth{};
  uint64_t high = 0;
  unsigned worst = 1;
  for (uint64_t word : group.words) {
    if (word >> chosen != high)
      depth.fill(0);
    high = word >> chosen;
    worst = std::max<unsigned>(worst, ++depth[getBank(word)]);
  }
  return worst;
}

double Solver::getLowerBound() {
  double cost = 0;
  for (const Group &group : groups) {
    cost += group.weight * getLowerBound(group);
    budget -= static_cast<int64_t>(group.words.size());
  }
  return cost;
}

/// Ranks the next column by the new shift-and-mask terms that it needs.
unsigned Solver::getArithmeticCost(unsigned column) const {
  unsigned cost = 0;
  for (unsigned bit : getLanes(column)) {
    bool reusesShift = false;
    for (auto [from, earlier] : enumerate(columns)) {
      size_t distance = columns.size() - from;
      reusesShift |= distance <= bit && earlier >> (bit - distance) & 1;
    }
    // One new shift costs more than a whole column of bits that reuse a shift.
    constexpr unsigned kNewShiftCost = 8;
    cost += reusesShift ? 1 : kNewShiftCost;
  }
  return cost;
}

void Solver::search(unsigned rank, bool movesLowBits) {
  unsigned bit = columns.size();
  if (bit >= wordBits && rank == bankBits) {
    bestCost = getLowerBound();
    bestColumns = columns;
    return;
  }

  SmallVector<unsigned> options;
  if (rank < bankBits)
    options.push_back(1U << rank);
  // A column may be a combination instead of a new pivot only if a later bit
  // that the shape lets move can supply that pivot.
  bool mayCombine =
      rank == bankBits || (movesLowBits && bit >= chunkBits && bit < wordBits &&
                           bit + bankBits - rank < movableBits);
  if (mayCombine)
    for (unsigned column = 0; column < 1U << std::min(rank, movableBits);
         column += 1U << chunkBits)
      options.push_back(column);

  SmallVector<std::tuple<double, unsigned, unsigned>> ranked;
  for (unsigned column : options) {
    unsigned arithmetic = column >> rank ? 0 : 1 + getArithmeticCost(column);
    columns.push_back(column);
    ranked.emplace_back(getLowerBound(), arithmetic, column);
    columns.pop_back();
  }
  sort(ranked);
  for (auto [bound, arithmetic, column] : ranked) {
    if (bound >= bestCost || bestCost <= idealCost)
      return;
    if (budget < 0 && !bestColumns.empty()) {
      hasSkipped = true;
      return;
    }
    columns.push_back(column);
    search(rank + (column >> rank), movesLowBits);
    columns.pop_back();
  }
}

/// Looks for a matrix as good as the best, in which each bit keeps its position
/// and may flip the bits that lie `shifts` below it.
bool Solver::matchBest(ArrayRef<unsigned> shifts) {
  unsigned bit = columns.size();
  if (budget < 0 || getLowerBound() > bestCost)
    return false;
  if (bit >= std::max(wordBits, bankBits)) {
    bestColumns = columns;
    return true;
  }
  SmallVector<unsigned, 4> options = {bit < bankBits ? 1U << bit : 0};
  for (unsigned shift : shifts)
    if (bit >= shift + chunkBits &&
        bit - shift < std::min(bankBits, movableBits))
      for (size_t index = 0, size = options.size(); index < size; ++index)
        options.push_back(options[index] | 1U << (bit - shift));
  return any_of(options, [&](unsigned column) {
    columns.push_back(column);
    bool found = matchBest(shifts);
    columns.pop_back();
    return found;
  });
}

/// Completes the bank matrix to an invertible map on element offsets. Pivots
/// become the bank bits, and the other bits keep their order above them.
XorMap Solver::buildMap() const {
  int wordShift = 2 - static_cast<int>(Log2_64(problem.elementBytes));
  SmallVector<int64_t> bases;
  for (int bit = 0; bit < wordShift; ++bit)
    bases.push_back(int64_t{1} << bit);
  unsigned rank = 0, next = bankBits;
  for (auto [bit, column] : enumerate(bestColumns)) {
    int64_t image = column;
    if (column >> rank)
      ++rank;
    else
      image |= int64_t{1} << next++;
    if (static_cast<int>(bit) >= -wordShift)
      bases.push_back(wordShift >= 0 ? image << wordShift
                                     : image >> -wordShift);
  }
  return cantFail(XorMap::get(bases));
}

XorMap Solver::solve(int64_t work) {
  if (chunkBits >= bankBits)
    return {};
  // First try maps that leave the low bits where they are. They are nearly
  // always enough, and are cheaper to compute.
  for (bool movesLowBits : {false, true}) {
    budget = work;
    search(0, movesLowBits);
  }
  XorMap best = buildMap();
  budget = work;
  for (unsigned shift = 1; shift < wordBits; ++shift)
    if (best.getTerms().size() > 1 && matchBest({shift}))
      return buildMap();
  for (unsigned far = 2; far < wordBits; ++far)
    for (unsigned near = 1; near < far; ++near)
      if (best.getTerms().size() > 2 && matchBest({near, far}))
        return buildMap();
  return best;
}

XorSolution solveXorMap(const SearchProblem &problem, int64_t work) {
  Solver solver(problem);
  XorMap map = solver.solve(work);
  return {map, solver.isCutShort()};
}

} // namespace mlir::swz
