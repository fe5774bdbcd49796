# Times plain EM in mclust. external.py describes the arguments and the output.

suppressPackageStartupMessages(library(mclust))

args <- commandArgs(trailingOnly = TRUE)
stopifnot(length(args) == 6, args[5] == "full")
n <- as.integer(args[2])
d <- as.integer(args[3])
k <- as.integer(args[4])
steps <- as.integer(args[6])

values <- matrix(readBin(args[1], "double", (n + k) * d), nrow = d)
data <- drop(t(values[, seq_len(n), drop = FALSE]))
centres <- drop(values[, n + seq_len(k), drop = FALSE])

model <- if (d == 1) "V" else "VVV"
variance <- list(modelName = model, d = d, G = k, sigmasq = rep(1, k), cholsigma = array(diag(d), c(d, d, k)))
start <- list(pro = rep(1 / k, k), mean = centres, variance = variance)
z <- estep(data, model, start)$z

seconds <- system.time(fit <- me(data, model, z, control = emControl(tol = 0, itmax = steps)))[["elapsed"]]
stopifnot(abs(attr(fit, "info")[["iterations"]]) == steps)
cat(sprintf("%.9f %.17g\n", seconds, fit$loglik / n))
