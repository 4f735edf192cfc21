//===- Resources.cpp - What a kernel takes of a multiprocessor ------------===//
//
// A cubin is an ELF file. Each kernel's instructions are in the section
// `.text.NAME`, and the section `.nv.info` has a record of its registers.
//
//===----------------------------------------------------------------------===//

#include "swz/Target/Resources.h"

#include "Layout/Hardware.h"
#include "Target/Serializer/Assembler.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"
#include "swz/Target/Toolkit.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/DataExtractor.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static Expected<StringRef> getSection(const llvm::object::ObjectFile &cubin,
                                      const Twine &name) {
  for (const llvm::object::SectionRef &section : cubin.sections())
    if (llvm::expectedToOptional(section.getName()) == name.str())
      return section.getContents();
  return fail("the cubin has no section {0}", name.str());
}

/// The code ends with a branch to itself, and then with no-ops as padding.
static int64_t countSassInstructions(StringRef text) {
  constexpr size_t kBytes = 16;
  constexpr uint16_t kOpcodeMask = 0xfff, kNop = 0x918, kBranch = 0x947;
  auto dropLast = [&](uint16_t opcode) {
    bool matches = text.size() >= kBytes &&
                   (llvm::support::endian::read16le(text.end() - kBytes) &
                    kOpcodeMask) == opcode;
    text = text.drop_back(matches ? kBytes : 0);
    return matches;
  };
  while (dropLast(kNop))
    ;
  dropLast(kBranch);
  return static_cast<int64_t>(text.size() / kBytes);
}

/// A record of `info` is a format, an attribute and a 16-bit value. In one
/// format, that value is the size of a payload that follows.
static Expected<int64_t> findRegisterCount(StringRef info, uint32_t symbol) {
  constexpr uint8_t kHasPayload = 4, kRegisterCount = 0x2f;
  llvm::DataExtractor data(info, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  for (uint64_t at = 0; data.isValidOffsetForDataOfSize(at, 4);) {
    uint8_t format = data.getU8(&at), attribute = data.getU8(&at);
    uint16_t size = data.getU16(&at);
    if (format != kHasPayload)
      continue;
    uint64_t payload = std::exchange(at, at + size);
    if (attribute == kRegisterCount && data.getU32(&payload) == symbol)
      return data.getU32(&payload);
  }
  return fail("the cubin does not state the kernel's registers");
}

static Expected<MachineCodeSize> measureCubin(StringRef bytes,
                                              StringRef kernel) {
  auto cubin = llvm::object::ELF64LEObjectFile::create({bytes, "cubin"});
  if (!cubin)
    return cubin.takeError();
  StringRef text, info;
  if (Error error = getSection(*cubin, ".text." + kernel).moveInto(text))
    return error;
  if (Error error = getSection(*cubin, ".nv.info").moveInto(info))
    return error;
  uint32_t number = 0;
  for (const llvm::object::ELFSymbolRef &symbol : cubin->symbols())
    if (llvm::expectedToOptional(symbol.getName()) == kernel)
      number = symbol.getRawDataRefImpl().d.b;
  Expected<int64_t> registers = findRegisterCount(info, number);
  if (!registers)
    return registers.takeError();
  return MachineCodeSize{*registers, countSassInstructions(text)};
}

Expected<std::optional<MachineCodeSize>> measureMachineCode(StringRef ptx,
                                                            StringRef kernel,
                                                            StringRef arch,
                                                            StringRef toolkit) {
  if (!findPtxas(toolkit))
    return std::nullopt;
  Expected<std::string> cubin = assemble(ptx, arch, toolkit);
  if (!cubin)
    return cubin.takeError();
  return measureCubin(*cubin, kernel);
}

Expected<Occupancy> computeOccupancy(StringRef arch, int64_t threads,
                                     int64_t sharedBytes,
                                     std::optional<int64_t> registers) {
  Expected<Arch> target = Arch::get(arch);
  if (!target)
    return target.takeError();
  const Gpu &gpu = *target->gpu;
  int64_t warps = llvm::divideCeilSigned(threads, kWarpLanes);
  int64_t blocks = gpu.countResidentBlocks(threads, sharedBytes);
  if (registers) {
    // A warp takes its registers from one quarter of the multiprocessor, in
    // steps of 8 for each thread.
    constexpr int64_t kPartitions = 4, kStep = 8;
    int64_t steps =
        std::max<int64_t>(llvm::divideCeilSigned(*registers, kStep), 1);
    int64_t fitting =
        gpu.registers / kPartitions / (steps * kStep * kWarpLanes);
    blocks = std::min(blocks, fitting * kPartitions / warps);
  }
  return Occupancy{blocks, static_cast<double>(blocks * warps) /
                               static_cast<double>(gpu.residentWarps)};
}

} // namespace mlir::swz
