//===- Images.cpp - The code that the program loads -----------------------===//

#include "Recorder.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <elf.h>

namespace swz_record {

namespace {

/// `__fatBinC_Wrapper_t`, in which nvcc puts each fatbin.
struct Wrapper {
  static constexpr int kLinked = 2;
  int magic, version;
  const char *fatbin;
  /// Under -rdc, `fatbin` has only machine code. These are the fatbins that it
  /// was linked from, and then null.
  const char **parts;
};

} // namespace

static Image *images;

/// The size of a fatbin, a cubin or PTX text, which the driver is not told.
static size_t measureImage(const char *bytes) {
  if (!strncmp(bytes, kFatbinMagic.data(), kFatbinMagic.size())) {
    uint16_t header = 0;
    uint64_t body = 0;
    memcpy(&header, bytes + 6, sizeof header);
    memcpy(&body, bytes + 8, sizeof body);
    return header + body;
  }
  if (strncmp(bytes, ELFMAG, SELFMAG) != 0)
    return strlen(bytes);
  Elf64_Ehdr elf;
  memcpy(&elf, bytes, sizeof elf);
  return std::max(elf.e_shoff + uint64_t{elf.e_shnum} * elf.e_shentsize,
                  elf.e_phoff + uint64_t{elf.e_phnum} * elf.e_phentsize);
}

static Image &makeImage(Handle handle, bool isLibrary) {
  Image &image = *prepend(images);
  image.handle = handle;
  image.isLibrary = isLibrary;
  return image;
}

/// Gives `image` its own copy of the bytes that `fill` writes to a stream.
template <typename Filler>
static void copyInto(Image &image, Filler fill) {
  FILE *stream = open_memstream(&image.copy, &image.size);
  if (stream)
    fill(stream);
  if (!stream || ferror(stream) || fclose(stream))
    giveUp("there is no memory for a copy of the program's code");
  image.bytes = image.copy;
}

void addImage(Handle handle, bool isLibrary, const void *code) {
  Image &image = makeImage(handle, isLibrary);
  const auto *bytes = static_cast<const char *>(code);
  const auto *wrapper = strncmp(bytes, "\xB1\x43\x62\x46", 4) == 0
                            ? static_cast<const Wrapper *>(code)
                            : nullptr;
  if (wrapper && wrapper->version == Wrapper::kLinked && wrapper->parts)
    return copyInto(image, [&](FILE *stream) {
      for (const char **part = wrapper->parts; *part; ++part)
        fwrite(*part, 1, measureImage(*part), stream);
    });
  bytes = wrapper ? wrapper->fatbin : bytes;
  // Libraries hold gigabytes of fatbins, which stay where they are.
  if (Dl_info owner; *bytes == kFatbinMagic[0] && dladdr(bytes, &owner)) {
    image.bytes = bytes;
    image.size = measureImage(bytes);
    return;
  }
  copyInto(image, [&](FILE *stream) {
    fwrite(bytes, 1, measureImage(bytes), stream);
  });
  if (const char *cache = getenv("TRITON_CACHE_DIR"))
    image.folder = canonicalize_file_name(cache);
}

void addImageFile(Handle handle, bool isLibrary, const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return;
  Image &image = makeImage(handle, isLibrary);
  copyInto(image, [&](FILE *stream) {
    for (int byte = 0; (byte = getc_unlocked(file)) != EOF;)
      putc_unlocked(byte, stream);
  });
  fclose(file);
  image.folder = canonicalize_file_name(path);
  if (image.folder)
    *strrchr(image.folder, '/') = 0;
}

void removeImage(Handle handle) {
  for (Image *image = images; image; image = image->next)
    if (image->handle == handle) {
      image->handle = nullptr;
      free(image->copy);
      image->bytes = image->copy = nullptr;
    }
}

Image *findImage(Handle function, Handle library, const char *symbol) {
  Handle owner = library;
  if (!owner)
    call(driver, "cuFuncGetModule", &owner, function);
  for (Image *image = images; image && owner; image = image->next)
    if (image->handle == owner)
      return image;
  // A function of a library is in a module that the driver has made itself.
  for (Image *image = images; image; image = image->next)
    if (Handle kernel = nullptr, own = nullptr;
        image->isLibrary && image->handle &&
        call(driver, "cuLibraryGetKernel", &kernel, image->handle, symbol) &&
        call(driver, "cuKernelGetFunction", &own, kernel) && own == function)
      return image;
  return nullptr;
}

const char *saveImage(Image *image) {
  if (!image || image->file)
    return image ? strrchr(image->file, '/') + 1 : "";
  image->file = getPath("image-XXXXXX");
  FILE *file = fdopen(mkstemp(image->file), "wb");
  bool isWritten =
      file && fwrite(image->bytes, 1, image->size, file) == image->size;
  if ((file && fclose(file)) || !isWritten)
    giveUp("cannot write to the temporary folder");
  const char *name = strrchr(image->file, '/') + 1;
  fprintf(journal, "image\t%s\t%s", name, image->folder ? image->folder : "");
  endLine();
  return name;
}

} // namespace swz_record
