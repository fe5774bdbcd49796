#pragma once

// Every constant that decides where the search looks and when it stops. None has a unit of the data. Work is counted
// in Model::search_cost(), roughly cycles, and never on a clock, so that results repeat. A change here changes fits:
// check it with `python -m benchmarks.fits.quality` and `benchmarks.fits.success`.

#include <array>
#include <cstddef>
#include <cstdint>

namespace bellmix {

using std::size_t;

// How the columns of an embedding are scaled.
enum class Metric : std::uint8_t {
  spread,    // each by its robust spread
  local,     // each by its spread within clusters
  range,     // each by its range, which keeps flags and sparse columns small
  whitened,  // all together, so that they are uncorrelated
};

// The last five carve out cells, and divide the other rows as random_rows does.
enum class Seeding : std::uint8_t {
  k_means,        // greedy k-means++, then Lloyd's iterations
  random_rows,    // the cells around rows drawn at random
  scattered,      // labels at random, which leaves EM to find the direction
  core,           // the rows nearest the middle, for a narrow component inside a wide one
  neighbourhood,  // the rows around one, for a small cluster among others
  outskirts,      // the rows around a remote one, for a rare cluster
  crowd,          // rows that lie unusually close together, for a spike
  crowds,         // several of those
};

namespace policy {

// Runs made side by side. It is fixed, so that threads change no result.
constexpr size_t kWave = 4;

namespace samples {
// The first sample gives each component this many rows for each of its parameters, within the next three bounds.
constexpr size_t kRowsPerParameter = 2;
constexpr size_t kLeastRowsPerComponent = 100;
constexpr size_t kMostRowsPerColumn = 30;
constexpr size_t kLeastRows = 2048;
constexpr size_t kLikelihoodTimes = 2;  // as many without a prior
// Data of up to this many first samples, or of this many second ones, are taken whole.
constexpr size_t kWholeAtFirst = 2;
constexpr size_t kWholeAtSecond = 16;
// The second sample is one row in this many, or as many rows as make a pass of under a millisecond.
constexpr size_t kSecondOneIn = 16;
constexpr size_t kFirmSecondOneIn = 64;  // after a firm verdict
constexpr double kCheapPass = 2e6;
// Bounds the memory of a sample. Narrow rows count as this wide, for what the search keeps beside them.
constexpr size_t kMostCells = size_t{1} << 22;
constexpr size_t kLeastWidth = 64;
// Chance moves the difference between two optima by about the root of their parameters. So many of those are a tie.
constexpr double kTieInRoots = 2;
}  // namespace samples

namespace budget {
// The search may spend the largest of these.
constexpr double kFlat = 6e8;
constexpr double kSamplePasses = 200;
constexpr double kFullPasses = 40;
// The score has fewer false optima than the likelihood, and needs this share of each.
constexpr double kScoreShare = 0.3;
// One run may take this share of the budget, and a fresh start counts as so many passes.
constexpr double kRunShare = 0.25;
constexpr double kPassesPerStart = 25;
// Shares of that, for the lesser efforts and for the second sample.
constexpr double kQuickShare = 1.0 / 8;
constexpr double kPilotShare = 1.0 / 2;
constexpr double kSecondShare = 1.0 / 2;
constexpr double kSecondPasses = 160;
constexpr double kLongSecond = 1e10;  // beyond which those passes fall to kFullPasses
// It spends this at least, since small data are cheap to search well.
constexpr double kLeast = 8e6;
constexpr double kLeastForTwo = 5e6;
// Waves without a gain: this many, and one for each component up to the next.
constexpr size_t kLeastPatience = 2;
constexpr size_t kMostAddedPatience = 8;
constexpr size_t kSecondPatience = 3;
constexpr size_t kMostFoldWaves = 8;
// A gain above the number of parameters shows that the search is far from done. It multiplies the budget by this,
// until so many waves have brought none.
constexpr double kSurge = 8;
constexpr double kMostSurgePasses = 100;  // beyond the flat budget's surge, on the first sample
constexpr size_t kSurgeWaves = 2;
// Fresh starts end once so many have reached the best optimum.
constexpr size_t kEnoughHits = 4;
// Under this many components, every wave has fresh starts; otherwise every other does.
constexpr size_t kFewComponents = 4;
// What steps cost beside their passes.
constexpr double kPassOverhead = 4000;
constexpr double kStepRowsPerColumn = 7;  // factorising a matrix costs as much as so many rows
constexpr double kLocalPassOverhead = 3000;
constexpr double kRepairOverhead = 1e4;
constexpr double kPassesToStart = 5;
constexpr double kPassesToSurvey = 4;
constexpr size_t kPassesToRefit = 8;
// A longer pass uses all threads itself, so runs take turns, and each faces the best before it.
constexpr double kLongPass = 4e6;
}  // namespace budget

// When the search may end early. A split is by chance if it gains under so much, and so much for each parameter.
namespace verdict {
constexpr double kChanceGain = 3;
constexpr double kChanceGainEach = 0.75;
// No split may come within this share of what the cheapest component would cost to give up.
constexpr double kOutOfReach = 0.25;
// A cost under these, for crisp and for other clusters, is within reach of a small cluster that no split has found yet.
// Over the third, only remote rows could repay it, and a small second sample holds those.
constexpr double kLeastCrispLoss = 20;
constexpr double kLeastLoss = 50;
constexpr double kFirmLoss = 150;
// Unless the verdict is plain, this much work is done anyway, and more on too few rows, which have many close optima.
constexpr double kLeastCost = 2e6;
constexpr double kLeastCostOnFewRows = 7e6;
// Past this share of the budget, starts need not agree.
constexpr double kPatientShare = 0.3;
// Clusters are crisp under this overlap, if they have this share of the rows that determine them.
constexpr double kCrispOverlap = 0.02;
constexpr double kAgreedOverlap = 0.06;  // if the first starts agree, on rows to spare
constexpr double kCredibleRows = 0.3;
// Otherwise it takes so many starts that agree; or so many rounds whose splits were all by chance, and more if a
// component is to spare, since a spike may want it.
constexpr size_t kAgreeingStarts = 2;
constexpr size_t kQuietRounds = 2;
constexpr size_t kQuietRoundsWithSpare = 4;
constexpr size_t kFirstStarts = 2;
}  // namespace verdict

namespace projection {
// Beyond one for each component, for the directions in which the clusters themselves are widest.
constexpr size_t kSpareDirections = 5;
// Cheaper steps are searched as they are.
constexpr double kLeastStep = 3e5;
// The directions come from this many products with about so many rows.
constexpr int kPowerSteps = 3;
constexpr size_t kRowsPerColumn = 8;
constexpr size_t kLeastRows = 4096;
// If the projection leaves doubt, the search of all columns may spend this many passes.
constexpr double kPassesAfter = 40;
}  // namespace projection

namespace runs {
constexpr size_t kIterationsOnAllRows = 200;
// With few rows for each parameter, long runs only fit a sample's noise. So they get this many iterations for each row
// a parameter, within the bounds.
constexpr double kIterationsPerRow = 4;
constexpr size_t kLeastIterations = 12;
constexpr size_t kMostIterations = 100;
constexpr size_t kQuickIterations = 25;
constexpr size_t kFirstLook = 10;  // iterations before the first wave is ranked
// In log-likelihood. On a sample, each grows by this share of a tie.
constexpr double kPrecision = 0.01;
constexpr double kTiesPerPrecision = 50;
constexpr double kSameOptimum = 0.02;
constexpr double kTiesPerSameOptimum = 20;
// A run is hopeless if neither so many times its gain of the last few steps, nor of its estimated remaining gain, would
// reach the best.
constexpr size_t kRecent = 4;
constexpr double kOptimism = 6;
constexpr double kEstimateOptimism = 4;
constexpr int kDegenerateSteps = 3;  // in a row end a run that has a sound rival
constexpr size_t kFinalists = 4;
// The finalists' race on all rows. Its precision is for each row.
constexpr size_t kRaceIterations = 40;
constexpr double kRacePrecision = 1e-7;
}  // namespace runs

namespace starts {
struct Style {
  Metric metric;
  Seeding seeding;
};
// In this order, round and round.
inline constexpr std::array kStyles = {
    Style{Metric::spread, Seeding::k_means},       Style{Metric::whitened, Seeding::k_means},
    Style{Metric::local, Seeding::k_means},        Style{Metric::range, Seeding::k_means},
    Style{Metric::spread, Seeding::random_rows},   Style{Metric::spread, Seeding::crowds},
    Style{Metric::whitened, Seeding::random_rows}, Style{Metric::whitened, Seeding::scattered},
    Style{Metric::range, Seeding::k_means},        Style{Metric::whitened, Seeding::random_rows},
    Style{Metric::spread, Seeding::k_means},       Style{Metric::whitened, Seeding::neighbourhood},
    Style{Metric::whitened, Seeding::crowd}};
// k-means takes a part of the rows if they are over twice this many, and so many for each cell.
constexpr size_t kSeedingRows = 4096;
constexpr size_t kSeedingRowsPerCell = 30;
constexpr int kLloydIterations = 8;
constexpr size_t kSettledOneIn = 100;  // Lloyd's iterations end once fewer rows move
constexpr double kBackgroundWeight = 0.1;
constexpr double kBackgroundOdds = 0.05;  // of each row, in a partition that gives it no cell
// A carved cell holds up to one row in this many. A core holds a share of the rows from this range.
constexpr size_t kCellOneIn = 3;
constexpr size_t kOutskirtsOneIn = 10;
constexpr double kLeastCore = 0.2;
constexpr double kCoreRange = 0.7;
constexpr double kClearGap = 3;  // between successive squared distances
// The scan for a crowd measures this many distances, from a number of centres within the bounds. Its balls hold up to
// one row in kCrowdOneIn and a few more, since larger ones see the shape of the whole cluster. Chance raises a ball's
// evidence by up to kCrowdLuck, so that starts differ.
constexpr size_t kCrowdDistances = size_t{1} << 17;
constexpr size_t kLeastCrowdCentres = 8;
constexpr size_t kMostCrowdCentres = 64;
constexpr double kCrowdOneIn = 5;
constexpr int kCrowdRowsPerColumn = 8;
constexpr int kCrowdSpareRows = 16;
constexpr double kCrowdLuck = 0.5;
constexpr double kCountedRows = 2;  // for each distinct one, in a table of counts
// Among more rows, some centres come from a histogram, which spans so many spreads on each side.
constexpr size_t kLeastBinnedRows = 500;
constexpr size_t kBinnedCentres = 3;
constexpr double kBinsApart = 2.5;  // in width, from one centre's to the next
constexpr double kBinnedRange = 3;
constexpr size_t kMostCrowds = 6;
constexpr double kCrowdsApart = 9;  // in squared radii
}  // namespace starts

namespace embedding {
// Beyond this many spreads, distance grows with its logarithm, so that no outlier outweighs a cluster.
constexpr double kNear = 3;
// With more columns, whitening costs more than the fit, and mostly magnifies noise.
constexpr size_t kMostWhitened = 100;
// These keep rounding noise in a redundant column from being blown up: the least deviation, and share of a variance.
constexpr double kWhiteningFloor = 1e-8;
constexpr double kWhiteningShare = 1e-6;
constexpr double kMostLocalGain = 1e3;
constexpr double kLeastRadius = 1.4;  // gives uniform angles unit variance
}  // namespace embedding

namespace repairs {
struct Cut {
  bool whiten;
  Seeding seeding;
};
// Two a round, in this order. An odd count pairs them differently on each lap.
inline constexpr std::array kCuts = {Cut{false, Seeding::k_means},     Cut{true, Seeding::outskirts},
                                     Cut{true, Seeding::crowds},       Cut{true, Seeding::random_rows},
                                     Cut{true, Seeding::core},         Cut{true, Seeding::k_means},
                                     Cut{true, Seeding::neighbourhood}};
constexpr size_t kRoundOfRareCells = 4;        // outskirts and crowds, with which a second sample begins
constexpr double kLeastResponsibility = 0.05;  // of a row that a refit takes
constexpr size_t kLocalIterations = 8;
// In log-likelihood, or as a share of the least that a split would have to repay.
constexpr double kLocalPrecision = 0.05;
constexpr double kPrecisionShare = 0.1;
// Neighbours take over much of a removed component's work, so its cost is this much less than it first appears.
constexpr double kAdaptation = 4;
// A pair is close if it shares this much of the smaller one's rows.
constexpr double kCloseShare = 0.3;
constexpr size_t kMergesTried = 2;
// A split's odds are its gain over its donor's cost, with this share of a component's parameters added to both.
constexpr double kNoiseShare = 0.25;
constexpr double kLeastOdds = 0.05;
// A refit of neighbours that gains less than this gets odds at random, up to the next.
constexpr double kClearGain = 0.1;
constexpr double kMostBlindOdds = 0.3;
constexpr size_t kMovesPerRound = 4;
constexpr int kDonorsPerSplit = 2;
constexpr size_t kDonorsConsidered = 8;  // the cheapest
constexpr size_t kToMendLead = 2;
// A run that max_iter keeps to this is no optimum to repair.
constexpr size_t kTooFewIterations = 20;
}  // namespace repairs

namespace soundness {
// A component with fewer distinct rows than this for each column can be thin by chance. It is not examined if it has
// kRepeats times as many in all.
constexpr double kRowsPerColumn = 10;
constexpr double kRepeats = 10;
constexpr size_t kMostRowsCompared = 20'000;
// Under the score, a component with less than this share of the lightest row is empty.
constexpr double kEmptyShare = 0.3;
// Two components are copies if their log-densities differ by less on every row that either is likeliest for.
constexpr double kCopyTolerance = 0.05;
}  // namespace soundness

namespace single {
// In more columns, heavy tails cannot set aside more than a few percent of the rows.
constexpr size_t kMostColumns = 16;
constexpr size_t kStarts = 4;
constexpr size_t kStartsIfScaleHeld = 33;  // under a narrow one, every clump of rows is a peak
constexpr size_t kIterations = 100;
constexpr double kNarrowShare = 0.25;  // of the spread
constexpr double kNarrowDf = 1;
}  // namespace single

namespace finish {
// A component with too few rows is still released if the likelihood then gains over this, plus so much for each of its
// parameters. It must keep this share of its rows.
constexpr double kChanceGain = 10;
constexpr double kChanceGainEach = 2;
constexpr double kLeastKept = 0.5;
constexpr double kMostTaken = 0.1;  // by a point mass: of its own rows, or of all the others
constexpr double kGrown = 3;        // times the rows that it needs
// Shrunk components have no exact maximum to find. Where steps are long, a run may leave so much for each of their
// parameters, which is a tenth of a standard error.
constexpr double kSlackEach = 0.005;
// Runs that may each shrink more components, before all are.
constexpr int kAttempts = 3;
constexpr int kManyFailures = 4;
// A component was drawn onto ties if its deviation fell to this share, and so many of its rows have one value.
constexpr double kDrawnShare = 0.5;
constexpr double kTiedShare = 0.2;
// A point mass has this many rows. Its other rows lie within kMassWithin blurs, or within kNeighboursWithin if other
// components explain each nearly as well; or else its deviation is under kBareShare of the blur.
constexpr double kLeastMassRows = 4.5;
constexpr double kMassWithin = 2;
constexpr double kNeighboursWithin = 6;
constexpr double kMostLossOfNeighbour = 10;
constexpr size_t kRowsExamined = 16'384;
constexpr double kBareShare = 0.01;
// A component is clear of ties if the blur is under this share of its deviation, which is then over one step. The
// blur's bias is about its cost times the overlap of the components, and is harmless up to so many nats.
constexpr double kClearOfBlur = 0.4;
constexpr double kHarmlessBias = 3;
}  // namespace finish

namespace selection {
// A short search rarely falls further short of the full one's criterion than this, plus so much for each row up to a
// bound.
constexpr double kMargin = 8;
constexpr double kMarginPerRow = 0.01;
constexpr double kMostAddedMargin = 16;
// A short search's final run may leave this much log-likelihood, and on large data takes at most so many steps.
constexpr double kScreeningGain = 0.2;
constexpr size_t kScreeningIterations = 15;
// A race's sample has the most of these rows. Counts that the library chooses end so many after the sample's best.
constexpr size_t kLeastRacedRows = 2000;
constexpr size_t kRacedRowsPerColumn = 200;
constexpr size_t kRacedRowsPerCount = 100;
constexpr size_t kLeastRacedSamples = 3;  // in the data
constexpr size_t kRemovalsTried = 3;
constexpr size_t kCountsPastBest = 2;
constexpr double kMostDrop = 0.5;   // of the mean log-likelihood, from the sample to all rows
constexpr double kShortfall = 2;    // times what a sample's fit is expected to lack
constexpr double kClearlyPast = 4;  // margins
constexpr double kReach = 10;       // margins, that a start from another form can make up
// Under this many cells a fit cannot use threads well, so several candidates are settled at once.
constexpr size_t kSmallCells = 20'000;
constexpr size_t kSmallBatch = 8;
// Counts that are left to the library run up to the first, with at least so many rows for each component.
constexpr size_t kUsualCounts = 9;
constexpr double kRowsPerComponent = 3;
// They go on while the criterion fell by over kClearFall in the last kLookBack counts, and kCatchUp such falls would
// reach the best.
constexpr size_t kLookBack = 3;
constexpr double kClearFall = 10;
constexpr double kCatchUp = 3;
}  // namespace selection

namespace pruning {
// A variational component with fewer rows is already empty. Of the others, the few least missed are tried in each
// round.
constexpr double kLiveRows = 0.2;
constexpr size_t kTries = 3;
constexpr size_t kIterations = 30;
constexpr double kPrecision = 0.05;
}  // namespace pruning

}  // namespace policy
}  // namespace bellmix
