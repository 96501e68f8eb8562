// The ranks of a sweep and the messages between them. Nothing here waits: a blocked MPI call spins a whole core.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/json.hpp"

namespace sweepmap {

struct Message {
  int from = 0;
  Json body;
};

// Owns MPI's start and end. With no launcher it is a world of one, and MPI is left alone.
class World {
 public:
  // Throws InputError if a launcher started several copies that cannot see each other.
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  // Messages from one rank to another arrive in order.
  void send(int to, const Json& body);
  std::optional<Message> receive();

  // Ends every rank without waiting for any.
  [[noreturn]] void abort(int status) const;

  static std::string library_version();

 private:
  struct Mail;
  std::unique_ptr<Mail> mail_;
  bool uses_mpi_ = false;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace sweepmap
