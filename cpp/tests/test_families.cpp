// What every registered family must satisfy, in every form and shape of data that it takes.

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>

#include "bellmix/bellmix.hpp"
#include "families/registry.hpp"
#include "fit/conversion.hpp"
#include "fit/translate.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

using boost::test_tools::tolerance;

constexpr size_t kRows = 400;

// Two laws of each class. A new class needs its pair here.
std::vector<Distribution> examples_of(std::string_view kind, bool is_table) {
  const std::vector<double> shape = {1, 0.4, 0.3, 0.4, 1.5, -0.2, 0.3, -0.2, 2};
  const std::vector<double> loadings = {1, 0.2, 0.5, -1, -0.7, 0.4, 2, 0.1};
  const std::vector<double> others = {0.3, 1, -1, 0.5, 0.2, 0.8, 0.6, -0.4};
  const std::map<std::pair<std::string_view, bool>, std::vector<Distribution>> examples = {
      {{"Normal", false}, {Normal(0, 1), Normal(3, 2)}},
      {{"StudentT", false}, {StudentT(5, 0, 1), StudentT(9, 3, 2)}},
      {{"MultivariateNormal", true}, {MultivariateNormal({0, 0, 0}, shape), MultivariateNormal({3, 2, 1}, {2, 1, 3})}},
      {{"MultivariateT", true}, {MultivariateT({0, 0, 0}, shape, 5), MultivariateT({3, 2, 1}, {2, 1, 3}, 9)}},
      {{"FactorNormal", true},
       {FactorNormal({0, 0, 0, 0}, loadings, {1, 0.5, 2, 1}), FactorNormal({3, 2, 1, 0}, others, {2, 1, 3, 0.3})}},
      {{"FactorT", true},
       {FactorT({0, 0, 0, 0}, loadings, {1, 0.5, 2, 1}, 5), FactorT({3, 2, 1, 0}, others, {2, 1, 3, 0.3}, 9)}},
      {{"VonMises", false}, {VonMises(3, 1), VonMises(1.5, 4)}},
      {{"WrappedNormal", false}, {WrappedNormal(1, 0.6), WrappedNormal(4, 2)}},
      {{"ProjectedNormal", false}, {ProjectedNormal({2, 1}, {2, 0.5, 0.5, 1}), ProjectedNormal({-1, -2}, {1, 1})}},
      {{"VonMisesFisher", true}, {VonMisesFisher({1, 0, 0, 1, 0}, 8), VonMisesFisher({0, 1, 1, 0, 0}, 4)}},
      {{"Bernoulli", false}, {Bernoulli(0.2), Bernoulli(0.7)}},
      {{"Bernoulli", true}, {Bernoulli(std::vector{0.2, 0.3, 0.9}), Bernoulli(std::vector{0.8, 0.6, 0.1})}},
      {{"Uniform", false}, {Uniform(0, 1)}},
      {{"Uniform", true}, {Uniform({0, 1}, {1, 3})}}};
  const auto found = examples.find({kind, is_table});
  BOOST_REQUIRE_MESSAGE(found != examples.end(), kind << " has no examples");
  return found->second;
}

// A model away from its maximum, on weighted draws from it.
class Case {
 public:
  Case(FitOptions options, const std::vector<Distribution>& laws, bool has_gaps)
      : cells_(Mixture(laws, std::vector(laws.size(), 1 / real(laws.size()))).rvs(kRows, 1)),
        weights_(kRows),
        x_(laws[0].is_multivariate() ? DataView(cells_.data(), kRows, laws[0].dimension()) : DataView(cells_)),
        source_(Observations(x_, weights_)) {
    Stream stream(2);
    for (double& weight : weights_) weight = real(1 + stream.below(3));
    for (double& cell : cells_) cell = has_gaps && stream.below(8) == 0 ? kNaN : cell;
    options.init = Mixture(laws, laws.size() == 1 ? std::vector{1.0} : std::vector{0.3, 0.7});
    model.emplace(problem_for(Dataset(source_, x_.is_table(), {}), laws.size(), options).start);
    at.resize(model->coordinate_count());
    model->read(at.data());
  }
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  Statistics statistics(size_t first = 0, size_t count = kRows) const {
    Statistics found;
    gather_statistics(*model, source_.rows()->slice(first, count), {}, found);
    return found;
  }

  // With the prior, if there is one.
  Statistics evaluated() {
    Statistics found = statistics();
    model->evaluate(found);
    return found;
  }

  // The first component then keeps the prior that the score gives it.
  void shrink() {
    if (!model->specification().groups[0]->family->has_prior) return;
    const Model scored = model->under(model->specification().with_objective(Objective::score));
    Statistics found;
    gather_statistics(scored, *source_.rows(), {}, found);
    Specification specification = model->specification().with_objective(Objective::finish);
    Group group = *specification.groups[0];
    std::vector<Treatment> treatments(specification.components);
    treatments[0].is_shrunk = true;
    group.shrinkage = scored.terms()[0].part->shrinkage(scored.raw_sums(found, 0), treatments);
    specification.groups[0] = std::make_shared<const Group>(std::move(group));
    model = model->under(std::move(specification));
  }

