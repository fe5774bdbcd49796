#include "em/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bellmix {
namespace {

// A dying component keeps this log weight, so that coordinates stay finite.
constexpr double kLeastLogWeight = -700;
// Under the score, each weight has the prior of this many rows.
constexpr double kPriorRows = 1;
// The score's steps take the pooled matrix as given, so they maximise it only to about this.
constexpr double kScoreError = 2e-3;

}  // namespace

double Statistics::total_weight() const { return std::accumulate(totals().begin(), totals().end(), 0.0); }

Model::Model(Specification specification)
    : specification_(std::make_shared<const Specification>(std::move(specification))),
      joint_(specification_->components + (specification_->background ? 1 : 0)),
      weight_held_(components()),
      coordinate_count_(components()) {
  const Specification& own = *specification_;
  for (const GroupPointer& group : own.groups) add(group->family->make(group, own.components), 0);
  if (own.background) add(own.background->family->make(own.background, 1), own.components);
  for (const auto& [k, weight] : own.held_weights) weight_held_.at(k) = true;
  for (const HeldParameter& held : own.held) {
    Family& family = *terms().at(held.group).part;
    for (size_t k = 0; k < own.components; ++k) {
      if (held.applies_to(k)) family.hold(k, family.kind().index_of(held.value.name).value());
    }
  }
  for (size_t t = 0; own.holds_all && t < terms().size(); ++t) terms()[t].part->hold_all();
}

Model::Model(const Model& other)
    : specification_(other.specification_),
      joint_(other.components()),
      weight_held_(other.weight_held_),
      coordinate_count_(components()) {
  joint_.log_weights() = other.joint_.log_weights();
  for (const Term& term : other.terms()) add(term.part->clone(), term.first);
}

Model Model::under(Specification specification) const {
  Model model(std::move(specification));
  model.log_weights() = joint_.log_weights();
  for (size_t t = 0; t < terms().size(); ++t)
    std::ranges::copy(terms()[t].part->coordinates(), model.terms()[t].part->coordinates().begin());
  model.restore_held();
  return model;
}

void Model::add(std::unique_ptr<Family> family, size_t first) {
  coordinate_count_ += family->coordinates().size();
  family_sums_size_ += family->components() * family->sums_size();
  joint_.add(std::move(family), first);
}

std::vector<double> Model::weights() const {
  std::vector<double> weights = joint_.log_weights();
  for (double& weight : weights) weight = weight > kLeastLogWeight ? std::exp(weight) : 0;
  return weights;
}

size_t Model::free_parameters() const {
  size_t count = std::max<size_t>(std::count(weight_held_.begin(), weight_held_.end(), false), 1) - 1;
  for (const Term& term : terms()) count += term.part->free_parameters();
  return count;
}

Columns Model::redundant_columns() const {
  Columns columns;
  for (const Term& term : terms()) term.part->add_redundant_columns(columns);
  std::ranges::sort(columns);
  return columns;
}

double Model::search_cost() const {
  double cost = 0;
  for (const Term& term : terms()) cost += term.part->search_cost();
  return cost + 2 * real(components());
}

void Model::copy_component(size_t k, const Model& other, size_t from) {
  log_weights()[k] = other.joint_.log_weights()[from];
  for (size_t g = 0; g < specification_->groups.size(); ++g) terms()[g].part->copy_own(k, *other.terms()[g].part, from);
}

void Model::copy_shared(const Model& other) {
  for (size_t g = 0; g < specification_->groups.size(); ++g) terms()[g].part->copy_shared(*other.terms()[g].part);
}

Model Model::reordered(const std::vector<size_t>& order) const {
  Model model = *this;
  for (size_t k = 0; k < order.size(); ++k) model.copy_component(k, *this, order[k]);
  model.restore_held();
  return model;
}

void Model::restore_held() {
  for (const HeldParameter& held : specification_->held) {
    for (size_t k = 0; k < specification_->components; ++k) {
      if (held.applies_to(k)) terms()[held.group].part->assign(k, held.value);
    }
  }
  for (const auto& [k, weight] : specification_->held_weights) log_weights()[k] = std::log(weight);
  prepare();
}

