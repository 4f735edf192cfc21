//===- TimeModel.cpp - How long a block keeps a multiprocessor busy -------===//

#include "Layout/TimeModel.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mlir::swz {

#include "Layout/TimeWeights.inc"

llvm::ArrayRef<Work::Field> Work::getFields() {
  static constexpr std::array<Field, 9> kFields = {
      {{"wavefronts", &Work::wavefronts},
       {"sectors", &Work::sectors},
       {"instructions", &Work::instructions},
       {"integer_instructions", &Work::integerInstructions},
       {"serial_instructions", &Work::serialInstructions},
       {"round_trips", &Work::roundTrips},
       {"barriers", &Work::barriers},
       {"requests", &Work::requests},
       {"live_words", &Work::liveWords}}};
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
  double waiting =
      kWavefrontWait * work.wavefronts + kInstructionWait * work.instructions +
      kSerialWait * work.serialInstructions + kRoundTripWait * work.roundTrips +
      kBarrierWait * work.barriers;
  double sum = 0;
  for (double limit : {work.wavefronts + kRequest * work.requests,
                       kSector * work.sectors, kInstruction * work.instructions,
                       kIntegerInstruction * work.integerInstructions,
                       waiting / residentWarps})
    sum += std::pow(std::max(limit, 0.0), kNorm);
  return std::pow(sum, 1 / kNorm);
}

Work addCautiously(Work work, const Work &change) {
  constexpr double kCountError = 0.1;
  for (auto [name, field] : Work::getFields())
    work.*field += change.*field + kCountError * std::abs(change.*field);
  return work;
}

double estimateRegisters(const Work &work) {
  constexpr double kMaxRegisters = 255;
  return std::min(kBaseRegisters + kRegistersPerWord * work.liveWords,
                  kMaxRegisters);
}

} // namespace mlir::swz
