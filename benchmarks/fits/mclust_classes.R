# Takes FILE n d k trained. Prints the mean log-density of the rows after the first `trained` under Mclust() of those,
# and then the class of each row under Mclust() of all. What cannot be fitted is NaN.

suppressPackageStartupMessages(library(mclust))

args <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(args[-1])
data <- t(matrix(readBin(args[1], "double", sizes[1] * sizes[2]), nrow = sizes[2]))
first <- seq_len(sizes[4])

# On more columns, these two forms run for many minutes.
forms <- if (sizes[2] > 20 && sizes[2] < sizes[4]) setdiff(mclust.options("emModelNames"), c("EVE", "VVE"))
fit <- function(rows) {
  set.seed(0)
  tryCatch(Mclust(rows, sizes[3], forms, verbose = FALSE), error = function(e) NULL)
}
part <- fit(data[first, ])
whole <- fit(drop(data))
held_out <- if (is.null(part)) NaN else
  mean(dens(data = data[-first, ], modelName = part$modelName, parameters = part$parameters, logarithm = TRUE))
cat(sprintf("%.17g", c(held_out, if (is.null(whole)) rep(0, sizes[1]) else whole$classification)), "\n")
