#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

namespace facet::cli {

/// A line on standard error, if that is a terminal, which goes away with this object.
class Progress {
 public:
  explicit Progress(std::string task) : task_(std::move(task)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (!line_.empty()) (void)std::fprintf(stderr, "\r%*s\r", static_cast<int>(line_.size()), "");
  }

  void show(std::int64_t done, std::int64_t all) {
    const auto percent =
        static_cast<int>(100 * static_cast<double>(done) / static_cast<double>(all));
    const std::string line = task_ + ": " + std::to_string(percent) + "%";
    if (line == line_ || isatty(STDERR_FILENO) == 0) return;
    line_ = line;
    (void)std::fprintf(stderr, "\r%s", line_.c_str());
  }

 private:
  std::string task_, line_;
};

}  // namespace facet::cli
