// One model's place in the hub's cache, laid out as huggingface_hub does:
//
//   models--ORG--NAME/refs/REVISION           the commit that a branch or tag named
//                     blobs/ETAG              a file's contents
//                     snapshots/COMMIT/FILE   a link to its blob
//                     .no_exist/COMMIT/FILE   the commit has no such file
//                     trees/COMMIT.json       all the commit's files; only Python writes it
//   .locks/models--ORG--NAME/ETAG.lock
//
// Every name is checked here before it becomes part of a path, so none can lead outside the cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sweepmap {

enum class FileState {
  present,
  absent,      // The commit has no such file.
  not_cached,  // It has, but the file is not here.
  unknown,
};

// Each function throws InputError for a name that is not allowed.
class RepositoryCache {
 public:
  RepositoryCache(const std::filesystem::path& cache, std::string id);

  // A commit names itself.
  [[nodiscard]] std::optional<std::string> commit_of(const std::string& revision) const;
  [[nodiscard]] std::filesystem::path snapshot(const std::string& commit) const;
  [[nodiscard]] FileState state(const std::string& commit, const std::string& file) const;
  [[nodiscard]] std::filesystem::path blob(const std::string& etag) const;
  [[nodiscard]] std::filesystem::path lock(const std::string& etag) const;

  void record_commit(const std::string& revision, const std::string& commit) const;
  void record_absent(const std::string& commit, const std::string& file) const;
  void link(const std::string& commit, const std::string& file, const std::string& etag) const;

 private:
  [[nodiscard]] std::string checked(const std::string& name, const char* what) const;
  [[nodiscard]] std::filesystem::path reference(const std::string& revision) const;

  std::string id_;
  std::filesystem::path folder_;
};

}  // namespace sweepmap
