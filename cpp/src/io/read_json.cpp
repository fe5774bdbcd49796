#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>

#include "bellmix/io.hpp"
#include "bellmix/limits.hpp"
#include "bellmix/mixture.hpp"
#include "bellmix/product.hpp"
#include "families/registry.hpp"
#include "io/format.hpp"
#include "support/checkpoint.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

namespace json = boost::json;

// Bounds the memory that parsing takes, at about 24 bytes a value.
constexpr size_t kMaxValues = kMaxFileBytes / 8;
constexpr size_t kPieceBytes = size_t{1} << 20;

const json::object& as_object(const json::value& value, std::string_view what) {
  if (!value.is_object()) fail(what, " must be a JSON object");
  return value.get_object();
}

const json::value& member(const json::object& object, std::string_view name) {
  const json::value* found = object.if_contains(name);
  if (found == nullptr) fail("the key \"", name, "\" is missing");
  return *found;
}

const json::array& as_array(const json::value& value, std::string_view what) {
  if (!value.is_array()) fail(what, " must be a JSON array");
  return value.get_array();
}

std::string_view as_text(const json::value& value, std::string_view what) {
  if (!value.is_string()) fail(what, " must be a string");
  return value.get_string();
}

double as_number(const json::value& value, std::string_view what) {
  if (value == "inf") return kInf;
  if (!value.is_number()) fail(what, " must hold numbers, or \"inf\"");
  return value.to_number<double>();
}

size_t as_index(const json::value& value, std::string_view what) {
  const double number = as_number(value, what);
  if (!(number >= 0 && number < 1e15 && number == std::floor(number))) fail(what, " must hold whole numbers from 0");
  return static_cast<size_t>(number);
}

// A key that this version does not know could change the meaning of the rest.
void allow_keys(const json::object& object, std::initializer_list<std::string_view> names) {
  for (const json::key_value_pair& entry : object) {
    if (std::ranges::find(names, std::string_view(entry.key())) == names.end())
      fail("the key \"", entry.key().substr(0, 60), "\" is unknown");
  }
}

Parameter parameter_of(std::string name, const json::value& value) {
  if (!value.is_array()) return {name, as_number(value, name)};
  const json::array& rows = value.get_array();
  std::vector<double> cells;
  if (rows.empty() || !rows[0].is_array()) {
    for (const json::value& cell : rows) cells.push_back(as_number(cell, name));
    return {std::move(name), std::move(cells)};
  }
  const size_t width = rows[0].get_array().size();
  for (const json::value& row : rows) {
    if (as_array(row, "each row of " + name).size() != width) fail("the rows of ", name, " must have the same length");
    for (const json::value& cell : row.get_array()) cells.push_back(as_number(cell, name));
  }
  return {std::move(name), std::move(cells), {rows.size(), width}};
}

Distribution law_of(const json::value& value) {
  checkpoint();
  const json::object& object = as_object(value, "a distribution");
  const std::string_view kind = as_text(member(object, "kind"), "kind");
  if (kind == "Mixture") {
    allow_keys(object, {"kind", "weights", "components"});
    const json::array& listed = as_array(member(object, "components"), "components");
    if (listed.size() > kMaxComponents)
      fail("there are ", listed.size(), " components, and the limit is ", kMaxComponents);
    std::vector<Distribution> components;
    for (const json::value& component : listed) components.push_back(law_of(component));
    return Mixture(components, parameter_of("weights", as_array(member(object, "weights"), "weights")).values);
  }
  if (kind == "Product") {
    allow_keys(object, {"kind", "parts"});
    std::vector<Product::Part> parts;
    for (const json::value& listed : as_array(member(object, "parts"), "parts")) {
      const json::object& part = as_object(listed, "a part");
      allow_keys(part, {"columns", "distribution"});
      parts.push_back({{}, law_of(member(part, "distribution"))});
      for (const json::value& column : as_array(member(part, "columns"), "columns"))
        parts.back().columns.push_back(as_index(column, "columns"));
    }
    return Product(parts);
  }
  const Kind& entry_of_kind = kind_named(kind);
  Parameters parameters;
  for (const json::key_value_pair& entry : object) {
    if (entry.key() != "kind") parameters.push_back(parameter_of(entry.key().substr(0, 60), entry.value()));
  }
  Distribution distribution(entry_of_kind.make(parameters));
  // A constructor has defaults, but a file that lacks a period has lost it.
  if (distribution.turn() && kind != "Uniform") {
    for (const char* name : {"period", "low"}) member(object, name);
  }
  return distribution;
}

json::value parsed(std::string_view text, json::storage_ptr memory) {
  if (text.size() > kMaxFileBytes) fail("the text has ", text.size(), " bytes, and the limit is ", kMaxFileBytes);
  if (static_cast<size_t>(std::ranges::count(text, ',')) > kMaxValues)
    fail("the text has over ", kMaxValues, " values");
  // RFC 8259 lets a parser ignore the byte order mark that some editors add.
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  json::parse_options options;
  options.max_depth = 3 * kMaxNesting + 4;
  options.numbers = json::number_precision::precise;
  json::stream_parser parser({}, options);
  parser.reset(std::move(memory));
  boost::system::error_code error;
  size_t read = 0;
  while (read < text.size() && !error) {
    checkpoint();
    // A piece ends after a comma, since a number that is cut in two may be rounded otherwise.
    const size_t comma = text.find(',', read + kPieceBytes);
    read += parser.write(text.substr(read, comma == std::string_view::npos ? comma : comma + 1 - read), error);
  }
  if (!error) parser.finish(error);
  if (error && read == text.size()) fail("the JSON is cut short");
  if (error == json::error::too_deep) fail("the JSON is nested too deeply");
  if (error)
    fail("line ", 1 + std::ranges::count(text.substr(0, read), '\n'), " is not valid JSON in UTF-8 (", error.message(),
         ")");
  return parser.release();
}

}  // namespace

Distribution from_json(std::string_view text) {
  json::monotonic_resource memory;
  const json::value document = parsed(text, &memory);
  const json::object& top = as_object(document, "a saved model");
  if (!top.contains("format") || top.at("format") != json::value(kFormatName)) fail("the JSON is not a bellmix model");
  const size_t version = as_index(member(top, "version"), "version");
  if (version > kFormatVersion)
    fail("the model has format version ", version, ", which needs a newer bellmix: this one reads up to ",
         kFormatVersion);
  if (version == 0) fail("there is no format version 0");
  allow_keys(top, {"format", "version", "columns", "distribution"});
  std::vector<std::string> names;
  if (const json::value* columns = top.if_contains("columns")) {
    for (const json::value& name : as_array(*columns, "columns")) names.emplace_back(as_text(name, "a column name"));
  }
  return law_of(member(top, "distribution")).with_columns(std::move(names));
}

}  // namespace bellmix
