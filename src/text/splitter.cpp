#include "text/splitter.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "text/normalizer.hpp"
#include "text/unicode.hpp"

namespace sweepmap {
namespace {

// The first character that passes the test, and with `whole_run` those that follow it and pass too.
std::optional<std::string_view> find_characters(std::string_view text, bool (*passes)(char32_t), bool whole_run) {
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    if (!passes(unicode::next(text, end))) continue;
    for (std::size_t next = end; whole_run && next < text.size() && passes(unicode::next(text, next));) end = next;
    return text.substr(start, end - start);
  }
  return std::nullopt;
}

}  // namespace

Splitter::Splitter(std::vector<SplitterStep> steps) : steps_(std::move(steps)) {
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (steps_[step].kind == SplitterStep::Kind::around_matches) patterns_.emplace(step, steps_[step].text);
  }
}

void Splitter::apply(std::size_t step, std::string_view text, bool at_start, const WordCallback& take) {
  if (text.empty()) return;
  if (step == steps_.size()) return take(text);
  const auto pass_on = [&](std::string_view piece) { apply(step + 1, piece, at_start, take); };
  const auto split_around = [&](const auto& find, bool keeps_matches) {
    while (const std::optional<std::string_view> match = find(text)) {
      const std::size_t start = match->data() - text.data();
      pass_on(text.substr(0, start));
      if (keeps_matches) pass_on(*match);
      text.remove_prefix(start + match->size());
    }
    pass_on(text);
  };

  using enum SplitterStep::Kind;
  const auto& [kind, setting] = steps_[step];
  switch (kind) {
    case at_white_space:
      return split_around([](auto rest) { return find_characters(rest, unicode::is_space, true); }, false);
    case around_digits:
      return split_around([](auto rest) { return find_characters(rest, unicode::is_number, false); }, true);
    case around_numbers:
      return split_around([](auto rest) { return find_characters(rest, unicode::is_number, true); }, true);
    case around_matches:
      return split_around([&pattern = patterns_.at(step)](auto rest) { return pattern.find(rest); }, true);
    case mark_spaces:
      return pass_on(replace_all(text, " ", space_mark));
    case before_marks:
      while (!text.empty()) {
        const std::size_t end = std::min(text.find(space_mark, 1), text.size());
        pass_on(text.substr(0, end));
        text.remove_prefix(end);
      }
      return;
    case prefix:
    case prefix_at_start:
      if (text.starts_with(setting) || (kind == prefix_at_start && !at_start)) return pass_on(text);
      return pass_on(std::string(setting).append(text));
  }
}

}  // namespace sweepmap
