#include "exchange/path_pattern.hpp"

#include <algorithm>
#include <set>

#include "common/strings.hpp"
#include "common/words.hpp"
#include "job/catalog.hpp"

namespace sweepmap::exchange {
namespace {

// Of the placeholder that the text starts with; empty if there is none.
std::string leading_placeholder(std::string_view text) {
  const std::size_t end = text.find_first_of("{}/", 1);
  return text.starts_with('{') && end != text.npos && text[end] == '}' ? std::string(text.substr(1, end - 1)) : "";
}

void match_name(std::string_view pattern, std::string_view name, PatternValues& values, std::set<PatternValues>& ways) {
  while (!pattern.empty() && pattern.front() != '*' && leading_placeholder(pattern).empty()) {
    if (!name.starts_with(pattern.front())) return;
    pattern.remove_prefix(1);
    name.remove_prefix(1);
  }
  if (pattern.empty()) {
    if (name.empty()) ways.insert(values);
    return;
  }
  const std::string key = leading_placeholder(pattern);
  const std::string_view rest = pattern.substr(key.empty() ? 1 : key.size() + 2);
  if (const auto known = values.find(key); known != values.end()) {
    if (name.starts_with(known->second)) match_name(rest, name.substr(known->second.size()), values, ways);
    return;
  }
  const bool is_count = key == "seed" || key == "epoch" || key == "step";
  const std::size_t longest = std::min(name.size(), is_count ? name.find_first_not_of("0123456789") : name.npos);
  for (std::size_t length = key.empty() ? 0 : 1; length <= longest && ways.size() < 2; ++length) {
    if (!key.empty()) values[key] = name.substr(0, length);
    match_name(rest, name.substr(length), values, ways);
  }
  values.erase(key);
}

void add_matches_in(const PatternMatch& folder, const std::string& pattern, std::vector<PatternMatch>& matches) {
  if (pattern.find('*') == std::string::npos && placeholders_of(pattern).empty()) {
    if (fs::exists(folder.path / pattern)) matches.push_back({folder.path / pattern, folder.values});
    return;
  }
  const fs::path listed = folder.path.empty() ? "." : folder.path;
  if (!fs::is_directory(listed)) return;
  for (const auto& entry : fs::directory_iterator(listed)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && !pattern.starts_with('.')) continue;
    PatternValues values = folder.values;
    std::set<PatternValues> ways;
    match_name(pattern, name, values, ways);
    if (ways.size() > 1) {
      throw InputError("{}: fits {} in more than one way. Use one placeholder for that part of the name.",
                       (folder.path / name).string(), pattern);
    }
    if (!ways.empty()) matches.push_back({folder.path / name, *ways.begin()});
  }
}

}  // namespace

std::vector<std::string> placeholders_of(const std::string& pattern) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string name = leading_placeholder(std::string_view(pattern).substr(i));
    if (!name.empty()) add_once(names, name);
  }
  return names;
}

std::vector<PatternMatch> find_matches(const std::string& pattern, const fs::path& under) {
  std::vector<PatternMatch> matches{{.path = under}};
  for (const fs::path& name : fs::path(pattern)) {
    std::vector<PatternMatch> deeper;
    for (const PatternMatch& folder : matches) add_matches_in(folder, name, deeper);
    matches = std::move(deeper);
  }
  std::ranges::sort(matches, {}, &PatternMatch::path);
  return matches;
}

fs::path fill_pattern(const std::string& pattern, const PatternValues& values) {
  std::string path;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string name = leading_placeholder(std::string_view(pattern).substr(i));
    if (name.empty()) {
      path += pattern[i];
      continue;
    }
    if (!values.contains(name)) throw InputError("{}: {{{}}} is none of {}.", pattern, name, join(keys_of(values)));
    path += is_plain_name(values.at(name)) ? values.at(name) : safe_file_name(values.at(name));
    i += name.size() + 1;
  }
  return path;
}

}  // namespace sweepmap::exchange
