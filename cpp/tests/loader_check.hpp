#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bellmix/bellmix.hpp"

namespace bellmix {

// False if the text is refused. A model that loads must also work, and save to text that loads as itself.
inline bool loads_and_works(std::string_view text) {
  std::optional<Distribution> model;
  try {
    model = from_json(text);
  } catch (const std::invalid_argument&) {
    return false;
  }
  const std::string saved = to_json(*model);
  if (to_json(from_json(saved)) != saved) throw std::logic_error("a loaded model does not survive saving:\n" + saved);
  const std::vector<double> draws = model->rvs(3, 0);
  model->logpdf(DataView(draws.data(), 3, model->dimension()));
  if (model->turn()) model->ppf(0.3);
  return true;
}

}  // namespace bellmix
