//===- Scratch.cpp - Running programs in a temporary folder ---------------===//

#include "Scratch.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace mlir::swz {

Scratch::Scratch() {
  sigemptyset(&held);
  for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (struct sigaction action{};
        !sigaction(signal, nullptr, &action) && action.sa_handler != SIG_IGN)
      sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &previous);
}

Scratch::~Scratch() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

Expected<std::unique_ptr<Scratch>> Scratch::create() {
  std::unique_ptr<Scratch> scratch(new Scratch);
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("swz", folder))
    return fail("cannot create a temporary folder: {0}", error.message());
  std::ignore = sys::fs::make_absolute(folder);
  scratch->folder = folder;
  return scratch;
}

static SmallVector<char *> getPointers(std::vector<std::string> &strings) {
  SmallVector<char *> pointers;
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool Scratch::run(ArrayRef<StringRef> words, const Surroundings &surroundings) {
  std::vector<std::string> arguments(words.begin(), words.end());
  std::vector<std::string> variables = {("TMPDIR=" + folder).str()};
  for (char **variable = environ; *variable; ++variable)
    if (!StringRef(*variable).starts_with("TMPDIR="))
      variables.emplace_back(*variable);
  posix_spawnattr_t options;
  posix_spawnattr_init(&options);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  scope_exit destroy([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&options);
  });
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&options, &none);
  posix_spawnattr_setflags(&options, POSIX_SPAWN_SETSIGMASK);
  for (auto [stream, path] : {std::pair(STDOUT_FILENO, surroundings.output),
                              std::pair(STDERR_FILENO, surroundings.errors)})
    if (!path.empty())
      posix_spawn_file_actions_addopen(&actions, stream, path.str().c_str(),
                                       O_WRONLY | O_CREAT | O_TRUNC,
                                       S_IRUSR | S_IWUSR);
  // The PATH can have relative folders, and the directory may change.
  SmallString<128> program(words.front());
  std::ignore = sys::fs::make_absolute(program);
  arguments.front() = program.str();
  // The wheel runs on glibc 2.28, whose posix_spawn cannot change directories.
  if (!surroundings.directory.empty())
    arguments.insert(arguments.begin(),
                     {"/bin/sh", "-c",
                      R"(CDPATH= cd -P -- "$1" && shift && exec "$@")", "swz",
                      surroundings.directory.str()});
  pid_t child = 0;
  if (posix_spawn(&child, arguments.front().c_str(), &actions, &options,
                  getPointers(arguments).data(), getPointers(variables).data()))
    return false;

  constexpr timespec kPause = {0, 5'000'000};
  int status = -1;
  while (!waitpid(child, &status, WNOHANG))
    if (int signal = sigtimedwait(&held, nullptr, &kPause); signal > 0) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      kill(getpid(), signal);
      return false;
    }
  return status == 0;
}

} // namespace mlir::swz
