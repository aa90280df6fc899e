#pragma once

#include <memory>
#include <string>

#include "io/text/unpacked_file.h"

namespace heliocast::io {

/// A file's text as UTF-8, a piece at a time, whatever its compression and its encoding.
class TextFile {
 public:
  TextFile(const std::filesystem::path& path, std::size_t max_bytes)
      : name_(path.string()), file_(path, max_bytes) {}

  /// Empty at the end. Throws InputError.
  std::string next_piece();

  [[nodiscard]] double share_read() const { return file_.share_read(); }

 private:
  std::string name_;
  UnpackedFile file_;
  std::string undecoded_;  ///< The start of a character that the last piece cut.
  /// Null while the file has been ASCII, which says nothing of its encoding.
  std::unique_ptr<void, int (*)(void*)> decoder_{nullptr, nullptr};
};

}  // namespace heliocast::io
