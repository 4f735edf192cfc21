//===- TimeModel.cpp - How long a block keeps a multiprocessor busy -------===//

#include "Layout/TimeModel.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mlir::swz {

/// The cycles that one of each count takes from its unit.
static constexpr double kSector = 1.5, kInstruction = 0.25,
                        kIntegerInstruction = 0.5;
/// The cycles for which one of each count holds up its own warp.
static constexpr double kInstructionWait = 2, kSerialWait = 6,
                        kRoundTripWait = 600;
static constexpr double kNorm = 2, kCountError = 0.1;
static constexpr int64_t kBaseRegisters = 16;

llvm::ArrayRef<Work::Field> Work::getFields() {
  static constexpr std::array<Field, 6> kFields = {
      {{"wavefronts", &Work::wavefronts},
       {"sectors", &Work::sectors},
       {"instructions", &Work::instructions},
       {"integer_instructions", &Work::integerInstructions},
       {"serial_instructions", &Work::serialInstructions},
       {"round_trips", &Work::roundTrips}}};
  return kFields;
}

Work &Work::operator+=(const Work &other) {
  for (auto [name, field] : getFields())
    this->*field += other.*field;
  return *this;
}

Work Work::operator*(double factor) const {
  Work result = *this;
  for (auto [name, field] : getFields())
    result.*field *= factor;
  return result;
}

double estimateTime(const Work &work, double residentWarps) {
  double waiting = kInstructionWait * work.instructions +
                   kSerialWait * work.serialInstructions +
                   kRoundTripWait * work.roundTrips;
  double sum = 0;
  for (double limit : {work.wavefronts, kSector * work.sectors,
                       kInstruction * work.instructions,
                       kIntegerInstruction * work.integerInstructions,
                       waiting / residentWarps})
    sum += std::pow(std::max(limit, 0.0), kNorm);
  return std::pow(sum, 1 / kNorm);
}

double estimateTimeCautiously(const Work &before, const Work &after,
                              double residentWarps) {
  Work cautious = after;
  for (auto [name, field] : Work::getFields())
    cautious.*field += kCountError * std::abs(after.*field - before.*field);
  return estimateTime(cautious, residentWarps);
}

int64_t estimateRegisters(int64_t liveWords) {
  constexpr int64_t kMaxRegisters = 255;
  return std::min(kBaseRegisters + liveWords, kMaxRegisters);
}

} // namespace mlir::swz
