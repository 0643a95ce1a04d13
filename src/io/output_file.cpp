#include <facet/core/message.hpp>
#include <facet/io/file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <string>
#include <utility>

namespace facet::io {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const auto earlier = fs::status(path_, error);
  if (error && earlier.type() != fs::file_type::not_found) throw FileError("write", path_, error);
  // Absolute, since the working directory may change before the rename.
  target_ = fs::absolute(path_, error);
  if (error) throw FileError("write", path_, error);
  while (fs::is_symlink(target_, error)) {
    // Such as /dev/stdout. A rename would take the file from those who have it open.
    if (fs::equivalent(target_.parent_path(), "/dev/fd", error)) {
      adopt(fcntl(std::stoi(target_.filename()), F_DUPFD_CLOEXEC, 0));
      return;
    }
    target_ = target_.parent_path() / fs::read_symlink(target_, error);
  }
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    adopt(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    open_temporary(earlier);
  }
}

void OutputFile::open_temporary(const fs::file_status& earlier) {
  const bool replaces = fs::exists(earlier);
  // A rename would replace even a file that its owner has protected.
  require(!replaces || access(target_.c_str(), W_OK) == 0);
  const auto mode = replaces ? static_cast<mode_t>(earlier.permissions() & fs::perms::all) : 0666U;

  // Random, since ranks on different nodes share folders and process numbers.
  std::random_device random;
  auto name = target_.parent_path() / facet::detail::message(".facet-", random(), "-", random());
  const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  require(descriptor >= 0);
  temporary_ = std::move(name);
  // This undoes the umask. Where it fails, the file is no more open than the earlier one.
  if (replaces) fchmod(descriptor, mode);
  adopt(descriptor);
}

void OutputFile::adopt(int descriptor) {
  require(descriptor >= 0);
  stream_ = fdopen(descriptor, "wb");
  if (stream_ == nullptr) close(descriptor);
  require(stream_ != nullptr);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::write(std::string_view bytes) {
  errno = EBADF;
  require(stream_ != nullptr &&
          (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, stream_) == 1));
}

void OutputFile::commit() {
  errno = EBADF;
  require(stream_ != nullptr && std::fflush(stream_) == 0);
  // A network file system may report a full disk only here, or on closing.
  require(temporary_.empty() || fsync(fileno(stream_)) == 0);
  require(std::fclose(std::exchange(stream_, nullptr)) == 0);
  require(temporary_.empty() || std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

/// After one failure the file is gone, so a later `commit` cannot publish part of it.
void OutputFile::require(bool success) {
  if (success) return;
  const std::error_code code(errno, std::generic_category());
  discard();
  throw FileError("write", path_, code);
}

void OutputFile::discard() noexcept {
  if (stream_ != nullptr) (void)std::fclose(std::exchange(stream_, nullptr));
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace facet::io
