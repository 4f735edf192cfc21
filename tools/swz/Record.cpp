//===- Record.cpp - swz record --------------------------------------------===//

#include "Binaries.h"
#include "Command.h"
#include "RecorderLimits.h"
#include "RecorderLog.h"
#include "Scratch.h"
#include "swz/Target/Toolkit.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// The shared library that is built from tools/launch/recorder.
static constexpr StringLiteral kRecorder = StringLiteral::withInnerNUL(
#include "Recorder.inc"
);

static constexpr const char *kInjectionVariable = "CUDA_INJECTION64_PATH";

static Error checkGpu() {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto *start = reinterpret_cast<int (*)(unsigned)>(
      driver ? dlsym(driver, "cuInit") : nullptr);
  if (!start)
    return fail("swz record needs a GPU, but no CUDA driver was found "
                "(libcuda.so.1)");
  if (int status = start(0))
    return fail("swz record needs a GPU, but the driver finds none that it can "
                "use (CUDA error {0})",
                status);
  if (getenv(kInjectionVariable))
    return fail("{0} is set, as under a profiler, and swz record needs it",
                kInjectionVariable);
  return Error::success();
}

/// Runs the user's program with more environment `variables`, and passes on to
/// it the signals that a `Scratch` holds back. Returns how it failed, or
/// nothing.
static Expected<std::string> runProgram(StringRef path,
                                        ArrayRef<const char *> words,
                                        ArrayRef<std::string> variables) {
  SmallVector<char *> arguments, environment;
  for (const char *word : words)
    arguments.push_back(const_cast<char *>(word));
  for (const std::string &variable : variables)
    environment.push_back(const_cast<char *>(variable.c_str()));
  for (char **variable = environ; *variable; ++variable)
    environment.push_back(*variable);
  arguments.push_back(nullptr);
  environment.push_back(nullptr);

  sigset_t held, none, ignored;
  pthread_sigmask(SIG_BLOCK, nullptr, &held);
  sigemptyset(&none);
  sigemptyset(&ignored);
  for (int signal : {SIGPIPE, SIGXFSZ})
    sigaddset(&ignored, signal);
  posix_spawnattr_t options;
  posix_spawnattr_init(&options);
  llvm::scope_exit destroy([&] { posix_spawnattr_destroy(&options); });
  posix_spawnattr_setsigmask(&options, &none);
  posix_spawnattr_setsigdefault(&options, &ignored);
  posix_spawnattr_setflags(&options,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  if (int error = posix_spawn(&child, path.str().c_str(), nullptr, &options,
                              arguments.data(), environment.data()))
    return fail("cannot run '{0}': {1}", words.front(), strerror(error));

  constexpr timespec kPause = {0, 5'000'000}, kNoPause = {};
  int status = 0;
  // The terminal sends its signals to the program too.
  for (siginfo_t sent; !waitpid(child, &status, WNOHANG);)
    if (sigtimedwait(&held, &sent, &kPause) > 0 && sent.si_code == SI_USER)
      kill(child, sent.si_signo);
  sigtimedwait(&held, nullptr, &kNoPause);
  if (WIFSIGNALED(status))
    return llvm::formatv("'{0}' was ended by signal {1} ({2})", words.front(),
                         WTERMSIG(status), strsignal(WTERMSIG(status)));
  if (status)
    return llvm::formatv("'{0}' exited with status {1}", words.front(),
                         WEXITSTATUS(status));
  return "";
}

/// Puts the recorder into `scratch`, and returns the variables that load it.
static Expected<std::vector<std::string>> setUpRecorder(Scratch &scratch) {
  std::string library = scratch.getPath("libswz-recorder.so");
  if (Error error = writeFiles(
          {{library, {kRecorder}}, {scratch.getPath(swz_record::kIntactFile)}}))
    return error;
  void *loaded = dlopen(library.c_str(), RTLD_LAZY);
  if (!loaded)
    return fail("cannot load the recorder; set TMPDIR to a folder that allows "
                "programs: {0}",
                dlerror());
  dlclose(loaded);
  std::vector<std::string> variables = {kInjectionVariable + ("=" + library),
                                        swz_record::kFolderVariable +
                                            ("=" + scratch.getFolder().str())};
  if (std::optional<std::string> cupti = findCupti(/*toolkit=*/"");
      cupti && !getenv(swz_record::kCuptiVariable))
    variables.push_back(swz_record::kCuptiVariable + ("=" + *cupti));
  return variables;
}

static Error checkUseful(const Recording &recording, StringRef program) {
  if (recording.launches.empty())
    return fail("'{0}' launched no kernel", program);
  std::vector<std::string> missing = recording.listKernelsWithoutPtx();
  if (missing.empty() && !recording.modules.empty())
    return Error::success();
  std::string problem = describeMissingPtx(
      program,
      missing.empty() ? std::vector{recording.launches[0].symbol} : missing);
  if (llvm::none_of(recording.launches, [](const RecordedLaunch &launch) {
        return launch.module && launch.hasSharedMemory();
      }))
    return fail("{0}", problem);
  llvm::errs() << "warning: " << problem << '\n';
  return Error::success();
}

Error recordLaunches(Command &command) {
  auto &output = command.add<std::string>(
      "o", "file", "Where to write (default: launches.json)",
      cl::init("launches.json"));
  auto &allowsFailure = command.add<bool>(
      "allow-failure", "",
      "Save the launches so far if the program fails or is interrupted");
  auto &misplaced = command.addInput("-- PROGRAM [ARGUMENT...]");
  ArrayRef<const char *> words = command.takeProgram();
  if (Error error = command.parse())
    return error;
  if (words.empty() || !misplaced.empty())
    return fail("name a program after --, as in 'swz record -- ./app 1024'");
  llvm::ErrorOr<std::string> program =
      llvm::sys::findProgramByName(*words.front() ? words.front() : " ");
  if (!program || !llvm::sys::fs::can_execute(*program))
    return fail("cannot run '{0}': there is no such program", words.front());
  rememberInput(*program, FileKind::Other);
  // Refuse a bad output before the program runs, which may take long.
  if (Error error = checkMayReplace(output, FileKind::Other))
    return error;
  if (StringRef folder = llvm::sys::path::parent_path(output);
      llvm::sys::fs::is_directory(output) ||
      (!llvm::sys::fs::exists(output) &&
       !llvm::sys::fs::can_write(folder.empty() ? "." : folder)))
    return fail("cannot write '{0}'", output.getValue());

  // The threads that the driver starts must hold back the signals too.
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = checkGpu())
    return error;
  Expected<std::vector<std::string>> variables = setUpRecorder(**scratch);
  if (!variables)
    return variables.takeError();
  Expected<std::string> failure = runProgram(*program, words, *variables);
  if (!failure)
    return failure.takeError();
  if (!llvm::sys::fs::exists((*scratch)->getPath(swz_record::kIntactFile)))
    return fail("the recorder failed, so nothing is saved");
  if (!failure->empty() && !allowsFailure)
    return fail("{0}, so nothing is saved; --allow-failure saves the launches "
                "up to there",
                *failure);
  if (!failure->empty())
    llvm::errs() << "warning: " << *failure << '\n';

  Expected<Recording> recording = readRecorderLogs((*scratch)->getFolder());
  if (!recording)
    return recording.takeError();
  if (Error error = checkUseful(*recording, words.front()))
    return error;
  if (Error error = writeFiles({{output, {recording->toJson()}}}))
    return error;
  size_t count = recording->launches.size();
  llvm::errs() << llvm::formatv(
      "Saved {0} distinct {1}. Now run: swz conflicts {2}\n", count,
      count > 1 ? "launches" : "launch", output.getValue());
  return Error::success();
}

} // namespace mlir::swz