void Model::read(double* coordinates) const {
  coordinates = std::ranges::copy(joint_.log_weights(), coordinates).out;
  for (const Term& term : terms()) coordinates = std::ranges::copy(term.part->coordinates(), coordinates).out;
}

bool Model::write(const double* coordinates) {
  if (!std::all_of(coordinates, coordinates + coordinate_count_, [](double x) { return std::isfinite(x); }))
    return false;
  std::copy_n(coordinates, components(), log_weights().begin());
  coordinates += components();
  for (const Term& term : terms()) {
    const std::span<double> own = term.part->coordinates();
    std::copy_n(coordinates, own.size(), own.begin());
    coordinates += own.size();
  }
  return prepare();
}

bool Model::prepare() {
  std::vector<double>& logs = log_weights();
  double share = 1;
  double sum = 0;
  for (size_t k = 0; k < components(); ++k) {
    logs[k] = std::clamp(logs[k], kLeastLogWeight, 600.0);
    if (weight_held_[k]) {
      share -= std::exp(logs[k]);
    } else {
      sum += std::exp(logs[k]);
    }
  }
  // Weights that already sum to their share keep their bits, so that preparing twice changes nothing.
  if (sum > 0 && std::abs(sum - share) > 4 * kEpsilon * real(components())) {
    const double shift = std::log(std::max(share, 0.0) / sum);
    for (size_t k = 0; k < components(); ++k) {
      if (!weight_held_[k]) logs[k] = std::max(logs[k] + shift, kLeastLogWeight);
    }
  }
  return std::ranges::all_of(terms(), [](const Term& term) { return term.part->prepare(); });
}

void Model::accumulate(const Block& block, double* scratch, const double* responsibilities, double* family_sums) const {
  for (const Term& term : terms()) {
    term.part->accumulate(block, scratch + term.scratch, responsibilities + term.first * kBlockRows, family_sums);
    family_sums += term.part->components() * term.part->sums_size();
  }
}

void Model::finish_sums(double* family_sums) const {
  for (const Term& term : terms()) {
    term.part->finish_sums(family_sums);
    family_sums += term.part->components() * term.part->sums_size();
  }
}

void Model::add_expected(double weight, Statistics& statistics) const {
  std::vector<double> totals = weights();
  for (double& total : totals) total *= weight;
  double* sums = &statistics.values()[Statistics::kHeader];
  kernels().add_multiple(1, totals.data(), components(), sums);
  sums += 2 * components();
  for (const Term& term : terms()) {
    if (term.part->sums_size() > 0) term.part->add_expected_sums(&totals[term.first], sums);
    sums += term.part->components() * term.part->sums_size();
  }
}

Model::FreeWeights Model::free_weights(std::span<const double> totals) const {
  FreeWeights free{1, 0};
  for (size_t k = 0; k < components(); ++k) {
    if (weight_held_[k]) {
      free.share -= std::exp(joint_.log_weights()[k]);
    } else {
      free.total += totals[k];
    }
  }
  return free;
}

FamilySums Model::raw_sums(const Statistics& statistics, size_t term) const {
  const double* sums = statistics.family_sums();
  for (size_t t = 0; t < term; ++t) sums += terms()[t].part->components() * terms()[t].part->sums_size();
  return {&statistics.totals()[terms()[term].first], sums};
}

std::span<const double> Model::weight_totals(const Statistics& statistics) const {
  return statistics.edited_.empty() ? statistics.totals() : std::span(statistics.edited_).first(components());
}

template <class Visit>
void Model::for_each_family(const Statistics& statistics, double* coordinates, const Visit& visit) const {
  size_t edited = components();
  coordinates += components();
  for (size_t t = 0; t < terms().size(); ++t) {
    const Family& family = *terms()[t].part;
    if (statistics.edited_.empty()) {
      visit(family, raw_sums(statistics, t), coordinates);
    } else {
      const double* totals = &statistics.edited_[edited];
      visit(family, FamilySums{totals, totals + 2 * family.components(), totals + family.components()}, coordinates);
    }
    edited += family.components() * (2 + family.sums_size());
    coordinates += family.coordinates().size();
  }
}

