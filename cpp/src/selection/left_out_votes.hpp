// How a pair of members votes on each sample under the pairwise-confusion majority rule, when the
// sample's own weight is taken out of the counts.
#pragma once

#include "eoc/diversity/labelled.hpp"
#include "eoc/fusion/cells.hpp"

namespace eoc {

// A pair gives 1 / n_tied of its vote on this sample to a wrong class.
struct WrongPairVote {
  std::uint32_t sample;
  std::uint16_t first, second;
  ClassCode label;
  std::uint16_t n_tied;
};

class LeftOutVotes {
 public:
  // One thread's working memory.
  struct Scratch {
    struct Cell {
      std::uint32_t begin, end;
      ClassCode top_class;
      // Whether the top class stays ahead without any one sample.
      bool is_safe;
    };

    fusion::CellScratch counts;
    std::vector<Cell> cells;
    std::vector<std::uint32_t> positions;
    std::vector<ClassCode> tied;
  };

  LeftOutVotes(VoteView votes, const Truth& truth);

  // Appends the pair's wrong votes, by sample. A member paired with itself votes as it would alone.
  void list_wrong_votes(Index first, Index second, Scratch& scratch,
                        std::vector<WrongPairVote>& wrong_votes) const;

 private:
  void index_cells(std::span<const fusion::CellEntry> entries, Scratch& scratch) const;
  void find_top_classes(std::span<const fusion::CellEntry> cell, Index sample,
                        std::vector<ClassCode>& tied) const;

  fusion::TrainingVotes training_;
  fusion::CellCounter counter_;
  std::vector<ClassCode> columns_;
  double heaviest_sample_;
};

}  // namespace eoc
