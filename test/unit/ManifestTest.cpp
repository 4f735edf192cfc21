//===- ManifestTest.cpp - Reading manifests -------------------------------===//

#include "swz/Target/Manifest.h"

#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace mlir::swz;

TEST(Manifest, ReadsThoseOfTheFirstReleaseWhole) {
  for (std::string name : {"gather", "tma", "arguments"}) {
    auto file = llvm::MemoryBuffer::getFile(
        SWZ_TEST_DIR "/Releases/Inputs/0.1/" + name + ".json");
    ASSERT_TRUE(file);
    llvm::StringRef text = (*file)->getBuffer();
    EXPECT_EQ(llvm::cantFail(Manifest::fromJson(text)).toJson(), text.str());
  }
}

TEST(Manifest, RefusesOtherText) {
  for (const char *text :
       {"", "[]", R"({"version": 2, "arch": "sm_90", "kernels": []})",
        R"({"version": 1, "arch": "sm_90", "kernels": [{}]})"})
    EXPECT_TRUE(llvm::errorToBool(Manifest::fromJson(text).takeError()))
        << text;
}
