#include "remote/messages.hpp"

#include "bellmix/io.hpp"
#include "families/registry.hpp"
#include "models/frozen.hpp"
#include "remote/bytes.hpp"

namespace bellmix {
namespace {

constexpr std::string_view kVersion = "bellmix " BELLMIX_VERSION;

void put_family(const Family& family, ByteWriter& out) {
  const Group& group = family.group();
  out.put_all(group.family);
  if (const auto* frozen = dynamic_cast<const Frozen*>(&family)) return void(out.put_all(to_json(frozen->mixture())));
  out.put_all(group.columns).put_all(group.profiles).put(group.multivariate).put(group.covariance_type);
  out.put(group.tied_df).put(group.reg_covar).put(family.components());
  const size_t parameters = family.parameter_names().size();
  for (size_t k = 0; k < family.components(); ++k) {
    for (size_t i = 0; i < parameters; ++i) out.put(family.is_held(k, i));
  }
}

std::unique_ptr<Family> get_family(ByteReader& in) {
  auto name = in.get_all<std::string>();
  if (name == "frozen") return std::make_unique<Frozen>(Mixture(from_json(in.get_all<std::string>())));
  const Group group{std::move(name), in.get_all<Columns>(),    in.get_all<std::vector<ColumnProfile>>(),
                    in.get<bool>(),  in.get<CovarianceType>(), in.get<bool>(),
                    in.get<double>()};
  std::unique_ptr<Family> family = family_named(group.family).make(group, in.get<size_t>());
  const size_t parameters = family->parameter_names().size();
  for (size_t k = 0; k < family->components(); ++k) {
    for (size_t i = 0; i < parameters; ++i) {
      if (in.get<bool>()) family->hold(k, i);
    }
  }
  return family;
}

}  // namespace

std::string encode(const Request& request, const Model* model) {
  ByteWriter out;
  out.put_all(kVersion).put(request).put(model != nullptr);
  if (model == nullptr) return out.take();
  out.put(model->components()).put(model->terms().size());
  for (const Model::Term& term : model->terms()) put_family(*term.part, out.put(term.first));
  std::vector<double> coordinates(model->coordinate_count());
  model->read(coordinates.data());
  return out.put_all(coordinates).take();
}

Request decode_request(std::string_view bytes, std::optional<Model>* model) {
  ByteReader in(bytes);
  if (in.get_all<std::string>() != kVersion) fail("this worker runs ", kVersion, ", but the fit runs another version");
  const auto request = in.get<Request>();
  if (!in.get<bool>() || model == nullptr) return request;
  Model& decoded = model->emplace(in.get<size_t>());
  for (auto terms = in.get<size_t>(); terms > 0; --terms) {
    const auto first = in.get<size_t>();
    decoded.add(get_family(in), first);
  }
  const auto coordinates = in.get_all<std::vector<double>>();
  if (coordinates.size() != decoded.coordinate_count() || !decoded.write(coordinates.data()))
    fail("a request holds no valid model");
  return request;
}

std::string encode(const Summary& summary) { return ByteWriter().put(summary.counts).put_all(summary.columns).take(); }

Summary decode_summary(std::string_view bytes) {
  ByteReader in(bytes);
  return {in.get<Summary::Counts>(), in.get_all<std::vector<ColumnRange>>()};
}

std::string encode(const Offer& offer) { return ByteWriter().put_all(offer.entries).put_all(offer.cells).take(); }

Offer decode_offer(std::string_view bytes) {
  ByteReader in(bytes);
  return {in.get_all<std::vector<Offer::Entry>>(), in.get_all<std::vector<double>>()};
}

std::string encode(std::span<const double> statistics) { return ByteWriter().put_all(statistics).take(); }

std::vector<double> decode_statistics(std::string_view bytes) {
  return ByteReader(bytes).get_all<std::vector<double>>();
}

}  // namespace bellmix
