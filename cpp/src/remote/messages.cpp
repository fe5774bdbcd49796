#include "remote/messages.hpp"

#include "bellmix/io.hpp"
#include "bellmix/version.hpp"
#include "distributions/frozen.hpp"
#include "families/registry.hpp"
#include "remote/bytes.hpp"

namespace bellmix {
namespace {

constexpr std::string_view kVersion = "bellmix " BELLMIX_VERSION;

void put_group(const Group& group, ByteWriter& out) {
  out.put(group.given.has_value());
  if (group.given) return void(out.put_all(to_json(*group.given)));
  out.put_all(group.family->name).put_all(group.columns).put_all(group.profiles).put(group.settings);
  out.put_all(group.form != nullptr ? group.form->name : "");
}

GroupPointer get_group(ByteReader& in) {
  Group group{&kFrozen, {}};
  if (in.get<bool>()) {
    group.given = from_json(in.get_all<std::string>());
  } else {
    group = {&family_named(in.get_all<std::string>()), in.get_all<Columns>(), in.get_all<std::vector<ColumnProfile>>(),
             nullptr, in.get<GroupSettings>()};
    if (const auto form = in.get_all<std::string>(); !form.empty()) group.form = &form_of(covariance_type_named(form));
    group.family = family_under(group.family, group.form);
  }
  return std::make_shared<const Group>(std::move(group));
}

void put_specification(const Specification& specification, ByteWriter& out) {
  out.put(specification.components)
      .put(specification.holds_all)
      .put(specification.is_labelled)
      .put(specification.groups.size());
  for (const GroupPointer& group : specification.groups) put_group(*group, out);
  out.put(specification.background != nullptr);
  if (specification.background) put_group(*specification.background, out);
  out.put(specification.held.size());
  for (const auto& [group, component, value] : specification.held)
    out.put(group).put(component).put_all(value.name).put_all(value.values).put_all(value.shape);
  out.put(specification.held_weights.size());
  for (const auto& [component, weight] : specification.held_weights) out.put(component).put(weight);
}

Specification get_specification(ByteReader& in) {
  Specification specification{
      .components = in.get<size_t>(), .groups = {}, .holds_all = in.get<bool>(), .is_labelled = in.get<bool>()};
  for (auto left = in.get<size_t>(); left > 0; --left) specification.groups.push_back(get_group(in));
  if (in.get<bool>()) specification.background = get_group(in);
  for (auto left = in.get<size_t>(); left > 0; --left) {
    specification.held.push_back(
        {in.get<size_t>(),
         in.get<size_t>(),
         {in.get_all<std::string>(), in.get_all<std::vector<double>>(), in.get_all<Columns>()}});
  }
  for (auto left = in.get<size_t>(); left > 0; --left)
    specification.held_weights.insert({in.get<size_t>(), in.get<double>()});
  return specification;
}

}  // namespace

std::string encode(const Request& request, const Model* model) {
  ByteWriter out;
  out.put_all(kVersion).put(request).put(model != nullptr);
  if (model == nullptr) return out.take();
  put_specification(model->specification(), out);
  std::vector<double> coordinates(model->coordinate_count());
  model->read(coordinates.data());
  return out.put_all(coordinates).take();
}

Request decode_request(std::string_view bytes, std::optional<Model>* model) {
  ByteReader in(bytes);
  if (in.get_all<std::string>() != kVersion) fail("this worker runs ", kVersion, ", but the fit runs another version");
  const auto request = in.get<Request>();
  if (!in.get<bool>() || model == nullptr) return request;
  Model& decoded = model->emplace(get_specification(in));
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

std::string encode(const Offer& offer) {
  return ByteWriter().put_all(offer.entries).put(offer.layout).put_all(offer.records).take();
}

Offer decode_offer(std::string_view bytes) {
  ByteReader in(bytes);
  return {in.get_all<std::vector<Offer::Entry>>(), in.get<Layout>(), in.get_all<std::vector<double>>()};
}

std::string encode(std::span<const double> statistics) { return ByteWriter().put_all(statistics).take(); }

std::vector<double> decode_statistics(std::string_view bytes) {
  return ByteReader(bytes).get_all<std::vector<double>>();
}

}  // namespace bellmix
