//===- Devices.cpp - Arrays, and launches on them -------------------------===//

#include "Bindings.h"
#include "Core.h"
#include "swz/Runtime/Device.h"
#include "llvm/ADT/ScopeExit.h"

#include <mutex>
#include <nanobind/ndarray.h>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using Values = std::vector<uint64_t>;
using Sizes = std::optional<std::array<int64_t, 3>>;
/// The grid, the block and the dynamic shared bytes, where they are given.
using Launch = std::tuple<Sizes, Sizes, std::optional<int64_t>>;
/// Bytes of the host from one address to another, whether the kernel writes to
/// them, and the parameters that point there.
using Region = std::tuple<uint64_t, uint64_t, bool, std::vector<size_t>>;

namespace {

struct Gpu {
  explicit Gpu(int ordinal) {
    raiseIfFailed(Device::openCuda(ordinal).moveInto(device));
  }

  std::shared_ptr<Device> device;
};

/// A kernel, loaded on a GPU or on a CPU device of its own.
class Loaded {
public:
  Loaded(const Gpu *gpu, const nb::bytes &code, const std::string &manifest,
         const std::string &name);

  void enqueue(Values values, const Launch &launch, uintptr_t stream);
  void emulate(Values values, const Launch &launch,
               const std::vector<Region> &regions);

private:
  std::shared_ptr<Device> device;
  std::unique_ptr<Kernel> kernel;
  /// Held while the CPU device is in use.
  std::mutex mutex;
};

} // namespace

Loaded::Loaded(const Gpu *gpu, const nb::bytes &code,
               const std::string &manifest, const std::string &name)
    : device(gpu ? gpu->device : Device::openCpu()) {
  CompiledModule module{toRef(code).str()};
  raiseIfFailed(Manifest::fromJson(manifest).moveInto(module.manifest));
  runInSession(
      [&](Session &) { return device->load(module, name).moveInto(kernel); });
}

static Invocation getInvocation(Values values, const Launch &launch) {
  const auto &[grid, block, sharedBytes] = launch;
  return {std::move(values), grid, block, sharedBytes};
}

void Loaded::enqueue(Values values, const Launch &launch, uintptr_t stream) {
  raiseIfFailed([&] {
    // A launch waits if the GPU's queue is full.
    nb::gil_scoped_release release;
    return kernel->enqueue(getInvocation(std::move(values), launch),
                           llvm::bit_cast<void *>(stream));
  }());
}

/// The kernel runs on copies, so that one which fails changes nothing.
void Loaded::emulate(Values values, const Launch &launch,
                     const std::vector<Region> &regions) {
  // A copy is as aligned as its original, up to this.
  constexpr uint64_t kAlignment = 256;
  auto getBytes = [](const Region &region) {
    return MutableArrayRef(llvm::bit_cast<char *>(std::get<0>(region)),
                           llvm::bit_cast<char *>(std::get<1>(region)));
  };
  SmallVector<uint64_t> copies;
  auto run = [&](Session &) -> Error {
    for (const Region &region : regions) {
      const auto &[start, end, isWritten, parameters] = region;
      Expected<uint64_t> room =
          device->allocate(start % kAlignment + end - start);
      if (!room)
        return room.takeError();
      uint64_t copy = copies.emplace_back(*room + start % kAlignment);
      if (Error error = device->upload(copy, getBytes(region)))
        return error;
      for (size_t parameter : parameters)
        values[parameter] += copy - start;
    }
    if (Error error = kernel->run(getInvocation(values, launch)))
      return error;
    for (auto [region, copy] : llvm::zip(regions, copies))
      if (std::get<bool>(region))
        if (Error error = device->download(getBytes(region), copy))
          return error;
    return Error::success();
  };
  std::unique_lock lock = [&] {
    nb::gil_scoped_release release;
    return std::unique_lock(mutex);
  }();
  llvm::scope_exit free([&] {
    for (uint64_t copy : copies)
      llvm::consumeError(device->release(llvm::alignDown(copy, kAlignment)));
  });
  runInSession(run);
}

/// The address, shape, strides, type and device in a DLPack capsule. They hold
/// while the array that it came from lives.
static nb::tuple readCapsule(const nb::ndarray<nb::ro> &array) {
  auto list = [&](const int64_t *numbers) {
    auto size = static_cast<Py_ssize_t>(array.ndim());
    auto tuple = nb::steal<nb::tuple>(PyTuple_New(size));
    for (Py_ssize_t dim = 0; dim < size; ++dim)
      PyTuple_SetItem(tuple.ptr(), dim, PyLong_FromLongLong(numbers[dim]));
    return tuple;
  };
  nb::dlpack::dtype type = array.dtype();
  return nb::make_tuple(llvm::bit_cast<uintptr_t>(array.data()),
                        list(array.shape_ptr()), list(array.stride_ptr()),
                        nb::make_tuple(type.code, type.bits, type.lanes),
                        array.device_type(), array.device_id());
}

static uint64_t readScalar(const std::string &text, const std::string &type) {
  Binding binding;
  raiseIfFailed(parseScalar(text, type).moveInto(binding));
  return binding.bits;
}

void bindDevices(nb::module_ &module) {
  module.def("read_scalar", readScalar);
  module.def("read_capsule", readCapsule, nb::arg().noconvert());
  nb::class_<Gpu>(module, "Gpu")
      .def(nb::init<int>())
      .def_prop_ro("arch", [](const Gpu &gpu) {
        return gpu.device->getCompileOptions().arch;
      });
  nb::class_<Loaded>(module, "Loaded")
      .def(nb::init<const Gpu *, const nb::bytes &, const std::string &,
                    const std::string &>(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("enqueue", &Loaded::enqueue)
      .def("emulate", &Loaded::emulate);
}

} // namespace mlir::swz
