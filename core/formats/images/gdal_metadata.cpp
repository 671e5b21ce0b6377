#include "core/formats/images/gdal_metadata.hpp"

#include <pugixml.hpp>

#include "core/base/text.hpp"

namespace pixstat::inline formats {
namespace {

pugi::xml_document gdal_xml(std::string_view text) {
  pugi::xml_document tree;
  const auto result = tree.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) tree.reset();
  return tree;
}

/// GDAL escapes an item's text twice.
std::string text_of_item(pugi::xml_node item) {
  const std::string once = item.child_value();
  const pugi::xml_document twice = gdal_xml("<a>" + once + "</a>");
  return std::string(trimmed(once.find('<') == std::string::npos ? twice.child_value("a") : once));
}

}  // namespace

GdalMetadata::GdalMetadata(const TiffReader& tiff) {
  const auto text = text_field(tiff, gdal_metadata_tag);
  if (!text) return;
  const size_t bands = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const pugi::xml_document tree = gdal_xml(*text);
  for (const pugi::xml_node item : tree.child("GDALMetadata").children("Item")) {
    if (*item.attribute("domain").value() != '\0') continue;
    const pugi::xml_attribute band = item.attribute("sample");
    if (band.empty() && upper_case(item.attribute("name").value()) == "NODATA_VALUES")
      hidden_color = text_of_item(item);
    if (lower_case(item.attribute("role").value()) != "description" || band.as_uint(UINT32_MAX) >= bands) continue;
    std::string name = text_of_item(item);
    if (name.empty()) continue;
    while (band_names.size() < bands) band_names.push_back(std::to_string(band_names.size() + 1));
    band_names[band.as_uint()] = std::move(name);
  }
}

}  // namespace pixstat::inline formats
