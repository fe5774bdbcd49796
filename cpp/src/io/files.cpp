#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "bellmix/io.hpp"
#include "bellmix/limits.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

namespace fs = std::filesystem;

// An open file. Errors name `shown`, the path that the caller gave.
class File {
 public:
  File(const fs::path& path, int flags, const fs::path& shown)
      : shown_(shown), descriptor_(::open(path.c_str(), flags, 0666)) {
    check(descriptor_);
  }
  ~File() { ::close(descriptor_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int descriptor() const { return descriptor_; }

  void check(long result) const {
    if (result < 0) throw fs::filesystem_error("cannot use the model file", shown_, {errno, std::generic_category()});
  }

  // Repeats transfer(offset, count), a read or a write, and returns the bytes moved.
  template <class Transfer>
  size_t repeat(size_t size, const Transfer& transfer) const {
    size_t done = 0;
    while (done < size) {
      const ssize_t moved = transfer(done, size - done);
      if (moved < 0 && errno == EINTR) continue;
      check(moved);
      if (moved == 0) break;
      done += static_cast<size_t>(moved);
    }
    return done;
  }

 private:
  const fs::path& shown_;
  int descriptor_;
};

void check_path(const fs::path& path) {
  if (path.empty() || path.native().find('\0') != std::string::npos)
    fail("path must not be empty or hold a null character");
}

}  // namespace

void save(const Distribution& distribution, const fs::path& path) {
  check_path(path);
  const std::string text = to_json(distribution);
  // Renaming onto a link or a device would replace it.
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::file_status old = fs::status(target);
  if (fs::is_directory(old))
    throw fs::filesystem_error("cannot save", path, std::make_error_code(std::errc::is_a_directory));
  if (fs::exists(old) && !fs::is_regular_file(old)) fail("cannot save to ", path, ", which is not a regular file");
  const fs::path temporary = target.parent_path() / (".bellmix-" + std::to_string(std::random_device()()) + ".tmp");
  const File file(temporary, O_CLOEXEC | O_WRONLY | O_CREAT | O_EXCL, path);
  try {
    if (fs::exists(old)) {
      file.check(::access(target.c_str(), W_OK));
      fs::permissions(temporary, old.permissions());
    }
    const size_t written =
        file.repeat(text.size(), [&](size_t at, size_t count) { return ::write(file.descriptor(), &text[at], count); });
    if (written < text.size())
      throw fs::filesystem_error("cannot save", path, std::make_error_code(std::errc::io_error));
    file.check(::fsync(file.descriptor()));
    fs::rename(temporary, target);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

Distribution load(const fs::path& path) {
  check_path(path);
  // Without blocking, or opening a pipe would wait for a writer.
  const File file(path, O_CLOEXEC | O_RDONLY | O_NONBLOCK, path);
  struct stat status{};
  file.check(::fstat(file.descriptor(), &status));
  if (S_ISDIR(status.st_mode))
    throw fs::filesystem_error("cannot load", path, std::make_error_code(std::errc::is_a_directory));
  const auto size = static_cast<size_t>(status.st_size);
  try {
    if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
    if (size > kMaxFileBytes) fail("it has ", size, " bytes, and the limit is ", kMaxFileBytes);
    std::string text(size, '\0');
    text.resize(
        file.repeat(size, [&](size_t at, size_t count) { return ::read(file.descriptor(), &text[at], count); }));
    return from_json(text);
  } catch (const std::invalid_argument& error) {
    fail("cannot load ", path, ": ", error.what());
  }
}

}  // namespace bellmix
