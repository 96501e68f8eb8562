#include "data/python_bytes.hpp"

#include <algorithm>
#include <charconv>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "text/unicode.hpp"

namespace sweepmap {
namespace {

bool is_bytes_literal(std::string_view text) {
  return text.size() >= 3 && text[0] == 'b' && (text[1] == '\'' || text[1] == '"') && text.back() == text[1];
}

// The escapes are those that Python's repr writes.
std::string decoded(std::string_view literal) {
  constexpr std::string_view letters = "tnr\\'\"";
  constexpr std::string_view meanings = "\t\n\r\\'\"";
  std::string text;
  for (std::string_view rest = literal.substr(2, literal.size() - 3); !rest.empty();) {
    const std::size_t letter = rest.size() > 1 && rest[0] == '\\' ? letters.find(rest[1]) : letters.npos;
    if (rest.starts_with("\\x") && is_hex(rest.substr(2, 2), 2)) {
      unsigned char byte = 0;
      std::from_chars(rest.begin() + 2, rest.begin() + 4, byte, 16);
      text += static_cast<char>(byte);
      rest.remove_prefix(4);
    } else {
      text += letter == letters.npos ? rest[0] : meanings[letter];
      rest.remove_prefix(letter == letters.npos ? 1 : 2);
    }
  }
  return text;
}

}  // namespace

Remarks decode_python_bytes(Dataset& dataset, const DatasetSource& source, const std::string& file) {
  if (source.python_bytes == "keep") return {};
  std::size_t count = 0;
  for (std::vector<std::string>* texts : {&dataset.text_a, &dataset.text_b}) {
    const bool is_sure =
        source.python_bytes == "decode" || 2 * std::ranges::count_if(*texts, is_bytes_literal) > std::ssize(*texts);
    for (std::size_t row = 0; row < texts->size(); ++row) {
      std::string& text = (*texts)[row];
      if (!is_bytes_literal(text)) continue;
      if (!is_sure) {
        throw InputError(
            "{}: the text of id '{}' is written as Python bytes, b'...', and most others are not. Under datasets, set "
            "python_bytes: decode or keep.",
            file, dataset.id[row]);
      }
      text = decoded(text);
      if (!unicode::is_valid(text) || text.find('\0') != std::string::npos) {
        throw InputError(
            "{}: the Python bytes of id '{}' are not UTF-8 text. Decode the file's texts, or set python_bytes: keep.",
            file, dataset.id[row]);
      }
      ++count;
    }
  }
  if (count == 0 || source.python_bytes == "decode") return {};
  return {{file, std::format("decoded {} written as Python bytes, b'...'.", count_of(count, "text"))}};
}

}  // namespace sweepmap
