#include "text/vocabulary_files.hpp"

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"
#include "text/unicode.hpp"

namespace sweepmap {
namespace {

std::vector<std::string_view> lines_of(const MappedFile& file, const fs::path& path) {
  std::string_view text = file.bytes();
  if (text.empty()) throw InputError("{}: the file is empty; download or save the tokenizer again", path.string());
  if (text.ends_with('\n')) text.remove_suffix(1);
  auto lines = split(text, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].ends_with('\r')) lines[i].remove_suffix(1);
    if (!unicode::is_valid(lines[i])) {
      throw InputError("{}:{}: not valid UTF-8; download or save the tokenizer again", path.string(), i + 1);
    }
  }
  return lines;
}

}  // namespace

Vocabulary read_vocabulary_lines(const fs::path& path) {
  const MappedFile file(path);
  const auto lines = lines_of(file, path);
  Vocabulary vocabulary(lines.size());
  TokenId id = 0;
  for (const auto line : lines) vocabulary[std::string(unicode::trim_end(line))] = id++;  // The last of repeats counts.
  return vocabulary;
}

std::vector<Merge> read_merge_lines(const fs::path& path, const Vocabulary& vocabulary) {
  const MappedFile file(path);
  const auto lines = lines_of(file, path);
  std::vector<Merge> merges;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with("#version")) continue;
    const auto merge = find_merge(lines[i], vocabulary);
    if (!merge) {
      throw InputError(
          "{}:{}: not two tokens of vocab.json that join into a third; download or save the tokenizer again",
          path.string(), i + 1);
    }
    merges.push_back(*merge);
  }
  return merges;
}

std::optional<Merge> find_merge(std::string_view left, std::string_view right, const Vocabulary& vocabulary) {
  const auto first = vocabulary.find(left);
  const auto second = vocabulary.find(right);
  const auto joined = vocabulary.find(std::string(left).append(right));
  if (first == vocabulary.end() || second == vocabulary.end() || joined == vocabulary.end()) return std::nullopt;
  return Merge{first->second, second->second, joined->second};
}

std::optional<Merge> find_merge(std::string_view line, const Vocabulary& vocabulary) {
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) return std::nullopt;
  return find_merge(line.substr(0, space), line.substr(space + 1), vocabulary);
}

}  // namespace sweepmap
