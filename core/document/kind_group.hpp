#pragma once

#include "core/accumulate/totals.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline document {

/// The kinds that a document counts together, and how their values become its own.
class KindGroup {
 public:
  /// Gray joins RGB of its type, and 16 bits join at least as many 8-bit images. Physical values join in any type. Of
  /// what is then still apart, the group with most images wins, then that with most channels, then most bits.
  /// A doubtful alpha channel is a band or is dropped, in all images alike.
  KindGroup(const TotalsByKind& kinds, const Options& options);
  explicit KindGroup(const Document& document);

  /// The kind that they make.
  Kind kind() const { return kind_; }
  static double default_scale(Kind kind) { return kind.type == SampleType::uint8 ? 255 : 1; }
  double scale() const { return scale_; }
  const std::vector<Kind>& members() const { return members_; }
  bool has(Kind kind) const;
  /// The plain kind that a member is counted as.
  Kind counted_as(Kind member) const;

  /// Which of a member's channels goes into this one.
  static size_t channel_of(Kind member, size_t channel) { return member.family == Family::gray ? 0 : channel; }
  /// A member's values are multiplied by this, joined, and then divided by `divisor`. Unlike dividing 16-bit values
  /// first, that is exact.
  double factor(Kind member) const;
  Real divisor() const { return static_cast<Real>(scale_) * factor(kind_); }
  /// A member's stored value in the document's units.
  double scaled(Kind member, double value) const {
    return static_cast<double>(value * static_cast<Real>(factor(member)) / divisor());
  }

  /// Joins the members that are among `kinds`, and rounds each result once.
  std::vector<Channel> channels(const TotalsByKind& kinds) const;
  uint64_t images(const TotalsByKind& kinds) const;
  uint64_t frames(const TotalsByKind& kinds) const;
  /// Of the samples of arrays in chunks, the share that was counted as a fill value for want of a stored chunk.
  double filled_share(const TotalsByKind& kinds) const;

 private:
  Kind kind_;
  double scale_;
  std::vector<Kind> members_;
  /// Where 16 bits join 8: a multiple of every member's white level. Otherwise 0.
  uint64_t common_white_ = 0;
};

}  // namespace pixstat::inline document
