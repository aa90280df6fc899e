#include "io/text/text_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <map>
#include <utility>

#include <iconv.h>
#include <uchardet.h>
#include <nlohmann/json.hpp>

#include "heliocast/core/error.h"
#include "heliocast/io/text.h"

namespace heliocast::io {
namespace {

constexpr std::size_t kPieceBytes = 1 << 16;
constexpr std::string_view kReplacement = "\uFFFD";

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
  // Where iconv has another name for it. Japanese files come from Windows, whose Shift JIS has more
  // characters.
  const std::map<std::string, std::string> iconv_names{{"", "UTF-8"},
                                                       {"SHIFT_JIS", "CP932"},
                                                       {"MAC-CENTRALEUROPE", "MACCENTRALEUROPE"},
                                                       {"MAC-CYRILLIC", "MACCYRILLIC"}};
  const std::string name = uchardet_get_charset(detector.get());
  return iconv_names.contains(name) ? iconv_names.at(name) : name;
}

}  // namespace

std::string TextFile::next_piece() {
  std::string bytes = std::exchange(undecoded_, {});
  const auto read_more = [&] {
    const std::size_t kept = bytes.size();
    bytes.resize(kept + kPieceBytes);
    bytes.resize(kept + file_.read(std::span(bytes).subspan(kept)));
  };
  read_more();
  if (!decoder_ && is_ascii(bytes)) {
    return bytes;
  }
  if (!decoder_) {
    read_more();  // The piece may have ended within its only telling character.
    const std::string encoding = detect_encoding(bytes);
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
      throw InputError("{}: seems to be in the encoding {}, which cannot be read; save it as UTF-8", name_,
                       encoding);
    }
    decoder_ = {decoder, iconv_close};
  }
  std::string text(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  // A byte that is no character becomes U+FFFD, so a logger's glitch costs one cell and not the file.
  for (; iconv(decoder_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ;
       ++in, --in_left) {
    out = std::ranges::copy(kReplacement, out).out;
    out_left -= kReplacement.size();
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
