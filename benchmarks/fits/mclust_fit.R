# Takes FILE n d counts models seed tol, and prints the seconds of Mclust() and half the BIC of its best model.

suppressPackageStartupMessages(library(mclust))

args <- commandArgs(trailingOnly = TRUE)
n <- as.integer(args[2])
d <- as.integer(args[3])
data <- drop(t(matrix(readBin(args[1], "double", n * d), nrow = d)))
counts <- as.integer(strsplit(args[4], ",")[[1]])
models <- strsplit(args[5], ",")[[1]]
if (d == 1) models <- unique(substr(models, 1, 1))
control <- emControl(tol = c(as.numeric(args[7]), sqrt(.Machine$double.eps)))

seconds <- Inf
repeat {
  set.seed(as.integer(args[6]))
  taken <- system.time(fit <- Mclust(data, counts, models, control = control, verbose = FALSE))[["elapsed"]]
  # The first call of a short fit mostly loads code.
  again <- is.infinite(seconds) && taken < 2 && length(counts) > 1
  seconds <- min(seconds, taken)
  if (!again) break
}
cat(sprintf("%.9f %.17g\n", seconds, if (is.null(fit)) -1e300 else fit$bic / 2))
