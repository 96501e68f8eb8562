#include "plan/dataset_downloads.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/hash.hpp"
#include "common/strings.hpp"
#include "data/paws_qqp/fingerprints.hpp"
#include "data/paws_qqp/rebuild.hpp"
#include "text/punkt.hpp"

namespace sweepmap {

void DatasetDownloads::get(const DatasetSource& source, std::vector<std::string>& warnings) {
  const std::string& path = source.download.path;
  try {
    // A job may be somebody else's.
    if (path.starts_with('/') || path.starts_with('~') || std::ranges::count(split(path, '/'), "..") > 0) {
      throw InputError("a download is not written to {}. Give a path within the data folder", path);
    }
    if (source.download.rebuild) return rebuild(source, warnings);
    place(source.download.address, source.paths.front());
  } catch (const std::runtime_error& error) {
    if (is_full_disk(error)) throw;
    throw InputError("{}: dataset '{}': {}.{}", source.origin, source.name, error.what(),
                     source.source.empty() ? "" : " Source: " + source.source);
  }
}

void DatasetDownloads::place(const DatasetAddress& address, const fs::path& target) {
  if (!current_ || address.url != current_address_.url || address.sha256 != current_address_.sha256) {
    const fs::path store = (data_folder_.empty() ? target.parent_path() : data_folder_) / ".downloads";
    current_.emplace(address.url, address.sha256, store);
    current_address_ = address;
  }
  current_->place(address.member, target);
}

void DatasetDownloads::place_any(const std::vector<DatasetAddress>& addresses, const fs::path& target,
                                 std::string_view file) {
  if (fs::exists(target)) return;
  std::string failures;
  for (DatasetAddress address : addresses) {
    if (!file.empty()) address.member = fs::path(address.member) / file;
    try {
      return place(address, target);
    } catch (const InputError& error) {
      failures += std::format("{}. ", error.what());
    }
  }
  throw InputError("{}If you have that file, put it at {}", failures, target.string());
}

void DatasetDownloads::rebuild(const DatasetSource& source, std::vector<std::string>& warnings) {
  const DatasetRebuild recipe = source.download.rebuild.value_or(DatasetRebuild{});
  if (recipe.sha256.empty() && recipe.fingerprints.empty()) {
    throw InputError("nothing would check the rebuilt text. Give rebuild a sha256 or fingerprints");
  }
  const fs::path& target = source.paths.front();
  const fs::path folder = target.parent_path() / "sources";
  const PawsQqpFiles files{.index = folder / ("index_" + target.filename().string()),
                           .questions = folder / "quora_duplicate_questions.tsv",
                           .punkt = folder};
  place_any(recipe.index, files.index);
  for (const std::string_view file : punkt_files) place_any(recipe.punkt, files.punkt / file, file);
  place_any(recipe.questions, files.questions);

  std::string text;
  try {
    const std::vector<RebuiltRow> rows = rebuild_paws_qqp(files);
    text = rebuilt_file_text(rows);
    if (!recipe.sha256.empty() && sha256(text) != recipe.sha256) {
      throw InputError("the rebuilt text has the SHA-256 {}, not the known {}", sha256(text), recipe.sha256);
    }
    const std::size_t differing = recipe.fingerprints.empty() ? 0 : check_fingerprints(rows, recipe.fingerprints);
    if (differing > 0) {
      warnings.push_back(
          std::format("{}: {} of {} rebuilt rows equal the known copy. The others could not be checked, as they draw "
                      "on questions with single quotes, which the later NLTK that made that copy may garble.",
                      source.name, rows.size() - differing, rows.size()));
    }
  } catch (const InputError& error) {
    throw InputError("{}, so the set is not written. A file in {} may be wrong: delete that folder, and fetch again",
                     error.what(), folder.string());
  }
  write_file(target, text);
}

}  // namespace sweepmap
