#include "io/table/names.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "heliocast/core/text.h"
#include "io/table/text_table.h"

namespace heliocast::io {
namespace {

constexpr std::size_t kMaxHeaderBytes = 200;

std::string with_symbols_spelled(std::string_view header) {
  std::string text(header.substr(0, kMaxHeaderBytes));
  for (const auto& [symbol, spelling] : std::array<std::pair<std::string_view, std::string_view>, 5>{
           {{"²", "2"}, {"%", " percent"}, {"℃", " c"}, {"℉", " f"}, {"㎡", "m2"}}}) {
    if (const std::size_t at = text.find(symbol); at != std::string::npos) {
      text.replace(at, symbol.size(), spelling);
    }
  }
  return text;
}

bool continues_word(char before, char letter) {
  return is_digit(before) ? is_digit(letter)
                          : is_letter(before) && is_letter(letter) && (before < 'a' || letter >= 'a');
}

int find_name(std::span<const std::string> names, const std::function<bool(const std::string&)>& matches) {
  const auto found = std::ranges::find_if(names, matches);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

}  // namespace

Words words_of(std::string_view header) {
  Words words;
  char before = ' ';
  for (const char letter : with_symbols_spelled(header)) {
    if (is_digit(letter) || is_letter(letter)) {
      if (!continues_word(before, letter)) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(letter | 0x20);  // Lower case. Digits have that bit already.
    }
    before = letter;
  }
  return words;
}

std::string joined(std::span<const std::string> words) {
  std::string key;
  for (const std::string& word : words) {
    key += word;
  }
  return key;
}

std::string key_of(std::string_view header) { return joined(words_of(header)); }

int place_in(std::string_view list, std::string_view word) {
  for (std::size_t at = list.find(word); !word.empty() && at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
      return static_cast<int>(at);
    }
  }
  return -1;
}

bool has_any(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_in(list, word); });
}

int find_header(std::span<const std::string> names, std::string_view header) {
  header = trim(header);
  int found = find_name(names, [&](const std::string& name) { return name == header; });
  const std::string wanted = lower_case(header);
  if (found < 0) {
    found = find_name(names, [&](const std::string& name) { return lower_case(name) == wanted; });
  }
  if (found < 0 && std::ranges::all_of(header, [](unsigned char letter) { return letter < 0x80; })) {
    const std::string key = key_of(header);
    found = find_key(names, key);
    const auto without_unit = [&](const std::string& name) {
      return !key.empty() && key_of(name.substr(0, name.find_last_of("(["))) == key;
    };
    if (found < 0 && std::ranges::count_if(names, without_unit) == 1) {
      found = find_name(names, without_unit);
    }
  }
  return found;
}

int find_key(std::span<const std::string> names, std::string_view keys) {
  return find_name(names, [&](const std::string& name) { return is_in(keys, key_of(name)); });
}

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t kMaxListed = 30;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), kMaxListed))) {
    if (!name.empty()) {
      list += (list.empty() ? "" : ", ") + shown(name);
    }
  }
  return names.size() > kMaxListed ? list + ", ..." : list;
}

std::string list_names(std::span<const std::string> names, std::span<const int> columns) {
  Words chosen(columns.size());
  std::ranges::transform(columns, chosen.begin(), [&](int column) { return names[column]; });
  return list_names(chosen);
}

}  // namespace heliocast::io
