//===- CrashGuard.cpp - Crashes of MLIR that the input is to blame for ----===//

#include "CrashGuard.h"

#include <array>
#include <csignal>
#include <sys/resource.h>
#include <tuple>
#include <unistd.h>

namespace mlir::swz {

static constexpr std::array<int, 5> kSignals = {SIGSEGV, SIGABRT, SIGFPE,
                                                SIGILL, SIGTRAP};

static std::array<struct sigaction, NSIG> previousActions;
static uintptr_t stackEnd;
static llvm::StringRef blame;

static void handle(int signal, siginfo_t *info, void *) {
  // For the environment above the first frame, and the size of the last.
  constexpr uintptr_t kSlack = 1 << 20;
  auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  llvm::StringRef message = blame;
  if (signal == SIGSEGV && address - (stackEnd - kSlack) < 2 * kSlack)
    message = "the input is nested too deeply for the stack; shorten its "
              "expressions or its chains of aliases";
  if (message.empty()) {
    sigaction(signal, &previousActions[signal], nullptr);
    raise(signal);
    return;
  }
  for (llvm::StringRef part :
       std::array<llvm::StringRef, 3>{"error: ", message, "\n"})
    std::ignore = write(STDERR_FILENO, part.data(), part.size());
  _exit(1);
}

void guardStack() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  stackEnd =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - limit.rlim_cur;
  // LLVM has set up another stack for handlers.
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : kSignals)
    sigaction(signal, &action, &previousActions[signal]);
}

void runBlamingInput(llvm::StringRef message, llvm::function_ref<void()> work) {
  blame = message;
  work();
  blame = {};
}

} // namespace mlir::swz
