#include "job/download_keys.hpp"

#include "common/strings.hpp"

namespace sweepmap {
namespace {

std::string read_sha256(const Yaml& value) {
  if (value.is_none()) return "";
  std::string digits = lower_case(value.text());
  if (!digits.empty() && !is_hex(digits, 64)) {
    value.fail("sha256 must be 64 hexadecimal digits, as sha256sum prints them.");
  }
  return digits;
}

void read_address(DatasetAddress& address, const Yaml& declaration) {
  if (declaration.is_none()) address = {};
  std::vector<YamlEntry> entries;
  if (declaration.is_map()) {
    entries = declaration.entries({"url", "sha256", "member"});
  } else {
    entries.push_back({"url", declaration, declaration});
  }
  for (const auto& [key, value, at_key] : entries) {
    const std::string text = value.is_none() ? "" : value.text();
    if (key == "member") {
      address.member = text;
    } else if (key == "url") {
      if (!text.empty() && !text.starts_with("https://") && !text.starts_with("http://")) {
        value.fail("the address of a download must start with https:// or http://.");
      }
      address.url = text;
    } else {
      address.sha256 = read_sha256(value);
    }
  }
  if (declaration.is_map() && address.url.empty()) declaration.fail("download needs a url.");
}

std::vector<DatasetAddress> read_addresses(const Yaml& declaration) {
  std::vector<DatasetAddress> addresses;
  for (const Yaml& item : declaration.is_map() ? std::vector{declaration} : declaration.items()) {
    read_address(addresses.emplace_back(), item);
  }
  return addresses;
}

}  // namespace

void read_download(DatasetDownload& download, const Yaml& declaration) {
  download.rebuild.reset();
  read_address(download.address, declaration);
}

void read_rebuild(DatasetDownload& download, const Yaml& declaration) {
  if (declaration.is_none()) return download.rebuild.reset();
  DatasetRebuild recipe = download.rebuild.value_or(DatasetRebuild{});
  for (const auto& [key, value, at_key] :
       declaration.entries({"index", "questions", "punkt", "sha256", "fingerprints"})) {
    if (key == "index") recipe.index = read_addresses(value);
    if (key == "questions") recipe.questions = read_addresses(value);
    if (key == "punkt") recipe.punkt = read_addresses(value);
    if (key == "sha256") recipe.sha256 = read_sha256(value);
    if (key == "fingerprints") recipe.fingerprints = value.is_none() ? fs::path() : value.path();
  }
  download.address = {};
  download.rebuild = std::move(recipe);
}

}  // namespace sweepmap
