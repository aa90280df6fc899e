#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

struct archive;

namespace heliocast::io {

/// The bytes of a file, or of the one file that is packed in it: gzip, bzip2, xz, zstd, zip or tar.
class UnpackedFile {
 public:
  /// `-` is standard input. The limit applies to the unpacked bytes. Throws InputError, as does read().
  UnpackedFile(const std::filesystem::path& path, std::size_t max_bytes);

  /// Fills `buffer`, unless the file ends first. Returns the number of bytes.
  std::size_t read(std::span<char> buffer);

  /// How much of the file has been read, from 0 to 1. It is 1 for a pipe, whose size is unknown.
  [[nodiscard]] double share_read() const;

 private:
  /// Moves to the next member that is a user's file. False if there is none.
  bool find_member();
  void check_size(std::size_t size) const;
  [[noreturn]] void refuse_damage() const;

  std::string name_;
  std::size_t max_bytes_;
  std::size_t packed_bytes_ = 0;
  std::size_t bytes_read_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool ended_ = false;
};

}  // namespace heliocast::io
