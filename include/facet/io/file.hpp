#pragma once

#include <facet/io/error.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace facet::io {

/// The contents of a file. A regular file is mapped, so nothing may shorten it meanwhile; a pipe is
/// read to its end. Copies share the contents. Throws `FileError`.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view contents() const { return {start_.get(), size_}; }

  /// Lets the system take back the memory that holds this span of the contents. It stays readable.
  void evict(std::string_view bytes) const;

  /// Whether the mapped file has been written to since it was opened, so that the contents may be
  /// a mix of two versions. One that a rename has replaced stays as it was. Safe in a signal
  /// handler.
  [[nodiscard]] bool has_changed() const noexcept;

  /// Throws `FormatError` if it `has_changed`.
  void require_unchanged() const;

 private:
  std::filesystem::path path_;
  std::array<std::uint64_t, 2> identity_{};  ///< The numbers of its device and inode.
  std::array<std::int64_t, 2> modified_{};   ///< Seconds and nanoseconds.
  std::shared_ptr<char> start_;
  std::size_t size_ = 0;
  bool mapped_ = false;
};

/// A file that appears whole or not at all. Writes go to a temporary file in the same folder, which
/// `commit` renames; until then, and after any failure, an earlier file at `path` is untouched. Its
/// permissions and the symbolic links to it are kept. A pipe, a device, or an open descriptor such
/// as `/dev/stdout` is written directly. Every call throws `FileError` when it fails, as on a full
/// disk.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Discards what was not committed.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The file that is being filled, for a signal handler to remove. Empty if there is none.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Buffered, so small pieces are cheap.
  void write(std::string_view bytes);

  /// Waits until the data is on the disk, and gives it its name. Nothing can be written after it.
  void commit();

 private:
  void open_temporary(const std::filesystem::file_status& earlier);
  void adopt(int descriptor);
  void require(bool success);
  void discard() noexcept;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

/// Writes all of a file through an `OutputFile`.
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace facet::io