  double value_at(const std::vector<double>& coordinates) {
    BOOST_REQUIRE(model->write(coordinates.data()));
    Statistics found = statistics();
    return model->evaluate(found).value();
  }

  double written_log_likelihood() const {
    const std::vector<double> logs = Mixture(components_of(*model, x_.is_table()), weights_of(*model)).logpdf(x_);
    double total = 0;
    for (size_t i = 0; i < kRows; ++i) total += std::isnan(logs[i]) ? 0 : weights_[i] * logs[i];
    return total;
  }

  std::optional<Model> model;
  std::vector<double> at;

 private:
  std::vector<double> cells_;
  std::vector<double> weights_;
  DataView x_;
  MemorySource source_;
};

template <class Check>
void for_each_case(const Check& check) {
  for (const FamilyDescriptor* family : all_families()) {
    for (const Kind* kind : {&family->sequence, &family->table}) {
      if (kind->name.empty()) continue;
      for (const FormDescriptor* form : all_forms().first(family->has_forms ? all_forms().size() : 1)) {
        for (const bool has_gaps : {false, true}) {
          if (has_gaps && family->geometry == Geometry::sphere) continue;
          const bool is_table = kind == &family->table;
          if (form->traits.low_rank && !is_table) continue;
          BOOST_TEST_CONTEXT(kind->name << ", " << form->name << (has_gaps ? ", with gaps" : "")) {
            Case own({.family = std::string(family->name),
                      .covariance_type = form->traits.type,
                      .rank = form->traits.low_rank ? std::optional<size_t>(2) : std::nullopt},
                     examples_of(is_table ? family_under(family, form)->table.name : kind->name, is_table), has_gaps);
            check(own);
          }
        }
      }
    }
  }
}

template <class Check>
void with_and_without_prior(const Check& check) {
  for_each_case(check);
  for_each_case([&](Case& own) {
    own.shrink();
    check(own);
  });
}

}  // namespace

// The driver falls back to EM where the gradient misleads it, so no fit would show a wrong one. Coordinates that EM
// leaves alone are not free, and the driver ignores their slopes.
BOOST_AUTO_TEST_CASE(each_free_coordinate_has_the_slope_of_its_differences) {
  with_and_without_prior([](Case& own) {
    std::vector<double> gradient(own.at.size());
    std::vector<double> next(own.at.size());
    own.model->gradient(own.evaluated(), gradient.data());
    own.model->maximise(own.evaluated(), Step::bold, next.data());
    size_t moving = 0;
    for (size_t i = 0; i < own.at.size(); ++i) {
      if (next[i] == own.at[i]) continue;
      ++moving;
      constexpr double kStep = 1e-5;
      std::vector<double> above = own.at;
      std::vector<double> below = own.at;
      above[i] += kStep;
      below[i] -= kStep;
      const double slope = (own.value_at(above) - own.value_at(below)) / (2 * kStep);
      BOOST_TEST(std::abs(gradient[i] - slope) < 1e-6 * (1 + std::abs(slope)),
                 "coordinate " << i << " has the gradient " << gradient[i] << " but the slope " << slope);
    }
    BOOST_TEST(moving >= own.model->free_parameters());
  });
}

BOOST_AUTO_TEST_CASE(plain_steps_never_fall) {
  with_and_without_prior([](Case& own) {
    double value = own.value_at(own.at);
    for (int step = 0; step < 5; ++step) {
      own.model->maximise(own.evaluated(), Step::plain, own.at.data());
      const double before = std::exchange(value, own.value_at(own.at));
      BOOST_TEST(value >= before - 1e-9);
    }
  });
}

BOOST_AUTO_TEST_CASE(statistics_of_two_parts_add_up_to_the_whole) {
  for_each_case([](Case& own) {
    const Statistics whole = own.statistics();
    const Statistics first = own.statistics(0, 133);
    const Statistics second = own.statistics(133, kRows - 133);
    for (size_t i = 0; i < whole.values().size(); ++i) {
      BOOST_TEST(std::abs(first.values()[i] + second.values()[i] - whole.values()[i]) < 1e-9);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_model_has_the_likelihood_of_its_distributions) {
  for_each_case([](Case& own) {
    BOOST_TEST(own.statistics().log_likelihood() == own.written_log_likelihood(), tolerance(1e-12));
  });
}

BOOST_AUTO_TEST_CASE(preparing_twice_changes_nothing) {
  for_each_case([](Case& own) {
    std::vector<double> again(own.at.size());
    BOOST_TEST(own.model->prepare());
    own.model->read(again.data());
    BOOST_TEST(again == own.at);
  });
}

BOOST_AUTO_TEST_CASE(forms_are_listed_in_the_order_of_their_enum) {
  for (const FormDescriptor* form : all_forms()) BOOST_TEST(&form_of(form->traits.type) == form);
}

}  // namespace bellmix
