//===- Devices.cpp - Arrays, and launches on them -------------------------===//

#include "Devices.h"

#include "Bindings.h"
#include "llvm/ADT/ScopeExit.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using Values = std::vector<uint64_t>;
/// A range of host memory: its start and end, whether the kernel writes to it,
/// and the indices of the parameters that point into it.
using Region = std::tuple<uint64_t, uint64_t, bool, std::vector<size_t>>;

namespace {

/// DLPack's `DLTensor`, with which a capsule of the old kind starts.
struct DlpackTensor {
  char *data;
  int32_t deviceKind, deviceNumber, rank;
  uint8_t code, bits;
  uint16_t lanes;
  /// The strides are null for a dense array.
  const int64_t *shape, *strides;
  uint64_t byteOffset;
};

/// `DLManagedTensorVersioned`. Another major version may move what follows the
/// deleter.
struct VersionedTensor {
  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  DlpackTensor tensor;
};

} // namespace

static DeviceHandle openGpu(int ordinal) {
  DeviceHandle gpu;
  raiseIfFailed(Device::openCuda(ordinal).moveInto(gpu.device));
  return gpu;
}

static Loaded load(const DeviceHandle *gpu, const nb::bytes &code,
                   const std::string &manifest, const std::string &name) {
  Loaded loaded{gpu ? *gpu : DeviceHandle{Device::openCpu()}};
  CompiledModule module{toRef(code).str()};
  raiseIfFailed(Manifest::fromJson(manifest).moveInto(module.manifest));
  runInSession([&](Session &) {
    return loaded.owner.device->load(module, name).moveInto(loaded.kernel);
  });
  return loaded;
}

Invocation getInvocation(Values values, const LaunchSizes &launch) {
  const auto &[grid, block, sharedBytes, cluster] = launch;
  return {std::move(values), grid, block, sharedBytes, cluster};
}

static void enqueue(const Loaded &loaded, Values values,
                    const LaunchSizes &launch, uintptr_t stream) {
  raiseIfFailed([&] {
    // A launch waits if the GPU's queue is full.
    nb::gil_scoped_release release;
    return loaded.kernel->enqueue(getInvocation(std::move(values), launch),
                                  llvm::bit_cast<void *>(stream));
  }());
}

static int64_t countRegisters(const Loaded &loaded) {
  int64_t count = 0;
  raiseIfFailed(loaded.kernel->countRegisters().moveInto(count));
  return count;
}

/// The kernel runs on copies, so that one which fails changes nothing.
static void emulate(const Loaded &loaded, Values values,
                    const LaunchSizes &launch,
                    const std::vector<Region> &regions) {
  Device *device = loaded.owner.device.get();
  constexpr int64_t kDeviceAlignment = 256;
  // A copy is as misaligned as its original, but only as far as the kernel can
  // tell: the bytes in front of the copy would pass for a part of it.
  int64_t alignment = 16;
  for (const auto &argument : loaded.kernel->getInfo().arguments)
    alignment = std::clamp(argument.alignment, alignment, kDeviceAlignment);
  auto getBytes = [](const Region &region) {
    return MutableArrayRef(llvm::bit_cast<char *>(std::get<0>(region)),
                           llvm::bit_cast<char *>(std::get<1>(region)));
  };
  SmallVector<uint64_t> copies;
  auto run = [&](Session &) -> Error {
    for (const Region &region : regions) {
      const auto &[start, end, isWritten, parameters] = region;
      Expected<uint64_t> allocation =
          device->allocate(start % alignment + end - start);
      if (!allocation)
        return allocation.takeError();
      uint64_t copy = copies.emplace_back(*allocation + start % alignment);
      if (Error error = device->upload(copy, getBytes(region)))
        return error;
      for (size_t parameter : parameters)
        values[parameter] += copy - start;
    }
    if (Error error = loaded.kernel->run(getInvocation(values, launch)))
      return error;
    for (auto [region, copy] : llvm::zip(regions, copies))
      if (std::get<bool>(region))
        if (Error error = device->download(getBytes(region), copy))
          return error;
    return Error::success();
  };
  std::unique_lock lock = loaded.owner.lock();
  llvm::scope_exit free([&] {
    for (uint64_t copy : copies)
      llvm::consumeError(device->release(llvm::alignDown(copy, alignment)));
  });
  runInSession(run);
}

static nb::object toTuple(const int64_t *numbers, Py_ssize_t size) {
  nb::object tuple = nb::steal(PyTuple_New(size));
  for (Py_ssize_t index = 0; index < size; ++index)
    PyTuple_SetItem(tuple.ptr(), index, PyLong_FromLongLong(numbers[index]));
  return tuple;
}

/// The address, shape, strides, type, device and flags in a DLPack capsule. The
/// capsule is not consumed, so they stay valid until it is destroyed.
static nb::tuple readCapsule(nb::handle capsule) {
  auto open = [&](const char *name) {
    return PyCapsule_IsValid(capsule.ptr(), name)
               ? PyCapsule_GetPointer(capsule.ptr(), name)
               : nullptr;
  };
  const auto *tensor = static_cast<DlpackTensor *>(open("dltensor"));
  uint64_t flags = 0;
  if (!tensor) {
    const auto *versioned =
        static_cast<VersionedTensor *>(open("dltensor_versioned"));
    if (!versioned || versioned->major != 1)
      throw nb::type_error(
          "__dlpack__ gave no unused capsule of DLPack 0 or 1");
    tensor = &versioned->tensor;
    flags = versioned->flags;
  }
  return nb::make_tuple(
      llvm::bit_cast<uintptr_t>(tensor->data) + tensor->byteOffset,
      toTuple(tensor->shape, tensor->rank),
      tensor->strides ? toTuple(tensor->strides, tensor->rank) : nb::none(),
      nb::make_tuple(tensor->code, tensor->bits, tensor->lanes),
      tensor->deviceKind, tensor->deviceNumber, flags);
}

static uint64_t readScalar(const std::string &text, const std::string &type) {
  Binding binding;
  raiseIfFailed(parseScalar(text, type).moveInto(binding));
  return binding.bits;
}

void bindDevices(nb::module_ &module) {
  module.def("read_scalar", readScalar);
  module.def("read_capsule", readCapsule);
  module.def("open_gpu", openGpu);
  nb::class_<DeviceHandle>(module, "Gpu")
      .def_prop_ro(
          "name",
          [](const DeviceHandle &gpu) { return toText(gpu.device->getName()); })
      .def_prop_ro("arch", [](const DeviceHandle &gpu) {
        return gpu.device->getCompileOptions().arch;
      });
  module.def("load", load, nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  nb::class_<Loaded>(module, "Loaded")
      .def("enqueue", enqueue)
      .def("emulate", emulate)
      .def("count_registers", countRegisters);
}

} // namespace mlir::swz
