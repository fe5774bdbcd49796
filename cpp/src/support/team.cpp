// The only use of OpenMP.
//
// libgomp keeps a pool for each thread that starts teams. A fork copies the pool but not its threads, so the thread
// that forked hangs at its next team. A new thread gets a new pool, so there a new thread starts each team.

#include "support/team.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bellmix/runtime.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

constexpr int kMostThreads = 4096;
constexpr double kCyclesToWakeThread = 25'000;
constexpr double kCyclesToStartThread = 250'000;

// Whether this process was forked, and has run no new program since: Linux's PF_FORKNOEXEC, in the ninth field.
bool began_as_fork() {
  constexpr unsigned kForkedWithoutExec = 0x40;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));  // the second field is a name, which may hold spaces
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kForkedWithoutExec) != 0;
}

thread_local int limit = 0;

std::atomic<bool> forked = false;
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

bool may_have_dead_pool() {
  static const bool kLoadedAfterFork = began_as_fork();
  if (!forked && !kLoadedAfterFork) return false;
#ifdef __linux__
  return gettid() == getpid();
#else
  return true;
#endif
}

void start_team([[maybe_unused]] int threads, FunctionRef<void()> work) {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
  work();
}

}  // namespace

ThreadScope::ThreadScope(std::optional<int> threads) : outer_(limit) {
  if (threads && (*threads < 1 || *threads > kMostThreads))
    fail("threads must be from 1 to ", kMostThreads, ", but is ", *threads);
  limit = threads.value_or(limit);
}

ThreadScope::~ThreadScope() { limit = outer_; }

int thread_limit() { return limit; }

#ifdef _OPENMP
int thread_count() { return limit > 0 ? limit : omp_get_max_threads(); }
bool has_openmp() { return true; }
#else
int thread_count() { return 1; }
bool has_openmp() { return false; }
#endif

double cycles_per_thread() { return may_have_dead_pool() ? kCyclesToStartThread : kCyclesToWakeThread; }

void run_on_team(int threads, FunctionRef<void()> work) {
  if (!may_have_dead_pool()) return start_team(threads, work);
  std::jthread others;
  try {
    others = std::jthread(start_team, threads - 1, work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread can do all the work
  }
  work();
}

}  // namespace bellmix
