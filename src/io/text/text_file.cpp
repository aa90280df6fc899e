#include "io/text/text_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include <iconv.h>
#include <uchardet.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/io/text.h"

namespace heliocast::io {
namespace {

constexpr std::size_t kPieceBytes = 1 << 16;

bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) {
    all |= byte;
  }
  return all < 0x80;
}

/// uchardet gains confidence by counting characters, and a table may have only one that is not ASCII. So it
/// is shown the text several times.
std::string detect_encoding(std::string_view bytes) {
  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  for (int count = 0; count < 8; ++count) {
    uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  }
  uchardet_data_end(detector.get());
  return uchardet_get_charset(detector.get());
}

}  // namespace

std::string TextFile::next_piece() {
  std::string bytes = std::exchange(undecoded_, {});
  const std::size_t kept = bytes.size();
  bytes.resize(kept + kPieceBytes);
  bytes.resize(kept + file_.read(std::span(bytes).subspan(kept)));
  if (!decoder_ && is_ascii(bytes)) {
    return bytes;
  }
  if (!decoder_) {
    const std::string encoding = detect_encoding(bytes);
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (encoding.empty() || reinterpret_cast<std::intptr_t>(decoder) == -1) {
      throw InputError("{}: is not text; save it as UTF-8", name_);
    }
    decoder_ = {decoder, iconv_close};
  }
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(decoder_.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0 && (errno != EINVAL || bytes.size() == kept)) {
    throw InputError("{}: is not text in one encoding; save it as UTF-8", name_);
  }
  undecoded_.assign(in, in_left);
  text.resize(text.size() - out_left);
  return text;
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  TextFile file(path, max_bytes);
  std::string text;
  for (std::string piece; !(piece = file.next_piece()).empty();) {
    text += piece;
  }
  return text;
}

Json read_json(const std::filesystem::path& path) {
  return parse_json(read_text(path, std::size_t{64} << 20), path.string());
}

std::string plain_name(const std::filesystem::path& path) {
  const std::string ending = path.extension();
  const bool packed =
      ending == ".gz" || ending == ".bz2" || ending == ".xz" || ending == ".zst" || ending == ".zip";
  return (packed ? path.stem() : path).stem();
}

}  // namespace heliocast::io