// The weights take in the families' log factors, so the penalty swaps their part of the log-likelihood for that of the
// components' shares. Held weights cannot, so with those the factors are left out.
double Model::score_weights(const Statistics& statistics, const double* log_factors, double* totals) const {
  if (!specification_->held_weights.empty()) return 0;
  const double all = statistics.total_weight() + kPriorRows * real(components());
  double penalty = 0;
  double sum = 0;
  for (size_t k = 0; k < components(); ++k) {
    const double rows = statistics.totals()[k] + kPriorRows;
    penalty += statistics.totals()[k] * joint_.log_weights()[k] - rows * std::log(rows / all);
    sum += totals[k] = rows * std::exp(log_factors[k]);
  }
  for (size_t k = 0; k < components(); ++k) totals[k] *= all / sum;
  return penalty;
}

// Likewise, with the expected log weights and their posterior's normaliser.
double Model::variational_weights(const Statistics& statistics, const double* log_factors, double* totals) const {
  const WeightPosterior posterior(specification_->weight_prior.kind, specification_->weight_prior.concentration,
                                  statistics.totals());
  std::vector<double> logs = posterior.mean_logs();
  kernels().add_multiple(1, log_factors, components(), logs.data());
  const double log_unit =
      std::accumulate(logs.begin(), logs.end(), -kInf, log_sum) - std::log(statistics.total_weight());
  for (size_t k = 0; k < components(); ++k) totals[k] = std::exp(logs[k] - log_unit);
  return kernels().dot(statistics.totals().data(), joint_.log_weights().data(), components()) -
         posterior.log_normaliser();
}

Evaluation Model::evaluate(Statistics& statistics) {
  const double log_likelihood = statistics.log_likelihood();
  Evaluation found{log_likelihood, 0, 4 * kEpsilon * (std::abs(log_likelihood) + statistics.total_weight())};
  if (std::ranges::none_of(specification_->groups, &Group::has_prior) || !(log_likelihood > -kInf)) return found;

  std::vector<double>& edited = statistics.edited_;
  edited.assign(components() * (2 + 2 * terms().size()) + family_sums_size_, 0.0);
  double* log_factors = &edited[edited.size() - components()];
  double* next = std::ranges::copy(statistics.totals(), edited.data()).out;
  for (size_t t = 0; t < terms().size(); ++t) {
    Family& family = *terms()[t].part;
    const FamilySums raw = raw_sums(statistics, t);
    const EditedSums own{next, next + 2 * family.components(), next + family.components(), log_factors};
    std::copy_n(raw.totals, family.components(), own.totals);
    next = std::copy_n(raw.sums, family.components() * family.sums_size(), own.sums);
    if (family.group().has_prior()) found.penalty += family.apply_prior(raw, own);
  }
  found.error += 4 * kEpsilon * std::abs(found.penalty);
  if (specification_->objective() == Objective::variational)
    found.penalty += variational_weights(statistics, log_factors, edited.data());
  if (specification_->objective() != Objective::score) return found;
  found.penalty += score_weights(statistics, log_factors, edited.data());
  found.error += kScoreError;
  return found;
}

void Model::maximise(const Statistics& statistics, Step step, double* next) const {
  read(next);
  const FreeWeights free = free_weights(weight_totals(statistics));
  for (size_t k = 0; k < components() && free.total > 0 && free.share > 0; ++k) {
    if (!weight_held_[k])
      next[k] = std::max(std::log(weight_totals(statistics)[k] / free.total * free.share), kLeastLogWeight);
  }
  for_each_family(statistics, next,
                  [&](const Family& family, FamilySums sums, double* own) { family.maximise(sums, step, own); });
}

void Model::gradient(const Statistics& statistics, double* out) const {
  const FreeWeights free = free_weights(weight_totals(statistics));
  for (size_t k = 0; k < components(); ++k) {
    const bool is_free = !weight_held_[k] && free.share > 0;
    out[k] = is_free ? weight_totals(statistics)[k] - free.total * std::exp(joint_.log_weights()[k]) / free.share : 0;
  }
  for_each_family(statistics, out,
                  [](const Family& family, FamilySums sums, double* own) { family.gradient(sums, own); });
}

}  // namespace bellmix
