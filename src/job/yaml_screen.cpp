#include "job/yaml_screen.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <sstream>
#include <vector>

namespace sweepmap {
namespace {

// No-break, narrow no-break, thin, ideographic and zero-width spaces, and a byte order mark that joining files left.
constexpr std::array<std::string_view, 6> odd_spaces{"\u00A0", "\u202F", "\u2009", "\u3000", "\u200B", "\uFEFF"};
constexpr std::array<std::string_view, 5> curly_quotes{"\u201C", "\u201D", "\u201E", "\u2018", "\u2019"};

bool has_odd_space_as_syntax(std::string_view text) {
  return std::ranges::any_of(odd_spaces, [&](std::string_view space) {
    return text.starts_with(space) || text.ends_with(space) || text.starts_with("-" + std::string(space)) ||
           text.find(":" + std::string(space)) != std::string::npos ||
           text.find(std::string(space) + "#") != std::string::npos;
  });
}

// A title may well start with a quoted word. A quote that closes at the end, or never, was meant for YAML.
bool is_in_curly_quotes(std::string_view text) {
  const auto any = [](const auto& holds) { return std::ranges::any_of(curly_quotes, holds); };
  return any([&](std::string_view quote) { return text.starts_with(quote); }) &&
         (any([&](std::string_view quote) { return text.ends_with(quote); }) ||
          !any([&](std::string_view quote) { return text.find(quote, 1) != std::string::npos; }));
}

class YamlScreen : public YAML::EventHandler {
 public:
  explicit YamlScreen(bool is_typed) : is_typed_(is_typed) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser finds empty documents without end.
    if (mark.pos == document_start_) throw YamlFault{mark.line, "not valid YAML: a stray comma or bracket."};
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { leaf(mark, anchor, {.values = 1}); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    count_document(mark);
    if (is_typed_ && tag == "?") check_unquoted(mark, value);
    leaf(mark, anchor, {.values = 1, .bytes = value.size()});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YamlFault{mark.line, "an alias stands inside what it names, so it has no end."};
    leaf(mark, YAML::NullAnchor, found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Extent {
    std::size_t values = 0, bytes = 0, depth = 0;
  };
  struct Collection {
    YAML::anchor_t anchor;
    Extent extent;
  };

  static void check_unquoted(const YAML::Mark& mark, const std::string& value) {
    if (has_odd_space_as_syntax(value)) {
      throw YamlFault{
          mark.line, std::format("'{}' has a non-breaking or invisible space. Type it again as a plain space.", value)};
    }
    if (is_in_curly_quotes(value)) {
      throw YamlFault{mark.line,
                      std::format("{} has curly quotes, which YAML takes for part of the text. Type straight "
                                  "quotes in their place, or around them to keep them.",
                                  value)};
    }
  }

  void count_document(const YAML::Mark& mark) {
    if (open_.empty() && ++documents_ > 1) throw YamlFault{mark.line, "a second YAML document. Keep one to a file."};
  }

  void spend(const YAML::Mark& mark, const Extent& extent) {
    total_.values += extent.values;
    total_.bytes += extent.bytes;
    if (total_.values > yaml_limit::values || total_.bytes > yaml_limit::bytes) {
      throw YamlFault{mark.line,
                      std::format("with its aliases written out, the YAML is past the limit of {} values and "
                                  "{} MB. Use fewer, or split the job.",
                                  yaml_limit::values, yaml_limit::bytes >> 20)};
    }
    if (open_.size() + extent.depth > yaml_limit::depth) {
      throw YamlFault{
          mark.line,
          std::format("lists and maps are nested past the limit of {} levels. Check the brackets.", yaml_limit::depth)};
    }
  }

  void finish(YAML::anchor_t anchor, Extent extent) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = extent;
    if (open_.empty()) return;
    Extent& parent = open_.back().extent;
    parent = {parent.values + extent.values, parent.bytes + extent.bytes, std::max(parent.depth, extent.depth + 1)};
  }

  void leaf(const YAML::Mark& mark, YAML::anchor_t anchor, const Extent& extent) {
    spend(mark, extent);
    finish(anchor, extent);
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    const Extent empty{.values = 1, .depth = 1};
    count_document(mark);
    spend(mark, empty);
    open_.push_back({anchor, empty});
  }

  void close() {
    const Collection last = open_.back();
    open_.pop_back();
    finish(last.anchor, last.extent);
  }

  bool is_typed_;
  int documents_ = 0;  // That are not empty.
  int document_start_ = -1;
  Extent total_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Extent> anchors_;  // Only those that are complete.
};

}  // namespace

void screen_yaml(const std::string& text, bool is_typed) {
  if (text.size() > yaml_limit::bytes) {
    throw YamlFault{
        0, std::format("the YAML is past the limit of {} MB. Is this the right file?", yaml_limit::bytes >> 20)};
  }
  std::istringstream stream(text);
  YamlScreen screen(is_typed);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(screen)) {
    }
  } catch (const YAML::Exception& error) {
    throw YamlFault{
        error.mark.line,
        std::format("not valid YAML: {}. Check the brackets and quotes, and indent with plain spaces, not tabs.",
                    error.msg)};
  }
}

}  // namespace sweepmap
