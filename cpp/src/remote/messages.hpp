#pragma once

// The requests of a Source, and their answers, as bytes.

#include <cstdint>
#include <optional>
#include <string>

#include "em/source.hpp"

namespace bellmix {

enum class Question : std::uint8_t { summary, offer, statistics };

struct Request {
  Question question = Question::summary;
  size_t columns = 0;
  double weight_scale = 1;
  bool removal_costs = false;
  SampleRequest sample = {};
};

std::string encode(const Request& request, const Model* model);
// Fills `model`, if it is given and the request has one.
Request decode_request(std::string_view bytes, std::optional<Model>* model);

std::string encode(const Summary& summary);
Summary decode_summary(std::string_view bytes);
std::string encode(const Offer& offer);
Offer decode_offer(std::string_view bytes);
std::string encode(std::span<const double> statistics);
std::vector<double> decode_statistics(std::string_view bytes);

}  // namespace bellmix
